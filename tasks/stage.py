"""A stage: a function that brings its outputs up to date with its inputs.

The collection records what each stage last worked from, and runs it again only when that has changed.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from hashlib import blake2b
from typing import Any, Protocol

from picsense.storage import provenance
from picsense.storage.draft import Draft

type Counts = Mapping[str, int]
type Input = str | Callable[[Draft], object]
type Report = Callable[[int, int | None], object]


class Workers(Protocol):
    def __call__[Batch, Result](
        self, function: Callable[[Batch], Result], batches: Iterable[Batch], /
    ) -> Iterator[Result]:
        """Like `map`, here or on Dask's workers: so both arguments must pickle, and know no database."""


@dataclass(frozen=True)
class NoParameters: ...


@dataclass(frozen=True)
class Work[Parameters]:
    """What a stage is handed."""

    draft: Draft
    parameters: Parameters
    changed: frozenset[str] = frozenset()
    """The inputs that have changed: all of them at first, and after a change of version or parameters."""
    report: Report = lambda done, total: None
    map: Workers = map


@dataclass(frozen=True)
class Stage[Parameters]:
    name: str
    update: Callable[[Work[Parameters]], Counts]
    """Does what is still to do, and returns counts for the log. After a kill it is called again."""
    inputs: Sequence[Input]
    """Earlier stages' outputs, or functions that read anything else it depends on, such as a person's names."""
    outputs: Sequence[str]
    version: int | str = 1
    parameters: type[Any] = NoParameters
    """A frozen dataclass. Each field takes the collection's setting of that name, if there is one."""
    reset: Callable[[Draft], object] = lambda draft: None
    """Forgets what another version or other parameters made."""
    slow: bool = False
    """It runs a model or reads every picture, and later stages make do without it: a run can publish before it."""
    after: Sequence[str] = ()
    """Outputs that it reads, but whose changes alone do not make it run."""

    def pending(self, draft: Draft) -> Work[Parameters] | None:
        """The work that is due, if any. What another version or other parameters made is reset here."""
        settings = {field.name: draft.setting(field.name) for field in fields(self.parameters)}
        parameters = self.parameters(**{name: value for name, value in settings.items() if value is not None})
        recipe, last = fingerprint([self.version, asdict(parameters)]), provenance.of(draft.db, self.name)
        if last is None or last.recipe != recipe:
            if last:
                self.reset(draft)
            last = provenance.begin(draft, self.name, recipe)
        changed = {name for name, now in self._fingerprints(draft).items() if last.inputs.get(name) != now}
        return Work(draft, parameters, frozenset(changed)) if changed else None

    def run(self, work: Work[Parameters]) -> Counts:
        counts = self.update(work)
        provenance.finish(work.draft, self.name, self._fingerprints(work.draft), self.outputs)
        return counts

    def _fingerprints(self, draft: Draft) -> dict[str, str]:
        return dict(
            (one, provenance.revision(draft.db, one))
            if isinstance(one, str)
            else (one.__name__, fingerprint(one(draft)))
            for one in self.inputs
        )


def fingerprint(content: object) -> str:
    return blake2b(json.dumps(content, sort_keys=True, default=str).encode(), digest_size=8).hexdigest()
