"""SigLIP 2 (Tschannen et al., 2025): two towers that put pictures, and texts in any language, in one space."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.models.cache import Checkpoint
from picsense.tasks.models.devices import COMPILED, CUDA, best_provider, vector_instructions
from picsense.tasks.models.runtime import OnnxModel
from picsense.tasks.threads import CORES

if TYPE_CHECKING:
    from PIL.Image import Image

    from picsense.tasks.models.graph import Array, Graph, Precision
    from picsense.tasks.models.x86.encoder import Layer

CHECKPOINT = Checkpoint("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2")
WIDTH, LAYERS, HEADS, EPSILON = 768, 12, 12, 1e-6
SIDE, PATCH = 224, 16
GRID = SIDE // PATCH
MID_GREY = np.array(127.5)
TOKENS, PAD, END = 64, 0, 1
MAX_CHARACTERS = 16 * TOKENS  # spares the tokenizer text that would be cut anyway
TOKENIZER_FILE = "tokenizer.model"
PEAKS_FILE = Path(__file__).with_name("siglip_peaks.npz")  # fitted by benchmarks/siglip_peaks.py
TEXT_GATE_FILE = Path(__file__).with_name("siglip_text_gate.json")  # fitted by benchmarks/ocr_gate.py
# In int8, these two would cause as much error as all the other layers together.
EXACT = ("vision_model.encoder.layers.0.self_attn.out_proj", "vision_model.encoder.layers.0.mlp.fc2")


class PictureTower(OnnxModel["Image"]):
    width = WIDTH

    @property
    def provider(self) -> str:
        return best_provider()

    @property
    def fastest(self) -> Precision:
        return "float16" if self.provider == CUDA else vector_instructions() or "int8"

    def prepare(self, item: Image) -> NDArray[Any]:
        from PIL.Image import Resampling

        pixels = np.asarray(item.convert("RGB").resize((SIDE, SIDE), Resampling.BILINEAR))
        if self.used_precision not in COMPILED:
            return pixels
        from picsense.tasks.models.x86.encoder import encode_patches, load_layers

        patches = pixels.reshape(GRID, PATCH, GRID, -1).swapaxes(1, 2).reshape(GRID**2, -1)
        return encode_patches(patches / np.float32(MID_GREY) - 1, load_layers(self.install()), HEADS, EPSILON)

    def build(self, graph: Graph) -> None:
        """RGB bytes in; the attention head's pooling of the patches out.

        On x86, `prepare` runs the layers, and only the pooling is left to the graph.
        """
        layers = Layers(graph)
        kernel, bias = graph.layer("vision_model.embeddings.patch_embedding")
        kernel = kernel.transpose(0, 2, 3, 1).reshape(WIDTH, -1)
        positions = graph.weight("vision_model.embeddings.position_embedding.weight")
        blocks = [f"vision_model.encoder.layers.{number}" for number in range(LAYERS)]
        if graph.precision in COMPILED:
            from picsense.tasks.models.x86.encoder import save_layers

            stem: Layer = {"patches": (kernel.T.copy(), bias + positions)}
            save_layers(graph.folder, [stem, *map(layers.packed_block, blocks)])
            graph.save(np.float32, [GRID**2, WIDTH], layers.pooled("input", "vision_model"))
            return
        x = graph.add("Reshape", "input", np.array([-1, GRID, PATCH, GRID, PATCH * 3]))
        x = graph.add("Transpose", x, perm=[0, 1, 3, 2, 4])
        x = graph.add("Cast", graph.add("Reshape", x, np.array([0, GRID**2, -1])), to=graph.float_type)
        x = graph.linear(graph.add("Div", graph.add("Sub", x, MID_GREY), MID_GREY), kernel, bias, exact=True)
        x = graph.add("Add", x, positions)
        for name in blocks:
            x = layers.block(x, name)
        graph.save(np.uint8, [SIDE, SIDE, 3], layers.pooled(x, "vision_model"))


class TextTower(OnnxModel[str]):
    """It stays on the CPU, where a query is done before a GPU has started."""

    width = WIDTH
    extra_files = (TOKENIZER_FILE,)
    threads = min(CORES, 4)

    def prepare(self, item: str) -> NDArray[np.int64]:
        """As in training: lower case, and padded with no mask."""
        text = item[:MAX_CHARACTERS].lower().encode(errors="replace")
        tokens = [*_tokenizer(self).encode(text)[: TOKENS - 1], END]
        return np.array(tokens + [PAD] * (TOKENS - len(tokens)), np.int64)

    def build(self, graph: Graph) -> None:
        """Token ids in; the last position out."""
        layers = Layers(graph)
        x = graph.lookup("input", "text_model.embeddings.token_embedding.weight")
        x = graph.add("Add", x, graph.weight("text_model.embeddings.position_embedding.weight"))
        for number in range(LAYERS):
            x = layers.block(x, f"text_model.encoder.layers.{number}", last_only=number == LAYERS - 1)
        x = graph.norm(x, *graph.layer("text_model.final_layer_norm"), EPSILON)
        graph.save(np.int64, [TOKENS], graph.linear(x, *graph.layer("text_model.head"), exact=True))


@cache
def _tokenizer(model: TextTower) -> Any:
    """SentencePiece loads this vocabulary twenty times as fast as `tokenizers` does."""
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_file=str(model.install() / TOKENIZER_FILE))


class Layers:
    """The layers that the towers share.

    A few channels peak hundreds of times higher than the rest, which int8 would round to nothing. So each is
    divided by the root of its usual peak, and its weights multiplied by it: SmoothQuant (Xiao et al., 2023).
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def block(self, x: str, name: str, last_only: bool = False) -> str:
        """A pre-norm transformer layer. With `last_only`, nothing is computed that only other tokens need."""
        graph = self.graph
        context, gain = self._norm(x, f"{name}.layer_norm1")
        asking = context
        if last_only:
            x, asking = (graph.add("Gather", tokens, np.array([-1]), axis=1) for tokens in (x, context))
        query = self._linear(asking, f"{name}.self_attn.q_proj", gain)
        key, value = (self._linear(context, f"{name}.self_attn.{n}_proj", gain) for n in "kv")
        attended = graph.attention(query, key, value, HEADS)
        x = graph.add("Add", x, self._linear(attended, f"{name}.self_attn.out_proj"))
        normed, gain = self._norm(x, f"{name}.layer_norm2")
        wide = graph.add("Gelu", self._linear(normed, f"{name}.mlp.fc1", gain), approximate="tanh")
        wide, gain = self._smoothed(wide, f"{name}.mlp.fc2")
        return graph.add("Add", x, self._linear(wide, f"{name}.mlp.fc2", gain))

    def packed_block(self, name: str) -> Layer:
        """The same layer's weights, as the compiled encoder takes them."""
        from picsense.tasks.models.x86.encoder import packed_qkv
        from picsense.tasks.models.x86.layers import packed

        def layer(part: str) -> tuple[Array, Array]:
            return self.graph.layer(f"{name}.{part}")

        def smoothed(weight: Array, bias: Array, gain: Array) -> tuple[Array, Array]:
            return packed(weight * gain, bias)

        first, second, wide = (self.gain(f"{name}.{n}") for n in ("layer_norm1", "layer_norm2", "mlp.fc2"))
        return {
            "norm1": tuple(one / first for one in layer("layer_norm1")),
            "qkv": packed_qkv((layer(f"self_attn.{n}_proj") for n in "qkv"), HEADS, first),
            "out": packed(*layer("self_attn.out_proj")),
            "norm2": tuple(one / second for one in layer("layer_norm2")),
            "fc1": smoothed(*layer("mlp.fc1"), second),
            "gelu": (1 / wide,),
            "fc2": smoothed(*layer("mlp.fc2"), wide),
        }

    def pooled(self, x: str, tower: str) -> str:
        """One learnt query attends to all the tokens."""
        graph, head = self.graph, f"{tower}.head"
        context, gain = self._norm(x, f"{tower}.post_layernorm")
        weights, biases = (
            np.split(graph.weight(f"{head}.attention.in_proj_{n}"), 3) for n in ("weight", "bias")
        )
        probe = graph.weight(f"{head}.probe") @ weights[0].T + biases[0]
        each = graph.add("Concat", graph.add("Shape", x, end=1), np.array([1, WIDTH]), axis=0)
        key, value = (graph.linear(context, weights[n] * gain, biases[n]) for n in (1, 2))
        x = graph.attention(graph.add("Expand", probe, each), key, value, HEADS)
        x = graph.linear(x, *graph.layer(f"{head}.attention.out_proj"), exact=True)
        normed = graph.norm(x, *graph.layer(f"{head}.layernorm"), EPSILON)
        wide = graph.linear(normed, *graph.layer(f"{head}.mlp.fc1"), exact=True)
        wide = graph.add("Gelu", wide, approximate="tanh")
        return graph.add("Add", x, graph.linear(wide, *graph.layer(f"{head}.mlp.fc2"), exact=True))

    def gain(self, name: str) -> Array:
        """What the channels that leave a norm, or enter `fc2`, are divided by."""
        with np.load(PEAKS_FILE) as stored:
            peaks = stored[name].astype(np.float32)
        return np.sqrt(np.maximum(peaks / np.median(peaks), 1))

    def _norm(self, x: str, name: str) -> tuple[str, Array]:
        scale, shift = self.graph.layer(name)
        gain = self.gain(name)
        return self.graph.norm(x, scale / gain, shift / gain, EPSILON), gain

    def _smoothed(self, x: str, name: str) -> tuple[str, Array]:
        gain = self.gain(name)
        return self.graph.add("Mul", x, 1 / gain), gain

    def _linear(self, x: str, name: str, gain: Array | float = 1) -> str:
        weight, bias = self.graph.layer(name)
        return self.graph.linear(x, weight * gain, bias, exact=name in EXACT)


PICTURES, TEXTS = PictureTower(CHECKPOINT), TextTower(CHECKPOINT)
