"""Paragraphs, each stored once under the hash of its text."""

import hashlib
from collections.abc import Callable, Mapping

from picsense.storage.database import Database, column, insert, staged


def paragraph_id(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def add_paragraphs(db: Database, texts: Mapping[int, str], split_words: Callable[[str], list[str]]) -> None:
    import pyarrow as pa

    with staged(db, {"id": pa.array(list(texts), pa.uint64())}):
        new = column(db, "SELECT id FROM staged ANTI JOIN paragraphs USING (id)")
    columns = {
        "id": pa.array(new, pa.uint64()),
        "text": [texts[i] for i in new],
        "words": [" ".join(split_words(texts[i])) for i in new],
    }
    insert(db, "paragraphs", columns)
