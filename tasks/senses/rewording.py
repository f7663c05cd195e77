"""Results' texts, embedded without the query's words.

Every result has those words, and they outweigh the ones that tell its senses apart.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from picsense.tasks.models.interface import Model
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.text.words import split_words
from picsense.tasks.vectors import Floats


def query_free(
    model: Model[str], texts: Callable[[], Sequence[str]], query: Sequence[str], lexicon: Lexicon
) -> Callable[[], Floats]:
    """A function that reads the texts and runs the model when it is first called."""

    @cache
    def embed() -> Floats:
        asked, whole = set(lexicon.terms(query)), texts()
        words = list({word for text in whole for word in split_words(text)})
        forms = [word for word, term in zip(words, lexicon.terms(words), strict=True) if term in asked]
        choice = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
        pattern = re.compile(rf"(?<![a-z])(?:{choice})(?![a-z])", re.IGNORECASE)
        rest = [pattern.sub("", text) for text in whole]
        return model.embed(rest) * np.array([any(map(str.isalnum, text)) for text in rest])[:, None]

    return embed
