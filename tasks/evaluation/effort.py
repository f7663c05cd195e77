"""HiCluster's comparison with IGroup and a ranked list, with a simulated searcher in place of people.

The searcher wants one sense of a query. It judges labels and thumbnails without fault, so it always clicks the
list, or the next page of one, that shows most new results of that sense. Effort is 1 for the query and 1 a click.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from picsense.tasks.evaluation.labels import LabelledQuery
from picsense.tasks.evaluation.scores import Figure, Findings
from picsense.tasks.search.hierarchy import organise
from picsense.tasks.senses.results import Results
from picsense.tasks.vectors import NOISE
from picsense.tasks.visual.groups import group_images

PAGE = 10
WANTED = 10
LEAST_SENSE = 3
BUDGET = 3
FLAT_PHRASES = 20


def compare_effort(queries: Sequence[LabelledQuery]) -> Findings:
    measured = defaultdict(list)
    for query in queries:
        interfaces = _interfaces(query.results)
        for sense in np.flatnonzero(np.bincount(query.gold[query.gold != NOISE]) >= LEAST_SENSE):
            relevant = set(np.flatnonzero(query.gold == sense).tolist())
            looks = _visual_groups(query.results, sorted(relevant))
            for name, lists in interfaces.items():
                views = list(search(lists, relevant))
                seen = views[:BUDGET][-1]
                enough = (len(view & relevant) >= min(WANTED, len(relevant)) for view in views)
                measured[name, "search effort"].append(1 + list(enough).index(True))
                measured[name, f"found with effort {BUDGET}"].append(len(seen & relevant))
                measured[name, "senses seen"].append(len(set(query.gold[list(seen)]) - {NOISE}))
                measured[name, "visual groups found"] += (
                    [sum(bool(seen & group) for group in looks)] if looks else []
                )
    return Findings([Figure(*key, fmean(values)) for key, values in measured.items() if values])


def search(lists: list[list[int]], relevant: set[int]) -> Iterator[set[int]]:
    """All that has been seen after each unit of effort. The first list is the ranking, which opens by itself."""
    unseen, seen, turn = [list(each) for each in lists], set[int](), 0
    while True:
        seen = seen | set(unseen[turn][:PAGE])
        del unseen[turn][:PAGE]
        yield seen
        if relevant <= seen:
            return
        gains = [len(relevant.intersection(each[:PAGE]) - seen) for each in unseen]
        turn = gains.index(max(gains))


def _interfaces(results: Results) -> dict[str, list[list[int]]]:
    ranking = list(range(len(results)))
    hierarchy = organise(replace(results, ids=list(map(str, ranking))))
    phrases, senses = hierarchy.phrases, hierarchy.senses
    under = [phrase for sense in senses for phrase in sense.phrases]
    clickable = [*senses, *under, *(group for phrase in under for group in phrase.groups)]
    return {
        "ranked list": [ranking],
        "IGroup": [ranking, *(np.flatnonzero(row).tolist() for row in phrases.holders[:FLAT_PHRASES])],
        "HiCluster": [ranking, *(list(map(int, each.images)) for each in clickable)],
    }


def _visual_groups(results: Results, members: list[int]) -> list[set[int]]:
    groups = [] if results.looks is None else group_images(results.looks[members]).groups
    return [{members[place] for place in group.members} for group in groups]
