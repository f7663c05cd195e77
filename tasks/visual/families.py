"""From matching pairs to families of copies, each with the best copy at its head."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from scipy.cluster.hierarchy import DisjointSet

from picsense.storage.duplicates import Copy, Pair


def best_copies(
    copies: Sequence[Copy], matches: Sequence[Pair], compare: Callable[[Sequence[Pair]], list[bool]]
) -> dict[str, str]:
    """The best copy of each picture that has a better one.

    Every copy is compared with its best copy itself, so that a chain of small changes never joins its two ends.
    """
    linked = DisjointSet(copy.id for copy in copies)
    for first, second in matches:
        linked.merge(first, second)
    chains = defaultdict(list)
    for copy in sorted(copies, key=_merit, reverse=True):
        chains[linked[copy.id]].append(copy.id)
    best_of: dict[str, str] = {}
    waiting = list(chains.values())
    while waiting:
        trials = [(image, best) for best, *others in waiting for image in others]
        verdicts = compare([(min(trial), max(trial)) for trial in trials])
        best_of.update(trial for trial, same in zip(trials, verdicts, strict=True) if same)
        waiting = [left for chain in waiting if (left := [i for i in chain[1:] if i not in best_of])]
    return best_of


def _merit(copy: Copy) -> tuple[bool, float, int, str]:
    return not copy.monochrome, copy.width * copy.height * (1 - copy.border) ** 2, copy.bytes, copy.id
