"""The stage that gives each picture words for what it shows."""

from itertools import batched

import numpy as np

from picsense.storage import embeddings, picture_words
from picsense.storage.draft import Draft
from picsense.tasks.models.registry import stored_models
from picsense.tasks.stage import Counts, NoParameters, Stage, Work
from picsense.tasks.tags.nearest import TAGS, NearestTags
from picsense.tasks.tags.presence import Concept, presence
from picsense.tasks.tags.vocabulary import vocabulary
from picsense.tasks.vectors import Floats, unit

PICTURES_AT_ONCE = 4096
MOST_TAGS = 4  # a picture's own, besides their broader kinds
LEAST_SHARE = 0.08


def tag_words(pictures: Floats, nearest: NearestTags) -> list[list[str]]:
    """Each picture's surest names, each followed by its broader kinds.

    Of names that are rivals, such as two breeds, only the nearer is kept.
    """
    known, words = vocabulary(), []
    shown = nearest.shares[:, :MOST_TAGS] >= LEAST_SHARE
    for tag in np.unique(nearest.tags[:, :MOST_TAGS][shown]).tolist():
        rows, places = np.nonzero(shown & (nearest.tags[:, :MOST_TAGS] == tag))
        shown[rows, places] = presence().odds(Concept.of_tag(tag), pictures[rows], nearest[rows]) > 0
    for tags, chosen in zip(nearest.tags[:, :MOST_TAGS], shown, strict=True):
        kept: list[int] = []
        for tag in tags[chosen].tolist():
            if not any(known.are_rivals(tag, other) for other in kept):
                kept += [tag, *known.broader(tag)]
        words.append(list(dict.fromkeys(known.names[tag] for tag in kept)))
    return words


def vocabulary_revision(draft: Draft) -> str | None:
    models = stored_models(draft.db)
    return vocabulary().revision if models and models.queries else None


def _tag(work: Work[NoParameters]) -> Counts:
    draft, revision = work.draft, vocabulary_revision(work.draft)
    if revision != embeddings.model(draft.db, TAGS):
        _forget(draft)
        embeddings.use_model(draft, TAGS, revision)
    images, done = embeddings.pictures_lacking(draft.db, TAGS) if revision else [], 0
    for batch in batched(images, PICTURES_AT_ONCE, strict=False):
        keys = embeddings.keys_of(batch)
        pictures = unit(embeddings.Embeddings(draft.db).get(keys))
        nearest = NearestTags.of(pictures)
        words = map("\n".join, tag_words(pictures, nearest))
        picture_words.store(draft, "tags", dict(zip(batch, words, strict=True)))
        embeddings.add(draft, TAGS, keys, nearest.packed())  # last, as it marks the batch as done
        work.report(done := done + len(batch), len(images))
    return {"pictures": len(images)}


def _forget(draft: Draft) -> None:
    picture_words.forget(draft, "tags")
    embeddings.use_model(draft, TAGS, None)


TAG_PICTURES = Stage(
    "tags", _tag, inputs=["embeddings", vocabulary_revision], outputs=["tags"], reset=_forget, slow=True
)
