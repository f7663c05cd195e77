import numpy as np
import pytest

from picsense.tasks.models.siglip import TEXTS
from picsense.tasks.tags.nearest import NearestTags
from picsense.tasks.tags.presence import concepts_of
from picsense.tasks.tags.vocabulary import Vocabulary, prompt, vocabulary
from picsense.tasks.vectors import spread

SMALL = Vocabulary("""# A comment
*animal: dog, cow = cattle, crane (bird)
dog: puppy
machine: crane (construction)
+: dog
box
""")


def named(tags, known=SMALL):
    return [known.glossed[tag] for tag in tags]


@pytest.mark.parametrize(
    ("typed", "tags"),
    [
        ("The Puppies", ["puppy"]),
        ("boxes", ["box"]),
        ("cattle", ["cow"]),
        ("a crane", ["crane bird", "crane construction"]),
        ("doges", []),
    ],
)
def test_a_name_is_found_as_people_type_it(typed, tags):
    assert named(SMALL.named(typed)) == tags


def test_kinds_are_related_at_any_depth():
    [animal], [puppy], [cow] = map(SMALL.named, ("animal", "puppy", "cow"))
    assert named(SMALL.broader(puppy)) == ["dog", "animal"]
    assert named(SMALL.narrower(animal)) == ["animal", "dog", "cow", "crane bird", "puppy"]
    assert named(np.flatnonzero(SMALL.rivals(cow))) == ["dog", "crane bird", "puppy"]
    assert named(np.flatnonzero(SMALL.general)) == ["animal"]
    assert named(np.flatnonzero(SMALL.incidental)) == ["dog"]


def test_the_shipped_embeddings_are_those_of_the_shipped_names():
    known = vocabulary()
    some = spread(len(known), 6)
    assert len(known.embeddings) == len(known)
    assert np.vecdot(TEXTS.embed(list(map(prompt, named(some, known)))), known.embeddings[some]).min() > 0.99


@pytest.mark.parametrize(
    ("text", "name"),
    [("Hund", "dog"), ("autobús", "bus"), ("火车", "train"), ("asdfgh", None), ("climate", None)],
)
def test_a_word_means_its_name_in_english_or_none(text, name):
    [concept] = concepts_of(text)
    assert (vocabulary().names[concept.tag] if concept.sameness > 0.2 else None) == name


def test_a_picture_with_no_embedding_has_no_tags():
    known = vocabulary()
    pictures = np.array([known.embeddings[7], np.zeros_like(known.mean)])
    shares = NearestTags.of(pictures).matrix().toarray()
    assert (shares[0].argmax(), shares[1].any()) == (7, False)
