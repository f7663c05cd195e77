"""What the readers of local sources share: the scope, the stored state, and what this pass has come across."""

from collections import Counter
from collections.abc import Iterable, Iterator

from picsense.crawler.job import Job
from picsense.crawler.local.files import File, version_of
from picsense.crawler.scope import EXCLUDED, admits
from picsense.storage.known import Known
from picsense.storage.pictures import PictureFiles
from picsense.storage.records import Document, Record, Skip, Unchanged


class Reading:
    def __init__(self, job: Job, known: Known) -> None:
        self.scope, self.known = job.scope, known
        self.files = PictureFiles(job.collection)
        self.notes: dict[str, str] = {}
        """What the summary should say, one line for each subject."""
        self.labels: set[str] = set()
        self.splits: set[str] = set()
        self._unmet = set(known.documents)
        self._spared: set[str] = set()
        self._uses: Counter[int] = Counter()  # hashes take a fraction of the addresses' room

    def key_for(self, url: str) -> str:
        """A table often has a row for each of a picture's captions."""
        self._uses[hash(url)] += 1
        return url if (uses := self._uses[hash(url)]) == 1 else f"{url} {uses}"

    def version(self, *parts: object) -> str:
        """Of what is read from these parts, under the options that change the reading."""
        return version_of(*parts, self.scope.labels, self.scope.label_column)

    def settled(self, key: str, address: str, version: str) -> Record | None:
        """The record of an item that need not be read: it is out of scope, or as stored."""
        self.meet(key)
        if not admits(self.scope, address):
            return Skip(address, EXCLUDED)
        stored = self.known.documents.get(key)
        return Unchanged(key) if stored and stored.version == version else None

    def as_one(self, file: File, version: str, records: Iterable[Record]) -> Iterator[Record]:
        """The records of a file that holds many pictures. It is not opened again until it changes.

        An empty document under its address lists the others' keys, once it has been read with no skip.
        """
        self.meet(file.url)
        stored = self.known.documents.get(file.url)
        scoped = version_of(version, self.scope.include, self.scope.exclude)
        if stored and stored.version == scoped:
            self._unmet.difference_update(stored.links)
            yield from (Unchanged(key) for key in stored.links if key in self.known.documents)
            return
        keys, is_whole = [], True
        for record in records:
            if isinstance(record, Document | Unchanged):
                keys.append(record.key)
            is_whole &= not isinstance(record, Skip)
            yield record
        if is_whole or (stored and stored.version):
            yield Document(file.url, links=keys, version=scoped if is_whole else None)

    def meet(self, key: str) -> None:
        self._unmet.discard(key)

    def spare(self, prefix: str) -> None:
        """What cannot be looked at just now is not thereby gone."""
        self._spared.add(prefix)

    def absences(self) -> Iterator[Skip]:
        lengths = set(map(len, self._spared))
        gone = (key for key in self._unmet if self._spared.isdisjoint(key[:length] for length in lengths))
        return (Skip(key, "gone: no longer in its source", gone=True) for key in sorted(gone))
