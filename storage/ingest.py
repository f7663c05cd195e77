"""Committing a batch's records to a draft."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from picsense.storage.batches import Batch
from picsense.storage.database import column, columns_of, insert, run_script, staged, transaction, value
from picsense.storage.draft import Draft
from picsense.storage.paragraphs import add_paragraphs, paragraph_id
from picsense.storage.provenance import RECORDS, revise
from picsense.storage.records import OWN_BLOCKS, Document, Download, Outcome, Skip, Unchanged

PARAGRAPH_IDS = pa.list_(pa.uint64())
APPEARANCE_FIELDS = ("url", "image", "caption", "license", "author", "rank", "decoration")
SAMPLE_FIELDS = ("path", "class_label", "split", "columns")
PLAIN_TABLES = {Download: "downloads", Unchanged: "unchanged", Skip: "skips"}


def undescribed(draft: Draft, images: Iterable[str]) -> list[str]:
    """Those of the images that have no description. One that could not be decoded is tried again."""
    with staged(draft.db, {"id": pa.array(list(images), pa.string())}):
        sql = "SELECT DISTINCT id FROM staged ANTI JOIN pictures USING (id)"
        return column(draft.db, sql)


def outdate_pictures(draft: Draft) -> None:
    draft.set_setting("described_since", draft.run)


def outdated_pictures(draft: Draft) -> list[str]:
    return column(draft.db, "SELECT id FROM pictures WHERE run < ?", draft.setting("described_since", 0))


def described_now(draft: Draft) -> int:
    return value(draft.db, "SELECT count(*) FROM pictures WHERE run = ?", draft.run)


def add_pictures(draft: Draft, described: Sequence[Any], undecodable: Sequence[Any]) -> None:
    """Store records whose fields are the columns of `pictures` and of `undecodable`."""
    with transaction(draft.db):
        # A picture that once was described and now cannot be keeps its description.
        held = set(
            column(draft.db, "SELECT id FROM pictures WHERE id IN ?", [p.id for p in undecodable] or [""])
        )
        undecodable = [picture for picture in undecodable if picture.id not in held]
        with staged(draft.db, {"id": pa.array([p.id for p in (*described, *undecodable)], pa.string())}):
            draft.db.execute("DELETE FROM pictures WHERE id IN (FROM staged)")
            draft.db.execute("DELETE FROM undecodable WHERE id IN (FROM staged)")
        insert(draft.db, "pictures", columns_of(described), run=draft.run)
        insert(draft.db, "undecodable", columns_of(undecodable))
        insert(draft.db, "deletions", {"image": [picture.id for picture in undecodable]})


def add_batch(draft: Draft, batch: Batch, split_words: Callable[[str], list[str]]) -> None:
    """Append a batch, all or nothing. Appending one twice is harmless, as `settle` keeps the later."""
    first = draft.setting("records", 0)
    numbered: dict[type, dict[int, Any]] = {kind: {} for kind in (Document, Outcome, *PLAIN_TABLES)}
    for serial, record in enumerate(batch.records, first):
        numbered[type(record)][serial] = record
    with transaction(draft.db):
        _add_documents(draft, batch.source, numbered[Document], split_words)
        for kind, table in PLAIN_TABLES.items():
            columns = {"serial": list(numbered[kind]), **columns_of(list(numbered[kind].values()))}
            insert(draft.db, table, columns, source=batch.source, run=draft.run)
        draft.set_setting("records", first + len(batch.records))
        if numbered[Document] or numbered[Download] or any(skip.gone for skip in numbered[Skip].values()):
            revise(draft, RECORDS)


def settle(draft: Draft) -> None:
    """Drop what later records replaced or retired."""
    if (records := draft.setting("records", 0)) > draft.setting("settled_records", 0):
        with transaction(draft.db):
            run_script(draft.db, "settle")
            draft.set_setting("settled_records", records)


def _add_documents(
    draft: Draft, source: str, numbered: dict[int, Document], split_words: Callable[[str], list[str]]
) -> None:
    documents = list(numbered.values())
    ids = [[paragraph_id(text) for text in document.paragraphs] for document in documents]
    texts = {
        i: text
        for d, own in zip(documents, ids, strict=True)
        for i, text in zip(own, d.paragraphs, strict=True)
    }
    add_paragraphs(draft.db, texts, split_words)

    columns: dict[str, Any] = columns_of(documents, "key", "page", "markup", "links", "version", "date")
    for block in ("title", "body"):
        blocks = [[own[i] for i in getattr(d, block)] for d, own in zip(documents, ids, strict=True)]
        columns[block] = pa.array(blocks, PARAGRAPH_IDS)
    insert(draft.db, "documents", {"serial": list(numbered), **columns}, source=source, run=draft.run)

    placed = [
        (serial, own, a)
        for (serial, d), own in zip(numbered.items(), ids, strict=True)
        for a in d.appearances
    ]
    columns = columns_of([appearance for _, _, appearance in placed], *APPEARANCE_FIELDS, *SAMPLE_FIELDS)
    for block in OWN_BLOCKS:
        blocks = [[own[i] for i in appearance.blocks.get(block, ())] for _, own, appearance in placed]
        columns[block] = pa.array(blocks, PARAGRAPH_IDS)
    columns["captures"] = [list(map(asdict, appearance.captures)) or None for _, _, appearance in placed]
    insert(draft.db, "appearances", {"document": [serial for serial, _, _ in placed], **columns})
