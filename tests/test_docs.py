"""The examples in the docs run."""

import os
import re
import shlex
from pathlib import Path

from picsense.cli.main import main

DOCS = Path(__file__).parents[1] / "docs"
os.environ["HF_DATASETS_OFFLINE"] = "1"


def examples(page, language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL))


def test_the_tutorial_makes_a_dataset_of_cats(prefect, demo, tmp_path, monkeypatch):
    import datasets

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setenv("PICSENSE_COLLECTION", str(demo.folder))
    for line in examples("datasets.md", "sh").splitlines():
        assert main(shlex.split(line)[1:]) == 0
    exec(examples("datasets.md", "python"), names := {})
    ids = {image for split in names["dataset"].values() for image in split["id"]}
    assert len(ids) >= 20
    assert ids <= set(demo.search("jaguar cat -car -flag:blurry -license:unknown").images)


def test_the_python_and_sql_examples(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo.folder.rename("picsense-collection")
    exec(examples("commands.md", "python"), names := {})
    assert "my sense" in [sense.label for sense in names["collection"].search("jaguar").senses]
    assert "CC BY 4.0" in set(names["licenses"]["license"])


def test_every_link_leads_to_a_file():
    for page in (*DOCS.glob("*.md"), DOCS.parent / "README.md"):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
