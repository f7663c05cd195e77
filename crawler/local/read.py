"""Reading a folder, a table, an archive or one file into records."""

from collections.abc import Iterator
from pathlib import Path

from picsense.crawler.job import Job
from picsense.crawler.local.folder import kind_of, read_files, walk
from picsense.crawler.local.reading import Reading
from picsense.crawler.local.rows import read_table
from picsense.crawler.local.table import TABLE_SUFFIXES
from picsense.crawler.scope import image_limit_note
from picsense.storage.errors import PicsenseError
from picsense.storage.known import Known
from picsense.storage.records import Document, Outcome, Record, Skip, Unchanged


def read_local(job: Job, known: Known) -> Iterator[Record]:
    """Ends with an `Outcome`. Only a source that was read to its end, and held something, retires anything."""
    source, reading = Path(job.source), Reading(job, known)
    taken, held, reason = 0, False, None
    for record in _records(source, reading):
        at_hand = _pictures_at_hand(record, known)
        if at_hand and job.scope.max_images and taken >= job.scope.max_images:
            yield Outcome(notes=[image_limit_note(taken)])
            return
        taken += at_hand
        held |= isinstance(record, Unchanged) or (isinstance(record, Document) and bool(record.appearances))
        reason = reason or (record.reason if isinstance(record, Skip) else None)
        yield record
    if not held:
        cause = f" that could be taken ({reason})" if reason else ""
        raise PicsenseError(f"There are no pictures in {source}{cause}; check the path and the options.")
    yield from reading.absences()
    yield Outcome()


def _records(source: Path, reading: Reading) -> Iterator[Record]:
    if not source.exists():
        raise PicsenseError(f"{source} is not there; mount its drive, or drop it with `picsense remove`.")
    if source.is_dir():
        paths, skips = walk(source, reading)
        yield from skips
        yield from read_files(paths, source, reading)
    elif source.suffix.lower() in TABLE_SUFFIXES:
        yield from read_table(source, reading)
    elif kind_of(source):
        yield from read_files([source], source.parent, reading)
    else:
        tables = ", ".join(TABLE_SUFFIXES)
        raise PicsenseError(f"{source} is no picture, page, web archive or table; save a table as {tables}.")


def _pictures_at_hand(record: Record, known: Known) -> int:
    """Those that need a download are counted as they arrive."""
    if isinstance(record, Unchanged):
        return int(not known.documents[record.key].pictures)
    return sum(bool(one.image) for one in record.appearances) if isinstance(record, Document) else 0
