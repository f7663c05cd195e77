"""Labels for clusters whose captions, and what their pictures show, are given."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from picsense.tasks.naming.labeller import TOPICS
from picsense.tasks.naming.names import Names
from picsense.tasks.tags.vocabulary import vocabulary
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.text.passages import Passages
from picsense.tasks.text.tokens import Tokens
from picsense.tasks.text.words import split_words

ENGLISH = Lexicon(("en",))
OTHERS = [("", "horse")] * 10


def labels(*clusters, query=()):
    """A cluster is a list of (caption, the name that the picture shows)."""
    captions, shown = zip(*(picture for cluster in clusters for picture in cluster), strict=True)
    tags = np.zeros((len(shown), len(vocabulary())), np.float32)
    tags[range(len(shown)), [vocabulary().named(name)[0] for name in shown]] = 1
    tokens = Tokens.read(Passages.read(list(map(split_words, captions)), ENGLISH), ENGLISH.codes(query))
    names = Names(tokens, ENGLISH, csr_array(tags), query)
    places = np.split(np.arange(len(shown)), np.cumsum(list(map(len, clusters)))[:-1])
    return [label.text for label in TOPICS(names, places, " ".join(query))]


def each(caption, names):
    return [(caption, name) for name in names.split()]


UNLIKE = "violin banana castle umbrella volcano tractor candle saturn hammer key"


@pytest.mark.parametrize(
    ("cluster", "label"),
    [
        (each("", "poodle beagle labrador pug") * 3, "dog"),
        (each("", UNLIKE), "mixed"),
        (each("It was parked, and is slowly rusting", UNLIKE), "mixed"),
        (
            each("", "ant bee beetle fly wasp") * 2
            + each("a spider", "ghost ghost")
            + each("", "spider key hammer violin banana castle tractor candle"),
            "insect, spider",
        ),
    ],
)
def test_a_label_is_a_noun_that_is_true_of_most(cluster, label):
    assert labels(cluster, OTHERS) == [label, "horse"]


def test_no_label_is_used_twice():
    assert labels(each("", UNLIKE), each("", UNLIKE), OTHERS) == ["mixed", "mixed 2", "horse"]


def test_a_word_is_not_taken_for_the_thing_that_no_picture_shows():
    dialogs = each("Tool options, in a window", "toolbar") * 19 + each("Tool options, in a window", "window")
    assert labels(dialogs, each("", "toolbar") * 20)[0] == "Tool options"


def test_a_phrase_stands_for_its_part():
    texts = each("Text management", UNLIKE) + each("Management", "hammer")
    assert labels(texts, each("Text", UNLIKE)[:3] + OTHERS * 2)[0] == "Text management"


@pytest.mark.parametrize(("times", "label"), [(1, "violin"), (2, "Harbour")])
def test_a_word_that_a_few_passages_share_does_not_rename_what_was_asked_for(times, label):
    violins = (each("Harbour", "violin") * 4 + each("", "violin")) * times
    assert labels(violins, OTHERS, query=["violin"])[0] == label
