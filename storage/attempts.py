"""The runs since the last one that was published: they failed, were stopped, or are still going.

They are noted beside the snapshots, so that `status` has them at once.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from picsense.storage.layout import Layout, run_of
from picsense.storage.pictures import write_whole

MOST_KEPT = 100


@dataclass(frozen=True)
class Attempt:
    run: int
    flow: str
    parameters: dict[str, Any]
    started: str
    error: str | None = None

    def goes_on_with(self, earlier: Attempt) -> bool:
        """Whether this run asks for all that an earlier one did, and so may take up its draft."""
        ours, theirs = (set(one.parameters.get("sources", ())) for one in (self, earlier))
        return (
            self.flow == earlier.flow == "run"
            and self.parameters.get("accept_losses", False) >= earlier.parameters.get("accept_losses", False)
            and (not ours or set() < theirs <= ours)
        )


def read_attempts(layout: Layout) -> list[Attempt]:
    """Oldest first."""
    path = _path(layout)
    noted = [Attempt(**one) for one in json.loads(path.read_bytes())] if path.exists() else []
    return [attempt for attempt in noted if attempt.run > published_run(layout)]


def write_attempts(layout: Layout, attempts: Sequence[Attempt]) -> None:
    write_whole(_path(layout), json.dumps([asdict(one) for one in attempts[-MOST_KEPT:]]).encode())


def check_begun(layout: Layout) -> None:
    """Refuse a folder in which no run has started."""
    if not read_attempts(layout):
        layout.published()


def published_run(layout: Layout) -> int:
    return max(map(run_of, layout.snapshots()), default=0)


def _path(layout: Layout) -> Path:
    return layout.folder / "attempts.json"
