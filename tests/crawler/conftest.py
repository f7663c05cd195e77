import shutil

import pytest

from picsense.crawler.http import fetcher
from picsense.crawler.job import Job, Scope
from picsense.crawler.read import read_source
from picsense.storage.batches import read_batch, waiting_batches
from picsense.storage.records import Document, Download, Skip


class Crawled:
    def __init__(self, records):
        self.outcome = records[-1]
        self.documents = [record for record in records if isinstance(record, Document)]
        self.skips = {record.url: record.reason for record in records if isinstance(record, Skip)}
        downloaded = {record.url for record in records if isinstance(record, Download)}
        self.shown = [(d, a) for d in self.documents for a in d.appearances if a.image or a.url in downloaded]
        self.pictures = {appearance.url.rpartition("/")[2]: appearance for _, appearance in self.shown}

    def texts(self, name, block="label"):
        """The paragraphs in one block of the picture with this file name."""
        document, appearance = next((d, a) for d, a in self.shown if a.url.endswith(f"/{name}"))
        places = {"title": document.title, "page": document.body, **appearance.blocks}.get(block, [])
        return [document.paragraphs[place] for place in places]

    def reason(self, name):
        return next(reason for url, reason in self.skips.items() if url.endswith(name))


@pytest.fixture
def crawl(tmp_path_factory, monkeypatch):
    """crawl(source, **scope) reads a source in this process."""
    monkeypatch.setattr(fetcher, "RETRY_WAITS_SECONDS", (0.01, 0.02))
    folder = tmp_path_factory.mktemp("crawled")

    def crawl(source, **scope):
        shutil.rmtree(folder / "inbox", ignore_errors=True)
        read_source(Job(source=str(source), scope=Scope(**scope), collection=folder, inbox=folder / "inbox"))
        paths = waiting_batches(folder / "inbox")
        return Crawled([record for path in paths for record in read_batch(path).records])

    return crawl
