"""Results as grids of thumbnails in a notebook."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from typing import Self

from picsense.storage.pictures import PictureFiles

MOST_ROWS = 20
MOST_IN_A_ROW = 12
MOST_IN_ALL = 60

Rows = Iterable[tuple[str, Sequence[str]]]


class Pictured:
    """The thumbnails are embedded, so a notebook shows them wherever it is opened."""

    _files: PictureFiles | None = None

    def pictured(self, files: PictureFiles) -> Self:
        object.__setattr__(self, "_files", files)
        return self

    def _rows(self) -> Rows:
        raise NotImplementedError

    def _repr_html_(self) -> str | None:
        if not (self._files and (rows := list(islice(self._rows(), MOST_ROWS)))):
            return None
        most = MOST_IN_A_ROW if len(rows) > 1 else MOST_IN_ALL
        return "".join(
            f"<p><b>{escape(title)}</b> ({len(images):,})</p>"
            f'<div style="display:flex;flex-wrap:wrap;gap:4px">{_thumbnails(self._files, images[:most])}</div>'
            for title, images in rows
        )


def _thumbnails(files: PictureFiles, images: Sequence[str]) -> str:
    return "".join(
        f'<img title="{image}" height="90" src="data:image/jpeg;base64,{b64encode(path.read_bytes()).decode()}">'
        for image in images
        if (path := files.thumbnail(image)).exists()
    )
