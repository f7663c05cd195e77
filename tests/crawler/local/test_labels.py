import json
import unicodedata

import datasets
import pytest
import webdataset
from PIL import Image

from picsense.crawler.local.labels import split_in_name
from tests.samples import draw, picture_bytes


def samples(crawled):
    return {one.path: (one.class_label, one.split) for _, one in crawled.shown if one.path}


def columns(crawled):
    return {one.path: json.loads(one.columns or "{}") for _, one in crawled.shown if one.path}


@pytest.mark.parametrize(
    ("folders", "wanted"),
    [
        (
            {"ok": ("ok", None), "not_ok": ("not_ok", None), "007": ("007", None), "猫 ?": ("猫 ?", None)},
            None,
        ),
        ({"train/train": ("train", "train"), "train/bus": ("bus", "train"), "Val/bus": ("bus", "Val")}, None),
        ({"train/cat": ("cat", "train"), "train/dog": ("dog", "train"), "test": (None, "test")}, None),
        ({"train/cat": ("cat", "train"), "train/dog": ("dog", "train")}, None),
        ({"all/seg_train/a": ("a", "seg_train"), "all/seg_test/b": ("b", "seg_test")}, None),
        (
            {"train/train/a": ("a", "train"), "train/train/b": ("b", "train"), "test/test": (None, "test")},
            None,
        ),
        ({"train/images": (None, "train"), "val/images": (None, "val")}, None),
        ({"images/train2017": (None, "train2017"), "images/val2017": (None, "val2017")}, None),
        ({"train": ("train", None), "bus": ("bus", None)}, None),
        ({name: (name, None) for name in ("train", "test", "test_tube", "bus")}, None),
        ({"toy_train": ("toy_train", None), "steam_train": ("steam_train", None)}, None),
        ({unicodedata.normalize("NFD", "château"): ("château", None), "hut": ("hut", None)}, None),
        ({"images": (None, None)}, None),
        ({"2019/Rome": (None, None), "2020/Oslo": (None, None)}, None),
        ({"cat": (None, None), "dog": (None, None), ".": (None, None)}, None),
        ({"cat/young": ("cat", None), "dog": ("dog", None), ".": (None, None)}, True),
        ({"cat": ("cat", None)}, True),
        ({"train/cat": (None, None), "test/dog": (None, None)}, False),
    ],
)
def test_folders_give_labels_and_splits(crawl, tmp_path, folders, wanted):
    for folder in folders:
        draw(tmp_path / folder / "a.png", 0, (8, 8))
    found = samples(crawl(tmp_path, labels=wanted))
    assert found == {f"{folder}/a.png".removeprefix("./"): place for folder, place in folders.items()}


def test_the_run_says_what_it_read_and_why_not(crawl, tmp_path):
    for number in range(12):
        draw(tmp_path / "train" / ("cat", "dog")[number % 2] / f"{number}.png", number, (8, 8))
    crawled = crawl(tmp_path)
    assert crawled.outcome.notes == [
        "Read 2 labels (cat, dog) and 1 split (train); `--no-labels` turns that off."
    ]
    assert (crawled.texts("0.png"), crawled.texts("0.png", "title")) == ([], ["cat"])
    draw(tmp_path / "train" / "cat" / "odd" / "x.png", 0, (8, 8))
    assert "train/cat/odd/x.png lies outside" in crawl(tmp_path).outcome.notes[-1]
    draw(tmp_path / "test" / "cat" / "0.png", 0, (8, 8))
    assert samples(crawl(tmp_path / "test", labels=True)) == {"cat/0.png": ("cat", "test")}
    for number in range(5):
        draw(tmp_path / "extra" / f"{number}.png", number, (8, 8))
    assert "extra/0.png lies outside" in crawl(tmp_path).outcome.notes[-1]


@pytest.mark.parametrize(
    ("name", "siblings", "split"),
    [
        ("train-00000-of-00002.parquet", [], "train"),
        ("cats-val-000003.tar", [], "val"),
        ("train.csv", ["train.csv", "test.csv", "notes.csv", "classes.csv"], "train"),
        ("train.csv", ["train.csv", "bus.csv", "test.zip"], None),
        ("train-2019.zip", [], None),
    ],
)
def test_a_files_name_may_give_its_split(name, siblings, split):
    assert split_in_name(name, siblings) == split


def test_a_tables_columns_stay_as_they_were_written(crawl, tmp_path):
    for name in "abc":
        draw(tmp_path / f"{name}.png", name, (8, 8))
    (tmp_path / "t.csv").write_text("File,Label,split,Ref No,id\na.png,007,val,1.10,=1+1\nb.png,,train,,x\n")
    crawled = crawl(tmp_path / "t.csv")
    assert samples(crawled) == {"a.png": ("007", "val"), "b.png": (None, "train")}
    assert columns(crawled)["a.png"] == {"Label": "007", "split": "val", "Ref No": "1.10", "id": "=1+1"}
    assert samples(crawl(tmp_path / "t.csv", label_column="ref no"))["a.png"] == ("1.10", "val")
    assert "no column kind" in crawl(tmp_path / "t.csv", label_column="kind").outcome.error
    assert samples(crawl(tmp_path / "t.csv", labels=False))["a.png"] == (None, None)
    (tmp_path / "t.jsonl").write_text(
        '{"file": "a.png", "label": 0, "box": {"at": [1, 2.0]}, "seen": false, "score": NaN}\n'
        '{"file": "b.png", "label": 1.10}\n{"file": "c.png", "label": "../\\ud800"}'
    )
    crawled = crawl(tmp_path / "t.jsonl")
    assert [label for label, _ in samples(crawled).values()] == ["0", "1.10", "../?"]
    assert (
        crawled.pictures["a.png"].columns
        == '{"label": 0, "box": {"at": [1, 2.0]}, "seen": false, "score": null}'
    )


