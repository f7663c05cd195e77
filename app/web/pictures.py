"""The routes that send pictures. What a browser could run, such as SVG, is only ever sent as a download."""

import io
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter
from fastapi import Path as InPath
from fastapi.responses import FileResponse, Response

from picsense.storage.errors import UnknownError
from picsense.storage.pictures import ID_LENGTH
from picsense.web.context import Opened

SHOWN_AS_THEY_ARE = frozenset({"jpeg", "png", "gif", "webp", "avif", "bmp"})
LARGE_SIDE = 1600
UNCHANGING = {"Cache-Control": "private, max-age=31536000, immutable"}

router = APIRouter(prefix="/pictures/{image}", tags=["Pictures"], default_response_class=FileResponse)
ImageId = Annotated[str, InPath(pattern=f"^[0-9a-f]{{{ID_LENGTH}}}$")]


@router.get("/thumbnail")
async def thumbnail(collection: Opened, image: ImageId) -> Response:
    """A JPEG of at most 320 pixels a side. It is too small to be worth a thread."""
    return Response(_present(collection.files.thumbnail(image)).read_bytes(), 200, UNCHANGING, "image/jpeg")


@router.get("/large")
def large(collection: Opened, image: ImageId) -> Response:
    """The original where browsers show it safely, and otherwise a JPEG of it."""
    path, kind = _original(collection, image)
    if kind in SHOWN_AS_THEY_ARE:
        return FileResponse(path, 200, UNCHANGING, f"image/{kind}")
    from picsense.tasks.visual.decode import decode

    decode(path.read_bytes(), LARGE_SIDE).thumbnail.save(content := io.BytesIO(), "JPEG", quality=90)
    return Response(content.getvalue(), 200, UNCHANGING, "image/jpeg")


@router.get("/original")
def original(collection: Opened, image: ImageId) -> Response:
    """The bytes that were crawled, as a download."""
    path, kind = _original(collection, image)
    return FileResponse(path, 200, UNCHANGING, "application/octet-stream", filename=f"{image}.{kind}")


def _original(collection: Opened, image: str) -> tuple[Path, str]:
    if not (found := collection.images([image])):
        raise UnknownError(f"The collection has no image {image}.")
    return _present(found[0].original), found[0].format


def _present(path: Path) -> Path:
    if not path.is_file():
        raise UnknownError(f"The collection has no image {path.stem}.")
    return path
