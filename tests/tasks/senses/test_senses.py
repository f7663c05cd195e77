import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense.tasks.search.hierarchy import organise
from picsense.tasks.senses.ngd import ngd
from picsense.tasks.senses.properties import Properties
from picsense.tasks.senses.results import Results
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.text.passages import Passages
from picsense.tasks.text.words import split_words
from picsense.tasks.vectors import unit


def results(texts, **evidence):
    lexicon = Lexicon(("en",))
    return Results(
        ["jaguar"],
        list(map(str, range(len(texts)))),
        Passages.read(list(map(split_words, texts)), lexicon),
        lexicon,
        **evidence,
    )


def senses(found):
    return organise(found).senses


def test_ngd_follows_its_formula_and_its_edge_cases():
    distances = ngd(np.array([[20, 5, 0], [5, 10, 10], [0, 10, 100.0]]), 100)
    assert distances[0, 1] == pytest.approx(math.log(20 / 5) / math.log(100 / 10))
    assert (distances[0, 2], distances[1, 2], distances[2, 2]) == (1, 1, 0)


def test_psrcs_five_properties_by_hand():
    found = results(["wild big cat sleeps", "tame big cats sleep", "jaguar car", "old car"])
    candidates = Properties.of(found)
    texts = [found.names.text(number).removesuffix("s") for number in candidates.numbers]
    properties = dict(zip(texts, candidates.values, strict=True))
    tfidf, length, ics, ce, ind = properties["big cat"]
    assert (tfidf, length) == pytest.approx((2 * math.log(4 / 2), 2))
    assert ics == pytest.approx((found.vectors[:2] @ unit(found.vectors[:2].sum(axis=0))).mean())
    assert ce == pytest.approx(6 * -0.5 * math.log(0.5))  # "wild" and "tame" each start three phrases
    assert ind == pytest.approx((math.log(2) + 0) / 2)
    assert "jaguar" not in properties


def test_a_label_is_never_the_query_a_stop_word_a_code_or_a_banned_phrase():
    found = results(
        [f"The Jaguar of the {about} IMG 3fa9c2e1 jpg" for about in ["big cat", "sports car"] * 8]
    )
    assert {sense.label for sense in senses(found)} == {"big cat", "sports car"}
    assert "cat" not in " ".join(sense.label for sense in senses(replace(found, banned=frozenset({"cats"}))))


def test_a_picture_with_no_text_joins_the_sense_that_it_looks_like():
    chance = np.random.default_rng(0)
    looks = unit(chance.normal(size=(2, 32))[np.arange(40) % 2] + 0.5 * chance.normal(size=(40, 32)))
    found = senses(results(["jaguar big cat", "jaguar sports car"] * 12 + ["jaguar"] * 16, looks=looks))
    assert sorted(sorted(map(int, sense.images)) for sense in found) == [
        list(range(0, 40, 2)),
        list(range(1, 40, 2)),
    ]


def test_a_name_keeps_its_compass_point():
    found = results([f"jaguar in {place}" for place in ["South America", "North Yorkshire"] * 8])
    assert {sense.label for sense in senses(found)} == {"South America", "North Yorkshire"}


def test_a_phrase_is_spelled_as_most_of_its_results_spell_it():
    found = results(["jaguar, big Cats", "", "a BIG CAT", "the big Cats", "sports car", "sports car"])
    assert {sense.label for sense in senses(found)} == {"big Cats", "sports car"}


@given(
    st.lists(
        st.lists(st.sampled_from(["jaguar", "cat", "car", "the", "7", ".", "猫"]), max_size=6), max_size=25
    )
)
def test_any_results_are_in_one_sense_at_most_and_under_one_of_its_phrases(passages):
    found = senses(results(list(map(" ".join, passages))))
    placed = [image for sense in found for image in sense.images]
    assert len(placed) == len(set(placed))
    assert len({sense.label for sense in found}) == len(found)
    assert all(
        {image for phrase in sense.phrases for image in phrase.images} == set(sense.images) for sense in found
    )
