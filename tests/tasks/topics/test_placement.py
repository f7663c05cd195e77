"""Topics over a collection's life: the stages run on captions alone, with no crawl and no pixels."""

import random
from itertools import count

import pytest

from picsense.storage import provenance
from picsense.storage.draft import open_draft
from picsense.storage.journal import Journal
from picsense.storage.topics import read_topics
from picsense.tasks.search.edits import TOPICS, edited_topics, record_name
from picsense.tasks.topics.stages import TOPIC_STAGES
from tests.storage.records import add, derive, image, page

SUBJECTS = {
    "bird": "feather nest beak wing branch sparrow",
    "boat": "harbour sail mast anchor deck ferry",
    "train": "railway station platform carriage tunnel engine",
    "cake": "icing candle cream oven sugar plate",
    "guitar": "string chord amplifier stage concert band",
    "tulip": "petal garden bulb meadow vase stem",
}


class Growing:
    def __init__(self, draft):
        self.draft, self.journal = draft, Journal(draft.layout.folder)
        self.numbers, self.chance = count(1), random.Random(0)
        self.images = {subject: set() for subject in SUBJECTS}

    def add(self, **amounts):
        """Add so many pictures of each subject, and return the stages that ran."""
        pages = []
        for subject, amount in amounts.items():
            for number in [next(self.numbers) for _ in range(amount)]:
                words = self.chance.sample(SUBJECTS[subject].split(), 3)
                pages.append(page(str(number), number, " and the ".join([f"A {subject}", *words])))
                self.images[subject].add(image(number))
        self.draft.run += 1  # as if each addition were a run of its own
        add(self.draft, pages)
        derive(self.draft)
        provenance.revise(self.draft, "index")
        return self.organise()

    def organise(self, **settings):
        for name, value in settings.items():
            self.draft.set_setting(name, value)
        return [one.name for one in TOPIC_STAGES if (work := one.pending(self.draft)) and one.run(work)]

    def name(self, subject, name):
        record_name(self.journal, TOPICS, name, [sorted(self.images[subject])])

    def topics(self):
        found = edited_topics(self.draft.db, self.journal, None)
        return {topic.label: {member.id for member in topic.images} for topic in found}

    def ids(self):
        return {topic.label: topic.id for topic in read_topics(self.draft.db)}


@pytest.fixture
def growing(tmp_path):
    with open_draft(tmp_path / "c", "test", {}) as draft:
        growing = Growing(draft)
        growing.add(bird=25, boat=25, train=25, cake=25)
        yield growing


def test_new_pictures_join_the_topics_until_enough_have_come_for_a_refit(growing):
    first = growing.ids()
    assert first.keys() == {"bird", "boat", "train", "cake"}

    assert growing.add(bird=4, cake=2, guitar=10) == ["topics"]
    second = growing.ids()
    assert second == first | {"guitar": 5}
    assert growing.topics() == {subject: growing.images[subject] for subject in second}

    assert growing.add(tulip=40, boat=30) == ["TSN", "CHAMELEON", "HITS", "topics"]
    assert growing.ids() == second | {"tulip": 6}
    assert growing.topics() == growing.images
    assert all(term.weight >= 0.005 for topic in read_topics(growing.draft.db) for term in topic.terms)


def test_a_refit_on_request_keeps_ids_and_never_gives_a_lost_topics_id_to_another(growing):
    first = growing.ids()
    assert growing.organise() == []
    assert "TSN" in growing.organise(refits=1, seed=7)
    assert growing.ids() == first

    growing.organise(topics=1)
    assert list(growing.ids().values()) == [5]


@pytest.mark.parametrize("strangers", [{"guitar": 3}, {"guitar": 20}, {"guitar": 20, "tulip": 20}])
@pytest.mark.parametrize("asked", [0, 3])
def test_named_topics_keep_their_pictures_and_take_no_strangers(growing, strangers, asked):
    growing.name("bird", "Birds")
    growing.name("boat", "Boats")
    growing.add(bird=2, **strangers)
    for refits in range(2):
        topics = growing.topics()
        assert (topics["Birds"], topics["Boats"]) == (growing.images["bird"], growing.images["boat"])
        growing.organise(refits=refits + 1, topics=asked)
