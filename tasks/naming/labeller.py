"""The one labeller, for senses, key phrases, visual groups and topics."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from picsense.tasks.naming.names import Names
from picsense.tasks.vectors import Floats, Indices

MIXED = "mixed"
MOST_WORDS = 3
MOST = 0.6
NAMES_TRIED = 16


@dataclass(frozen=True)
class Label:
    text: str
    names: Sequence[int] = ()
    """Those that it is made of, best first."""


@dataclass(frozen=True)
class Labeller:
    """A name's merit grows with how much truer it is of a cluster than of the rest, and with its fluency."""

    least_true: float
    """The share of a cluster of which its first name must be true; text says far less than is true."""
    second_name: float
    """How far the logarithm of a further name's merit may lie below that of the first."""
    enough: float = 0.9
    """A name that is true of this share needs no other; nor does one that most of the pictures show."""

    def __call__(
        self, names: Names, clusters: Sequence[Indices], plain: str = "", taken: Collection[str] = ()
    ) -> list[Label]:
        """Distinct labels for clusters that are seen side by side.

        `plain` is true of them all, and goes to the largest that nothing else fits. `taken` are not repeated.
        """
        return self.many(names, [(clusters, plain, taken)])[0]

    def many(
        self, names: Names, sets: Sequence[tuple[Sequence[Indices], str, Collection[str]]]
    ) -> list[list[Label]]:
        """As a call for each set of (clusters, plain, taken), but with all their counting done at once."""
        every = [cluster for clusters, *_ in sets for cluster in clusters]
        sizes = np.array(list(map(len, every)), np.intp)
        cells = (np.concatenate([*every, sizes[:0]]), np.append(0, sizes.cumsum()))
        members = csr_array((np.ones(sizes.sum(), np.float32), *cells), (len(every), names.truth.shape[1]))
        true, shown = ((members @ matrix.T).toarray() for matrix in (names.truth, names.shown))
        labels, start = [], 0
        for clusters, plain, taken in sets:
            own = slice(start, start := start + len(clusters))
            labels.append(self._labels(names, true[own], shown[own], sizes[own, None], plain, taken))
        return labels

    def _labels(
        self, names: Names, true: Floats, shown: Floats, sizes: Indices, plain: str, taken: Collection[str]
    ) -> list[Label]:
        inside, outside = true / sizes, (true.sum(axis=0) - true) / (sizes.sum() - sizes + 2)
        contrast = np.where(true > np.minimum(sizes / 2, 1), inside - outside, 0)
        merits = 2 * np.log(np.maximum(contrast, 1e-9)) + np.where(
            contrast > inside / 3, names.fluency, -np.inf
        )
        used = {part.casefold() for text in (*taken, plain) for part in text.split(", ")}
        labels: dict[int, Label] = {}
        for cluster in np.argsort(
            -(merits + np.log(sizes)).max(axis=1, initial=-np.inf), kind="stable"
        ).tolist():
            own = merits[cluster]
            ranked = [n for n in np.argsort(-own)[:NAMES_TRIED].tolist() if own[n] > -np.inf]
            fitting = (n for n in ranked if inside[cluster, n] >= self.least_true)
            if (first := next((n for n in fitting if names.text(n).casefold() not in used), None)) is None:
                continue
            used.add(names.text(first).casefold())
            is_enough = (
                inside[cluster, first] >= self.enough or shown[cluster, first] >= MOST * sizes[cluster, 0]
            )
            further = [] if is_enough else [n for n in ranked if own[n] >= own[first] - self.second_name]
            chosen = _with_further(names, first, further)
            labels[cluster] = Label(", ".join(map(names.text, chosen)), chosen)
        spare = _spare_labels(plain, taken)
        for cluster in np.argsort(-sizes[:, 0], kind="stable").tolist():
            labels[cluster] = labels.get(cluster) or Label(next(spare))
        return [labels[cluster] for cluster in range(len(sizes))]


def _with_further(names: Names, first: int, further: Iterable[int]) -> list[int]:
    chosen, room = [first], MOST_WORDS - names.lengths[first]
    for name in further:
        if names.lengths[name] <= room and not any(repeats(names, name, other) for other in chosen):
            chosen.append(name)
            room -= names.lengths[name]
    return chosen


def repeats(names: Names, one: int, other: int) -> bool:
    """ "European" repeats "Europe", and "women" "woman", although their stems differ."""
    if names.is_kind_of(one, other) or names.is_kind_of(other, one):
        return True
    return not set(names.terms[one]).isdisjoint(names.terms[other]) or any(
        a[:5] == b[:5] or (a[0] == b[0] and SequenceMatcher(None, a, b).ratio() > 0.75)
        for a in names.text(one).casefold().split()
        for b in names.text(other).casefold().split()
    )


def _spare_labels(plain: str, taken: Collection[str]) -> Iterator[str]:
    """People name and merge clusters by their labels, so even "mixed" is not used twice."""
    yield from filter(None, [plain])
    numbered = (MIXED if number == 1 else f"{MIXED} {number}" for number in count(1))
    yield from (text for text in numbered if text not in taken and text != plain)


SENSES = Labeller(least_true=0.15, second_name=3)
GROUPS = Labeller(least_true=0.4, second_name=0.7)
TOPICS = Labeller(least_true=0.25, second_name=1.2, enough=0.6)
