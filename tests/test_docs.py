"""The examples in the docs run."""

import os
import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
os.environ["HF_DATASETS_OFFLINE"] = "1"


def examples(page, language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL))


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
