"""A collection's topics, and the network and term clusters that they came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from picsense.storage.database import (
    NUMBERS,
    Database,
    arrays,
    column,
    insert,
    listed,
    staged,
    transaction,
    value,
)

if TYPE_CHECKING:
    from picsense.storage.draft import Draft

TOPIC_TABLES = ("topics", "topic_terms", "topic_edges", "topic_images")
DECIMALS = 5

Columns = Mapping[str, Any]


@dataclass(frozen=True)
class TopicTerm:
    term: str
    weight: float


@dataclass(frozen=True)
class Member:
    id: str
    score: float
    """The image's similarity to the topic, at most 1."""


@dataclass(frozen=True)
class Topic:
    id: int
    label: str
    size: int
    terms: list[TopicTerm]
    """Heaviest first."""
    images: list[Member]
    """Best first. An image may be in several topics."""
    parts: list[int]
    """Its own id, and those of the topics that the user merged into it."""


def replace_network(draft: Draft, nodes: Columns, edges: Columns) -> None:
    with transaction(draft.db):
        for table, columns in (("network_terms", nodes), ("term_network", edges)):
            draft.db.execute(f"DELETE FROM {table}")
            insert(draft.db, table, columns, run=draft.run)


def network_nodes(db: Database) -> tuple[NDArray[Any], ...]:
    """Each node's term number, and the share of images that hold the term."""
    return arrays(db, "SELECT number, share FROM network_terms ORDER BY node")


def network_edges(db: Database) -> tuple[NDArray[Any], ...]:
    """(node, other node, support)."""
    return arrays(
        db,
        """SELECT a.node, b.node AS other_node, support FROM term_network e
        JOIN network_terms a ON a.term = e.term JOIN network_terms b ON b.term = e.other ORDER BY ALL""",
    )


def set_term_clusters(draft: Draft, labels: NDArray[np.intp]) -> None:
    """By node; a negative label is no cluster."""
    with transaction(draft.db), staged(draft.db, {"node": np.arange(len(labels)), "cluster": labels}):
        draft.db.execute("DELETE FROM term_clusters")
        draft.db.execute(
            """INSERT INTO term_clusters BY NAME SELECT cluster, term, ? AS run
            FROM staged JOIN network_terms USING (node) WHERE cluster >= 0""",
            [draft.run],
        )


def store_term_weights(draft: Draft, hubs: NDArray[Any], authorities: NDArray[Any]) -> None:
    """By node."""
    with staged(draft.db, {"node": np.arange(len(hubs)), "hub": hubs, "authority": authorities}):
        draft.db.execute(
            """UPDATE term_clusters c SET hub = s.hub, authority = s.authority
            FROM staged s JOIN network_terms n USING (node) WHERE n.term = c.term"""
        )


def term_clusters(db: Database) -> tuple[NDArray[Any], ...]:
    """Each node's (cluster or -1, hub, authority)."""
    return arrays(
        db,
        """SELECT coalesce(cluster, -1)::BIGINT, coalesce(hub, 0), coalesce(authority, 0)
        FROM network_terms LEFT JOIN term_clusters USING (term) ORDER BY node""",
    )


def images_indexed_by(db: Database, run: int) -> tuple[int, int]:
    """How many images were last indexed by this run or an earlier one, and how many by a later one."""
    sql = "SELECT count(*) FILTER (run <= $1), count(*) FILTER (run > $1) FROM term_vectors"
    return db.execute(sql, [run]).fetchall()[0]


def pages_of(db: Database, entries: NDArray[np.intp], columns: int) -> tuple[NDArray[Any], ...]:
    """(entry, page) for each page that shows one. A page is known by its hash, the same in every call."""
    return arrays(
        db,
        f"""SELECT DISTINCT entry, (hash(page) % ?)::BIGINT
        FROM (SELECT entry, unnest(pages) AS page FROM images WHERE entry IN ({NUMBERS}))""",
        columns,
        listed(entries),
    )


def page_titles(db: Database, entries: NDArray[np.intp], most: int) -> dict[int, list[str]]:
    """For each entry that a page shows, at most `most` paragraphs of its pages' titles."""
    sql = f"""SELECT entry, list(DISTINCT text ORDER BY text)[:?]
        FROM (FROM entry_blocks WHERE field = 'title' AND entry IN ({NUMBERS})) JOIN block_paragraphs USING (block)
        JOIN indexed_paragraphs USING (paragraph) JOIN paragraphs USING (id) GROUP BY entry"""
    return dict(db.execute(sql, [most, listed(entries)]).fetchall())


