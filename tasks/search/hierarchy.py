"""HiCluster's hierarchy: senses, their key phrases, and each phrase's visual groups."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from picsense.storage import indexing, postings
from picsense.storage.database import Database
from picsense.storage.errors import UsageError
from picsense.storage.searches import passage_texts
from picsense.tasks.models.registry import stored_models
from picsense.tasks.naming.labeller import GROUPS
from picsense.tasks.naming.stored import label_entries
from picsense.tasks.search.matching import Index
from picsense.tasks.search.query import And, Or, Query, wanted_words
from picsense.tasks.senses.ngd import phrase_distances
from picsense.tasks.senses.phrases import Phrases, find_phrases
from picsense.tasks.senses.results import Results
from picsense.tasks.senses.rewording import query_free
from picsense.tasks.senses.senses import Sense as FoundSense
from picsense.tasks.senses.senses import find_senses
from picsense.tasks.tags.nearest import stored_tags_of
from picsense.tasks.text.passages import Passages
from picsense.tasks.vectors import Floats, Indices, unit
from picsense.tasks.visual.groups import Grouping, group_images

DEFAULT_LIMIT = 1000
LARGEST_LIMIT = 20_000
MOST_REWORDED = 40_000  # bytes in all results' passages; embedding them again takes about half a second

# A query's matrices are small, and on a busy machine BLAS's threads wait for each other ten times as long as they work.
_one_blas_thread = threadpool_limits.wrap(1, "blas")


@dataclass(frozen=True)
class Group:
    label: str
    importance: float
    images: list[str]
    """Most typical first."""


@dataclass(frozen=True)
class Phrase:
    text: str
    images: list[str]
    groups: list[Group]
    outliers: list[str]


@dataclass(frozen=True)
class Sense:
    label: str
    importance: float
    images: list[str]
    phrases: list[Phrase]


@dataclass(frozen=True)
class Retrieved:
    """A query's best images, which `results` describes, and the best of those that only lie near its words."""

    images: list[str]
    total: int
    results: Results
    mentions: list[str] = field(default_factory=list)
    total_mentions: int = 0
    estimated: bool = False


@_one_blas_thread
def retrieve(
    index: Index,
    query: Query,
    limit: int = DEFAULT_LIMIT,
    banned: frozenset[str] = frozenset(),
    senses: int | None = None,
) -> Retrieved:
    if not 1 <= limit <= LARGEST_LIMIT:
        raise UsageError(f"The limit is from 1 to {LARGEST_LIMIT:,} results.")
    ranking = index.rank(query, limit)
    entries = postings.entries(index.store.db, ranking.entries)
    asked = _asked_of_all(query)
    is_short = entries.meanings.size and len("".join(entries.words).encode()) <= MOST_REWORDED
    results = Results(
        query=asked,
        ids=entries.images,
        passages=Passages(entries.words, entries.codes),
        lexicon=index.lexicon,
        meanings=unit(entries.meanings) if entries.meanings.size else None,
        looks=unit(entries.looks) if entries.looks.size else None,
        tags=stored_tags_of(index.store.db, entries.images, entries.looks),
        query_free=_reworded(index, ranking.entries, asked) if is_short else None,
        banned=banned,
        senses=senses,
        background=index.background.besides(ranking.entries),
        salience_weights=index.salience_weights,
    )
    mentioning = index.neighbours.images(np.array(ranking.mentions, np.intp))
    return Retrieved(
        entries.images, ranking.total, results, mentioning, ranking.total_mentions, ranking.estimated
    )


def _asked_of_all(query: Query) -> list[str]:
    """Alternatives, as in `dog OR cat`, are left out, as they tell senses apart."""
    if isinstance(query, And):
        return [word for part in query.parts for word in _asked_of_all(part)]
    return [] if isinstance(query, Or) else wanted_words(query)


def _reworded(index: Index, entries: list[int], asked: list[str]) -> Callable[[], Floats] | None:
    models = stored_models(index.store.db)
    if not (asked and models and (model := models.sentences(index.lexicon.languages))):
        return None
    return query_free(model, partial(passage_texts, index.store.db, entries), asked, index.lexicon)


def find_groups(results: Results, senses: list[FoundSense]) -> list[Sense]:
    """Group each phrase's pictures by look, and label the groups."""
    ids = np.array(results.ids, object)
    looks = results.looks if results.looks is not None else np.zeros((len(ids), 0), np.float32)
    phrases = [phrase for sense in senses for phrase in sense.phrases]
    groupings = [group_images(looks[phrase.members]).among(phrase.members) for phrase in phrases]
    labels = GROUPS.many(
        results.names,
        [
            ([group.members for group in own.groups], p.text, ())
            for p, own in zip(phrases, groupings, strict=True)
        ],
    )
    grouped = (
        Phrase(phrase.text, ids[phrase.members].tolist(), *_by_id(own, [label.text for label in named], ids))
        for phrase, own, named in zip(phrases, groupings, labels, strict=True)
    )
    return [
        Sense(
            sense.label,
            sense.importance,
            ids[sense.members].tolist(),
            list(islice(grouped, len(sense.phrases))),
        )
        for sense in senses
    ]


class Steps(NamedTuple):
    """HiCluster's four steps. A flow wraps each in a task."""

    psrc: Callable[[Results], Phrases] = find_phrases
    ngd: Callable[[Results, Phrases], Floats] = phrase_distances
    k_lines: Callable[[Results, Phrases, Floats], list[FoundSense]] = find_senses
    bbc: Callable[[Results, list[FoundSense]], list[Sense]] = find_groups


STEPS = Steps()


@dataclass(frozen=True)
class Hierarchy:
    phrases: Phrases
    distances: Floats
    senses: list[Sense]


@_one_blas_thread
def organise(results: Results, steps: Steps = STEPS) -> Hierarchy:
    """The one way from results to senses: a search, `cluster` and a saved query all take it."""
    phrases = steps.psrc(results)
    distances = steps.ngd(results, phrases)
    senses = steps.k_lines(results, phrases, distances)
    return Hierarchy(phrases, distances, steps.bbc(results, senses))


def visual_groups(db: Database, entries: Indices, count: int | None = None) -> tuple[list[Group], list[str]]:
    """The labelled groups of some of a collection's images, and the outliers."""
    grouping = group_images(indexing.entry_vectors(db, "look", entries), count)
    labels = label_entries(db, [entries[group.members] for group in grouping.groups], GROUPS)
    return _by_id(grouping, labels, np.array(indexing.entry_images(db, entries), object))


def _by_id(grouping: Grouping, labels: list[str], ids: NDArray[np.object_]) -> tuple[list[Group], list[str]]:
    groups = zip(labels, grouping.groups, strict=True)
    return (
        [Group(label, group.importance, ids[group.members].tolist()) for label, group in groups],
        ids[grouping.outliers].tolist(),
    )
