"""The stage that reads the text in pictures. Their embeddings tell which are worth the look."""

import json
from collections.abc import Sequence
from functools import partial
from itertools import batched
from pathlib import Path

import numpy as np
from scipy.special import expit

from picsense.storage import picture_words
from picsense.storage.draft import Draft
from picsense.storage.embeddings import ROWS_AT_ONCE, Embeddings, keys_of
from picsense.storage.pictures import PictureFiles
from picsense.tasks.models.registry import chosen_models
from picsense.tasks.ocr.paddle import read_text
from picsense.tasks.stage import Counts, NoParameters, Stage, Work
from picsense.tasks.threads import in_threads
from picsense.tasks.vectors import unit
from picsense.tasks.visual.decode import UndecodableError, decode

# By the chance that a picture holds text: the side at which to look for it. Time grows with the square.
SIDES = {0.15: 320, 0.6: 640, 0.9: 1024}
PICTURES_AT_ONCE = 32


def read_stored(files: PictureFiles, pictures: Sequence[tuple[str, int]]) -> dict[str, str]:
    """The text in each (image, side at which to look for it)."""

    def read(picture: tuple[str, int]) -> tuple[str, str]:
        image, side = picture
        try:
            return image, read_text(decode(files.read(image), 2 * side).thumbnail, side)
        except OSError, UndecodableError:  # its file was harmed after it was stored
            return image, ""

    return dict(in_threads(read, pictures))


def _update(work: Work[NoParameters]) -> Counts:
    draft = work.draft
    if not (gate := chosen_models(draft.db).text_gate):
        picture_words.forget(draft, "ocr")
        return {}
    waiting: list[tuple[str, int]] = []
    for images in batched(picture_words.lacking(draft.db, "ocr"), ROWS_AT_ONCE, strict=False):
        sides = dict(zip(images, _sides(draft, gate, images), strict=True))
        picture_words.store(draft, "ocr", {image: "" for image, side in sides.items() if not side})
        waiting += [(image, side) for image, side in sides.items() if side]
    done = found = 0
    for texts in work.map(
        partial(read_stored, draft.files), batched(waiting, PICTURES_AT_ONCE, strict=False)
    ):
        picture_words.store(draft, "ocr", texts)
        done, found = done + len(texts), found + sum(map(bool, texts.values()))
        work.report(done, len(waiting))
    return {"pictures read": done, "with text": found}


def _sides(draft: Draft, gate: Path, images: Sequence[str]) -> list[int]:
    fitted = json.loads(gate.read_bytes())
    chances = expit(unit(Embeddings(draft.db).get(keys_of(images))) @ fitted["weights"] + fitted["bias"])
    return np.array([0, *SIDES.values()])[np.searchsorted(list(SIDES), chances)].tolist()


OCR = Stage(
    "OCR",
    _update,
    inputs=["embeddings"],
    outputs=["ocr"],
    slow=True,
    reset=lambda draft: picture_words.forget(draft, "ocr"),
)
