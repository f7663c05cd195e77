"""A user's own dataset, on its way through an audit and out again."""

import hashlib
import json
import os
import shutil
import tarfile

import numpy as np
import pandas as pd
import pytest

from picsense import Collection, UsageError
from picsense.cli.main import main
from picsense.tasks.audit.lookalikes import Lookalikes
from picsense.tasks.export.folder_names import class_folders, split_folders
from picsense.tasks.export.plan import COPY, REPEAT
from tests.samples import draw

os.environ["HF_DATASETS_OFFLINE"] = "1"

LABELS = ["007", "not_ok", "猫", "../a:b", "alone", ""]
ROWS = [
    {"file": f"{number}.png", "label": label, "split": "val" if number % 3 == 2 else "train"}
    | {"id": number, "image": "x", "zip": f"0{number}", "weight": number / 2, "seen": [number]}
    for number, label in enumerate([*np.repeat(LABELS[:4], 3).tolist(), *LABELS[4:]])
]
ROWS[2]["votes"] = ROWS[4]["votes"] = 3  # one in each split
COPIES = {  # of 0.png, 3.png and 6.png
    0: ROWS[0] | {"file": "leak.png", "split": "val"},
    3: ROWS[3] | {"file": "conflict.png", "label": "007"},
    6: ROWS[6] | {"file": "same.png"},
}


