"""Senses and topics as the user has renamed and merged them.

Clusters are found afresh, so an edit remembers images. It applies to whichever cluster holds most of them now.
"""

import uuid
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from picsense.storage import catalogue
from picsense.storage.database import Database
from picsense.storage.journal import Address, Journal, Kind
from picsense.storage.topics import Member, Topic, joint_size, members_among, read_topics
from picsense.tasks.search.hierarchy import (
    DEFAULT_LIMIT,
    STEPS,
    Hierarchy,
    Retrieved,
    Sense,
    Steps,
    organise,
    retrieve,
)
from picsense.tasks.search.matching import Index
from picsense.tasks.search.query import Query, wanted_words

TOPICS = ""  # the owner of the edits that belong to no query
WITNESSES = 200  # images remembered of each cluster
LEAST_SHARE = 0.4
STRAY_SHARE = 0.12


@dataclass(frozen=True)
class Edit:
    """A name or a merge that is in force."""

    id: str
    name: str
    merged: bool
    label: str
    """The present label of the sense or topic that it applies to, which a later name may have changed."""


def owner_of(query: Query) -> str:
    """Filters and word order make no other query."""
    return "query " + " ".join(sorted({word.casefold() for word in wanted_words(query)}))


def query_facts(index: Index, journal: Journal, kind: Kind, query: Query) -> dict[Address, Any]:
    """Nor do inflections. They are compared here, because a collection's languages may change."""

    def terms(owner: str) -> set[str]:
        return set(index.lexicon.terms(owner.split()))

    own = terms(owner_of(query))
    return {at: value for at, value in journal.all_facts(kind).items() if terms(at[1]) == own}


def record_name(journal: Journal, owner: str, name: str, clusters: Sequence[Sequence[str]]) -> int:
    witnesses = [list(images[:: len(images) // WITNESSES + 1]) for images in clusters]
    verb = "Merged into" if len(clusters) > 1 else "Renamed to"
    return journal.change(f"{verb} {name}", {("name", owner, uuid.uuid4().hex): [name, witnesses]})


def topic_witnesses(journal: Journal) -> list[list[str]]:
    """Some images of each topic that the user has named or merged, oldest first."""
    return [witnesses for _, parts in journal.facts("name", TOPICS).values() for witnesses in parts]


def edited_search(
    index: Index, journal: Journal, query: Query, limit: int, senses: int | None = None
) -> tuple[Retrieved, list[Sense]]:
    retrieved, hierarchy = edited_hierarchy(index, journal, query, limit, senses)
    return retrieved, hierarchy.senses


def edited_hierarchy(
    index: Index,
    journal: Journal,
    query: Query,
    limit: int = DEFAULT_LIMIT,
    senses: int | None = None,
    steps: Steps = STEPS,
) -> tuple[Retrieved, Hierarchy]:
    retrieved = retrieve(index, query, limit, _banned(index, journal, query), senses)
    hierarchy = organise(retrieved.results, steps)
    edited, _ = _edited_senses(index, journal, query, hierarchy.senses)
    return retrieved, replace(hierarchy, senses=sorted(edited, key=lambda sense: -sense.importance))


def sense_edits(index: Index, journal: Journal, query: Query, limit: int) -> list[Edit]:
    if not query_facts(index, journal, "name", query):
        return []
    retrieved = retrieve(index, query, limit, _banned(index, journal, query))
    return _edited_senses(index, journal, query, organise(retrieved.results).senses)[1]


def _banned(index: Index, journal: Journal, query: Query) -> frozenset[str]:
    return frozenset(phrase for _, _, phrase in query_facts(index, journal, "ban", query))


def _edited_senses(
    index: Index, journal: Journal, query: Query, senses: list[Sense]
) -> tuple[list[Sense], list[Edit]]:
    def holders(sense: Sense, images: Collection[str]) -> set[str]:
        return set(sense.images).intersection(images)

    names = {key: value for (_, _, key), value in query_facts(index, journal, "name", query).items()}
    return _edited(index.store.db, names, senses, holders, _joined_senses)


def edited_topics(db: Database, journal: Journal, cap: int | None) -> list[Topic]:
    return topics_and_edits(db, journal, cap)[0]


def topics_and_edits(db: Database, journal: Journal, cap: int | None) -> tuple[list[Topic], list[Edit]]:
    def holders(topic: Topic, images: Collection[str]) -> set[str]:
        return members_among(db, topic.parts, list(images))

    def joined(name: str, topics: list[Topic]) -> Topic:
        parts = [part for topic in topics for part in topic.parts]
        members = sorted(
            (member for topic in topics for member in topic.images), key=lambda member: member.score
        )
        scores = {member.id: member.score for member in members}
        images = [Member(*pair) for pair in sorted(scores.items(), key=lambda pair: -pair[1])][:cap]
        terms = {term.term: term for topic in topics for term in topic.terms}.values()
        size = joint_size(db, parts)
        return Topic(parts[0], name, size, sorted(terms, key=lambda term: -term.weight), images, parts)

    topics, edits = _edited(db, journal.facts("name", TOPICS), read_topics(db, cap), holders, joined)
    return sorted(topics, key=lambda topic: -topic.size), edits


def _edited[Cluster: (Sense, Topic)](
    db: Database,
    names: Mapping[str, tuple[str, list[list[str]]]],
    clusters: list[Cluster],
    holders: Callable[[Cluster, Collection[str]], set[str]],
    joined: Callable[[str, list[Cluster]], Cluster],
) -> tuple[list[Cluster], list[Edit]]:
    edits: list[Edit] = []
    for key, (name, parts) in names.items():
        meant = set()
        for witnesses in parts:
            shown = set(catalogue.shown_copies(db, witnesses).values())
            held = [holders(cluster, shown) for cluster in clusters]
            best = max(range(len(held)), key=lambda place: len(held[place]), default=None)
            if best is None or len(held[best]) <= LEAST_SHARE * len(set().union(*held)):
                continue
            # A query such as `jaguar -cat` may leave one stray of the cats among the cars.
            cluster = clusters[best]
            size = cluster.size if isinstance(cluster, Topic) else len(cluster.images)
            if len(held[best]) >= STRAY_SHARE * min(size, len(witnesses)):
                meant.add(best)
        if meant:
            renamed = {clusters[place].label for place in meant}
            edits = [replace(edit, label=name) if edit.label in renamed else edit for edit in edits]
            edits.append(Edit(key, name, len(parts) > 1, name))
            others = [cluster for place, cluster in enumerate(clusters) if place not in meant]
            others.insert(min(meant), joined(name, [clusters[place] for place in sorted(meant)]))
            clusters = others
    return clusters, edits


def _joined_senses(name: str, senses: list[Sense]) -> Sense:
    phrases = sorted(
        (phrase for sense in senses for phrase in sense.phrases), key=lambda one: -len(one.images)
    )
    images = [image for sense in senses for image in sense.images]
    return Sense(name, fmean(len(phrase.images) for phrase in phrases), images, phrases)
