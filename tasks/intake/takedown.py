"""Telling what a user means to remove, and what would go with it."""

import os
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from picsense.crawler.sources import canonical_source
from picsense.storage import database, removal, sources
from picsense.storage.attempts import check_begun
from picsense.storage.database import Database
from picsense.storage.draft import Draft, open_draft
from picsense.storage.errors import PicsenseError, UnknownError, UsageError
from picsense.storage.exported import ExportLog
from picsense.storage.exporting import opted_out
from picsense.storage.inbox import unfinished
from picsense.storage.journal import Journal
from picsense.storage.layout import Layout
from picsense.storage.removal import Ban
from picsense.tasks.curation.marks import kept_images
from picsense.tasks.export.destination import is_untouched
from picsense.tasks.upgrade import open_snapshot


@dataclass(frozen=True)
class Takedown:
    images: list[str]
    """The images that go, near-duplicates and retired ones included."""
    sources: list[str]
    """The sources that are forgotten."""
    sets: dict[str, int]
    """How many kept images each set loses."""
    spared: dict[str, int]
    """How many of the sources' images stay, as retired ones, because each set keeps them."""
    exports: list[Path]
    """The exports that hold any of the images. They are left as they are, but for these:"""
    rewritten: list[Path]
    """Those in the collection's own folder, which are written again without the images."""


@dataclass
class _Targets:
    sources: list[str] = field(default_factory=list)
    bans: list[Ban] = field(default_factory=list)


def plan_takedown(folder: Path, targets: Sequence[str]) -> Takedown:
    layout = Layout(folder)
    check_begun(layout)
    if layout.snapshots():
        with closing(open_snapshot(folder)) as snapshot:
            return _plan(snapshot.db, layout, _resolve(snapshot.db, layout, targets))[0]
    with closing(database.connect(Path(":memory:"))) as db:  # the first source was never finished
        database.create(db)
        return _plan(db, layout, _resolve(db, layout, targets))[0]


def take_down(draft: Draft, targets: Sequence[str]) -> Takedown:
    resolved = _resolve(draft.db, draft.layout, targets)
    takedown, doomed = _plan(draft.db, draft.layout, resolved)
    for source, inbox in unfinished(draft.layout).items():
        if source in resolved.sources:
            sources.discard_unfinished(draft, source)
        elif not doomed.isdisjoint(inbox.images()):  # its batches hold their text
            draft.when_published(inbox.empty)
    removal.take_down(draft, resolved.sources, resolved.bans, doomed)
    return takedown


def lift_removals(folder: Path, targets: Sequence[str]) -> list[str]:
    """Let the next run bring back what was removed, and return the removals that were lifted."""
    with closing(open_snapshot(folder)) as snapshot:
        found = {target: removal.removals_of(snapshot.db, _spellings(target)) for target in targets}
    if unknown := [target for target, named in found.items() if not named]:
        raise UnknownError(f"{unknown[0]} was not removed; `picsense removals` lists what was.")
    lifted = sorted({one for named in found.values() for one in named})
    with open_draft(folder, "lift", {"targets": lifted}) as draft:
        removal.lift(draft, lifted)
        draft.publish()
    return lifted


def _plan(db: Database, layout: Layout, targets: _Targets) -> tuple[Takedown, set[str]]:
    """And every picture that goes, stop images too."""
    kept = {name: set(images) for name, images in kept_images(db, Journal(layout.folder)).items()}
    banned, unheld = removal.doomed_by(db, targets.bans), removal.held_only_by(db, targets.sources)
    # An opt-out is forgotten with its source, so its picture must not outlast that.
    spared = (unheld - banned - opted_out(db)) & removal.with_families(db, set().union(*kept.values()))
    doomed = (banned | unheld) - spared

    def by_set(images: set[str]) -> dict[str, int]:
        return {name: count for name, own in kept.items() if (count := len(own & images))}

    exports = ExportLog(layout.folder).holding(doomed)
    images = removal.catalogued(db, doomed)
    inside = [one for one in exports if one.is_relative_to(layout.folder.resolve()) and is_untouched(one)]
    return Takedown(images, targets.sources, by_set(doomed), by_set(spared), exports, inside), doomed


def _resolve(db: Database, layout: Layout, targets: Sequence[str]) -> _Targets:
    """One unknown target refuses them all."""
    remembered, found = sources.scopes(db) | unfinished(layout), _Targets()
    for target in targets:
        spellings = _spellings(target) + _within_source(db, target)
        if named := [one for one in spellings if one in remembered]:
            found.sources += named
            # A file that is a source of its own would otherwise stay, as part of its folder.
            spellings = [one for one in spellings if set(removal.sources_at(db, one)) - set(named)]
        if bans := _picture(db, spellings):
            found.bans += bans
        elif named:
            continue
        elif place := next((one for one in spellings if removal.has_place(db, one, list(remembered))), None):
            found.bans.append(Ban(place, False, place))
            found.sources += removal.lying_in(db, place, list(remembered))
        else:
            raise UnknownError(
                f"{target} was removed already; `picsense removals` lists what was."
                if removal.removals_of(db, spellings)
                else f"{target} is no source, host, address or image of this collection; see `picsense status`."
            )
    return found


def _picture(db: Database, spellings: Sequence[str]) -> list[Ban]:
    for spelling in spellings:
        if images := removal.images_at(db, spelling):
            name = spelling.lower() if spelling.lower() in images else spelling
            return [Ban(one, True, name) for one in sorted({name, *removal.with_families(db, images)})]
    return []


def _within_source(db: Database, target: str) -> list[str]:
    """The address of a file that is named as `audit` and `duplicates` print it."""
    urls = [] if os.path.lexists(target) else removal.files_named(db, target)
    if len(urls) > 1:
        raise UsageError(f"{len(urls):,} sources have a file {target}; give its address, such as {urls[0]}.")
    return urls


def _spellings(target: str) -> list[str]:
    """As a source and as an address. A file may be gone, and so have no canonical spelling any more."""
    if not (target := target.strip()):
        raise UsageError("A target is empty; name a source, host, address or image.")
    if "://" in target:
        found = [target, quote(target, safe="%/:?#[]@!$&'()*+,;=")]
    else:
        path = Path(target).expanduser()
        found = [target.lower(), str(path.resolve()), path.absolute().as_uri(), path.resolve().as_uri()]
    with suppress(PicsenseError):
        found.append(canonical_source(target))
    return list(dict.fromkeys(found))
