"""Indexing a draft's kept images: blocks, postings, term vectors and sentence vectors."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from picsense.storage import indexing
from picsense.storage.draft import Draft
from picsense.tasks.index.links import Links, block_weights
from picsense.tasks.index.term_vectors import ttf_vectors
from picsense.tasks.models.sentences import SentenceEncoder, sentence_model
from picsense.tasks.text.lexicon import BREAK_CODE, Lexicon
from picsense.tasks.text.words import BREAK

PASSAGES_AT_ONCE = 512


def index_text(draft: Draft) -> None:
    indexing.build_blocks(draft, BREAK)
    counts = indexing.word_counts(draft)
    lexicon, words = Lexicon.detect(counts), list(counts)
    draft.set_setting("languages", lexicon.languages)
    entries = lexicon.entries(words)
    indexing.build_postings(draft, words, [e.term for e in entries], [e.topical for e in entries], BREAK)
    indexing.code_passages(
        draft, {w: e.code for w, e in zip(words, entries, strict=True)} | {BREAK: BREAK_CODE}
    )

    links = Links(draft.db)
    paragraph, term = indexing.topical_postings(draft.db)
    shape = (links.paragraphs, indexing.term_count(draft.db))
    occurrences = csr_array((np.ones(len(term), np.float32), (paragraph, term)), shape=shape)
    indexing.store_term_vectors(draft, ttf_vectors(occurrences, links, block_weights(draft.db)))


def embed_passages(draft: Draft, progress: Callable[[int, int], object]) -> None:
    """Give each new passage its sentence vector, reporting (done, total) on the way."""
    model = sentence_model(draft.setting("languages"))
    if str(model) != draft.setting("sentence_model"):  # the languages changed; never mix two models' vectors
        indexing.forget_meanings(draft)
        draft.set_setting("sentence_model", str(model))
    if not (waiting := indexing.passages_without_meaning(draft)):
        return
    encoder = SentenceEncoder(model)
    for start in range(0, len(waiting), PASSAGES_AT_ONCE):
        digests, texts = zip(*waiting[start : start + PASSAGES_AT_ONCE], strict=True)
        indexing.add_meanings(draft, digests, np.round(encoder.encode(texts) * 127).astype(np.int8))
        progress(start + len(digests), len(waiting))
