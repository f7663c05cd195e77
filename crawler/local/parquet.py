"""Parquet's rows, with the pictures and class names that Hugging Face and img2dataset keep in them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from picsense.crawler.local.columns import Cells, MalformedError, Required, check_columns, column_names
from picsense.crawler.local.files import READ_FAULTS, File

BATCH_ROWS = 32  # a row may hold a picture
BUFFER_BYTES = 1 << 20  # with none, a row group's pictures are all read at once


def holds_bytes(table: File) -> bool:
    """Also true if that cannot be told, so that reading it gives the fault."""
    with suppress(pa.ArrowException, *READ_FAULTS), table.open() as stream:
        return _has_bytes(pq.read_schema(stream))
    return True


def parquet_rows(stream: IO[bytes], required: Required) -> Iterator[Cells]:
    """A column of pictures may have any name, so a table with bytes in it needs no column."""
    try:
        table = pq.ParquetFile(stream, buffer_size=BUFFER_BYTES, pre_buffer=False)
        schema = table.schema_arrow
        check_columns(column_names(tuple(schema.names)), () if _has_bytes(schema) else required)
        classes = _class_names(schema)
        for batch in table.iter_batches(BATCH_ROWS, use_threads=False):
            for cells in batch.to_pylist():
                yield cells | {name: _named(cells[name], names) for name, names in classes.items()}
    except pa.ArrowException as error:
        raise MalformedError("it is not a whole Parquet file; write or download it again") from error


def _has_bytes(schema: pa.Schema) -> bool:
    return any("binary" in str(field.type) for field in schema)


def _class_names(schema: pa.Schema) -> dict[str, dict[int, str]]:
    """Hugging Face stores a `ClassLabel` as a number, and its names in the schema."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        items = {name: one.get("feature", one) for name, one in features.items() if isinstance(one, dict)}
        return {
            name: dict(enumerate(item["names"]))
            for name, item in items.items()
            if name in schema.names and isinstance(item, dict) and item.get("_type") == "ClassLabel"
        }
    return {}


def _named(cell: Any, names: dict[int, str]) -> Any:
    """-1 stands for no class."""
    if isinstance(cell, list):
        return [_named(item, names) for item in cell]
    return None if cell == -1 else names.get(cell, cell)
