"""Labels for clusters of a collection's images."""

from collections.abc import Collection, Sequence

import numpy as np

from picsense.storage import postings
from picsense.storage.database import Database, setting
from picsense.tasks.naming.labeller import Labeller
from picsense.tasks.naming.names import Names
from picsense.tasks.tags.nearest import stored_tags_of
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.text.passages import Passages
from picsense.tasks.text.tokens import Tokens
from picsense.tasks.vectors import Indices, spread

IMAGES_READ = 100  # of each cluster
PHRASES_A_CLUSTER = 150


def label_entries(
    db: Database, clusters: Sequence[Indices], labeller: Labeller, taken: Collection[str] = ()
) -> list[str]:
    if not clusters:
        return []
    samples = [entries[spread(len(entries), IMAGES_READ)] for entries in clusters]
    read = postings.entries(db, np.concatenate(samples).tolist())
    names = Names(
        Tokens.read(Passages(read.words, read.codes)),
        Lexicon(tuple(setting(db, "languages", ()))),
        stored_tags_of(db, read.images, read.looks),
        most_phrases=PHRASES_A_CLUSTER * len(clusters),
    )
    places = np.split(np.arange(len(read.words)), np.cumsum(list(map(len, samples)))[:-1])
    return [label.text for label in labeller(names, places, taken=taken)]