def test_a_row_keeps_its_file_and_its_address(crawl, tmp_path):
    draw(tmp_path / unicodedata.normalize("NFD", "é.png"), 0, (8, 8))
    (tmp_path / "t.csv").write_text("file,url\né.png,http://me:secret@127.0.0.1:9/a.png\n", "utf-8")
    (_, on_disk), (_, on_web) = crawl(tmp_path / "t.csv").shown
    assert (on_web.url, on_web.image) == ("http://127.0.0.1:9/a.png", on_disk.image)
    assert "secret" not in on_disk.columns


@pytest.mark.parametrize(
    ("ending", "write"), [("jsonl", "to_json"), ("csv", "to_csv"), ("parquet", "to_parquet")]
)
def test_an_imagefolder_with_its_metadata(crawl, tmp_path, ending, write):
    for name in ("train/x/a", "train/x/b", "test/c"):
        draw(tmp_path / f"{name}.png", name, (8, 8))
    rows = {"file_name": ["x/a.png", "gone.png"], "text": ["A heron", "Lost"], "label": ["007", "008"]}
    getattr(datasets.Dataset.from_dict(rows), write)(tmp_path / "train" / f"metadata.{ending}")
    crawled = crawl(tmp_path)
    assert samples(crawled) == {
        "train/x/a.png": ("007", "train"),
        "train/x/b.png": (None, "train"),
        "test/c.png": (None, "test"),
    }
    assert columns(crawled)["train/x/a.png"] == {"text": "A heron", "label": "007"}
    assert crawled.pictures["a.png"].caption == "A heron"
    assert list(crawled.skips.values()) == ["not read: no picture gone.png lies there"]


def test_metadata_that_cannot_be_read_is_named(crawl, tmp_path):
    draw(tmp_path / "a.png", 0, (8, 8))
    (tmp_path / "metadata.csv").write_bytes("file_name,label\na.png,héron\n".encode("cp1252"))
    crawled = crawl(tmp_path)
    assert "not UTF-8" in crawled.reason("metadata.csv")
    assert "metadata.csv" in crawled.outcome.notes[0]


def test_parquet_with_its_pictures_inside(crawl, tmp_path):
    draw(tmp_path / "heron.png", 0, (8, 8))
    features = {
        "photo": datasets.Image(),
        "label": datasets.ClassLabel(names=["cat", "heron"]),
        "mask": datasets.Image(),
    }
    rows = {
        "photo": [{"bytes": picture_bytes(0), "path": "heron.png"}, Image.new("RGB", (8, 8))],
        "label": [1, -1],
        "mask": [Image.new("L", (8, 8))] * 2,
    }
    table = datasets.Dataset.from_dict(rows, datasets.Features(features)).add_column("legs", [2, 4])
    table.to_parquet(tmp_path / "in" / "data" / (name := "test-00000-of-00001.parquet"))
    for source, path in ((tmp_path / "in", f"data/{name}"), (tmp_path / "in" / "data" / name, name)):
        crawled = crawl(source)
        assert samples(crawled) == {f"{path}/heron.png": ("heron", "test"), f"{path}/2": (None, "test")}
        assert columns(crawled)[f"{path}/heron.png"] == {"label": "heron", "legs": 2}
        assert crawled.reason("#mask").startswith("not read")


def test_webdataset_shards(crawl, tmp_path):
    with webdataset.ShardWriter(str(tmp_path / "train-%06d.tar"), maxcount=1, verbose=0) as shards:
        shards.write({"__key__": "a", "png": picture_bytes(0), "cls": 7, "txt": "A heron"})
        shards.write(
            {"__key__": "b", "left.png": picture_bytes(1), "cls": 0, "json": {"label": "cat", "age": 2}}
        )
    crawled = crawl(tmp_path)
    assert samples(crawled) == {
        "train-000000.tar/a.png": ("7", "train"),
        "train-000001.tar/b.left.png": ("cat", "train"),
    }
    assert list(columns(crawled).values()) == [{"label": 7}, {"label": "cat", "age": 2}]
    assert (crawled.pictures["a.png"].caption, crawled.texts("a.png", "title"), crawled.skips) == (
        "A heron",
        [],
        {},
    )


def test_img2datasets_files_keep_their_addresses_and_its_shards_are_no_classes(crawl, tmp_path):
    for shard in ("00000", "00001"):
        draw(tmp_path / shard / f"{shard}0.jpg", shard, (8, 8))
        row = {
            "url": f"http://127.0.0.1:9/{shard}.jpg",
            "key": f"{shard}0",
            "status": "success",
            "error_message": None,
        }
        failed = {
            **row,
            "url": "http://127.0.0.1:9/gone.jpg",
            "status": "failed_to_download",
            "error_message": "404",
        }
        (tmp_path / shard / f"{shard}0.json").write_text(json.dumps(row))
        (tmp_path / f"{shard}_stats.json").write_text("{}")
        datasets.Dataset.from_list([row, failed]).to_parquet(tmp_path / f"{shard}.parquet")
    crawled = crawl(tmp_path)
    assert set(samples(crawled).values()) == {(None, None)}
    assert crawled.pictures["00001.jpg"].image == crawled.pictures["000010.jpg"].image
    assert crawled.skips == {"http://127.0.0.1:9/gone.jpg": "not read: img2dataset failed on it (404)"}