@pytest.fixture(scope="module")
def built(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    for seed, row in [*enumerate(ROWS), *COPIES.items()]:
        draw(folder / "in" / row["file"], seed, (320, 240) if row["file"] == "leak.png" else (160, 120))
    table = folder / "in" / "table.jsonl"
    table.write_text("".join(json.dumps(row) + "\n" for row in [*ROWS, *COPIES.values()]))
    return build(folder / "c", table, features="paper").folder


@pytest.fixture
def collection(built, tmp_path, monkeypatch):
    monkeypatch.setattr("picsense.flows.server.is_watched", lambda: False)
    return Collection(shutil.copytree(built, tmp_path / "c"))


def rows(out):
    lines = (line for file in out.rglob("metadata.jsonl") for line in file.read_text("utf-8").splitlines())
    return {row["original_name"]: row for row in map(json.loads, lines)}


def digests(out):
    files = (file for file in out.rglob("*") if file.is_file() and file.name != "picsense-export.json")
    return {file.relative_to(out): hashlib.sha256(file.read_bytes()).digest() for file in files}


def test_labels_splits_and_columns_come_out_as_they_went_in(collection, tmp_path):
    import datasets

    summary = collection.export(tmp_path / "out")
    written = rows(tmp_path / "out")
    for row in [*ROWS, COPIES[3]]:
        found = written.pop(row["file"])
        found |= {"file": found["url"], "image": found["original_image"]}
        assert {name: found[name] for name in row} == row
    assert not written
    assert {path.name for path in (tmp_path / "out" / "train").glob("*/")} == {
        *("007", "not_ok", "猫", "a-b", "alone", "unlabelled")
    }
    assert {why: len(ids) for why, ids in summary.left_out.items()} == {COPY: 1, REPEAT: 1}
    for words in (
        "went to train alone",
        "more than one class",
        "had no label",
        "val split has no picture of alone",
    ):
        assert words in " ".join(summary.notes)
    loaded = datasets.load_dataset("imagefolder", data_dir=str(tmp_path / "out"), cache_dir=str(tmp_path))
    assert sorted(loaded["validation"]["label"]) == sorted(LABELS[:4])


def test_new_splits_are_a_column_and_load_although_a_column_is_empty_in_one(collection, tmp_path):
    import datasets

    collection.export(tmp_path / "csv", format="csv", splits=[1, 0, 1], resplit=True)
    table = pd.read_csv(tmp_path / "csv" / "images.csv")
    assert (set(table["split"]), set(table["original_split"])) == ({"train", "test"}, {"train", "val"})
    assert "metadata.parquet" in collection.export(tmp_path / "out", query="-zip:02").notes[-1]
    loaded = datasets.load_dataset("imagefolder", data_dir=str(tmp_path / "out"), cache_dir=str(tmp_path))
    assert (set(loaded["validation"]["votes"]), set(loaded["train"]["votes"])) == ({None}, {None, 3})


def test_every_format_has_the_users_columns_and_no_local_path(collection, tmp_path):
    for format in ("parquet", "csv", "webdataset", "html"):
        collection.export(tmp_path / format, format=format, embeddings=True)
    parquet = pd.read_parquet(tmp_path / "parquet" / "val.parquet")
    table = pd.read_csv(tmp_path / "csv" / "images.csv", dtype=str).query("split == 'val'")
    with tarfile.open(tmp_path / "webdataset" / "val-000000.tar") as tar:
        shard = pd.DataFrame(json.load(tar.extractfile(one)) for one in tar if one.name.endswith(".json"))
    wanted = {(row["label"], row["zip"]) for row in ROWS if row["split"] == "val"}
    for found in (parquet, table, shard):
        assert set(zip(found["label"], found["zip"], strict=True)) == wanted
    ids, vectors = (np.load(tmp_path / "parquet" / f"{name}.npy") for name in ("embedding_ids", "embeddings"))
    assert np.allclose(parquet["embedding"][0], vectors[list(ids).index(parquet["picsense_id"][0])])
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    for format in ("parquet", "csv", "webdataset", "html"):
        files = filter(os.path.isfile, (tmp_path / format).rglob("*"))
        assert not any(str(tmp_path.parent).encode() in file.read_bytes() for file in files)


def test_nested_sets_give_each_picture_all_its_classes_and_the_label_stays(collection, tmp_path):
    ids = collection.search("label:猫").images
    collection.sets["all"].keep(ids)
    collection.sets["some"].keep(ids[:1])
    summary = collection.export(tmp_path / "out", sets=["all", "some"], format="csv")
    table = pd.read_csv(tmp_path / "out" / "images.csv")
    assert (summary.classes, set(table["label"])) == ({"all": 3, "some": 1}, {"猫"})
    assert sorted(table["class"]) == ["all", "all", "all", "some"]
    collection.sets["all"].reject(ids[:1])
    plan = collection.plan_export(query="label:猫", without_rejected_in=["all"])
    assert (list(plan.classes), plan.images, plan.left_out["rejected in all"]) == (["猫"], 2, ids[:1])


@pytest.mark.parametrize("format", ["folders", "parquet", "webdataset"])
def test_a_manifest_writes_the_same_dataset_again(collection, tmp_path, format):
    first = collection.export(tmp_path / "a", format=format, size=64, splits=[2, 1], resplit=True)
    collection.labels.assign({collection.images()[0].id: "changed since"})
    again = collection.export(tmp_path / "b", tmp_path / "a" / "picsense-export.json")
    assert (digests(tmp_path / "b"), again.classes) == (digests(tmp_path / "a"), first.classes)
    assert [one.folder.name for one in collection.exports()] == ["b", "a"]


def test_a_repeated_export_lists_what_has_been_removed(prefect, collection, tmp_path):
    collection.export(tmp_path / "a")
    gone = rows(tmp_path / "a")["1.png"]["picsense_id"]
    collection.remove(gone)
    assert collection.export(tmp_path / "b", tmp_path / "a").left_out == {
        "no longer in the collection": [gone]
    }
    assert rows(tmp_path / "a").keys() - rows(tmp_path / "b").keys() == {"1.png"}
    for wrong in (tmp_path / "absent", tmp_path / "a" / "ATTRIBUTION.txt"):
        with pytest.raises(UsageError, match=r"picsense-export\.json"):
            collection.export(tmp_path / "d", wrong)


def test_an_audit_finds_copies_and_its_decisions_reach_the_export(collection, tmp_path):
    report = collection.audit()
    [leak], [conflict], [same] = report.leaks, report.conflicts, report.duplicates
    assert dict(zip(leak.files, leak.splits, strict=True)) == {"0.png": "train", "leak.png": "val"}
    assert dict(zip(conflict.files, conflict.labels, strict=True)) == {
        "3.png": "not_ok",
        "conflict.png": "007",
    }
    assert (same.files, report.unlabelled) == (["6.png", "same.png"], 1)
    assert "alone" in report.notes[0]
    only = collection.audit(kinds=["duplicates"])
    assert (only.duplicates, only.leaks) == ([same], [])
    assert (collection.review.above(0), collection.review.above(1, ["leaks"])) == ([conflict.key], [leak.key])

    after = collection.audit(accept=[conflict.key], refuse=[leak.key, same.key])
    assert (after.leaks, after.conflicts, after.duplicates) == ([], [], [])
    assert collection.audit(decided=True).leaks[0].decision == "refused"
    collection.export(tmp_path / "out")
    written = rows(tmp_path / "out")
    assert (written["leak.png"]["split"], written["0.png"]["split"], "same.png" in written) == (
        "val",
        "train",
        True,
    )
    assert [row["label"] for name, row in written.items() if name in conflict.files] == [conflict.suggested]
    collection.undo()
    assert collection.audit().leaks == [leak]


def test_a_picture_that_lines_up_with_one_across_a_split_is_suspected(collection):
    ids = dict(collection.sql("SELECT path, image FROM samples").to_numpy())
    splits = {ids[name]: "val" if name in ("leak.png", "2.png") else "train" for name in ids}
    found = Lookalikes(least_cosine=0).across(collection.view.snapshot, splits, "train")
    assert found == {ids["leak.png"]: ids["0.png"]}


def test_sql_sees_marks_and_labels_and_writes_nothing(collection, tmp_path, capsys):
    def sql(query):
        return main(["sql", query, "--json", "-c", str(collection.folder)]), capsys.readouterr()

    [image] = collection.sql("SELECT image FROM labels WHERE path = '1.png'")["image"]
    collection.sets["s"].keep([image])
    collection.labels.assign({image: "mended"})
    code, said = sql('SELECT "set", kept, label, original_label FROM marks JOIN labels USING (image)')
    assert (code, json.loads(said.out)) == (
        0,
        [{"set": "s", "kept": True, "label": "mended", "original_label": "007"}],
    )
    assert sql("FROM pictures LIMIT 1")[0] == sql("PIVOT labels ON split")[0] == sql("SHOW TABLES")[0] == 0
    for query in (
        "DELETE FROM pictures",
        f"COPY images TO '{tmp_path}/x.csv'",
        "SELEC 1",
        "FROM absent",
        "",
        "--",
    ):
        code, said = sql(query)
        assert (code, said.err.count("\n")) == (2, 1)
    assert not (tmp_path / "x.csv").exists()


def test_class_folders_are_safe_and_distinct():
    labels = ["Cat", "cat", "con", "..", "a/b", "a-b", "x" * 300, "test", "__x", "हिंदी", ""]
    assert split_folders(["Train", "train", "Test"]) == {"Train": "train", "train": "train-2", "Test": "test"}
    names = class_folders(labels, exact=True)
    assert len({name.lower() for name in names.values()}) == len(labels)
    assert [names[label] for label in ("a-b", "a/b", "con", "test", "हिंदी")] == [
        "a-b",
        "a-b-2",
        "con-2",
        "Test",
        "हिंदी",
    ]
