"""The stages from stored records to the index. Each works only on the images whose evidence changed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsense.storage import embeddings, index_updates, indexing, postings
from picsense.storage.database import Database, transaction
from picsense.storage.draft import Draft
from picsense.storage.provenance import RECORDS
from picsense.tasks.index.links import block_weights
from picsense.tasks.index.term_vectors import ttf_vectors
from picsense.tasks.stage import Counts, NoParameters, Stage, Work
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.text.words import BREAK, split_words

TURNOVER = 0.1  # the share of paragraphs that come or go before the languages are told again
UNUSED_VECTORS = 0.25  # of a segment, before it is rewritten without them


@dataclass(frozen=True)
class IndexParameters:
    block_weights: dict[str, float] | None = None
    """Those that `evaluate weights` learnt; none for the shipped ones."""


def _set_aside(work: Work[NoParameters]) -> Counts:
    index_updates.set_stop_images_aside(work.draft)
    return {}


def _catalogue(work: Work[NoParameters]) -> Counts:
    return {"images listed": index_updates.update_catalogue(work.draft)}


def _index(work: Work[IndexParameters]) -> Counts:
    draft, indexed = work.draft, 0
    with transaction(draft.db):
        paragraphs = index_updates.update_blocks(draft, split_words, BREAK)
        lexicon = _lexicon(draft)
        if list(lexicon.languages) != draft.setting("languages"):  # other languages have other stems
            draft.set_setting("languages", lexicon.languages)
            index_updates.forget_terms(draft)
            paragraphs = range(paragraphs.stop)
        index_updates.add_postings(draft, paragraphs, lexicon.entries, BREAK)
        for entries in index_updates.unfinished_entries(draft.db):
            index_updates.add_entries(draft, _term_vectors(draft.db, entries), lexicon.codes)
            indexed += len(entries)
            work.report(indexed, None)
    embeddings.purge(draft, UNUSED_VECTORS)
    return {"images indexed": indexed, "new paragraphs": len(paragraphs)}


def _lexicon(draft: Draft) -> Lexicon:
    now = [index_updates.paragraph_count(draft.db), index_updates.indexed_paragraphs(draft.db)]
    if (then := draft.setting("languages_read")) and np.abs(np.subtract(now, then)).max() < TURNOVER * now[1]:
        return Lexicon(tuple(draft.setting("languages")))
    draft.set_setting("languages_read", now)
    return Lexicon.detect(index_updates.sampled_words(draft.db))


def _term_vectors(db: Database, entries: NDArray[np.int32]) -> csr_array:
    """Their top terms are chosen by the idf of today, and stay."""
    (entry, block, share, field), members, (paragraph, term, count) = index_updates.lot_links(db)
    paragraphs, blocks, _ = postings.sizes(db)
    weights = block_weights(db)
    weight = np.array([weights[name] for name in postings.FIELDS], np.float32)[field] * share
    used, block = np.unique(block, return_inverse=True)
    terms, holders = index_updates.term_holders(db)
    idf = np.zeros(indexing.term_count(db), np.float32)
    idf[terms] = np.log1p(index_updates.indexed_paragraphs(db) / holders)
    return ttf_vectors(
        csr_array((weight, (np.searchsorted(entries, entry), block)), shape=(len(entries), len(used))),
        csr_array((np.ones(len(members[0]), np.float32), members), shape=(blocks, paragraphs))[used],
        csr_array((count, (paragraph, term)), shape=(paragraphs, len(idf))),
        idf,
    )


STOP_IMAGES = Stage("stop images", _set_aside, inputs=[RECORDS, "pictures"], outputs=["kept"])
CATALOGUE = Stage(
    "catalogue",
    _catalogue,
    inputs=["kept", "duplicates"],
    outputs=["catalogue"],
    reset=index_updates.forget_catalogue,
)
INDEX = Stage(
    "index",
    _index,
    inputs=["catalogue", "ocr", "tags"],
    outputs=["index"],
    parameters=IndexParameters,
    reset=index_updates.forget_index,
)
