"""Text vectors from Sentence-BERT models (Reimers and Gurevych, 2019)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.models.cache import model_folder
from picsense.tasks.models.catalogue import ENGLISH, MULTILINGUAL, ModelId
from picsense.tasks.models.runtime import DIMENSIONS, Encoder
from picsense.tasks.threads import in_threads

TOKENIZER_FILE = "tokenizer.json"
CHARACTERS_A_TOKEN = 16  # generous: it only spares the tokenizer text that would be cut anyway


def sentence_model(languages: Sequence[str]) -> ModelId:
    """The model for a collection in these languages (ISO 639-1). The English one is twice as fast."""
    return ENGLISH if set(languages) <= {"en"} else MULTILINGUAL


class SentenceEncoder:
    """Works on all cores, and is thread-safe."""

    dimensions = DIMENSIONS

    def __init__(self, model: ModelId) -> None:
        from tokenizers import Tokenizer, Truncation

        self.model = model
        folder = model_folder(model, extras=[TOKENIZER_FILE])
        tokenizer = Tokenizer.from_file(folder / TOKENIZER_FILE)
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=model.size)
        self._tokenizer = tokenizer.compile()
        self._encoder = Encoder(folder)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors (n, dimensions). A text that repeats is encoded once."""
        distinct = list(dict.fromkeys(texts))
        vectors = dict(zip(distinct, in_threads(self._encode_one, distinct), strict=True))
        return np.array([vectors[text] for text in texts], np.float32).reshape(-1, DIMENSIONS)

    def _encode_one(self, text: str) -> NDArray[np.float32]:
        tokens = self._tokenizer.encode(text[: self.model.size * CHARACTERS_A_TOKEN])
        return self._encoder(np.array(tokens.ids, np.int64))
