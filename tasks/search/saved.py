"""One saved query's way through HiCluster's stages, each of which leaves its result in the draft."""

import numpy as np

from picsense.storage.database import columns_of, named_columns
from picsense.storage.draft import Draft
from picsense.storage.searches import store_stage
from picsense.tasks.search.hierarchy import Sense, retrieve, with_groups
from picsense.tasks.search.matching import Index
from picsense.tasks.search.query import parse
from picsense.tasks.senses.ngd import phrase_distances
from picsense.tasks.senses.phrases import find_phrases
from picsense.tasks.senses.properties import PROPERTIES
from picsense.tasks.senses.senses import find_senses


class SavedSearch:
    """Call the stages in the order in which they stand."""

    def __init__(self, draft: Draft, index: Index, query: str) -> None:
        self.draft, self.query = draft, query
        retrieved = retrieve(index, parse(query))
        self.images, self.results = retrieved.images, retrieved.results

    def find_phrases(self) -> None:
        self.phrases = find_phrases(self.results)
        self.texts = list(map(self.phrases.text, range(len(self.phrases))))
        properties = dict(zip(PROPERTIES, np.ascontiguousarray(self.phrases.properties.T), strict=True))
        self._store("query_phrases", phrase=self.texts, salience=self.phrases.salience, **properties)

    def measure_distances(self) -> None:
        self.distances = phrase_distances(self.results, self.phrases)
        texts = np.array(self.texts, object)
        pairs = np.triu_indices(len(texts), 1)
        self._store(
            "query_distances", phrase=texts[pairs[0]], other=texts[pairs[1]], ngd=self.distances[pairs]
        )

    def find_senses(self) -> None:
        self.senses = find_senses(self.results, self.phrases, self.distances)
        self._store(
            "query_senses",
            sense=list(range(len(self.senses))),
            **columns_of(self.senses, "label", "importance"),
            phrases=[[phrase.text for phrase in sense.phrases] for sense in self.senses],
            images=[[self.images[member] for member in sense.members] for sense in self.senses],
        )

    def find_groups(self) -> list[Sense]:
        senses = with_groups(self.senses, self.results, self.images)
        groups = [
            (number, phrase.text, place, group.importance, group.images)
            for number, sense in enumerate(senses)
            for phrase in sense.phrases
            for place, group in enumerate(phrase.groups)
        ]
        self._store(
            "query_groups", **named_columns(groups, "sense", "phrase", "place", "importance", "images")
        )
        return senses

    def _store(self, table: str, **columns: object) -> None:
        store_stage(self.draft, table, self.query, columns)
