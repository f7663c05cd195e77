"""Labels for clusters of a collection's images."""

from collections.abc import Collection, Sequence

import numpy as np

from picsense.storage import postings, topics
from picsense.storage.database import Database, setting
from picsense.tasks.naming.labeller import Labeller
from picsense.tasks.naming.names import Names
from picsense.tasks.tags.nearest import stored_tags_of
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.text.passages import Passages
from picsense.tasks.text.tokens import Tokens
from picsense.tasks.text.words import BREAK, split_words
from picsense.tasks.vectors import Indices, spread

IMAGES_READ = 100  # of each cluster
TITLES_READ = 3  # of each image
PHRASES_A_CLUSTER = 150


def label_entries(
    db: Database,
    clusters: Sequence[Indices],
    labeller: Labeller,
    taken: Collection[str] = (),
    titled: bool = False,
) -> list[str]:
    """With `titled`, the titles of an image's pages count as its text: they name its subject, not its look."""
    if not clusters:
        return []
    samples = [entries[spread(len(entries), IMAGES_READ)] for entries in clusters]
    sampled, lexicon = np.concatenate(samples), Lexicon(tuple(setting(db, "languages", ())))
    read = postings.entries(db, sampled.tolist())
    titles = topics.page_titles(db, sampled, TITLES_READ) if titled else {}
    heads = [
        [word for text in titles.get(entry, []) for word in (*split_words(text), BREAK)]
        for entry in sampled.tolist()
    ]
    passages = Passages(
        [" ".join([*head, words]) for head, words in zip(heads, read.words, strict=True)],
        [lexicon.codes(head) + codes for head, codes in zip(heads, read.codes, strict=True)],
    )
    names = Names(
        Tokens.read(passages),
        lexicon,
        stored_tags_of(db, read.images, read.looks),
        most_phrases=PHRASES_A_CLUSTER * len(clusters),
    )
    places = np.split(np.arange(len(read.words)), np.cumsum(list(map(len, samples)))[:-1])
    return [label.text for label in labeller(names, places, taken=taken)]
