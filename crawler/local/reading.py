"""What the readers of local sources share: the scope, the stored state, and what this pass has come across."""

from collections.abc import Iterator

from picsense.crawler.job import Job
from picsense.crawler.scope import EXCLUDED, admits
from picsense.storage.known import Known
from picsense.storage.pictures import PictureFiles
from picsense.storage.records import Record, Skip, Unchanged


class Reading:
    def __init__(self, job: Job, known: Known) -> None:
        self.scope, self.known = job.scope, known
        self.files = PictureFiles(job.collection)
        self._unmet = set(known.documents)

    def settled(self, key: str, address: str, version: str) -> Record | None:
        """The record of an item that need not be read: it is out of scope, or as stored."""
        self.meet(key)
        if not admits(self.scope, address):
            return Skip(address, EXCLUDED)
        stored = self.known.documents.get(key)
        return Unchanged(key) if stored and stored.version == version else None

    def meet(self, key: str) -> None:
        self._unmet.discard(key)

    def spare(self, prefix: str) -> None:
        """What cannot be looked at just now is not thereby gone."""
        self._unmet = {key for key in self._unmet if not key.startswith(prefix)}

    def absences(self) -> Iterator[Skip]:
        return (Skip(key, "gone: no longer in its source", gone=True) for key in sorted(self._unmet))
