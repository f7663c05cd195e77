"""The one labeller, for senses, key phrases, visual groups and topics."""

from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import compress, count

import numpy as np
from scipy.sparse import csr_array

from picsense.tasks.naming.names import Names
from picsense.tasks.vectors import Floats, Indices

MIXED = "mixed"
MOST_WORDS = 3
MOST = 0.51  # of a cluster's pictures
MOST_OF_PLAIN = 0.7  # for a name that replaces the query's own, as the model sees a foal in many a horse
SEEN = 0.5  # of the pictures of which a name is true; if so many show it, it is judged by the pictures
LEAST_PART = 0.15  # of a cluster, for each name in a list of what it shows
NAMES_TRIED = 16
FEW = 8  # pictures, whose passages may share a word by chance
OF_MOST_BONUS = 0.5
NEARLY_AS_TRUE, NEARLY_AS_GOOD = 0.85, 0.7  # for a phrase to replace its part
THROUGHOUT = 0.84  # of a cluster and one more, so that a few pictures that agree by chance are too few
LEAST_TELLING = -1.0  # the fluency of a name that may join clusters


@dataclass(frozen=True)
class Label:
    text: str
    names: Sequence[int] = ()
    """Those that it is made of, best first."""


@dataclass(frozen=True)
class Profile:
    """What is known of one cluster. The arrays are by name."""

    size: int
    true: Floats
    """The share of its pictures that show the name or have it in their text."""
    shown: Floats
    merit: Floats
    """It grows with how much truer the name is of this cluster than of the rest, and with its fluency."""
    is_plain: bool
    """Most of its pictures show what the query asks for."""

    @cached_property
    def ranked(self) -> list[int]:
        return [n for n in np.argsort(-self.merit)[:NAMES_TRIED].tolist() if self.merit[n] > -np.inf]

    def is_seen(self, name: int) -> bool:
        return bool(self.shown[name] >= SEEN * self.true[name])

    def is_chance(self, name: int) -> bool:
        """Some of a few passages always share a word. It says nothing of pictures that were found by their look."""
        is_everywhere = self.size > 2 and self.true[name] > THROUGHOUT
        return self.size < FEW and not (self.is_seen(name) or is_everywhere)


@dataclass(frozen=True)
class Labeller:
    """Every picture has its say on what it shows, so such a name must be true of most. Text says far less."""

    least_true: float
    """The share of a cluster whose text must have its first name."""
    second_name: float
    """How far the logarithm of a further name's merit may lie below that of the first."""
    enough: float = 0.9
    """A name in the text of this share needs no other."""

    def __call__(
        self, names: Names, clusters: Sequence[Indices], plain: str = "", taken: Collection[str] = ()
    ) -> list[Label]:
        """Distinct labels for clusters that are seen side by side.

        `plain` is true of them all, and goes to one that nothing else fits. `taken` are not repeated.
        """
        return self.many(names, [(clusters, plain, taken)])[0]

    def many(
        self, names: Names, sets: Sequence[tuple[Sequence[Indices], str, Collection[str]]]
    ) -> list[list[Label]]:
        """As a call for each set of (clusters, plain, taken), but with all their counting done at once."""
        profiles = _profiles(names, [clusters for clusters, *_ in sets])
        return [
            self._labels(names, own, plain, taken)
            for own, (_, plain, taken) in zip(profiles, sets, strict=True)
        ]

    def join_namesakes(self, names: Names, clusters: Sequence[Indices]) -> list[Indices]:
        """Join the clusters that their pictures would label alike, or that one name is true of throughout."""
        [profiles] = _profiles(names, [clusters])
        joined = np.arange(len(clusters))
        firsts: dict[object, int] = {}
        is_telling = (names.fluency > LEAST_TELLING) & ~names.general & ~names.incidental
        is_telling &= names.truth.sum(axis=1) < THROUGHOUT * len(names.plain)
        for place, own in enumerate(profiles):
            is_common = own.true * own.size >= THROUGHOUT * (own.size + 1)
            marks: list[object] = [*np.flatnonzero(is_telling & is_common).tolist()]
            chosen = self._choose(names, own, ())
            if not chosen or own.is_seen(chosen[0]):
                marks.append((*sorted(chosen), not chosen and own.is_plain))
            for mark in marks:
                joined[joined == joined[place]] = joined[firsts.setdefault(mark, place)]
        return [np.sort(np.concatenate([*compress(clusters, joined == one)])) for one in np.unique(joined)]

    def _labels(
        self, names: Names, profiles: list[Profile], plain: str, taken: Collection[str]
    ) -> list[Label]:
        used = {part.casefold() for text in (*taken, plain) for part in text.split(", ")}
        labels: dict[int, Label] = {}
        claims = [own.merit.max(initial=-np.inf) + np.log(own.size) for own in profiles]
        for place in np.argsort(np.negative(claims), kind="stable").tolist():
            if chosen := self._choose(names, profiles[place], used):
                used.add(names.text(chosen[0]).casefold())
                labels[place] = Label(", ".join(map(names.text, chosen)), chosen)
        spare = _spare_labels(plain, taken)
        for place in sorted(
            range(len(profiles)), key=lambda n: (not profiles[n].is_plain, -profiles[n].size)
        ):
            labels[place] = labels.get(place) or Label(next(spare))
        return [labels[place] for place in range(len(profiles))]

    def _choose(self, names: Names, own: Profile, used: Container[str]) -> list[int]:
        """Pictures of what was asked for keep that name, unless another is true of most of them."""
        asks_for_a_thing = names.plain.any()
        for first in own.ranked:
            if own.true[first] < min(self.least_true, LEAST_PART) or names.text(first).casefold() in used:
                continue
            if (own.is_plain and names.incidental[first]) or (asks_for_a_thing and own.is_chance(first)):
                continue
            if own.is_seen(first) or own.is_plain:
                if chosen := _true_of_most(names, own, first):
                    return chosen
            elif own.true[first] >= self.least_true:
                least = np.inf if own.true[first] >= self.enough else own.merit[first] - self.second_name
                further = [n for n in own.ranked if own.merit[n] >= least]
                first = _whole_phrase(names, own, first, used)
                return [first, *_fitting(names, first, further)]
        return []


