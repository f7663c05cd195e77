import random

import pytest

from picsense.storage import index_updates, picture_words
from picsense.storage.database import rows
from picsense.storage.draft import open_draft
from picsense.storage.records import Skip
from tests.storage.records import add, derive, image, page

WORDS = "the heron herons reed marsh boat bridge tower".split()  # noqa: SIM905
CONTENTS = (
    "SELECT * EXCLUDE (entry, run) FROM images",
    "SELECT image, field, text FROM blocks",
    "SELECT image, digest, words, codes FROM entries",
    "SELECT stem, topical, occurrences, holders FROM terms",
    """SELECT stem, id, position
    FROM postings FULL JOIN terms USING (term) FULL JOIN indexed_paragraphs USING (paragraph)""",
    """SELECT image, stem, round(ttf, 4)
    FROM (SELECT entry, unnest(terms) AS term, unnest(ttf) AS ttf FROM term_vectors)
    LEFT JOIN entries USING (entry) LEFT JOIN terms USING (term)""",
)


@pytest.fixture
def draft(tmp_path):
    with open_draft(tmp_path / "grown", "test", {}) as draft:
        yield draft


def contents(draft):
    return [draft.db.execute(f"{sql} ORDER BY ALL").fetchall() for sql in CONTENTS]


def listed(draft, *columns):
    return {
        row.pop("id"): tuple(row.values())
        for row in rows(draft.db, f"SELECT id, {', '.join(columns)} FROM catalogue")
    }


def test_an_index_that_grew_equals_one_built_at_once_and_keeps_its_numbers(draft, tmp_path, monkeypatch):
    monkeypatch.setattr(index_updates, "SORTED_RUN", 60)
    chance, records, numbers = random.Random(0), [], set()

    def text():
        return " ".join(["the", *chance.choices(WORDS, k=3), f"rare{chance.choice('abcdefghijkl')}"])

    for step in range(5):
        footer = ["Buy the calendar"] * (step > 1)  # it becomes furniture once most pages have it
        new = [
            page(name, chance.randrange(20), text(), text(), *footer) for name in chance.sample(range(14), 6)
        ]
        new += [Skip(f"https://a.example/{chance.randrange(14)}", "gone", gone=True)]
        best_of = {copy: 10 + chance.randrange(3) for copy in chance.sample(range(10), 5)}
        tags = {image(number): f"{chance.choice(WORDS)}\nanimal" for number in range(0, 20, 2)}
        records += new
        add(draft, new)
        picture_words.store(draft, "tags", tags)
        derive(draft, best_of)
        numbers |= set(draft.db.execute("SELECT image, number FROM numbers").fetchall())
    assert len(numbers) == len(dict(numbers)) == len({number for _, number in numbers})
    assert derive(draft, best_of) == {"images indexed": 0, "new paragraphs": 0}

    monkeypatch.setattr(index_updates, "LOT", 4)
    with open_draft(tmp_path / "whole", "test", {}) as whole:
        add(whole, records)
        picture_words.store(whole, "tags", tags)
        derive(whole, best_of)
        assert contents(draft) == contents(whole)
        assert all(contents(whole))
    assert {"tags", "label", "near", "page"} == {field for _, field, _ in contents(draft)[1]}
    assert "calendar" not in {stem for stem, *_ in contents(draft)[3]}


def test_only_what_changed_is_indexed_until_the_language_changes(draft):
    add(draft, [page(number, number, f"the Häuser of {number}") for number in range(20)])
    derive(draft)
    add(draft, [page(20, 20, "the boat")])
    assert derive(draft) == {"images indexed": 1, "new paragraphs": 1}
    add(draft, [page(number, number, f"das ist ein Haus und der {number}") for number in range(21, 60)])
    assert derive(draft)["images indexed"] == 60
    assert rows(draft.db, "SELECT holders FROM terms WHERE stem = 'haus'") == [{"holders": 59}]


def test_a_larger_copy_without_credits_takes_its_familys(draft):
    add(draft, [page("small", 1, "red boat", license="CC BY 4.0", author="Anna Berg"), page("large", 2, "")])
    derive(draft, {1: 2})
    assert listed(draft, "caption", "license", "author")[image(2)] == ("red boat", "CC BY 4.0", "Anna Berg")


def test_a_file_that_was_saved_again_is_the_heir_of_the_old_one_but_another_picture_is_not(draft):
    add(draft, [page("a", 1, "boat"), page("b", 2, "heron")])
    derive(draft)
    for again, other in ((3, 4), (5, 6)):
        add(draft, [page("a", again, "boat"), page("b", other, "heron")])
        draft.db.execute("UPDATE pictures SET fingerprint = 0 WHERE id IN ?", [[image(1), image(again)]])
        derive(draft)
    heirs = {
        one: heir for one, (retired, heir) in listed(draft, "retired", "duplicate_of").items() if retired
    }
    assert heirs == {image(1): image(5), image(3): image(5), image(2): None, image(4): None}
