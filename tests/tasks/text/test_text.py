from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.text.words import join_words, split_words


@pytest.mark.parametrize(
    ("language", "text", "one", "other", "stop_word"),
    [
        ("en", "The Cats are in the café", "Cats", "cat", "the"),
        ("en", "The Cats are in the café", "café", "Cafe", "are"),
        ("de", "Die Katzen sind in der Küche und nicht im Haus", "Katzen", "Katze", "und"),
        ("fr", "Les chevaux sont dans le pré avec une vache", "chevaux", "cheval", "dans"),
        ("ru", "Кошки сидят на окне и не спят", "Кошки", "кошка", "на"),
        ("ar", "القطط في البيت مع الكتاب", "الكتاب", "كتاب", "في"),
        ("zh", "我们的熊猫在公园里吃竹子", "熊猫", "熊猫", "的"),
        ("ja", "白い猫がテーブルの上にいます", "テーブル", "ﾃｰﾌﾞﾙ", "の"),
    ],
)
def test_each_language_is_detected_split_stemmed_and_stopped(language, text, one, other, stop_word):
    words = split_words(text)
    lexicon = Lexicon.detect(Counter(words))
    assert lexicon.languages == (language,)
    assert {one, stop_word} <= set(words)
    assert lexicon.terms([one]) == lexicon.terms([other])
    assert [entry.topical for entry in lexicon.entries([one, stop_word])] == [True, False]
    assert join_words(words) == text


def test_numbers_hashes_and_extensions_name_no_topic():
    entries = Lexicon(("en",)).entries(["4", "2019", "3fa9c2e1", "jpg", "DSC", "x", "mp3"])
    assert [entry.term for entry in entries if entry.topical] == ["mp3"]


@given(st.text())
def test_any_text_gives_words_with_terms(text):
    words = split_words(text)
    assert all(word and word == "".join(word.split()) for word in words)
    assert all(Lexicon.detect(Counter(words)).terms(words))
