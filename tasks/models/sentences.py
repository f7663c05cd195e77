"""Text vectors from Sentence-BERT's MiniLM models (Reimers and Gurevych, 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.models.cache import Checkpoint
from picsense.tasks.models.devices import COMPILED, vector_instructions
from picsense.tasks.models.interface import Vectors
from picsense.tasks.models.runtime import OnnxModel

if TYPE_CHECKING:
    from picsense.tasks.models.graph import Array, Graph, Precision
    from picsense.tasks.models.x86.encoder import Layer

TOKENIZER_FILE = "tokenizer.json"
MAX_TOKENS = 128  # the length that both models were trained on
CHARACTERS_A_TOKEN = 16  # generous: it only spares the tokenizer text that would be cut anyway
HEADS = 12
EPSILON = 1e-12

_loading = Lock()


@dataclass(frozen=True)
class MiniLM(OnnxModel[str]):
    layers: int

    width = 384
    extra_files = (TOKENIZER_FILE,)
    together = 4

    @property
    def fastest(self) -> Precision:
        return vector_instructions() or "int8"

    def embed(self, batch: Sequence[str]) -> Vectors:
        """A text that repeats is embedded once."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(batch))}
        return super().embed(list(rows))[[rows[text] for text in batch]]

    def prepare(self, item: str) -> NDArray[np.int64]:
        with _loading:
            tokenizer = _tokenizer(self)
        return np.array(tokenizer.encode(item[: MAX_TOKENS * CHARACTERS_A_TOKEN]).ids, np.int64)

    def finish(self, outputs: Sequence[Vectors]) -> Vectors:
        """The mean of the last layer."""
        if self.used_precision in COMPILED:
            from picsense.tasks.models.x86.encoder import encode_texts, load_layers

            outputs = encode_texts(outputs, load_layers(self.install()), HEADS, EPSILON)
        return np.array([tokens.mean(axis=0) for tokens in outputs])

    def build(self, graph: Graph) -> None:
        """Token ids in; a vector for each out. On x86, the layers are left to `finish`."""

        def linear(x: str, name: str) -> str:
            return graph.linear(x, *graph.layer(name))

        def add_and_norm(x: str, change: str, name: str) -> str:
            return graph.norm(graph.add("Add", x, change), *graph.layer(f"{name}.LayerNorm"), EPSILON)

        places = graph.weight("embeddings.position_embeddings.weight")
        places = places + graph.weight("embeddings.token_type_embeddings.weight")[0]
        used_places = graph.add("Slice", places, np.array([0]), graph.add("Shape", "input", start=1))
        words = graph.lookup("input", "embeddings.word_embeddings.weight")
        x = add_and_norm(words, used_places, "embeddings")
        layers = [f"encoder.layer.{number}" for number in range(self.layers)]
        if graph.precision in COMPILED:
            from picsense.tasks.models.x86.encoder import save_layers

            save_layers(graph.folder, (_packed_layer(graph, layer) for layer in layers))
            layers = []
        for layer in layers:
            query, key, value = (linear(x, f"{layer}.attention.self.{n}") for n in ("query", "key", "value"))
            attended = linear(graph.attention(query, key, value, HEADS), f"{layer}.attention.output.dense")
            x = add_and_norm(x, attended, f"{layer}.attention.output")
            wide = graph.add("Gelu", linear(x, f"{layer}.intermediate.dense"))
            x = add_and_norm(x, linear(wide, f"{layer}.output.dense"), f"{layer}.output")
        graph.save(np.int64, ["tokens"], x)


def _packed_layer(graph: Graph, name: str) -> Layer:
    from picsense.tasks.models.x86.encoder import packed_qkv
    from picsense.tasks.models.x86.layers import packed

    def layer(part: str) -> tuple[Array, Array]:
        return graph.layer(f"{name}.{part}")

    return {
        "qkv": packed_qkv((layer(f"attention.self.{n}") for n in ("query", "key", "value")), HEADS),
        "out": packed(*layer("attention.output.dense")),
        "norm1": layer("attention.output.LayerNorm"),
        "fc1": packed(*layer("intermediate.dense")),
        "gelu": (np.ones_like(layer("intermediate.dense")[1]),),
        "fc2": packed(*layer("output.dense")),
        "norm2": layer("output.LayerNorm"),
    }


@cache
def _tokenizer(model: MiniLM) -> Any:
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(model.install() / TOKENIZER_FILE)
    tokenizer.padding = None
    tokenizer.truncation = Truncation(max_length=MAX_TOKENS)
    return tokenizer.compile()


ENGLISH = MiniLM(
    Checkpoint("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"), layers=6
)
MULTILINGUAL = MiniLM(
    Checkpoint(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ),
    layers=12,
)


def sentence_model(languages: Sequence[str]) -> MiniLM:
    """The model for a collection in these languages (ISO 639-1). The English one is twice as fast."""
    return ENGLISH if set(languages) <= {"en"} else MULTILINGUAL
