import pytest

from picsense.storage.records import Appearance, Document, Download, Skip
from picsense.tasks.intake.losses import Sighting, find_losses

FILES = [
    Sighting(url, None, url, url[8:])
    for url in (f"file:///{name}" for name in ("a", "b", "c", "d", "nas/e", "nas/f"))
]
PAGE = "https://example.org/"
PICTURES = [Sighting(PAGE, PAGE, f"{PAGE}{name}", name) for name in "abcd"]


def gone(*names):
    return [Skip(f"file:///{name}", "gone", gone=True) for name in names]


def file(name, image):
    return Document(f"file:///{name}", appearances=[Appearance(f"file:///{name}", image)])


def page(names):
    return Document(PAGE, appearances=[Appearance(f"{PAGE}{name}") for name in names])


@pytest.mark.parametrize(
    ("stored", "records", "retired", "held"),
    [
        (FILES, gone("a", "b", "nas/e"), "a b nas/e", ""),
        (FILES, gone("a", "b", "c", "d"), "", "a b c d"),
        (FILES, gone("a", "nas/e", "nas/f"), "a", "nas/e nas/f"),
        (FILES, [file("moved/e", "nas/e"), file("moved/f", "nas/f"), *gone("nas/e", "nas/f")], "", ""),
        (FILES, [file(name, f"edited {name}") for name in "abcd"], "a b c d", ""),
        (PICTURES, [page("ab")], "c d", ""),
        (PICTURES, [page("")], "", "a b c d"),
        (PICTURES, [Skip(PAGE, "page opted out: noindex", gone=True)], "", "a b c d"),
        (PICTURES, [Skip(one.url, "opted out: noai", gone=True) for one in PICTURES], "a b c d", ""),
        (PICTURES, [Download(one.url, "one notice") for one in PICTURES], "", "a b c d"),
        (PICTURES, [Download(one.url, f"junk {one.image}") for one in PICTURES], "", "a b c d"),
    ],
)
def test_only_the_loss_of_most_of_a_source_or_folder_is_held_back(stored, records, retired, held):
    junk = {f"junk {name}" for name in "abcd"}
    losses = find_losses(stored, records, junk, accept=False)
    assert [[one.image for one in part] for part in (losses.retired, losses.held)] == [
        retired.split(),
        held.split(),
    ]
    after = find_losses(stored, losses.withheld(records), junk, accept=True)
    assert (after.retired, after.held) == (losses.retired, [])
