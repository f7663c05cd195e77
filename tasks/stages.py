"""The stages of a run."""

from dataclasses import dataclass

from picsense.tasks.stage import Counts, NoParameters, Stage, Work
from picsense.tasks.topics.steps import STEPS, TopicParameters
from picsense.tasks.visual.duplicates import find_duplicates


@dataclass(frozen=True)
class TopicFinding:
    topics: int = 0
    seed: int = 0
    min_support: float = 0


def _duplicates(work: Work[NoParameters]) -> Counts:
    find_duplicates(work.draft)
    return {}


def _topics(work: Work[TopicFinding]) -> Counts:
    asked = work.parameters
    for step in STEPS:
        step(work.draft, TopicParameters(asked.topics or None, asked.seed, asked.min_support or None))
    return {}


DUPLICATES = Stage("duplicates", _duplicates, inputs=["kept", "embeddings"], outputs=["duplicates"])
TOPICS = Stage(
    "topics",
    _topics,
    inputs=["index", "embeddings", "text embeddings"],
    outputs=["topics"],
    parameters=TopicFinding,
)
