"""A stack of pre-norm transformer layers, in about two thirds of onnxruntime's time."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.models.x86.layers import Floats, attention, dense, gelu, multiply, norm

type Layer = Mapping[str, tuple[NDArray[Any], ...]]
"""By the name of each step, the arrays that it takes."""


def save_layers(folder: Path, layers: Iterable[Layer]) -> None:
    for number, layer in enumerate(layers):
        for step, arrays in layer.items():
            for place, array in enumerate(arrays):
                np.save(folder / f"{number:02}-{step}-{place}.npy", array)


@cache
def load_layers(folder: Path) -> list[Layer]:
    layers: dict[str, dict[str, tuple[NDArray[Any], ...]]] = {}
    for file in sorted(folder.glob("*.npy")):
        number, step, _ = file.name.split("-")
        layer = layers.setdefault(number, {})
        layer[step] = (*layer.get(step, ()), np.load(file))
    return list(layers.values())


def encode(patches: Floats, layers: list[Layer], heads: int, epsilon: float) -> Floats:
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
