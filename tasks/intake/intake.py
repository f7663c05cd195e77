"""Taking what has been read into a draft: the pictures as they come, and a source's records once it ends."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from urllib.parse import unquote

from picsense.storage import ingest, sources
from picsense.storage.batches import Batch, read_batch, waiting_batches
from picsense.storage.draft import Draft
from picsense.storage.inbox import Inbox, stored_pictures
from picsense.storage.records import Document, Download, Outcome, Record, Skip, Unchanged
from picsense.storage.sources import Reading
from picsense.tasks.intake.features import describe
from picsense.tasks.intake.losses import Losses, Sighting, find_losses
from picsense.tasks.stage import Report, Workers
from picsense.tasks.text.words import split_words

RECORDS_AT_ONCE = 5000
NAMES_SHOWN = 3
# The skips that say nothing of an address itself, only that it could not be read this time.
FAILURE = re.compile(
    r"HTTP (5|40[138]|429)|host busy|timed out|unreachable|unreadable|"
    r"bad (response|certificate)|.*broke off"
)


@dataclass
class Intake:
    draft: Draft
    workers: Workers = map
    report: Report = lambda done, total: None
    described: int = 0

    def describe(self, paths: Iterable[Path]) -> None:
        """Describe those pictures of these batches that are new."""
        draft = self.draft
        named = {image for path in paths for r in read_batch(path).records for _, image in stored_pictures(r)}
        new = [image for image in sorted(ingest.undescribed(draft, named)) if draft.files.has(image)]
        for count in describe(draft, new, self.workers):
            self.described += count
            self.report(self.described, None)

    def commit(self, inbox: Inbox, outcome: Outcome, accept_losses: bool) -> Reading:
        """Add the records of a source whose reading has ended, and whose pictures are described."""
        db, source = self.draft.db, inbox.source
        stored = [Sighting(*row) for row in sources.shown_sightings(db, source)]
        losses = find_losses(stored, inbox.records(), sources.undecodable(db), accept_losses)
        failures: dict[str, Skip] = {}
        read = 0
        for lot in batched(losses.withheld(inbox.records()), RECORDS_AT_ONCE, strict=False):
            read += sum(isinstance(record, Document | Download | Unchanged) for record in lot)
            ingest.add_batch(self.draft, Batch(source, _less_failures(lot, failures)), split_words)
        ingest.add_batch(self.draft, Batch(source, list(failures.values())), split_words)
        held, retired = (len({one.image for one in part}) for part in (losses.held, losses.retired))
        notes = [*_failure_notes(source, failures), *_loss_notes(source, losses), *outcome.notes]
        reading = Reading(outcome.error, notes, read, len(failures), held, retired)
        # A source that has never been readable, a typing slip say, is forgotten.
        if not outcome.error or outcome.worth_retrying or sources.has_documents(db, source):
            sources.remember(self.draft, source, inbox.scope, reading)
        return reading


def last_outcome(inbox: Path) -> Outcome:
    """How a reading that ran to its end went."""
    outcome = read_batch(waiting_batches(inbox)[-1]).records[-1]
    assert isinstance(outcome, Outcome)
    return outcome


def _less_failures(records: Iterable[Record], failures: dict[str, Skip]) -> list[Record]:
    """Failures are set aside until the end, as a reading that was resumed may have mended them."""
    others: list[Record] = []
    for record in records:
        match record:
            case Skip(url, reason) if FAILURE.match(reason):
                failures[url] = record
                continue
            case Document(key) | Download(key) | Unchanged(key):
                failures.pop(key, None)
        others.append(record)
    return others


def _failure_notes(source: str, failures: dict[str, Skip]) -> Iterable[str]:
    if failures:
        count, reason = len(failures), next(iter(failures.values())).reason
        yield (
            f"Could not read {count:,} address{'es' * (count != 1)} of {source} ({reason}); "
            "the next run tries again."
        )


def _loss_notes(source: str, losses: Losses) -> Iterable[str]:
    if losses.held:
        yield (
            f"Kept {_named(losses.held)} that {source} no longer gives, in case that passes. "
            "If they are gone for good, accept the loss: `picsense run --accept-losses`."
        )
    if losses.retired:
        yield f"Retired {_named(losses.retired)} that {source} no longer gives."


def _named(sightings: list[Sighting]) -> str:
    urls = list({one.image: one.url for one in sightings}.values())
    names = [unquote(url.rpartition("/")[2])[:60] for url in urls[:NAMES_SHOWN]] + ["…"] * (
        len(urls) > NAMES_SHOWN
    )
    return f"{len(urls):,} picture{'s' * (len(urls) != 1)} ({', '.join(names)})"
