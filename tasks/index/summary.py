"""What a run tells its user."""

from dataclasses import dataclass

from picsense.storage import catalogue
from picsense.storage.draft import Draft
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


def summarise(draft: Draft, senses: dict[str, list[str]], notes: list[str]) -> RunSummary:
    topics = [topic.label for topic in read_topics(draft.db, 0)]
    return RunSummary(
        draft.run, catalogue.counts(draft.db), catalogue.skip_counts(draft.db), topics, senses, notes
    )
