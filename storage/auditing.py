"""The files that an audit looks at."""

from typing import NamedTuple

from picsense.storage.database import Database


class File(NamedTuple):
    family: str
    """The id of the copy that is shown."""
    image: str
    path: str
    """Within its source; for a picture from the web, its address."""
    label: str | None
    split: str | None
    flags: list[str]


def files(db: Database) -> list[File]:
    """By family, with its shown copy first. Files with the same bytes are each there."""
    sql = """SELECT coalesce(duplicate_of, id) AS family, id, coalesce(path, urls[-1]) AS file, label, split, flags
        FROM images LEFT JOIN (SELECT DISTINCT image, source, path, label, split FROM samples) ON image = id
        ORDER BY family, id != family, file"""
    return list(map(File._make, db.execute(sql).fetchall()))
