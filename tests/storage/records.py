"""Drafts that are filled from records alone, with no crawl and no pixels."""

from picsense.storage import ingest, sources
from picsense.storage.batches import Batch
from picsense.storage.database import insert
from picsense.storage.records import Appearance, Document
from picsense.tasks.index.stages import CATALOGUE, INDEX, STOP_IMAGES
from picsense.tasks.stage import Work
from picsense.tasks.text.words import split_words


def image(number):
    return f"{number * 0x9E3779B97F4A7C15 % 2**64:016x}"


def page(name, number, caption, *others, **credits):
    """A page with one picture, under its caption and beside other paragraphs."""
    near = list(range(1, 1 + len(others)))
    blocks = {"label": [0], "near": near}
    shown = Appearance(f"https://a.example/{name}.jpg", image(number), blocks, caption, **credits)
    address = f"https://a.example/{name}"
    return Document(address, address, True, [caption, *others], body=near, appearances=[shown])


def add(draft, records, source="site"):
    named = [one.image for record in records for one in getattr(record, "appearances", [])]
    new = ingest.undescribed(draft, named)
    fingerprints = [int(one, 16) // 2 for one in new]
    facts = {"width": 400, "height": 300, "blurry": False, "dark": False, "blank": False}
    insert(draft.db, "pictures", {"id": new, "fingerprint": fingerprints}, **facts)
    ingest.add_batch(draft, Batch(source, list(records)), split_words)
    sources.remember(draft, source, {}, sources.Reading())


def derive(draft, best_of=None):
    """`best_of` stands for the search for duplicates, by the pictures' numbers."""
    ingest.settle(draft)
    STOP_IMAGES.update(Work(draft, None))
    draft.db.execute("DELETE FROM duplicates")
    for copy, best in (best_of or {}).items():
        sql = (
            "INSERT INTO duplicates (image, best) SELECT $1, $2 WHERE $1 IN (FROM kept) AND $2 IN (FROM kept)"
        )
        draft.db.execute(sql, [image(copy), image(best)])
    CATALOGUE.update(Work(draft, None))
    return INDEX.update(Work(draft, None))
