"""Someone else's search results, made ready to be organised without a collection."""

import json
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from picsense.crawler.job import Job, Scope
from picsense.crawler.local.table import read_rows
from picsense.storage.batches import read_batch
from picsense.storage.errors import PicsenseError
from picsense.storage.pictures import PictureFiles
from picsense.storage.records import Document, Download, Skip
from picsense.tasks.crawling import crawl
from picsense.tasks.models.registry import MODELS
from picsense.tasks.search.hierarchy import LARGEST_LIMIT, Retrieved
from picsense.tasks.senses.results import Results
from picsense.tasks.tags.nearest import tags_of
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.text.passages import Passages
from picsense.tasks.text.words import BREAK, split_words
from picsense.tasks.vectors import unit

Row = dict[str, str]
TEXT_CHARACTERS = 700


class OutsideResults:
    """A table with the columns query, id, title, text and, optionally, file or url."""

    def __init__(self, table: Path, neural: bool, scope: Scope) -> None:
        self.models = MODELS["neural" if neural else "paper"]
        self.rows = list(read_rows(table, required=("query", "id")))
        self.by_query = _rows_by_query(table, self.rows)
        self.skips: list[Skip] = []
        self.looks = self._looks(table.absolute().parent, scope)

    def __iter__(self) -> Iterator[tuple[str, Retrieved]]:
        texts = [_text(row) for row in self.rows]
        passages = [split_words(text) for text in texts]
        meanings = self._meanings(list(map(_without_query, texts, self.rows, strict=True)), passages)
        for query, places in self.by_query.items():
            own = [passages[place] for place in places]
            lexicon = _lexicon(own)
            results = Results(
                query=[word for word in split_words(query) if word != BREAK],
                ids=[self.rows[place]["id"] for place in places],
                passages=Passages.read(own, lexicon),
                lexicon=lexicon,
                meanings=None if meanings is None else meanings[places],
                looks=None if self.looks is None else unit(self.looks[places]),
                tags=None if self.looks is None else tags_of(self.looks[places]),
                meanings_hold_query=False,
            )
            yield query, Retrieved(list(results.ids), len(places), results)

    def _meanings(self, texts: list[str], passages: list[list[str]]) -> NDArray[np.float32] | None:
        if not (model := self.models.sentences(_lexicon(passages).languages)):
            return None
        return model.embed(texts) * np.array([bool(text.strip()) for text in texts])[:, None]

    def _looks(self, folder: Path, scope: Scope) -> NDArray[np.float32] | None:
        """The pictures go through the crawler, so that its guards and limits hold for them too."""
        listed = [
            {"text": str(place)}
            | ({"file": str(folder / row["file"])} if row.get("file") else {"url": row["url"]})
            for place, row in enumerate(self.rows)
            if row.get("file") or row.get("url")
        ]
        if not listed:
            return None
        from picsense.tasks.models.embedding import embed_stored
        from picsense.tasks.visual.describe import Description, describe_stored

        model = self.models.pictures
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            (table := scratch / "pictures.jsonl").write_text(
                "".join(json.dumps(row) + "\n" for row in listed)
            )
            scope = scope.model_copy(update={"root": scope.root or folder})
            images = self._fetch(
                Job(source=str(table), scope=scope, collection=scratch, inbox=scratch / "inbox")
            )
            files = PictureFiles(scratch)
            described = describe_stored(files, sorted(set(images.values())))
            ids = [picture.id for picture in described if isinstance(picture, Description)]
            embedded = dict(zip(ids, embed_stored(model, files, ids), strict=True))
        missing = np.zeros(model.width, np.float32)
        return np.array([embedded.get(images.get(place, ""), missing) for place in range(len(self.rows))])

    def _fetch(self, job: Job) -> dict[int, str]:
        """The image of each row that has one."""
        records = []
        for path in chain.from_iterable(crawl(job)):
            records += read_batch(path).records
            path.unlink()
        self.skips = [record for record in records if isinstance(record, Skip)]
        downloads = {record.url: record.image for record in records if isinstance(record, Download)}
        appearances = [a for record in records if isinstance(record, Document) for a in record.appearances]
        return {int(a.caption): image for a in appearances if (image := a.image or downloads.get(a.url))}


def _rows_by_query(table: Path, rows: list[Row]) -> dict[str, list[int]]:
    places: dict[str, dict[str, int]] = defaultdict(dict)
    for place, row in enumerate(rows):
        query, name = row.get("query", ""), row.get("id", "")
        if not query or not name:
            raise PicsenseError(f"Result {place + 1} in {table} lacks its query or its id; give it both.")
        if places[query].setdefault(name, place) != place:
            raise PicsenseError(f"{table} has the id {name!r} twice for {query!r}; give each result its own.")
        if len(places[query]) > LARGEST_LIMIT:
            raise PicsenseError(
                f"{table} has over {LARGEST_LIMIT:,} results for {query!r}; keep the top ones."
            )
    if not places:
        raise PicsenseError(f"{table} has no results; it needs rows of query, id, title and text.")
    return {query: list(own.values()) for query, own in places.items()}


def _text(row: Row) -> str:
    return ". ".join(filter(None, (row.get("title"), row.get("text"))))[:TEXT_CHARACTERS]


def _without_query(text: str, row: Row) -> str:
    """Every result has the query's words, and they would outweigh those that tell its senses apart."""
    words = (re.escape(word) for word in split_words(row["query"]) if word != BREAK)
    return re.sub(rf"(?<![a-z])(?:{'|'.join(words)})s?(?![a-z])", "", text, flags=re.IGNORECASE)


def _lexicon(passages: list[list[str]]) -> Lexicon:
    return Lexicon.detect(Counter(word for passage in passages for word in passage))
