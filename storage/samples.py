"""The user's own files and rows, with their labels, splits and columns."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from picsense.storage.database import Database, among


@dataclass(frozen=True)
class Sample:
    """One file or table row. Copies with the same bytes are one image and several samples."""

    source: str
    url: str
    path: str
    """The file's name within its source, or the address that its row gives."""
    label: str | None
    split: str | None
    columns: dict[str, Any]
    """Its row, less the picture: the user's own names and types."""


def samples_of(db: Database, ids: Sequence[str]) -> defaultdict[str, list[Sample]]:
    """The samples of these images. Those with a label come first."""
    test, wanted = among(ids)
    sql = f"FROM samples WHERE image {test} ORDER BY label IS NULL, source, path, columns::VARCHAR"
    found = defaultdict(list)
    for image, source, url, path, label, split, columns in db.execute(sql, [wanted]).fetchall():
        found[image].append(Sample(source, url, path, label, split, json.loads(columns) if columns else {}))
    return found


def first_sample(samples: Sequence[Sample]) -> dict[str, Any]:
    """What stands for an image's path, label, split and columns."""
    if not samples:
        return {"path": None, "label": None, "split": None, "columns": {}}
    return {name: getattr(samples[0], name) for name in ("path", "label", "split", "columns")}
