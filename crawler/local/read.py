"""Reading a folder, a table, an archive or one file into records."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from picsense.crawler.job import Job
from picsense.crawler.local.columns import MalformedError
from picsense.crawler.local.exports import export_around
from picsense.crawler.local.files import File
from picsense.crawler.local.folder import Surroundings, Tree, named_place, read_holder
from picsense.crawler.local.kinds import kind_of
from picsense.crawler.local.labels import Place
from picsense.crawler.local.reading import Reading
from picsense.crawler.local.rows import read_table
from picsense.crawler.local.table import TABLE_SUFFIXES
from picsense.crawler.local.walk import walk
from picsense.crawler.scope import image_limit_note
from picsense.storage.errors import PicsenseError
from picsense.storage.known import Known
from picsense.storage.records import Document, Outcome, Record, Skip, Unchanged

NAMED = 6


def read_local(job: Job, known: Known) -> Iterator[Record]:
    """Ends with an `Outcome`. Only a source that was read to its end, and held something, retires anything."""
    source, reading = Path(job.source), Reading(job, known)
    taken, held, reason = 0, False, None
    for record in _records(source, reading):
        at_hand = _pictures_at_hand(record, known)
        if at_hand and job.scope.max_images and taken >= job.scope.max_images:
            yield Outcome(notes=[image_limit_note(taken), *_notes(reading)])
            return
        taken += at_hand
        held |= isinstance(record, Unchanged) or (isinstance(record, Document) and bool(record.appearances))
        reason = reason or (record.reason if isinstance(record, Skip) else None)
        yield record
    if not held:
        cause = f" that could be taken ({reason})" if reason else ""
        raise PicsenseError(f"There are no pictures in {source}{cause}; check the path and the options.")
    yield from reading.absences()
    yield Outcome(notes=_notes(reading))


def _records(source: Path, reading: Reading) -> Iterator[Record]:
    if not source.exists():
        raise PicsenseError(f"{source} is not there; mount its drive, or drop it with `picsense remove`.")
    outer = Surroundings(place=Place(export=export_around(source)))
    file = File.on_disk(str(source), source.name)
    place = named_place(file, (one.name for one in source.parent.glob("*")), reading).within(outer.place)
    if source.is_dir():
        files, skips = walk(source, reading)
        tree = Tree(files, reading, Surroundings(place=place._replace(context=())))
        yield from chain(tree.read_web(source), tree.read(), skips)
        return
    if file.suffix in TABLE_SUFFIXES:
        try:
            yield from read_table(file, place, reading)
        except MalformedError as error:
            raise PicsenseError(f"Cannot read {source}: {error}.") from error
    elif (kind := kind_of(file)) in ("pack", "pdf"):
        yield from read_holder(file, reading, Surroundings(place=place))
    elif kind in ("picture", "page", "archive"):
        tree = Tree([file], reading, outer)
        yield from chain(tree.read_web(source.parent), tree.read())
    else:
        raise PicsenseError(
            f"{source} is no picture, page, PDF, web archive, zip or tar file, or table;"
            " save a table as .csv, .jsonl, .parquet or .xlsx."
        )


def _notes(reading: Reading) -> list[str]:
    """The labels and splits are those of the pictures that this pass has read anew."""
    labels, splits = (sorted(found - {""}) for found in (reading.labels, reading.splits))
    parts = [
        f"{len(names):,} {kind}{'s' * (len(names) > 1)} ({', '.join(names[:NAMED])}{', …' * (len(names) > NAMED)})"
        for kind, names in (("label", labels), ("split", splits))
        if names
    ]
    which = " in what is new or changed" if reading.known.documents else ""
    read = [f"Read {' and '.join(parts)}{which}; `--no-labels` turns that off."] if parts else []
    return [*read, *reading.notes.values()]


def _pictures_at_hand(record: Record, known: Known) -> int:
    """Those that need a download are counted as they arrive."""
    if isinstance(record, Unchanged):
        return int(not known.documents[record.key].pictures)
    return len({one.image for one in record.appearances} - {None}) if isinstance(record, Document) else 0
