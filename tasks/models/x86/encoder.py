"""Stacks of transformer layers, in about two thirds of onnxruntime's time."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate, pairwise, starmap
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.models.x86.layers import Floats, attention, dense, gelu, multiply, norm, packed
from picsense.tasks.models.x86.tiles import ROWS

type Step = tuple[NDArray[Any], ...]
type Layer = Mapping[str, Step]
"""By the name of each step, the arrays that it takes."""


def packed_qkv(parts: Iterable[tuple[Floats, Floats]], heads: int, gain: Floats | float = 1) -> Step:
    """The query's, key's and value's weights and biases as one dense layer, in the form that `attention` takes."""
    query, key, value = parts
    scaled = (one / (len(one) / heads) ** 0.5 for one in query)
    weight, bias = map(np.concatenate, zip(scaled, key, value, strict=True))
    return packed(weight * gain, bias)


def save_layers(folder: Path, layers: Iterable[Layer]) -> None:
    for number, layer in enumerate(layers):
        for step, arrays in layer.items():
            for place, array in enumerate(arrays):
                np.save(folder / f"{number:02}-{step}-{place}.npy", array)


@cache
def load_layers(folder: Path) -> list[Layer]:
    layers: dict[str, dict[str, Step]] = {}
    for file in sorted(folder.glob("*.npy")):
        number, step, _ = file.name.split("-")
        layer = layers.setdefault(number, {})
        layer[step] = (*layer.get(step, ()), np.load(file))
    return list(layers.values())


def encode_patches(patches: Floats, layers: list[Layer], heads: int, epsilon: float) -> Floats:
    """As a vision transformer does, with each norm before its step."""
    stem, *blocks = layers
    kernel, offsets = stem["patches"]
    x = np.empty_like(offsets)
    multiply(patches, kernel, x)  # eight bits would blur a plain picture's few marks
    x += offsets
    for block in blocks:
        context = dense(norm(x, epsilon, *block["norm1"]), *block["qkv"])
        x += dense(attention(context, heads), *block["out"])
        wide = dense(norm(x, epsilon, *block["norm2"]), *block["fc1"])
        x += dense(gelu(wide, *block["gelu"]), *block["fc2"])
    return x


def encode_texts(texts: Sequence[Floats], layers: list[Layer], heads: int, epsilon: float) -> list[Floats]:
    """As BERT does, with each norm after its step. The texts share each pass over the weights, and nothing else."""
    ends = [0, *accumulate(map(len, texts))]
    spans = list(starmap(slice, pairwise(ends)))
    x = np.pad(np.concatenate(texts), ((0, -ends[-1] % ROWS), (0, 0)))
    attended = np.zeros_like(x)
    for block in layers:
        context = dense(x, *block["qkv"])
        for span in spans:
            attended[span] = attention(context[span], heads)
        x += dense(attended, *block["out"])
        x = norm(x, epsilon, *block["norm1"])
        x += dense(gelu(dense(x, *block["fc1"]), *block["gelu"]), *block["fc2"])
        x = norm(x, epsilon, *block["norm2"])
    return [x[span] for span in spans]
