"""Each graph that we build, beside what transformers gives (benchmarks/peers/references.py)."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image

from picsense.tasks.models import devices, runtime, siglip
from picsense.tasks.models.runtime import GRAPH_FILE
from picsense.tasks.models.sentences import ENGLISH, MULTILINGUAL
from picsense.tasks.models.siglip import PICTURES, TEXTS
from picsense.tasks.vectors import unit

with np.load(Path(__file__).with_name("references.npz")) as stored:
    REFERENCES = dict(stored)
DRAWINGS = list(map(Image.fromarray, REFERENCES["pictures"]))
SENTENCES = REFERENCES["texts"].tolist()


@pytest.mark.parametrize(
    ("name", "model", "items"),
    [
        ("picture tower", PICTURES, DRAWINGS),
        ("picture tower", replace(PICTURES, precision="int8"), DRAWINGS),
        ("text tower", TEXTS, SENTENCES),
        ("english", ENGLISH, SENTENCES),
        ("english", replace(ENGLISH, precision="int8"), SENTENCES),
        ("multilingual", MULTILINGUAL, SENTENCES),
    ],
)
def test_vectors_are_the_published_models(name, model, items):
    vectors = pickle.loads(pickle.dumps(model)).embed(items)  # as a Dask worker gets it
    assert np.vecdot(vectors, unit(REFERENCES[name])).min() > 0.97
    assert np.array_equal(vectors[:1], model.embed(items[:1]))
    assert model.embed([]).shape == (0, model.width)


def test_the_gpus_batches_give_the_same_vectors(monkeypatch):
    """All is as with a card, but that the processor runs the graph."""
    monkeypatch.setattr(siglip, "best_provider", lambda: devices.CUDA)
    monkeypatch.setattr(runtime, "_session", lambda model: devices.open_session(model.install() / GRAPH_FILE))
    monkeypatch.setattr(runtime, "GPU_BATCH", len(DRAWINGS) - 1)
    assert np.vecdot(PICTURES.embed(DRAWINGS), unit(REFERENCES["picture tower"])).min() > 0.999


def test_no_pair_of_products_overflows_16_bits_on_a_chip_without_vnni():
    graph = onnx.load(replace(PICTURES, precision="int8").install() / GRAPH_FILE).graph
    weights = [onnx.numpy_helper.to_array(one) for one in graph.initializer if one.data_type == one.INT8]
    assert 2 * 255 * max(np.abs(weight).max().item() for weight in weights) < 2**15


@pytest.mark.parametrize("text", ["", "\x00", "\ud83d", "word " * 100_000], ids=range(4))
def test_any_query_gives_a_unit_vector(text):
    assert np.linalg.norm(TEXTS.embed([text])) == pytest.approx(1, abs=1e-5)
