import pytest

from picsense.tasks.tags.presence import concepts_of, presence


@pytest.mark.parametrize(
    ("text", "jargon"),
    [
        ("crop tool", 1),
        ("install plugin", 1),
        ("red car", 0),
        ("woman using a computer", 0),
        ("map of Europe", 0),
    ],
)
def test_softwares_terms_are_told_from_things(text, jargon):
    assert presence().jargon(*concepts_of(text)) == jargon
