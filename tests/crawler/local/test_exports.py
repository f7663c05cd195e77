import json

import pytest

from picsense.tasks.export.settings import ExportSettings
from picsense.tasks.export.write import Contents, write_export
from tests.samples import captioned_table

COLUMNS = {
    "label": ["007", "=a/b", "", "猫"],
    "split": ["train", "train", "val", "val"],
    "id": ["a", "b", "c", "d"],
    "url": [f"https://example.org/{number}.png" for number in range(4)],
    "license": ["CC BY 4.0"] * 4,
    "legs": [2, 4, 6, 8],
}
CAPTIONS = ["=SUM(A1)", "A heron", "'quoted'", ""]


@pytest.fixture(scope="module")
def collection(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    return build(folder / "c", captioned_table(folder / "in", CAPTIONS, **COLUMNS), features="paper")


def test_an_image_has_its_label_split_and_columns(collection):
    image = next(image for image in collection.images() if image.path == "0.png")
    assert (image.label, image.split, image.columns["legs"], image.urls[-1]) == (
        "007",
        "train",
        2,
        COLUMNS["url"][0],
    )
    found = collection.sql("SELECT label FROM samples WHERE (columns->>'legs')::INTEGER < 5 ORDER BY path")
    assert list(found["label"]) == ["007", "=a/b"]


@pytest.mark.parametrize(
    ("format", "part"),
    [*((name, "") for name in ("folders", "csv", "parquet", "webdataset", "html")), ("csv", "images.csv")],
)
def test_each_export_reads_back_the_same(collection, crawl, tmp_path, format, part):
    contents = Contents.selected(collection.view.snapshot, ExportSettings(format=format))
    write_export(contents, tmp_path / "out", lambda done, total: None)
    crawled = crawl(tmp_path / "out" / part)
    files = sorted(
        (one for _, one in crawled.shown if one.path), key=lambda one: json.loads(one.columns)["id"]
    )
    assert [(one.class_label or "", one.split, one.caption, one.license) for one in files] == list(
        zip(COLUMNS["label"], COLUMNS["split"], CAPTIONS, COLUMNS["license"], strict=True)
    )
    assert json.loads(files[1].columns) == {
        **{name: COLUMNS[name][1] for name in ("label", "split", "id")},
        "text": "A heron",
        "legs": "4" if format == "csv" else 4,
        "original_name": "1.png",
    }
    assert sorted(one.url for _, one in crawled.shown if not one.path) == COLUMNS["url"]
    assert crawled.skips == {}
