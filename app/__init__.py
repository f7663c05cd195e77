"""Browse a web site, archive, folder or image search by meaning and by look."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from picsense.clustering import cluster
    from picsense.collection import Collection
    from picsense.estimators import BregmanBubble, Chameleon, KLines
    from picsense.storage.errors import PicsenseError, UsageError

__all__ = ["BregmanBubble", "Chameleon", "Collection", "KLines", "PicsenseError", "UsageError", "cluster"]

# Every import of the package runs this file, so the public names load on first use.
_MODULES = {
    "BregmanBubble": "estimators",
    "Chameleon": "estimators",
    "Collection": "collection",
    "KLines": "estimators",
    "PicsenseError": "storage.errors",
    "UsageError": "storage.errors",
    "cluster": "clustering",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'picsense' has no attribute {name!r}")
    return getattr(import_module(f"picsense.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
