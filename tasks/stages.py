"""The stages of a run."""

from picsense.tasks.stage import Counts, NoParameters, Stage, Work
from picsense.tasks.visual.duplicates import find_duplicates


def _duplicates(work: Work[NoParameters]) -> Counts:
    find_duplicates(work.draft)
    return {}


DUPLICATES = Stage("duplicates", _duplicates, inputs=["kept", "embeddings"], outputs=["duplicates"])
