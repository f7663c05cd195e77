"""Searching by picture."""

import io
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picsense.storage import catalogue
from picsense.storage.database import Database
from picsense.storage.errors import PicsenseError, UnknownError, UsageError
from picsense.tasks.models.registry import stored_models
from picsense.tasks.visual.neighbours import PICTURE_EFFORT, Neighbours

MOST_SIMILAR = 1000


def embed_picture(db: Database, picture: str | os.PathLike[str] | bytes) -> NDArray[np.float32]:
    """The embedding of a picture that need not be in the collection."""
    from PIL import Image

    from picsense.tasks.visual.decode import UndecodableError, read_picture
    from picsense.tasks.visual.describe import describe

    if not (models := stored_models(db)):
        raise PicsenseError("This collection's pictures are not embedded yet; `picsense run` does that.")
    if not isinstance(picture, bytes) and not Path(picture).is_file():
        raise UnknownError(f"{picture} is neither a file nor an image's id; `picsense images` lists the ids.")
    try:
        content = picture if isinstance(picture, bytes) else read_picture(Path(picture))
        _, thumbnail = describe(content)  # as stored: the model sees a JPEG's artefacts
        return models.pictures.embed([Image.open(io.BytesIO(thumbnail))])[0]
    except UndecodableError as error:
        raise UsageError(f"That picture cannot be read ({error}); give a JPEG, PNG or the like.") from error


def similar_images(
    db: Database, neighbours: Neighbours, embedding: NDArray[Any], count: int, besides: str | None
) -> list[tuple[str, float]]:
    """(id, cosine), best first, with each family of duplicates once and that of `besides` left out."""
    if not 1 <= count <= MOST_SIMILAR:
        raise UsageError(f"The count of similar images is from 1 to {MOST_SIMILAR:,}.")
    own = catalogue.entry_numbers(db, [besides or ""]).get(besides or "")
    entries, cosines = neighbours.nearest(embedding, count + 1, effort=PICTURE_EFFORT)
    others = np.flatnonzero(entries != own)[:count]
    return [
        (image, round(float(cosines[i]), 4))
        for image, i in zip(neighbours.images(entries[others]), others, strict=True)
    ]
