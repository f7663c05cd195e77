"""The models that each choice of `--features` stands for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from picsense.tasks.models import siglip
from picsense.tasks.models.interface import Model
from picsense.tasks.models.paper import PaperFeatures
from picsense.tasks.models.sentences import sentence_model

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Models:
    pictures: Model[Image]
    """Takes thumbnails."""
    queries: Model[str] | None = None
    """Puts short texts in the pictures' space."""
    sentences: Callable[[Sequence[str]], Model[str] | None] = lambda languages: None
    """The model that compares passages in these languages with each other."""


MODELS = {
    "neural": Models(siglip.PICTURES, siglip.TEXTS, sentence_model),
    "paper": Models(PaperFeatures()),
}
