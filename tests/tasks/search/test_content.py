"""Search by what pictures show, on a site of photos that is first read with the paper's features."""

import shutil

import pytest
from PIL import Image, ImageDraw

from benchmarks.labelled import label_rows
from picsense import Collection, UsageError
from picsense.storage import picture_words
from tests.samples import names, write_page
from tests.servers import serving_folder

pytestmark = pytest.mark.data

KINDS = {"h": "horses", "b": "buses", "e": "elephants", "f": "flowers"}
CAPTIONS = {"f0": "A rose named Dark Horse", "b0": "On the way to Orvanne", "e0": "Evening in Tsavo"}


def all_of(letters):
    return {f"{letter}{number}" for letter in letters for number in range(4)}


@pytest.fixture(scope="module")
def by_words(build, data, tmp_path_factory):
    site, rows = tmp_path_factory.mktemp("site"), label_rows(data / "corel1k")
    for letter, kind in KINDS.items():
        figures = ""
        for number, row in enumerate([row for row in rows if row["label"] == kind][:4]):
            name, picture = f"{letter}{number}", Image.open(data / "corel1k" / "images" / row["file"])
            if name == "e1":
                ImageDraw.Draw(picture).text(
                    (20, 20), "Visit Kodabemu", "white", font_size=22, stroke_width=2, stroke_fill="black"
                )
            picture.save(site / f"{name}.jpg", quality=90)
            figures += (
                f"<figure><img src={name}.jpg><figcaption>{CAPTIONS.get(name, '')}</figcaption></figure>"
            )
        story = "<p>Next week I will write about a horse that I once knew.</p>" * (letter == "b")
        write_page(site / f"{letter}.html", f"<section>{figures}</section><section>{story}</section>")
    write_page(site / "index.html", "".join(f"<a href={letter}.html>{letter}</a>" for letter in KINDS))
    with serving_folder(site) as address:
        yield build(tmp_path_factory.mktemp("words"), f"{address}/index.html", features="paper")


@pytest.fixture(scope="module")
def collection(by_words, build, tmp_path_factory):
    return build(shutil.copytree(by_words.folder, tmp_path_factory.mktemp("copy") / "c"), features="neural")


def found(collection, query):
    result = collection.search(query)
    return tuple(set(names(collection, ids)) if ids else set() for ids in (result.images, result.mentions))


def test_the_papers_features_search_by_words_and_have_mentions(by_words):
    assert found(by_words, "horse") == ({"f0"}, all_of("b"))
    with pytest.raises(UsageError, match="Label an example of horse"):
        by_words.classify(["horse"])


@pytest.mark.parametrize(
    ("query", "results", "mentions"),
    [
        ("horse", all_of("h") | {"f0"}, all_of("b")),
        ('"horse"', {"f0"}, all_of("b")),
        ("horse mentions:only", all_of("b"), set()),
        ("horse mentions:yes", all_of("hb") | {"f0"}, set()),
        ("Pferd", all_of("h"), set()),
        ("some animals", all_of("he"), set()),
        ("animal -elephant", all_of("h"), set()),
        ("bus OR 大象", all_of("be"), set()),
        ("elephant width:<10", set(), set()),
        ("Orvanne", {"b0"}, set()),
        ('"kodabemu"', {"e1"}, set()),
        ("saxophone", set(), set()),
        ("qwzrtk", set(), set()),
    ],
)
def test_results_show_the_thing_or_say_so(collection, query, results, mentions):
    assert found(collection, query) == (results, mentions)


@pytest.mark.parametrize("query", ["Tsavo", "elephant tsavo"])
def test_a_name_is_left_to_the_text(collection, query):
    assert found(collection, query)[0] == {"e0"}


def test_a_picture_of_the_thing_ranks_above_a_caption_that_names_it(collection):
    assert names(collection, collection.search("horse").images)[-1] == "f0"


def test_the_panel_says_which_evidence_matched(collection):
    ids = dict(zip(names(collection), (image.id for image in collection.images()), strict=True))
    for name, kind in {"h1": "shows", "f0": "text", "e1": "ocr", "b1": "mention"}.items():
        reasons = collection.image(ids[name], 'horse OR "Kodabemu"').reasons
        assert [reason.kind for reason in reasons] == [kind]
    tags = picture_words.texts(collection.view.snapshot.db, "tags", [ids["h1"]])[ids["h1"]].split("\n")
    assert {"horse", "animal"} <= set(tags)


def test_named_classes_learn_from_labels_and_refusals(collection, tmp_path):
    collection = Collection(shutil.copytree(collection.folder, tmp_path / "c"))

    def proposed():
        proposals = collection.classify(["horse", "big=an elephant", "xq7"])
        ids = [one.id for one in proposals]
        return dict(zip(names(collection, ids), proposals, strict=True))

    first = proposed()
    assert {(name[0], one.label) for name, one in first.items()} == {
        ("h", "horse"),
        ("e", "big"),
        ("b", None),
        ("f", None),
    }
    collection.labels.assign({first["b0"].id: "xq7", first["b1"].id: "xq7"})
    collection.refuse({first["h0"].id: "horse"})
    later = proposed()
    assert "b0" not in later
    assert [later[name].label for name in ("b2", "b3", "h0", "f1")] == ["xq7", "xq7", None, None]
