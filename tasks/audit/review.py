"""An audit with the user's decisions on it.

The findings are made from the labels as they stood before any was accepted, so they hold still during a review.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from picsense.storage.errors import UnknownError, UsageError
from picsense.storage.journal import Address, Journal
from picsense.storage.snapshots import Snapshot
from picsense.tasks.audit.examine import balance, examine, read_families
from picsense.tasks.audit.report import KINDS, Audit, Conflict, Decision, Finding, Mislabelled
from picsense.tasks.curation.findings import FindingKind, decisions
from picsense.tasks.curation.labels import AUDITED, assigned_labels
from picsense.tasks.curation.marks import by_family, overwriting

RELABELLING: tuple[FindingKind, ...] = ("mislabelled", "conflicts")
VERBS = {True: "Accepted", False: "Refused", None: "Reopened"}


class Review:
    def __init__(self, snapshot: Snapshot, journal: Journal) -> None:
        self.snapshot, self._journal, self._labels = snapshot, journal, journal.facts("label")
        self._families = read_families(snapshot.db, by_family(snapshot.db, self._labels))
        self._family_of = {file.image: file.family for own in self._families.values() for file in own}
        self._audit = examine(snapshot, self._families)

    def is_current(self, snapshot: Snapshot) -> bool:
        return snapshot.folder == self.snapshot.folder and self._journal.facts("label") == self._labels

    def report(self, decided: bool = False, kinds: Collection[str] = ()) -> Audit:
        """The open findings of some kinds or all, and if asked the decided ones. The balance has the corrections."""
        if unknown := set(kinds) - set(KINDS):
            raise UsageError(f"No finding is of the kind {min(unknown)}; choose from {', '.join(KINDS)}.")
        changes: dict[str, Any] = {kind: [] for kind in KINDS}
        for kind in (kind for kind in KINDS if kind in kinds or not kinds):
            said = self._decisions(kind)
            findings = (
                replace(one, decision=said[family]) if (family := self._family_of[one.id]) in said else one
                for one in getattr(self._audit, kind)
            )
            changes[kind] = [one for one in findings if decided or not one.decision]
        if self._journal.facts("label", AUDITED):
            labels = assigned_labels(self.snapshot.db, self._journal)
            changes["balance"] = balance(
                {
                    family: [file._replace(label=labels[family]) for file in own] if family in labels else own
                    for family, own in self._families.items()
                }
            )
        return replace(self._audit, **changes)

    def above(self, score: float, kinds: Collection[str] = ()) -> list[str]:
        """The keys of the open findings that reach a score. One with no score counts as sure if its kind is named."""
        if not 0 <= score <= 1:
            raise UsageError("A score is from 0 to 1, as in 0.9.")
        found = self.report(kinds=kinds).findings()
        return [one.key for _, one in found if getattr(one, "score", 1 if kinds else -1) >= score]

    def keys(self, names: Iterable[str]) -> list[str]:
        """Refuses a name that is no finding's."""
        return [one.key for _, one in self._named(names)]

    def decide(self, keys: Iterable[str], accepted: bool | None) -> int:
        """Accept, refuse or, with None, reopen findings. Returns the change's number."""
        chosen, db = self._named(keys), self.snapshot.db
        facts: dict[Address, Any] = {}
        for kind in {kind for kind, _ in chosen}:
            ids = {one.id: accepted for its_kind, one in chosen if its_kind == kind}
            facts |= overwriting(db, self._journal, "finding", kind, ids)
        labels = {
            one.id: one.suggested if accepted else None
            for _, one in chosen
            if isinstance(one, Mislabelled | Conflict)
        }
        facts |= overwriting(db, self._journal, "label", AUDITED, labels)
        noun = "finding" if len(chosen) == 1 else "findings"
        return self._journal.change(f"{VERBS[accepted]} {len(chosen):,} {noun}", facts)

    def _decisions(self, kind: FindingKind) -> dict[str, Decision]:
        """A picture that one finding has relabelled needs no other to."""
        db = self.snapshot.db
        said = decisions(db, self._journal, kind)
        if kind in RELABELLING:
            said = dict.fromkeys(by_family(db, self._journal.facts("label", AUDITED)), True) | said
        return {family: "accepted" if accepted else "refused" for family, accepted in said.items()}

    def _named(self, keys: Iterable[str]) -> list[tuple[FindingKind, Finding]]:
        """An image's id will do for a key, where it has one finding."""
        known: dict[str, dict[str, tuple[FindingKind, Finding]]] = {}
        for kind, one in self._audit.findings():
            for name in (one.key, one.id):
                known.setdefault(name, {}).setdefault(one.key, (kind, one))
        chosen: dict[str, tuple[FindingKind, Finding]] = {}
        for key in [keys] if isinstance(keys, str) else keys:
            if key not in known:
                raise UnknownError(f"There is no finding {key}; `picsense audit` lists them.")
            if len(known[key]) > 1:
                raise UsageError(f"{key} has several findings; name one of {', '.join(known[key])}.")
            chosen |= known[key]
        return list(chosen.values())
