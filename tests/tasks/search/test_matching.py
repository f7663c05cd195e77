import random

import pytest

from picsense import UsageError
from picsense.storage.fields import FIELDS
from tests.samples import captioned_table, names

WORDS = ["river", "tower", "forest", "harbour", "desert", "bridge"]
CHANCE = random.Random(0)
SPECIAL = ["Two Cats at the Café", "the cat's sofa", "cat cat cat", "an unusual axolotl"]
CAPTIONS = [*SPECIAL, *(" ".join(CHANCE.choices(WORDS, k=4)) for _ in range(40))]
LICENSES = ["CC BY 4.0", "CC BY-SA 4.0", *[""] * (len(CAPTIONS) - 2)]


@pytest.fixture(scope="module")
def collection(build, tmp_path_factory):
    table = captioned_table(tmp_path_factory.mktemp("pictures"), CAPTIONS, license=LICENSES)
    return build(tmp_path_factory.mktemp("collection"), table, features="paper")


def found(collection, query, **options):
    return [int(name) for name in names(collection, collection.search(query, **options).images)]


def random_query(chance, depth):
    """A query, and the same as a test on a caption."""
    if not depth:
        phrase = " ".join(chance.choices(WORDS, k=chance.choice([1, 1, 2])))
        return f'"{phrase}"', lambda caption: phrase in caption
    (left, a), (right, b) = (random_query(chance, chance.randrange(depth)) for _ in range(2))
    return chance.choice(
        [
            (f"({left} AND {right})", lambda caption: a(caption) and b(caption)),
            (f"({left} OR {right})", lambda caption: a(caption) or b(caption)),
            (f"({left} AND NOT {right})", lambda caption: a(caption) and not b(caption)),
        ]
    )


def test_boolean_queries_agree_with_brute_force(collection):
    chance = random.Random(1)
    for _ in range(40):
        query, holds = random_query(chance, 3)
        assert set(found(collection, query)) == {n for n, text in enumerate(CAPTIONS) if holds(text)}, query


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("CAT", {0, 1, 2}),
        ("cafe", {0}),
        ("cat on a sofa", {1}),
        ("two cats", {0}),
        ("license:cc-by", {0}),
        ('license:"CC BY-SA"', {1}),
        ("cat -license:unknown", {0, 1}),
        ("width:<162", {0, 1}),
        ("cat format:png shape:landscape width:161", {1}),
        ("cat -flag:blank", {0, 1, 2}),
    ],
)
def test_finds(collection, query, expected):
    assert set(found(collection, query)) == expected


@pytest.mark.parametrize("name", FIELDS)
def test_every_filter_divides_the_images_or_says_that_none_has_its_value(collection, name):
    values = {"flag": "dark", "shape": "square", "colour": "red", "format": "png", "date": "2020"}
    query = f"{name}:{values.get(name, 1)}"
    try:
        assert len(found(collection, f"{query} OR -{query}")) == len(CAPTIONS)
    except UsageError as error:
        assert str(error).startswith(f"No image has the {name} 1")


def test_ranks_by_term_frequency_and_keeps_the_best(collection):
    assert found(collection, "cat") == [2, 1, 0]
    assert found(collection, "cat", limit=2) == [2, 1]
    assert collection.search("cat", limit=2).total == 3


@pytest.mark.parametrize(
    ("query", "count"), [("zebra", 0), ("axolotl", 1), ("sofa OR cafe", 2), ("river", 10)]
)
def test_each_result_is_in_one_sense_or_in_other(collection, query, count):
    result = collection.search(query, limit=10)
    assert len(result.images) == count
    assert sorted([*result.other, *(i for sense in result.senses for i in sense.images)]) == sorted(
        result.images
    )
    for phrase in (phrase for sense in result.senses for phrase in sense.phrases):
        grouped = [image for group in phrase.groups for image in group.images]
        assert sorted(grouped + phrase.outliers) == sorted(phrase.images)


def test_helps_with_the_query(collection):
    assert collection.suggest("river AND har") == ["river AND harbour"]
    assert collection.search("harbuor AND river").suggestion == "harbour AND river"
    assert collection.search("harbour").suggestion is None


def test_says_why_an_image_matched(collection):
    [image] = collection.search("cafe").images
    [reason] = collection.image(image, "cat cafe").reasons
    assert (reason.block, reason.words, reason.text) == ("label", ["Cats", "Café"], SPECIAL[0])


def test_refuses_a_limit_out_of_range(collection):
    with pytest.raises(UsageError, match="limit"):
        collection.search("cat", limit=0)


def test_the_stored_codes_are_those_of_the_stored_words(collection):
    entries = collection.vectors([image.id for image in collection.images()])
    assert len(entries.words) == len(CAPTIONS)
    assert entries.codes == [collection.view.index.lexicon.codes(words.split()) for words in entries.words]
