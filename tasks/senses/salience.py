"""PSRC's regression, from a phrase's five properties to how well it names a sense."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from picsense.tasks.vectors import Floats

RIDGE = 1.0


@cache
def shipped_weights() -> tuple[float, ...]:
    return tuple(json.loads((files("picsense.tasks.senses") / "salience.json").read_bytes()))


def salience(properties: Floats, weights: Sequence[float] | None = None) -> Floats:
    return _terms(properties) @ np.array(weights or shipped_weights(), np.float32)


def fit_salience(properties: Sequence[Floats], targets: Sequence[Floats]) -> list[float]:
    """Weights by ridge regression, from each query's (phrases, 5) properties and (phrases,) targets."""
    terms = np.concatenate([_terms(each) for each in properties]).astype(np.float64)
    weights = np.linalg.solve(
        terms.T @ terms + RIDGE * np.eye(terms.shape[1]), terms.T @ np.concatenate(targets)
    )
    return weights.round(4).tolist()


def _terms(properties: Floats) -> Floats:
    """1, each property as a share of the query's greatest, and the products of all pairs of those."""
    scaled = properties / np.maximum(properties.max(axis=0, initial=0), 1e-6)
    scaled = np.column_stack([np.ones(len(scaled), np.float32), scaled])
    first, second = np.triu_indices(scaled.shape[1])
    return scaled[:, first] * scaled[:, second]
