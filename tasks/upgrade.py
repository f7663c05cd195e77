"""Opening a collection, which is first migrated if an older picsense wrote it. That needs no model."""

from pathlib import Path
from typing import Any

from picsense.storage.draft import is_outdated, open_draft
from picsense.storage.layout import Layout
from picsense.storage.snapshots import Snapshot
from picsense.tasks.stage import Stage


def open_snapshot(folder: Path) -> Snapshot:
    upgrade(folder)
    return Snapshot(Layout(folder))


def upgrade(folder: Path) -> None:
    if not is_outdated(layout := Layout(folder)):
        return
    from picsense.storage.migration import link_topics, migrate
    from picsense.tasks.index.stages import CATALOGUE, INDEX, STOP_IMAGES

    stages: list[Stage[Any]] = [STOP_IMAGES, CATALOGUE, INDEX]
    with open_draft(folder, "migrate", {}) as draft:
        if is_outdated(layout):  # another process may have had the lock first
            migrate(draft)
            for stage in stages:
                if work := stage.pending(draft):
                    stage.run(work)
            link_topics(draft)
        draft.publish()