def main_topics(db: Database) -> tuple[NDArray[Any], ...]:
    """(entry, topic) for each image that has one."""
    return arrays(db, "SELECT entry::BIGINT, topic::BIGINT FROM topic_images WHERE main")


def drop_members(draft: Draft, entries: NDArray[np.intp]) -> None:
    draft.db.execute(f"DELETE FROM topic_images WHERE entry IN ({NUMBERS})", [listed(entries)])


def drop_topics(draft: Draft, spared: Sequence[int]) -> None:
    """All but these."""
    for table in TOPIC_TABLES:
        draft.db.execute(f"DELETE FROM {table} WHERE topic NOT IN ({NUMBERS})", [listed(spared)])


def add_members(draft: Draft, members: Columns) -> None:
    """From the columns topic, entry, score and main."""
    with staged(draft.db, members):
        draft.db.execute(
            """INSERT INTO topic_images BY NAME
            SELECT staged.*, image, ? AS run FROM staged JOIN entries USING (entry)""",
            [draft.run],
        )


def topic_labels(db: Database) -> dict[int, str]:
    return dict(db.execute("SELECT topic, label FROM topics").fetchall())


def add_topics(draft: Draft, tables: Mapping[str, Columns]) -> None:
    """Add rows to `topics`, `topic_terms` and `topic_edges`."""
    for table, columns in tables.items():
        insert(draft.db, table, columns, run=draft.run)


def count_members(draft: Draft) -> None:
    """A topic that is no image's main one goes."""
    drop_topics(draft, column(draft.db, "SELECT DISTINCT topic FROM topic_images WHERE main"))
    draft.db.execute(
        """UPDATE topics t SET size = c.size FROM (SELECT topic, count(*) AS size FROM topic_images GROUP BY topic) c
        WHERE t.topic = c.topic AND t.size IS DISTINCT FROM c.size"""
    )


def read_topics(db: Database, cap: int | None = None) -> list[Topic]:
    """Every topic, largest first, each with at most `cap` of its images."""
    found = db.execute("SELECT topic, label, size FROM topics ORDER BY size DESC, topic").fetchall()
    topics = {topic: Topic(topic, label, size, [], [], [topic]) for topic, label, size in found}
    for topic, term, weight in db.execute(
        f"SELECT topic, term, {_rounded('weight')} FROM topic_terms ORDER BY topic, weight DESC, term"
    ).fetchall():
        topics[topic].terms.append(TopicTerm(term, weight))
    for topic, image, score in _members(db, cap) if cap != 0 else []:
        topics[topic].images.append(Member(image, score))
    return list(topics.values())


def topics_of(db: Database, image: str) -> list[tuple[int, float]]:
    """The (id, score) of an image's topics, best first."""
    return db.execute(
        f"""SELECT topic, {_rounded("score")} FROM topic_images
        WHERE image = ? ORDER BY score DESC, topic""",
        [image],
    ).fetchall()


def members_among(db: Database, topics: list[int], images: list[str]) -> set[str]:
    """Those of the images that are in any of the topics."""
    sql = "SELECT image FROM topic_images WHERE list_contains(?, topic) AND image IN (SELECT unnest(?::VARCHAR[]))"
    return set(column(db, sql, topics, images))


def joint_size(db: Database, topics: list[int]) -> int:
    return value(db, "SELECT count(DISTINCT image) FROM topic_images WHERE list_contains(?, topic)", topics)


def topic_edges(db: Database, topic: int) -> list[tuple[str, str, float]]:
    """The (term, term, weight) links among a topic's terms, heaviest first."""
    return db.execute(
        f"SELECT term, other, {_rounded('weight')} FROM topic_edges WHERE topic = ? ORDER BY weight DESC, 1, 2",
        [topic],
    ).fetchall()


def _members(db: Database, cap: int | None) -> list[tuple[int, str, float]]:
    capped = (
        ""
        if cap is None
        else "QUALIFY row_number() OVER (PARTITION BY topic ORDER BY score DESC, image) <= ?"
    )
    return db.execute(
        f"SELECT topic, image, {_rounded('score')} FROM topic_images {capped} ORDER BY topic, score DESC, image",
        [] if cap is None else [cap],
    ).fetchall()


def _rounded(name: str) -> str:
    """Single precision would otherwise print as 0.30000001192092896."""
    return f"round({name}::DOUBLE, {DECIMALS})"
