"""Reading a folder, a table or an archive into records."""

import os
from collections.abc import Iterator
from pathlib import Path

from picsense.crawler.addresses import PICTURE_SUFFIXES, is_web
from picsense.crawler.job import Job
from picsense.crawler.local.files import UnreadableError, lies_under, read_file
from picsense.crawler.local.table import read_rows
from picsense.crawler.pages.addresses import name_words
from picsense.storage.errors import PicsenseError
from picsense.storage.known import Known
from picsense.storage.pictures import PictureFiles
from picsense.storage.records import Appearance, Document, Record, Skip


def read_local(job: Job, known: Known) -> Iterator[Record]:
    source, files, found = Path(job.source), PictureFiles(job.collection), False
    root = source if source.is_dir() else job.scope.root or source.parent
    for row in _folder(source) if source.is_dir() else read_rows(source, [("url", "file")]):
        url, image = row.get("file") or row.get("url", ""), None
        if not is_web(url):
            path = source.parent / url
            url = path.as_uri()
            try:
                if not lies_under(path, root):
                    raise UnreadableError("refused: outside the root")
                image = files.store(read_file(path))
            except UnreadableError as error:
                yield Skip(url, str(error))
                continue
        found = True
        texts = [row[name] for name in ("caption", "text", "title") if row.get(name)]
        label = {"label": list(range(len(texts)))}
        picture = Appearance(url, image, label, texts[0] if texts else "", row.get("license") or None)
        yield Document(url, row.get("page") or None, paragraphs=texts, appearances=[picture])
    if not found:
        raise PicsenseError(f"There are no pictures in {source}; check the path.")


def _folder(folder: Path) -> Iterator[dict[str, str]]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [] if "picsense.json" in names else sorted(folders)
        for path in sorted(Path(parent, name) for name in names):
            if path.suffix.lower()[1:] in PICTURE_SUFFIXES:
                yield {"file": str(path), "text": " ".join(map(name_words, path.relative_to(folder).parts))}
