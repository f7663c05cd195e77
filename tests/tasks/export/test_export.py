import json
import os
from collections import Counter

import pandas as pd
import pytest
from PIL import Image

from picsense import UsageError
from picsense.tasks.export import formats
from tests.samples import captioned_table, draw

os.environ["HF_DATASETS_OFFLINE"] = "1"  # or loading a folder reports it to Hugging Face

CAPTIONS = [
    "=SUM(A1)",
    '<script>alert("x")</script>',
    "../../up",
    *(f"heron {number}" for number in range(17)),
]
SETS = {"../test": slice(0, 10), "train": slice(10, 20)}


@pytest.fixture(scope="module")
def collection(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    columns = {"license": ["CC BY 4.0", "CC BY-NC 4.0", "", ""] * 5, "page": ["https://example.org/p"] * 20}
    table = captioned_table(folder / "in", CAPTIONS, **columns)
    draw(folder / "in" / "19.png", 19, format="TIFF")
    collection = build(folder / "c", table, features="paper")
    ids = {image.caption: image.id for image in collection.images()}
    for name, part in SETS.items():
        collection.sets[name].keep(ids[caption] for caption in CAPTIONS[part])
    return collection


def load(kind, cache, **options):
    import datasets

    return datasets.load_dataset(kind, cache_dir=str(cache), **options)


def test_class_folders_load_as_an_imagefolder(collection, tmp_path):
    collection.export(tmp_path / "out", sets=list(SETS), splits=[60, 20, 20], size=64)
    loaded = load("imagefolder", tmp_path / "cache", data_dir=str(tmp_path / "out"))
    assert {name: Counter(split["label"]) for name, split in loaded.items()} == {
        name: dict.fromkeys(SETS, size) for name, size in (("train", 6), ("validation", 2), ("test", 2))
    }
    row = loaded["train"][0]
    assert (max(row["image"].size), row["width"], row["page"]) == (64, 64, "https://example.org/p")
    assert {"url", "caption", "license"} <= row.keys()
    assert json.loads((tmp_path / "out" / "picsense-export.json").read_text())["settings"]["size"] == 64
    assert (tmp_path / "out" / "ATTRIBUTION.txt").read_text().count("license: CC BY 4.0") == 5


def test_a_class_named_like_a_split_makes_no_split(collection, tmp_path):
    collection.export(tmp_path / "out", classes="sets")
    assert load("imagefolder", tmp_path / "cache", data_dir=str(tmp_path / "out")).num_rows == {"train": 20}


def test_parquet_loads_in_datasets_and_pandas(collection, tmp_path):
    collection.export(tmp_path / "out", format="parquet")
    table = tmp_path / "out" / "images.parquet"
    assert isinstance(
        load("parquet", tmp_path / "cache", data_files=str(table))["train"][0]["image"], Image.Image
    )
    assert sorted(pd.read_parquet(table)["caption"]) == sorted(CAPTIONS)


def test_csv_loads_in_pandas_and_holds_no_formula(collection, tmp_path):
    collection.export(tmp_path / "out", format="csv", licenses=["cc by"])
    table = pd.read_csv(tmp_path / "out" / "images.csv")
    assert set(table["license"]) == {"CC BY 4.0"}
    assert "'=SUM(A1)" in set(table["caption"])
    originals = {image.id: image.original.read_bytes() for image in collection.images()}
    assert all((tmp_path / "out" / row.file).read_bytes() == originals[row.id] for row in table.itertuples())


def test_shards_load_in_webdataset(collection, tmp_path, monkeypatch):
    import webdataset

    monkeypatch.setattr(formats, "IMAGES_A_SHARD", 8)
    collection.export(tmp_path / "out", format="webdataset", classes="sets")
    shards = sorted(map(str, (tmp_path / "out").glob("*.tar")))
    samples = list(
        webdataset.WebDataset(shards, shardshuffle=False).decode("pil").to_tuple("jpg", "cls", "txt")
    )
    assert (len(shards), Counter(label for _, label, _ in samples)) == (3, {0: 10, 1: 10})
    assert sorted(text for _, _, text in samples) == sorted(CAPTIONS)


def test_the_gallery_refers_to_its_own_files_and_escapes_captions(collection, tmp_path):
    import lxml.html

    collection.export(tmp_path / "out", format="html")
    page = lxml.html.parse(tmp_path / "out" / "index.html")
    assert sum((tmp_path / "out" / source).is_file() for source in page.xpath("//img/@src")) == 20
    assert not page.xpath("//script")
    assert CAPTIONS[1] in page.xpath("//figcaption/span/text()")


def test_replaces_only_its_own_untouched_files(collection, tmp_path):
    out = tmp_path / "out"
    collection.export(out, format="csv")
    collection.export(out, format="parquet")
    assert not (out / "images.csv").exists()
    for name in ("ATTRIBUTION.txt", "notes.txt"):
        (out / name).write_text("mine")
        with pytest.raises(UsageError, match=name):
            collection.export(out)
        assert (out / name).read_text() == "mine"
        (out / name).unlink()


def test_an_interrupted_export_leaves_the_earlier_one(collection, tmp_path, monkeypatch):
    def break_off(items, folder, labels):
        (folder / "half").write_bytes(next(items).content)
        raise InterruptedError(4, "Interrupted")

    collection.export(tmp_path / "out", format="csv")
    monkeypatch.setitem(formats.WRITERS, "folders", break_off)
    for name in ("out", "new"):
        with pytest.raises(Exception, match="Could not write"):
            collection.export(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert (tmp_path / "out" / "images.csv").exists()


def test_a_sample_is_spread_over_classes_and_looks(prefect, demo, tmp_path):
    summary = demo.export(tmp_path / "out", format="csv", query="jaguar", sample=9, without=["blurry"])
    assert sorted(summary.classes.values()) == [3, 3, 3]
    assert pd.read_csv(tmp_path / "out" / "images.csv")["page"].nunique() >= 7
