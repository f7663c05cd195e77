"""Someone else's search results, made ready to be organised without a collection."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from picsense.crawler.job import Scope
from picsense.tasks.models.interface import Models
from picsense.tasks.search.listings import Listed, Listings
from picsense.tasks.senses.results import Results
from picsense.tasks.senses.rewording import query_free
from picsense.tasks.tags.nearest import tags_of
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.text.passages import Passages
from picsense.tasks.text.words import BREAK, split_words
from picsense.tasks.vectors import Floats


class OutsideResults:
    """Each query with its results. Paths of pictures start at `folder`; with none, no picture is read."""

    def __init__(self, listings: Listings, models: Models, folder: Path | None, scope: Scope) -> None:
        self.listings, self.models, self.notes = listings, models, list(listings.notes) if folder else []
        self._embedded: dict[str, Floats] = {}
        pictures = {
            result.picture: None for own in listings.by_query.values() for result in own if result.picture
        }
        if pictures and folder:
            from picsense.tasks.search.listed_pictures import embed_listed  # text alone needs no crawler

            self._embedded, notes = embed_listed(pictures, folder, scope, models)
            self.notes += notes
        elif pictures:
            self.notes.append("The results go by their text alone; their pictures were not read.")

    def __iter__(self) -> Iterator[tuple[str, Results]]:
        missing = np.zeros(self.models.pictures.width, np.float32)
        for query, listed in self.listings.by_query.items():
            looks = np.array([self._embedded.get(result.picture, missing) for result in listed])
            yield query, _results(query, listed, self.models, looks if looks.any() else None)


def _results(query: str, listed: Sequence[Listed], models: Models, looks: Floats | None) -> Results:
    texts = [result.text for result in listed]
    passages = list(map(split_words, texts))
    lexicon = Lexicon.detect(Counter(word for passage in passages for word in passage))
    asked = [word for word in split_words(query) if word != BREAK]
    model = models.sentences(lexicon.languages)
    return Results(
        query=asked,
        ids=[result.id for result in listed],
        passages=Passages.read(passages, lexicon),
        lexicon=lexicon,
        looks=looks,
        tags=None if looks is None else tags_of(looks),
        query_free=query_free(model, lambda: texts, asked, lexicon) if model else None,
    )
