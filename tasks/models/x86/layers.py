"""A transformer's layers as compiled loops. Rows come in multiples of ROWS, and widths of 64.

Rows are taken by index, as Numba does not know that those of an iterator are contiguous.
"""

from collections.abc import Callable

import numpy as np
from numba import njit
from numpy import float32
from numpy.typing import NDArray

from picsense.tasks.models.devices import WEIGHT_RANGE
from picsense.tasks.models.x86.tiles import COLUMNS, LANES, ROWS, STRETCH, VNNI, byte_tile, float_tile, larger

# Without VNNI, the greatest lengths of a stretch of codes and of weights. By Cauchy and Schwarz, the sum of their
# products then fits 16 bits, with room for the rounding.
LONGEST_CODES, LONGEST_WEIGHTS = 200, 157

Floats = NDArray[np.float32]
Words = NDArray[np.int32]


def _compiled[**Parameters, Result](function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Sums may be reordered, or they could not be vectorised. Without inlining, the cache reorders them anew."""
    return njit(cache=True, nogil=True, error_model="numpy", fastmath=True, forceinline=True)(function)


def packed(weight: Floats, bias: Floats) -> tuple[Words, Floats]:
    """What `dense` takes for a `weight` of (outputs, inputs): bytes, with a scale for each output."""
    words, scale, total = _as_bytes(weight) if VNNI else _as_stretches(weight)
    panels = words.reshape(len(weight) // COLUMNS, COLUMNS, -1).transpose(0, 2, 1)
    return np.ascontiguousarray(panels), np.array([scale, total, bias], float32)


def _as_bytes(weight: Floats) -> tuple[Words, Floats, Floats]:
    scale = np.maximum(np.abs(weight).max(axis=1) / 127, np.finfo(float32).tiny)
    codes = np.rint(weight / scale[:, None]).astype(np.int8, order="C")
    return codes.view(np.int32), scale, codes.sum(axis=1) * scale


def _as_stretches(weight: Floats) -> tuple[Words, Floats, Floats]:
    """A stretch's sums start from minus what inputs of zero would give, so no total is left to take away."""
    halves = weight.reshape(len(weight), -1, STRETCH, 2, 2)
    longest = np.linalg.vector_norm(halves, axis=(2, 4)).max(axis=(1, 2))
    scale = np.maximum(np.abs(weight).max(axis=1) / WEIGHT_RANGE, longest / LONGEST_WEIGHTS)
    scale = np.maximum(scale, np.finfo(float32).tiny)
    codes = np.rint(weight / scale[:, None]).astype(np.int8, order="C")
    starts = (-128 * codes.reshape(halves.shape).sum(axis=(2, 4))).astype(np.int16)
    words = np.dstack([starts.view(np.int32), codes.view(np.int32).reshape(halves.shape[:3])])
    return words, scale, np.zeros_like(scale)


@_compiled
def dense(x: Floats, panels: Words, scales: Floats) -> Floats:
    """Each token is rounded to eight bits in a range of its own, so one that peaks costs the others nothing."""
    codes, ranges = np.empty(x.shape, np.uint8), np.empty((len(x), 2), float32)
    for row in range(len(x)):
        ranges[row, 0], ranges[row, 1] = _quantise(x[row], codes[row])
    out = _empty(len(x), scales.shape[1])
    for number in range(len(panels)):
        column, panel, following = number * COLUMNS, panels[number], panels[(number + 1) % len(panels)]
        for row in range(0, len(x), ROWS):
            share = following[row * len(panel) // len(x) :]
            byte_tile(codes[row:], ranges[row:], panel, scales[:, column:], out[row:, column:], share)
    return out


@_compiled
def norm(x: Floats, epsilon: float, scale: Floats, shift: Floats) -> Floats:
    out, width = _empty(len(x), len(scale)), float32(len(scale))
    for row in range(len(x)):
        values = x[row]
        mean = variance = float32(0)
        for i in range(len(values)):
            mean += values[i] / width
        for i in range(len(values)):
            variance += (values[i] - mean) ** 2 / width
        factor = float32(1 / np.sqrt(variance + epsilon))
        for i in range(len(values)):
            out[row, i] = (values[i] - mean) * factor * scale[i] + shift[i]
    return out


@_compiled
def gelu(x: Floats, factors: Floats) -> Floats:
    """The tanh form, in place, times a factor for each channel."""
    for row in range(len(x)):
        values = x[row]
        for i in range(len(values)):
            twice = values[i] * (float32(1.5957691) + float32(0.07135481) * values[i] ** 2)
            values[i] *= factors[i] / (float32(1) + _exp(-larger(twice, float32(-30))))
    return x


@_compiled
def attention(x: Floats, heads: int) -> Floats:
    """`x` holds each token's scaled query, key and value side by side, for any number of tokens."""
    tokens, width = len(x), x.shape[1] // 3
    size, rows, columns = width // heads, tokens + -tokens % ROWS, tokens + -tokens % COLUMNS
    queries, keys, values = _empty(rows, size), _empty(size, columns), _empty(tokens, size)
    scores, out = _empty(rows, columns), _empty(rows, width)
    for head in range(0, width, size):
        _fill(queries, x, head)
        _fill(keys.T, x, width + head)
        _fill(values, x, 2 * width + head)
        multiply(queries, keys, scores)
        for token in range(tokens):
            _softmax(scores[token], tokens)
        multiply(scores, values, out[:, head:])
    return out[:tokens]


@_compiled
def _fill(part: Floats, x: Floats, start: int) -> None:
    """With the columns of `x` from `start`. Its rows repeat where there are too few."""
    for row in range(len(part)):
        values = x[row % len(x), start:]
        for i in range(part.shape[1]):
            part[row, i] = values[i]


@_compiled
def multiply(left: Floats, right: Floats, out: Floats) -> None:
    for column in range(0, right.shape[1], COLUMNS):
        for row in range(0, len(left), ROWS):
            float_tile(left[row:], right[:, column:], out[row:, column:])


@_compiled
def _softmax(row: Floats, count: int) -> None:
    """In place, over the first `count`. The rest repeat some of those, and spare the loops a remainder."""
    most, total = row[0], float32(0)
    for i in range(len(row)):
        most = larger(most, row[i])
    for i in range(len(row)):
        row[i] = _exp(row[i] - most) * float32(np.int32(i) < np.int32(count))
        total += row[i]
    for i in range(len(row)):
        row[i] /= total


@_compiled
def _quantise(row: Floats, codes: NDArray[np.uint8]) -> tuple[float32, float32]:
    """Fill `codes`, and return the step and the value of code 0. Zero, the commonest value, stays exact."""
    below = above = float32(0)
    for i in range(len(row)):
        below, above = larger(below, -row[i]), larger(above, row[i])
    if not VNNI:  # zero is code 128, as the weights' stretches expect
        reach = larger(larger(below, above), _longest_stretch(row) * float32(127 / LONGEST_CODES))
        above = larger(reach, float32(1e-15))
        below = above * float32(128 / 127)
    step = max((below + above) / float32(255), float32(1e-20))
    zero = np.rint(below / step)
    for i in range(len(row)):
        codes[i] = min(np.int32(row[i] / step + zero + float32(0.5)), np.int32(255))
    return step, -zero * step


@_compiled
def _longest_stretch(row: Floats) -> float32:
    most = float32(0)
    for start in range(0, len(row), 4 * STRETCH):
        stretch, squares = row[start:], float32(0)
        for i in range(4 * STRETCH):
            squares += stretch[i] ** 2
        most = larger(most, squares)
    return np.sqrt(most)


@_compiled
def _exp(x: float32) -> float32:
    """A short series for a 128th of x, squared seven times. Unlike the library's, it is vectorised."""
    y = larger(x, float32(-30)) / float32(128)
    y = float32(1) + y * (float32(1) + y * (float32(1 / 2) + y * float32(1 / 6)))
    for _ in range(7):
        y *= y
    return y


@_compiled
def _empty(rows: int, columns: int) -> Floats:
    """It starts on a cache line, so that no register's load straddles two."""
    spare = np.empty(rows * columns + LANES, float32)
    start = -np.intp(spare.ctypes.data) // spare.itemsize % LANES
    return spare[start : start + rows * columns].reshape(rows, columns)
