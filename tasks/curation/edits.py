"""Senses and topics as the user has renamed and merged them.

Clusters are found afresh, so an edit remembers images. It applies to whichever cluster holds most of them now.
"""

import uuid
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from statistics import fmean

from picsense.storage import catalogue
from picsense.storage.database import Database
from picsense.storage.journal import Journal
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


def owner_of(query: Query) -> str:
    """Filters and word order make no other query."""
    return "query " + " ".join(sorted({word.casefold() for word in wanted_words(query)}))


def record_name(journal: Journal, owner: str, name: str, clusters: Sequence[Sequence[str]]) -> None:
    witnesses = [list(images[:: len(images) // WITNESSES + 1]) for images in clusters]
    verb = "Merged into" if len(clusters) > 1 else "Renamed to"
    journal.change(f"{verb} {name}", {("name", owner, uuid.uuid4().hex): [name, witnesses]})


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
    owner = owner_of(query)
    retrieved = retrieve(index, query, limit, frozenset(journal.facts("ban", owner)), senses)
    hierarchy = organise(retrieved.results, steps)

    def holders(sense: Sense, images: Collection[str]) -> set[str]:
        return set(sense.images).intersection(images)

    edited = _edited(index.store.db, journal, owner, hierarchy.senses, holders, _joined_senses)
    return retrieved, replace(hierarchy, senses=sorted(edited, key=lambda sense: -sense.importance))


def edited_topics(db: Database, journal: Journal, cap: int | None) -> list[Topic]:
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

    return sorted(
        _edited(db, journal, TOPICS, read_topics(db, cap), holders, joined), key=lambda topic: -topic.size
    )


def _edited[Cluster: (Sense, Topic)](
    db: Database,
    journal: Journal,
    owner: str,
    clusters: list[Cluster],
    holders: Callable[[Cluster, Collection[str]], set[str]],
    joined: Callable[[str, list[Cluster]], Cluster],
) -> list[Cluster]:
    for name, parts in journal.facts("name", owner).values():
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
            others = [cluster for place, cluster in enumerate(clusters) if place not in meant]
            others.insert(min(meant), joined(name, [clusters[place] for place in sorted(meant)]))
            clusters = others
    return clusters


def _joined_senses(name: str, senses: list[Sense]) -> Sense:
    phrases = sorted(
        (phrase for sense in senses for phrase in sense.phrases), key=lambda one: -len(one.images)
    )
    images = [image for sense in senses for image in sense.images]
    return Sense(name, fmean(len(phrase.images) for phrase in phrases), images, phrases)
