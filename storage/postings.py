"""Reading the inverted index."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picsense.storage.database import NUMBERS, Database, arrays, column, listed, value
from picsense.storage.embeddings import PICTURE, TEXT, Embeddings
from picsense.storage.records import BLOCKS

FIELDS = (*BLOCKS, "tags", "ocr")
TERM = "SELECT term FROM terms WHERE stem = ?"


@dataclass(frozen=True)
class Entries:
    """Some shown images with what organising them needs. Vectors are 0 wide if the collection has none."""

    images: list[str]
    words: list[str]
    codes: list[bytes]
    meanings: NDArray[np.int8]
    looks: NDArray[np.int8]


def sizes(db: Database) -> tuple[int, int, int]:
    """The lengths of arrays that are indexed by paragraph, by block and by entry."""
    return (
        value(db, "SELECT coalesce(max(paragraph) + 1, 0) FROM indexed_paragraphs"),
        value(db, "SELECT coalesce(max(block) + 1, 0) FROM block_paragraphs"),
        entry_count(db),
    )


def entry_count(db: Database) -> int:
    """The length of an array that is indexed by entry. Not every number below it is a shown image's."""
    return value(db, "SELECT coalesce(max(entry) + 1, 0) FROM catalogue")


def shown_entries(db: Database) -> NDArray[np.intp]:
    """In order."""
    return np.sort(arrays(db, "SELECT entry FROM entries")[0]).astype(np.intp)


def entry_keys(db: Database) -> tuple[NDArray[Any], ...]:
    """The shown entries in order, and their pictures' keys."""
    return arrays(db, "SELECT entry, key_of(image) FROM entries ORDER BY entry")


def block_paragraphs(db: Database) -> tuple[NDArray[Any], ...]:
    return arrays(db, "SELECT block, paragraph FROM block_paragraphs")


def entry_blocks(db: Database) -> tuple[NDArray[Any], ...]:
    """(entry, block, share, whether it is the picture's own text, the field's place in FIELDS)."""
    return arrays(
        db,
        "SELECT entry, block, share, own, (list_position(?, field) - 1)::TINYINT FROM entry_blocks",
        list(FIELDS),
    )


def term_number(db: Database, stem: str) -> int | None:
    return value(db, TERM, stem)


def spelling(db: Database, stem: str) -> str:
    """How a term is mostly written, or nothing if no text has it."""
    return value(db, f"SELECT spelling FROM terms WHERE term = ({TERM})", stem) or ""


def occurrences(db: Database, stem: str) -> tuple[NDArray[Any], ...]:
    """(paragraph, position) of a term."""
    return arrays(db, f"SELECT paragraph, position FROM postings WHERE term = ({TERM})", stem)


def entries(db: Database, numbers: Sequence[int]) -> Entries:
    sql = f"SELECT entry, image, words, codes, digest, key_of(image) FROM entries WHERE entry IN ({NUMBERS})"
    found, *columns = arrays(db, sql, listed(numbers))
    order = found.argsort()
    places = order[np.searchsorted(found[order], numbers)]
    images, words, codes, digests, keys = (values[places] for values in columns)
    meanings, looks = Embeddings(db, TEXT).get(digests), Embeddings(db, PICTURE).get(keys)
    return Entries(images.tolist(), words.tolist(), codes.tolist(), meanings, looks)


def service_ranks(db: Database) -> tuple[NDArray[Any], ...]:
    """(entry, best rank) of the images that came from a search service."""
    return arrays(db, "SELECT entry, min(rank) FROM images WHERE rank IS NOT NULL GROUP BY entry")


def completions(db: Database, prefix: str, count: int) -> list[str]:
    """The commonest topical words that start with a prefix."""
    return column(
        db,
        """SELECT spelling FROM terms WHERE topical
        AND (starts_with(stem, lower($1)) OR starts_with(lower(spelling), lower($1)))
        ORDER BY occurrences DESC, spelling LIMIT $2""",
        prefix,
        count,
    )


def nearest_spelling(db: Database, word: str) -> str | None:
    """The commonest of the nearest words, if any is within one slip, or two for a long word."""
    return value(
        db,
        """SELECT spelling FROM (FROM terms WHERE topical AND abs(length(spelling) - length($1)) <= $2)
        WHERE damerau_levenshtein(lower(spelling), lower($1)) <= $2
        ORDER BY damerau_levenshtein(lower(spelling), lower($1)), occurrences DESC, spelling LIMIT 1""",
        word,
        1 if len(word) < 6 else 2,
    )
