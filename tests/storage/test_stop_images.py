import pytest

from picsense.storage.database import column
from picsense.storage.draft import open_draft
from picsense.storage.records import Appearance, Document, Download
from tests.storage.records import add, derive, image, page


@pytest.fixture
def draft(tmp_path):
    with open_draft(tmp_path, "test", {}) as draft:
        yield draft


def rows(number, captions, location=None):
    """Rows of a table whose addresses all give one picture."""
    for place, caption in enumerate(captions):
        url = f"https://a.example/{number}/{place}.jpg"
        yield Document(url, appearances=[Appearance(url, image(number), caption=caption)])
        yield Download(url, image(number), location=location)


def test_notices_and_placeholders_are_set_aside_and_reused_photos_are_not(draft):
    things, removed = "zebra tractor violin glacier kayak tulip owl barn".split(), "https://a.example/removed"  # noqa: SIM905
    cases = {
        1: (rows(1, things[:3], removed), "border = 0.8", False),
        2: (rows(2, things, removed), "border = 0", False),
        3: (rows(3, [""] * 5), "border = 0.8, monochrome = true", False),
        4: ([page("grey", 4, "A barn")], "blank = true", False),
        5: (rows(5, things[:3], removed), "border = 0", True),
        6: (rows(6, things), "border = 0", True),
        7: (rows(7, ["A heron"] * 9, removed), "border = 0.8", True),
        8: (rows(8, ["Fog"]), "blank = true", True),
    }
    for number, (records, facts, _) in cases.items():
        add(draft, list(records))
        draft.db.execute(f"UPDATE pictures SET {facts} WHERE id = ?", [image(number)])
    derive(draft)
    assert set(column(draft.db, "FROM kept")) == {image(number) for number in cases if cases[number][2]}
