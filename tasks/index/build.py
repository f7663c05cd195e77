"""Indexing a draft's kept images: blocks, postings and term vectors."""

import numpy as np
from scipy.sparse import csr_array

from picsense.storage import indexing, picture_words
from picsense.storage.draft import Draft
from picsense.storage.paragraphs import add_paragraphs
from picsense.tasks.index.links import Links, block_weights
from picsense.tasks.index.term_vectors import ttf_vectors
from picsense.tasks.text.lexicon import BREAK_CODE, Lexicon
from picsense.tasks.text.words import BREAK, split_words


def index_text(draft: Draft) -> None:
    add_paragraphs(draft.db, picture_words.unsplit_lines(draft.db), split_words)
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
