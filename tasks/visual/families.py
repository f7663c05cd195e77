"""From matching pairs to families of copies, each with the best copy at its head."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from scipy.cluster.hierarchy import DisjointSet

from picsense.storage.families import Pair
from picsense.tasks.threads import in_threads


def best_copies(
    matches: Iterable[Pair],
    best_among: Callable[[list[str]], str],
    same: Callable[[Sequence[Pair]], list[bool]],
    apart: Mapping[str, Collection[str]],
) -> dict[str, str]:
    """The best copy of each picture that has a better one. No family holds two that are to stay `apart`.

    Every copy is compared with its best copy itself, so that a chain of small changes never joins its two ends.
    """
    linked = DisjointSet()
    for first, second in matches:
        linked.add(first)
        linked.add(second)
        linked.merge(first, second)
    best_of: dict[str, str] = {}
    chains = sorted(map(sorted, linked.subsets()))
    while chains:
        bests = in_threads(best_among, chains)
        trials = [(image, best) for chain, best in zip(chains, bests, strict=True) for image in chain]
        placed = {best: best for _, best in trials}
        trials = [(image, best) for image, best in trials if image != best]
        for (image, best), fits in zip(trials, same([(min(t), max(t)) for t in trials]), strict=True):
            if fits and not any(placed.get(other) == best for other in apart.get(image, ())):
                placed[image] = best_of[image] = best
        chains = [left for chain in chains if len(left := [i for i in chain if i not in placed]) > 1]
    return best_of
