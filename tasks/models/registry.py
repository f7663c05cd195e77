"""The models that each choice of `--features` stands for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from picsense.storage import embeddings
from picsense.storage.database import Database, setting
from picsense.storage.draft import Draft
from picsense.tasks.models import siglip
from picsense.tasks.models.interface import Model, identity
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
    text_gate: Path | None = None
    """The weights that tell from an embedding whether a picture holds text. With none, there is no OCR."""


MODELS = {
    "neural": Models(siglip.PICTURES, siglip.TEXTS, sentence_model, siglip.TEXT_GATE_FILE),
    "paper": Models(PaperFeatures()),
}
DEFAULT = "neural"


def choose_models(draft: Draft, features: str | None) -> None:
    """With no `features`, a collection keeps its last choice."""
    draft.set_setting("features", features or draft.setting("features", DEFAULT))


def chosen_models(db: Database) -> Models:
    return MODELS[setting(db, "features", DEFAULT)]


def stored_models(db: Database) -> Models | None:
    """The models whose embeddings the collection holds. An older collection has none until its next run."""
    models = chosen_models(db)
    return models if embeddings.model(db) == identity(models.pictures) else None
