"""Small pictures, tables and pages for tests."""

import io
import json
import random
from urllib.parse import unquote

from PIL import Image


def _picture(seed, size):
    """A picture that looks like that of no other seed."""
    return Image.frombytes("RGB", (8, 8), random.Random(seed).randbytes(192)).resize(size, 0)


def draw(path, seed, size=(160, 120), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    _picture(seed, size).save(path, **options)


def captioned_table(folder, captions, **columns):
    """A table of pictures named 0.png, 1.png and so on."""
    rows = [{"file": f"{number}.png", "text": caption} for number, caption in enumerate(captions)]
    for number, row in enumerate(rows):
        draw(folder / row["file"], number, (160 + number, 120))
        row |= {name: values[number] for name, values in columns.items()}
    (folder / "table.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder / "table.jsonl"


def write_page(path, body, title="A page"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"<!doctype html><meta charset=utf-8><title>{title}</title><body>{body}", "utf-8")


def names(collection, ids=None):
    """The file names, without endings, of these images or of all."""
    return [unquote(image.urls[0]).rpartition("/")[2].partition(".")[0] for image in collection.images(ids)]


def picture_bytes(seed, kind="PNG", size=(160, 120), **options):
    content = io.BytesIO()
    _picture(seed, size).save(content, kind, **options)
    return content.getvalue()


def store_pictures(draft, contents):
    """Make these files kept pictures of a draft, with no crawl or flow, and return their ids."""
    from picsense.storage import database, ingest, provenance
    from picsense.tasks.visual.describe import describe_stored

    images = [draft.files.store(content) for content in contents]
    ingest.add_pictures(draft, describe_stored(draft.files, images), [])
    database.insert(draft.db, "kept", {"image": images})
    provenance.revise(draft, "kept")
    return images
