from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter

from picsense.tasks.visual.flags import quality_flags
from picsense.tasks.visual.palette import main_colour
from picsense.tasks.visual.paper import COLOURS, DISTANCES, autocorrelogram, paper_features


@pytest.mark.parametrize("seed", range(3))
def test_the_correlogram_equals_a_brute_force_count(seed):
    chance = np.random.default_rng(seed)
    labels = chance.choice([0, 7, 35], size=chance.integers(9, 14, 2)).astype(np.uint8)
    same, pairs = np.zeros((2, len(DISTANCES), COLOURS))
    for one, other in product(np.ndindex(labels.shape), repeat=2):
        if (distance := max(abs(one[0] - other[0]), abs(one[1] - other[1]))) in DISTANCES:
            pairs[DISTANCES.index(distance), labels[one]] += 1
            same[DISTANCES.index(distance), labels[one]] += labels[one] == labels[other]
    assert np.allclose(autocorrelogram(labels), same / np.maximum(pairs, 1))


def test_upright_stripes_show_in_one_wavelet_band():
    grey = np.tile(np.array([0, 255], np.uint8), (64, 32))
    features = paper_features(Image.fromarray(grey).convert("RGB"))
    assert features.shape == (168,)
    assert features[144:152].tolist() == [0.5, 0, 0.5, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("edit", "flags"),
    [
        (lambda picture: picture, []),
        (lambda picture: picture.filter(ImageFilter.GaussianBlur(4)), ["blurry"]),
        (lambda picture: ImageEnhance.Brightness(picture).enhance(0.2), ["dark"]),
        (lambda picture: picture.point(lambda level: 250 + level // 60), ["blank"]),
    ],
)
def test_quality_flags(edit, flags):
    picture = Image.fromarray(np.random.default_rng(0).integers(256, size=(12, 12), dtype=np.uint8)).resize(
        (240, 240), 0
    )
    assert [
        name for name, raised in quality_flags(np.asarray(edit(picture)))._asdict().items() if raised
    ] == flags


@pytest.mark.parametrize("name", ["red", "green", "blue", "yellow", "black", "white"])
def test_the_main_colour(name):
    assert main_colour(np.asarray(Image.new("RGB", (64, 64), name))) == name
