"""Families of near-duplicates as people see them, and the joins that they have split."""

from collections.abc import Sequence
from dataclasses import dataclass

from picsense.storage.database import Database, column, rows
from picsense.storage.errors import UnknownError, UsageError
from picsense.storage.journal import Address, Journal

Pair = tuple[str, str]  # the smaller id first


@dataclass(frozen=True)
class FamilyFile:
    id: str
    url: str
    path: str | None
    """Within its folder, archive or table."""
    width: int
    height: int
    bytes: int


@dataclass(frozen=True)
class Family:
    id: str
    """The best copy, which stands for the others."""
    images: list[str]
    """The best copy first."""
    files: list[FamilyFile]
    """Those with the same bytes have the same id."""


def read_families(db: Database) -> list[Family]:
    """Those of several files, the largest first."""
    sql = """WITH files AS (
            SELECT image AS id, url, min(path) AS path FROM (
                FROM sightings  -- a table's row may give a file and the address that it came from
                QUALIFY path NOT NULL OR count(path) OVER (PARTITION BY source, key, image) = 0
            ) GROUP BY ALL
        )
        SELECT coalesce(duplicate_of, id) AS best,
               list(struct_pack(id, url, path, width, height, bytes) ORDER BY duplicate_of NOT NULL, id, url) AS files
        FROM files JOIN images USING (id) GROUP BY best HAVING count(*) > 1 ORDER BY count(*) DESC, best"""
    return [
        Family(
            row["best"],
            list(dict.fromkeys(file["id"] for file in row["files"])),
            [FamilyFile(**file) for file in row["files"]],
        )
        for row in rows(db, sql)
    ]


def record_split(db: Database, journal: Journal, images: Sequence[str]) -> int:
    """Note that these images are no copies of the rest of their families, and return the change's number."""
    if not images:
        raise UsageError("Name an image to split from its family; `picsense duplicates` lists them.")
    earlier = journal.facts("split")
    facts: dict[Address, list[str]] = {}
    for image in images:
        family = column(
            db, "SELECT id FROM images WHERE entry = (SELECT entry FROM images WHERE id = ?)", image
        )
        if not family:
            raise UnknownError(f"There is no image {image}; `picsense duplicates` lists the ids.")
        if not (others := set(family) - set(images)):
            raise UsageError(
                f"{image} has no other near-duplicate to be split from; name only those that differ."
            )
        facts["split", "", image] = sorted(others.union(earlier.get(image, ())))
    return journal.change(f"split {', '.join(images)} from its near-duplicates", facts)


def journal_splits(journal: Journal) -> set[Pair]:
    """The pairs that a person has said are not copies."""
    splits = journal.facts("split")
    return {(min(image, other), max(image, other)) for image in splits for other in splits[image]}


def applied_splits(db: Database) -> set[Pair]:
    return set(db.execute("FROM applied_splits").fetchall())
