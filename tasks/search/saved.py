"""A saved query: a search like any other, whose steps' results are stored in the draft."""

from typing import Any

import numpy as np

from picsense.storage.database import columns_of, named_columns
from picsense.storage.draft import Draft
from picsense.storage.searches import store_search
from picsense.tasks.search.hierarchy import Hierarchy, Sense
from picsense.tasks.senses.properties import PROPERTIES

Columns = dict[str, Any]


def save_hierarchy(draft: Draft, query: str, hierarchy: Hierarchy) -> None:
    phrases, senses = hierarchy.phrases, hierarchy.senses
    texts = np.array([phrases.text(number) for number in range(len(phrases))], object)
    properties = dict(zip(PROPERTIES, np.ascontiguousarray(phrases.properties.T), strict=True))
    one, other = np.triu_indices(len(texts), 1)
    tables = {
        "query_phrases": {"phrase": texts, "salience": phrases.salience, **properties},
        "query_distances": {
            "phrase": texts[one],
            "other": texts[other],
            "ngd": hierarchy.distances[one, other],
        },
        "query_senses": _sense_columns(senses),
        "query_groups": _group_columns(senses),
    }
    store_search(draft, query, tables)


def _sense_columns(senses: list[Sense]) -> Columns:
    return columns_of(senses, "label", "importance", "images") | {
        "sense": list(range(len(senses))),
        "phrases": [[phrase.text for phrase in sense.phrases] for sense in senses],
    }


def _group_columns(senses: list[Sense]) -> Columns:
    groups = [
        (number, phrase.text, place, group.label, group.importance, group.images)
        for number, sense in enumerate(senses)
        for phrase in sense.phrases
        for place, group in enumerate(phrase.groups)
    ]
    return named_columns(groups, "sense", "phrase", "place", "label", "importance", "images")
