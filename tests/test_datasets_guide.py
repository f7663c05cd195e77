"""The commands in docs/datasets.md run, and give what it says."""

import shlex

import pytest
from PIL import Image

from picsense.cli.main import main
from tests.test_docs import examples


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(prefect, tmp_path, monkeypatch):
    import datasets

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PICSENSE_COLLECTION", raising=False)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


def follow(first):
    """Run the script whose first command is this."""
    script = examples("datasets.md", "sh").partition(first)
    for line in (first + script[2]).partition("\n\n")[0].splitlines():
        assert main(shlex.split(line)[1:]) == 0


def test_a_messy_folder_becomes_a_clean_dataset(demo, tmp_path):
    truth = {}
    for label in ("cat", "car", "guitar"):
        for number, image in enumerate(demo.images(demo.search(f'jaguar "{label}" -flag:blurry').images[:9])):
            name, filed = f"{label}{number}.jpg", "car" if (label, number) == ("guitar", 0) else label
            path = tmp_path / "photos" / ("test" if number > 6 else "train") / filed / name
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.open(image.original).convert("RGB").save(path)
            truth[name] = (label, path.parts[-3])
    Image.open("photos/train/cat/cat0.jpg").reduce(2).save("photos/test/cat/small.jpg")

    follow("picsense run photos")
    exec(examples("datasets.md", "python"), names := {})
    rows = [(row, split) for split, own in names["dataset"].items() for row in own]
    assert {row["original_name"]: (row["label"], split) for row, split in rows} == truth


def test_a_crawl_becomes_a_dataset_of_cats(demo, monkeypatch):
    import datasets

    monkeypatch.setenv("PICSENSE_COLLECTION", str(demo.folder))
    follow("picsense search jaguar")
    ids = {
        image
        for split in datasets.load_dataset("imagefolder", data_dir="jaguars").values()
        for image in split["id"]
    }
    assert len(ids) >= 20
    assert ids <= set(demo.search("jaguar -car -guitar -flag:blurry -license:unknown").images)
