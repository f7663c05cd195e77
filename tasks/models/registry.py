"""The models that each choice of `--features` stands for. Each choice is a module here that defines `MODELS`."""

from importlib import import_module
from typing import get_args

from picsense.storage import embeddings
from picsense.storage.database import Database, setting
from picsense.storage.draft import Draft
from picsense.tasks.choices import Features
from picsense.tasks.models.interface import Models, identity

MODELS: dict[str, Models] = {
    name: import_module(f"{__package__}.{name}").MODELS for name in get_args(Features)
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
