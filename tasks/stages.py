"""The stages of a run."""

from dataclasses import dataclass

from picsense.storage import indexing
from picsense.storage.provenance import RECORDS
from picsense.tasks.index.build import index_text
from picsense.tasks.stage import Counts, NoParameters, Stage, Work
from picsense.tasks.topics.steps import STEPS, TopicParameters
from picsense.tasks.visual.duplicates import find_duplicates


@dataclass(frozen=True)
class Indexing:
    block_weights: dict[str, float] | None = None


@dataclass(frozen=True)
class TopicFinding:
    topics: int = 0
    seed: int = 0
    min_support: float = 0


def _stop_images(work: Work[NoParameters]) -> Counts:
    indexing.set_stop_images_aside(work.draft)
    return {}


def _duplicates(work: Work[NoParameters]) -> Counts:
    find_duplicates(work.draft)
    return {}


def _index(work: Work[Indexing]) -> Counts:
    index_text(work.draft)
    indexing.build_entries(work.draft)
    return {}


def _topics(work: Work[TopicFinding]) -> Counts:
    asked = work.parameters
    for step in STEPS:
        step(work.draft, TopicParameters(asked.topics or None, asked.seed, asked.min_support or None))
    return {}


STOP_IMAGES = Stage("stop images", _stop_images, inputs=[RECORDS], outputs=["kept"])
DUPLICATES = Stage("duplicates", _duplicates, inputs=["kept", "embeddings"], outputs=["duplicates"])
INDEX = Stage("index", _index, inputs=["duplicates"], outputs=["index"], parameters=Indexing)
TOPICS = Stage(
    "topics",
    _topics,
    inputs=["index", "embeddings", "text embeddings"],
    outputs=["topics"],
    parameters=TopicFinding,
)
