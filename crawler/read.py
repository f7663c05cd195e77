"""Reading one source, of whatever kind, into batches."""

from itertools import chain

from picsense.crawler.addresses import is_web
from picsense.crawler.job import Job
from picsense.crawler.listed import wanted_downloads
from picsense.crawler.output import Output
from picsense.crawler.sources import service_of
from picsense.storage.batches import BatchWriter
from picsense.storage.errors import PicsenseError
from picsense.storage.known import Known
from picsense.storage.pictures import PictureFiles
from picsense.storage.records import Outcome


def read_source(job: Job) -> None:
    """The last record is always an `Outcome`. Only failures of our own, such as a full disk, are raised."""
    known = Known.read(job.known) if job.known else Known()
    known.resume(job.inbox, PictureFiles(job.collection))
    with BatchWriter(job.inbox, job.source) as writer:
        output = Output(writer.write, PictureFiles(job.collection))
        try:
            outcome = _read(job, known, output)
        except PicsenseError as error:
            outcome = Outcome(error=str(error))
        if job.scope.licenses and not service_of(job.source):
            outcome.notes.append(
                f"`--license` is for search services, so {job.source} was not narrowed by it."
            )
        if job.scope.render and not is_web(job.source):
            outcome.notes.append(f"`--render` is for web sites, so {job.source} was read without it.")
        output.write(outcome)


# The imports are late because Scrapy takes longer to load than a small folder takes to read.
def _read(job: Job, known: Known, output: Output) -> Outcome:
    if is_web(job.source):
        from picsense.crawler.online import read_site

        return read_site(job, known, output)
    if service_of(job.source):
        from picsense.crawler.services.read import read_service

        return read_service(job, known, output)
    return _read_local(job, known, output)


def _read_local(job: Job, known: Known, output: Output) -> Outcome:
    from picsense.crawler.local.read import read_local

    records = read_local(job, known)
    for record in records:
        if isinstance(record, Outcome):
            return record
        if any(wanted_downloads(record, known)):
            from picsense.crawler.online import download_listed

            return download_listed(job, known, output, chain([record], records))
        if job.shard[0] == 0:
            output.write(record)
    return Outcome()
