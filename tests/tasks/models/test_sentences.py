import numpy as np
import pytest

from picsense.tasks.models.sentences import ENGLISH, MULTILINGUAL, sentence_model

WEATHER = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]


def test_similarities_are_those_in_the_sentence_transformers_readme():
    vectors = ENGLISH.embed(WEATHER)
    published = [[1, 0.6660, 0.1046], [0.6660, 1, 0.1411], [0.1046, 0.1411, 1]]
    np.testing.assert_allclose(vectors @ vectors.T, published, atol=0.03)


def test_a_vector_does_not_depend_on_the_other_texts():
    together = ENGLISH.embed([*WEATHER, WEATHER[0]])
    assert np.array_equal(together[0], ENGLISH.embed(WEATHER[:1])[0])
    assert np.array_equal(together[0], together[3])


@pytest.mark.parametrize("text", ["", " \n", "\x00", "🙂", "word " * 100_000, "x" * 100_000], ids=range(6))
def test_any_text_gives_a_unit_vector(text):
    assert np.linalg.norm(ENGLISH.embed([text])[0]) == pytest.approx(1, abs=1e-5)


def test_no_texts_give_no_rows():
    assert ENGLISH.embed([]).shape == (0, ENGLISH.width)


def test_the_multilingual_model_puts_translations_together():
    originals = MULTILINGUAL.embed(["A red car", "The cat is asleep", "Snow on the mountains"])
    translations = MULTILINGUAL.embed(["Ein rotes Auto", "猫在睡觉", "Снег в горах"])
    assert (originals @ translations.T).argmax(axis=1).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("languages", "model"), [(["en"], ENGLISH), (["de"], MULTILINGUAL), (["en", "ja"], MULTILINGUAL)]
)
def test_the_model_suits_the_languages(languages, model):
    assert sentence_model(languages) == model
