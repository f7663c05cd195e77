from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.topics.labels import distinct_labels, ranked_phrases

ENGLISH = Lexicon(("en",))


def test_a_phrase_names_one_topic_and_a_second_must_add_something():
    rankings = [[(0.5, "Europe"), (0.4, "Alps")], [(0.9, "Europe"), (0.8, "European"), (0.7, "Rhine")]]
    assert distinct_labels(rankings, ENGLISH) == ["Alps", "Europe, Rhine"]


def test_images_that_share_no_word_are_named_by_example_and_those_with_no_text_are_not():
    fruit = "apple pear plum fig lime kiwi mango peach melon grape cherry lemon".split()  # noqa: SIM905
    assert ranked_phrases([[word] for word in fruit], ENGLISH, {})[0][1] == "apple"
    assert ranked_phrases([[]] * 12, ENGLISH, {}) == []
