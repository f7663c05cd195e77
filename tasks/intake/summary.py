"""What a run tells its user."""

from collections.abc import Mapping
from dataclasses import dataclass

from picsense.storage import catalogue
from picsense.storage.draft import Draft
from picsense.storage.inbox import unfinished
from picsense.storage.sources import Reading, State
from picsense.storage.topics import read_topics


@dataclass(frozen=True)
class RunSummary:
    run: int
    counts: dict[str, int]
    """The collection's images, duplicates, retired images, pages and topics."""
    skipped: dict[str, int]
    """Addresses that were left out, by kind of reason."""
    topics: list[str]
    senses: dict[str, list[str]]
    """The labels of each saved query's senses."""
    notes: list[str]
    """Sources that failed, limits that were reached, and how to go on."""
    sources: dict[str, State]
    """How the reading of each ended."""
    retired: int
    """The pictures that this run retired."""


def summarise(draft: Draft, senses: dict[str, list[str]], readings: Mapping[str, Reading]) -> RunSummary:
    errors = [reading.error for reading in readings.values() if reading.error]
    waiting = [
        f"{source} is unfinished, and was left as it is; name it to go on, or `picsense remove` it."
        for source in unfinished(draft.layout)
        if source not in readings
    ]
    return RunSummary(
        run=draft.run,
        counts=catalogue.counts(draft.db),
        skipped=catalogue.skip_counts(draft.db),
        topics=[topic.label for topic in read_topics(draft.db, 0)],
        senses=senses,
        notes=[*errors, *(note for reading in readings.values() for note in reading.notes), *waiting],
        sources={source: reading.state for source, reading in readings.items()},
        retired=sum(reading.retired for reading in readings.values()),
    )
