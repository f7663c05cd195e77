"""The compiled layers, beside their definitions in NumPy."""

import numpy as np
import pytest
from scipy.special import softmax

from picsense.tasks.models.devices import vector_instructions
from picsense.tasks.models.x86.layers import attention, dense, gelu, norm, packed
from picsense.tasks.models.x86.tiles import COLUMNS, ROWS, VNNI

# Without the instructions, picsense does not use these layers either.
__test__ = bool(vector_instructions())


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def test_a_token_that_peaks_costs_the_others_no_precision():
    x, weight, bias = normal(3 * ROWS, 192), normal(2 * COLUMNS, 192), normal(2 * COLUMNS)
    x[0], x[1], x[2], weight[0] = 1000 * x[0], 0, np.abs(x[2]), 0
    wanted = x @ weight.T + bias
    errors = np.linalg.norm(dense(x, *packed(weight, bias)) - wanted, axis=1)
    most = 0.02 if VNNI else 0.03  # without it, weights have seven bits
    assert (errors < most * np.linalg.norm(wanted, axis=1)).all()


@pytest.mark.parametrize("held", [1, 2, 3, 4, 8, 16, 64, 256])
def test_no_sum_overflows_where_inputs_and_weights_agree(held):
    x = np.sign(normal(2 * COLUMNS * ROWS, 256)) * (np.arange(256) % 4 < 2) * (np.arange(256) < 2 * held)
    x[0], x[1] = np.abs(x[0]), -np.abs(x[1])
    x = x.astype(np.float32)
    assert dense(x, *packed(x, np.zeros(len(x), np.float32))) == pytest.approx(x @ x.T, abs=0.04 * held)


@pytest.mark.parametrize("sharpness", [0.1, 10])
@pytest.mark.parametrize("tokens", [1, 2 * ROWS + 1, 3 * ROWS])
def test_attention_ignores_its_padding(sharpness, tokens):
    x = sharpness * normal(tokens, 6 * COLUMNS)
    query, key, value = x.reshape(tokens, 3, 2, COLUMNS).transpose(1, 2, 0, 3)
    wanted = np.hstack(softmax(query @ key.mT, axis=-1) @ value)
    assert attention(x, 2) == pytest.approx(wanted, abs=1e-3 * sharpness)


def test_gelu_and_norm_hold_far_from_zero():
    x, scale, shift = (
        normal(5, 50) * np.float32([[0], [0.1], [1], [10], [1000]]),
        normal(50),
        normal(1, 50)[0],
    )
    standard = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-6)
    assert norm(x, 1e-6, scale, shift) == pytest.approx(standard * scale + shift, abs=1e-4)
    wanted = x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) * scale
    assert gelu(x, scale) == pytest.approx(wanted, rel=1e-4, abs=1e-4)
