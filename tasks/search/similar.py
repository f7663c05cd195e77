"""Searching by picture."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from picsense.storage import catalogue
from picsense.storage.database import Database
from picsense.storage.errors import UnknownError, UsageError

if TYPE_CHECKING:
    from picsense.tasks.visual.describe import Describer
    from picsense.tasks.visual.neighbours import NeighbourIndex

MOST_SIMILAR = 1000


def look_of_picture(
    picture: str | os.PathLike[str] | bytes, describer: Callable[[], Describer]
) -> NDArray[np.int8]:
    from picsense.tasks.visual.decode import UndecodableError, read_picture

    if not isinstance(picture, bytes) and not Path(picture).is_file():
        raise UnknownError(f"{picture} is neither a file nor an image's id; `picsense images` lists the ids.")
    try:
        content = picture if isinstance(picture, bytes) else read_picture(Path(picture))
        return describer().look_of(content)
    except UndecodableError as error:
        raise UsageError(f"That picture cannot be read ({error}); give a JPEG, PNG or the like.") from error


def similar_images(
    db: Database, neighbours: NeighbourIndex, look: NDArray[np.int8], count: int, besides: str | None
) -> list[tuple[str, float]]:
    """(id, cosine), best first, with each family of duplicates once and that of `besides` left out."""
    if not 1 <= count <= MOST_SIMILAR:
        raise UsageError(f"The count of similar images is from 1 to {MOST_SIMILAR:,}.")
    asked = 2 * count + 1
    while True:
        ids, cosines = neighbours.nearest(look, asked)
        shown = catalogue.shown_copies(db, [*ids, besides or ""])
        best: dict[str, float] = {}
        for image, cosine in zip(ids, cosines.tolist(), strict=True):
            if image in shown and shown[image] != shown.get(besides or ""):
                best.setdefault(shown[image], round(cosine, 4))
        if len(best) >= count or len(ids) < asked:
            return list(best.items())[:count]
        asked *= 4
