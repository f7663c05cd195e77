from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picsense import UsageError
from picsense.storage.filters import Filter
from picsense.tasks.search.query import And, Not, Or, Words, parse, wanted_words

CAT, DOG, FOX = (Words((word,)) for word in ("cat", "dog", "fox"))


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("cat dog", And((CAT, DOG))),
        ("cat AND NOT dog", And((CAT, Not(DOG)))),
        ("cat -dog", And((CAT, Not(DOG)))),
        ("cat OR dog fox", Or((CAT, And((DOG, FOX))))),
        ("(cat OR dog) fox", And((Or((CAT, DOG)), FOX))),
        ("“cat dog”", Words(("cat", "dog"), quoted=True)),
        ("cat ?", CAT),
        ("ORCA", Words(("ORCA",))),
        ('cat License:"CC BY"', And((CAT, Filter("license", "CC BY")))),
        ("width:>800", Filter("width", ">800")),
    ],
)
def test_reads_the_language(text, query):
    assert parse(text) == query


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no words"),
        ("?!", "no words"),
        ("cat AND", "ends with an operator"),
        ("OR cat", "before the OR at character 1"),
        ("(cat", "bracket"),
        ("cat)", r"at character 4"),
        ('"cat', "quote"),
        ("width:wide", "number of pixels"),
        ("date:May", "year, month or day"),
        ("cat " * 300, "limit"),
    ],
)
def test_names_what_is_wrong(text, complaint):
    with pytest.raises(UsageError, match=complaint):
        parse(text)


def test_words_that_are_ruled_out_are_not_wanted():
    assert wanted_words(parse('"big cat" OR dog NOT fox site:a.org')) == ["big", "cat", "dog"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from(["AND", "OR", "NOT", "(", ")", '"', "-", " ", "site:", "猫"]) | st.text(max_size=3)
    )
)
def test_any_text_is_a_query_or_a_usage_error(pieces):
    with suppress(UsageError):
        assert isinstance(parse("".join(pieces)), Words | Filter | And | Or | Not)
