"""Telling what a user means to remove."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from picsense.crawler.sources import canonical_source
from picsense.storage import removal, sources
from picsense.storage.draft import Draft
from picsense.storage.errors import PicsenseError, UsageError
from picsense.storage.inbox import unfinished


def resolve_targets(draft: Draft, targets: Sequence[str]) -> tuple[list[str], list[str]]:
    """The sources among the targets, and the hosts and image ids. One unknown target refuses them all."""
    remembered = sources.scopes(draft.db) | unfinished(draft.layout)
    named: list[str] = []
    others: list[str] = []
    for target in targets:
        if not target.strip():
            raise UsageError("A target is empty; name a source, host or image.")
        if spellings := _spellings(target) & remembered.keys():
            named += spellings
        elif removal.holds(draft, target.lower()):
            others.append(target.lower())
        else:
            raise UsageError(
                f"{target} is no source, host or image of this collection; see `picsense status`."
            )
    return named, others


def _spellings(target: str) -> set[str]:
    """A source's folder may be gone, and so have no canonical spelling any more."""
    with suppress(PicsenseError):
        return {canonical_source(target)}
    return {str(Path(target).resolve())}