def _profiles(names: Names, sets: Sequence[Sequence[Indices]]) -> Iterator[list[Profile]]:
    every = [cluster for clusters in sets for cluster in clusters]
    counts = np.array(list(map(len, every)), np.intp)
    cells = (np.concatenate([*every, counts[:0]]), np.append(0, counts.cumsum()))
    members = csr_array((np.ones(counts.sum(), np.float32), *cells), (len(every), names.truth.shape[1]))
    totals = [(members @ matrix.T).toarray() for matrix in (names.truth, names.shown)]
    are_plain, start = members @ names.plain >= MOST * counts, 0
    for clusters in sets:
        own = slice(start, start := start + len(clusters))
        true, shown, sizes = totals[0][own], totals[1][own], counts[own, None]
        others = sizes.sum() - sizes + 2
        inside, outside = true / sizes, (true.sum(axis=0) - true) / others
        contrast = np.where(true > np.minimum(sizes / 2, 1), inside - outside, 0)
        merits = 2 * np.log(np.maximum(contrast, 1e-9)) + np.where(
            contrast > inside / 3, names.fluency, -np.inf
        )
        # What half of the others show too, as "screenshot" in a manual, tells little.
        merits += OF_MOST_BONUS * (inside >= MOST) - (shown.sum(axis=0) - shown) / others
        columns = counts[own].tolist(), inside, shown / sizes, merits, are_plain[own].tolist()
        yield list(map(Profile, *columns, strict=True))


def _true_of_most(names: Names, own: Profile, first: int) -> list[int]:
    """The name, or else a list such as "duck, seagull", that is true of most. Unlike things need twice the share."""
    most = MOST_OF_PLAIN if own.is_plain else MOST
    if own.true[first] >= most:
        return [first]
    chosen = [first]
    unlike = np.inf if own.is_plain else 2 * LEAST_PART
    are_alike = {n: names.are_of_a_kind(first, n) for n in own.ranked}
    parts = {n: own.true[n] if alike and not own.is_plain else own.shown[n] for n, alike in are_alike.items()}
    rivals = [n for n, alike in are_alike.items() if parts[n] >= (LEAST_PART if alike else unlike)]
    for name in _fitting(names, first, rivals):
        chosen.append(name)
        if sum(parts[n] for n in chosen) >= most:
            return chosen
    return []


def _whole_phrase(names: Names, own: Profile, part: int, used: Container[str]) -> int:
    """ "Text Management" for "Management", if that is how the cluster has it."""
    wholes = (
        n
        for n in own.ranked
        if set(names.terms[part]) < set(names.terms[n])
        and names.lengths[n] <= MOST_WORDS
        and own.true[n] >= NEARLY_AS_TRUE * own.true[part]
        and own.merit[n] >= own.merit[part] - NEARLY_AS_GOOD
        and names.text(n).casefold() not in used
    )
    return next(wholes, part)


def _fitting(names: Names, first: int, further: Sequence[int]) -> Iterator[int]:
    """Those that there is room for, and that say something new."""
    chosen, room = [first], MOST_WORDS - names.lengths[first]
    for name in further:
        if names.lengths[name] <= room and not any(repeats(names, name, other) for other in chosen):
            chosen.append(name)
            room -= names.lengths[name]
            yield name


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


SENSES = Labeller(least_true=0.3, second_name=1, enough=MOST)
SENSES_OF_TEXT = Labeller(least_true=0.15, second_name=3)  # with no picture to see, a label has to say more
GROUPS = Labeller(least_true=0.4, second_name=0.7)
TOPICS = Labeller(least_true=0.25, second_name=1.2, enough=0.6)
