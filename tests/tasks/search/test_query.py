from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picsense import UsageError
from picsense.storage.filters import Filter
from picsense.tasks.search.query import And, Mentions, Not, Or, Words, parse, wanted_words

CAT, DOG, FOX = (Words((word,)) for word in ("cat", "dog", "fox"))


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("cat dog", Words(("cat", "dog"))),
        ("cat AND dog", And((CAT, DOG))),
        ("cat or dog", Or((CAT, DOG))),
        ("cat|dog", Or((CAT, DOG))),
        ("cat –dog", And((CAT, Not(DOG)))),
        ("cat !dog", And((CAT, Not(DOG)))),
        ("forget me not", Words(("forget", "me", "not"))),
        ('"cat or not dog"', Words(("cat", "or", "not", "dog"), quoted=True)),
        ("Cats: a history", Words(("Cats", "a", "history"))),
        ("12:30", Words(("12", "30"))),
        ("mentions:only cat OR dog", Mentions(Or((CAT, DOG)), only=True)),
        ("colour: Gray", Filter("colour", "grey")),
        ("cat -color=red", And((CAT, Not(Filter("colour", "red"))))),
        ("width > 400px", Filter("width", "400", ">")),
        ("date:<=2020/5", Filter("date", "2020-05", "<=")),
        ("site:https://Example.org/", Filter("site", "example.org")),
        ('"width":>3', Filter("width", "3", ">", own=True)),
        ("cat AND NOT dog", And((CAT, Not(DOG)))),
        ("cat -dog", And((CAT, Not(DOG)))),
        ("cat OR dog fox", Or((CAT, Words(("dog", "fox"))))),
        ("(cat OR dog) fox", And((FOX, Or((CAT, DOG))))),
        ("“cat dog”", Words(("cat", "dog"), quoted=True)),
        ("cat ?", CAT),
        ("ORCA", Words(("ORCA",))),
        ('cat License:"CC BY"', And((CAT, Filter("license", "CC BY")))),
        ("width=>400", Filter("width", "400", ">=")),
        ("width == 400", Filter("width", "400")),
        ("cat colour != green", And((CAT, Not(Filter("colour", "green"))))),
        ("cat --dog", And((CAT, Not(DOG)))),
        ("widht > 400", Filter("widht", "400", ">", own=True)),
        ("colur: green", Filter("colur", "green", own=True)),
        ("Filters > Blur", Words(("Filters", "Blur"))),
        ("width:>800", Filter("width", "800", ">")),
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
        ("date:>=2020-99-99", "of the calendar"),
        ("date:2021-02-29", "of the calendar"),
        ("colour:purpel", "did you mean purple"),
        ("colour:red,blue", "takes black"),
        ("colour:", "needs a value"),
        ("shape:round", "landscape, portrait or square"),
        ("cat -flag:blury", "did you mean blurry"),
        ("format:jpge", "did you mean jpeg"),
        ("topic:abc", "topic's number"),
        ("site:example.org/cats", "host's name"),
        ("jaguar not car", "write NOT"),
        ('"big cat" without "a hat"', "write NOT"),
        ("jaguar - car", "no space after"),
        ("jag*", "no wildcards"),
        ("cat mentions:maybe", "mentions:yes"),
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
        st.sampled_from(
            ["AND", "OR", "NOT", "(", ")", '"', "-", " ", "site:", "date", ">", "mentions:", "or", "猫"]
        )
        | st.text(max_size=3)
    )
)
def test_any_text_is_a_query_or_a_usage_error(pieces):
    with suppress(UsageError):
        assert isinstance(parse("".join(pieces)), Words | Filter | And | Or | Not | Mentions)
