"""What models saw or read in pictures. The index takes each field as a block, like a caption."""

from collections.abc import Mapping, Sequence
from typing import Literal

from picsense.storage.database import Database, column, insert, transaction
from picsense.storage.draft import Draft
from picsense.storage.paragraphs import paragraph_id

Field = Literal["tags", "ocr"]


def lacking(db: Database, field: Field) -> list[str]:
    """The kept pictures for which nothing is stored, in the order in which they came."""
    sql = """SELECT id FROM pictures SEMI JOIN kept ON kept.image = id
        ANTI JOIN (SELECT image AS id FROM picture_words WHERE field = ?) USING (id) ORDER BY pictures.rowid"""
    return column(db, sql, field)


def store(draft: Draft, field: Field, texts: Mapping[str, str]) -> None:
    """Add or replace images' texts. No phrase crosses a line; an empty text says that nothing was found."""
    import pyarrow as pa

    ids = [[paragraph_id(line) for line in text.split("\n")] if text else [] for text in texts.values()]
    columns = {
        "image": list(texts),
        "text": list(texts.values()),
        "paragraphs": pa.array(ids, pa.list_(pa.uint64())),
    }
    with transaction(draft.db):
        draft.db.execute("DELETE FROM picture_words WHERE field = ? AND image IN ?", [field, list(texts)])
        insert(draft.db, "picture_words", columns, field=field, run=draft.run)


def forget(draft: Draft, field: Field) -> None:
    draft.db.execute("DELETE FROM picture_words WHERE field = ?", [field])


def texts(db: Database, field: Field, images: Sequence[str]) -> dict[str, str]:
    sql = "SELECT image, text FROM picture_words WHERE field = ? AND image IN ? AND text != ''"
    return dict(db.execute(sql, [field, list(images)]).fetchall())
