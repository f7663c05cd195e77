"""An audit's findings. `key` names one when it is accepted or refused."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, get_args

from picsense.tasks.curation.findings import FindingKind

KINDS: tuple[FindingKind, ...] = get_args(FindingKind)
Decision = Literal["accepted", "refused"]


@dataclass(frozen=True, kw_only=True)
class Finding:
    key: str
    id: str
    decision: Decision | None = None


@dataclass(frozen=True, kw_only=True)
class Mislabelled(Finding):
    """Accepted, the picture has the suggested label."""

    file: str
    label: str
    suggested: str
    score: float
    """The chance that the label is wrong."""


@dataclass(frozen=True, kw_only=True)
class Copies(Finding):
    """A family's files. An export takes the best one, or all if this is refused."""

    files: list[str]
    images: list[str]
    """One for each file. Files with the same bytes have the same id."""


@dataclass(frozen=True, kw_only=True)
class Leak(Copies):
    """An export puts the family in train alone, or leaves each file in its split if this is refused."""

    splits: list[str]
    """One for each file."""
    certain: bool = True
    """If not, the files only look alike, and an export puts the first in train only once this is accepted."""


@dataclass(frozen=True, kw_only=True)
class Conflict(Copies):
    """Accepted, the family has the suggested label. Until then an export has it under each."""

    labels: list[str]
    """One for each file."""
    suggested: str
    score: float
    """The chance that the suggested label is the right one of them."""


@dataclass(frozen=True, kw_only=True)
class Outlier(Finding):
    """Accepted, the picture is left out of exports."""

    file: str
    label: str
    score: float


@dataclass(frozen=True, kw_only=True)
class Flagged(Finding):
    """Accepted, the picture is left out of exports."""

    file: str
    flags: list[str]


@dataclass(frozen=True)
class ClassSize:
    label: str
    images: int
    splits: dict[str, int]


@dataclass(frozen=True)
class Audit:
    """Findings that have a score come surest first."""

    images: int
    unlabelled: int
    mislabelled: list[Mislabelled] = field(default_factory=list)
    leaks: list[Leak] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    duplicates: list[Copies] = field(default_factory=list)
    """The families that are neither leaks nor conflicts."""
    outliers: list[Outlier] = field(default_factory=list)
    flagged: list[Flagged] = field(default_factory=list)
    balance: list[ClassSize] = field(default_factory=list)
    """Largest first."""
    notes: list[str] = field(default_factory=list)

    def findings(self) -> Iterator[tuple[FindingKind, Finding]]:
        return ((kind, finding) for kind in KINDS for finding in getattr(self, kind))
