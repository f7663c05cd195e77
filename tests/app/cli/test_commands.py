import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from picsense.cli.main import COMMANDS, main
from tests.samples import captioned_table, draw


@pytest.fixture
def picsense(capfd):
    """Run a command, and return its JSON, or its text."""

    def picsense(*arguments):
        assert main([str(argument) for argument in arguments]) == 0
        printed = capfd.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return picsense


@pytest.fixture
def demo(demo_collection, monkeypatch):
    monkeypatch.setenv("PICSENSE_COLLECTION", str(demo_collection))


def test_the_demo_tells_the_three_jaguars_apart(picsense, demo):
    senses = picsense("search", "jaguar", "--json")["senses"]
    assert len(senses) == 3
    for word in ("cat", "car", "guitar"):
        meant = set(picsense("search", f"jaguar {word}", "--json")["images"])
        assert max(len(meant & set(one["images"])) / len(meant | set(one["images"])) for one in senses) > 0.85
    assert [one["importance"] for one in senses] == sorted(
        (one["importance"] for one in senses), reverse=True
    )


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["search", "jaguar", "AND", "guitar"], "jaguar AND guitar: "),
        (["search", '"jagaur"'], 'Did you mean: "jaguar"'),
        (["topics"], " images)"),
        (["groups", "jaguar", "--count", "3"], "3 groups"),
        (["images"], "copy of "),
        (["skipped", "--reason", "stop"], "logo.png"),
        (["status"], "neural features"),
    ],
)
def test_prints_a_readable_summary(picsense, demo, arguments, shown):
    assert shown in picsense(*arguments)


def test_json_has_the_documented_keys(picsense, demo):
    image, topic = picsense("images", "--json")[0], picsense("topics", "--json")[0]
    assert {"id", "urls", "pages", "caption", "width", "height", "license", "duplicate_of"} <= image.keys()
    assert Path(image["thumbnail"]).is_file()
    assert Path(image["original"]).is_file()
    assert (topic["terms"][0].keys(), topic["images"][0].keys()) == ({"term", "weight"}, {"id", "score"})
    assert picsense("skipped", "--json")[0].keys() == {"url", "reason"}
    assert picsense("groups", "--json")["groups"][0].keys() == {"label", "importance", "images"}


def test_similar_takes_an_id_or_a_file(picsense, demo):
    image = next(image for image in picsense("images", "--json") if not image["duplicate_of"])
    itself, *others = picsense("similar", image["original"], "--count", "6", "--json")
    assert itself == {"id": image["id"], "similarity": pytest.approx(1, abs=0.001)}
    assert others == picsense("similar", image["id"], "--count", "5", "--json")


def test_cluster_needs_no_collection(picsense, tmp_path):
    texts = [f"jaguar {about} {n}" for about in ("big cat jungle", "sports car engine") for n in range(8)]
    ids = [f"1.{n}" for n in range(1, 17)]
    table = captioned_table(tmp_path, texts, id=ids, query=["jaguar"] * 16)
    [result] = picsense("cluster", table, "--features", "paper", "--json")
    assert {frozenset(sense["images"]) for sense in result["senses"]} == {
        frozenset(ids[:8]),
        frozenset(ids[8:]),
    }
    assert all(phrase["groups"] for sense in result["senses"] for phrase in sense["phrases"])


def test_identical_pictures_with_no_text(picsense, prefect, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw(tmp_path / "1" / "1.png", 0)
    shutil.copy("1/1.png", "1/2.png")
    assert picsense("run", "1", "--features", "paper", "--query", "cat").startswith("1 image,")
    [image] = picsense("images", "--json")
    assert len(image["urls"]) == 2
    assert picsense("search", "cat", "--json")["total"] == 0
    assert picsense("similar", image["id"], "--json") == []
    groups = picsense("groups", "--json")
    assert [*groups["outliers"], *(i for group in groups["groups"] for i in group["images"])] == [image["id"]]


def test_a_caption_cannot_steer_the_terminal(picsense, build, tmp_path):
    table = captioned_table(tmp_path / "pictures", ["red \x1b[2J\x9b alert"])
    build(tmp_path / "collection", table, features="paper")
    printed = picsense("images", "-c", tmp_path / "collection")
    assert "alert" in printed
    assert printed.strip().isprintable()


@pytest.mark.parametrize(
    ("arguments", "code", "complaint"),
    [
        (["search"], 2, "QUERY"),
        (["search", "cat"], 1, "no collection"),
        (["frobnicate"], 2, "frobnicate"),
        (["run"], 2, "no source"),
        (["run", "absent"], 1, "no file or folder absent"),
        (["run", "empty", "--features", "paper"], 1, "empty"),
        (["run", "empty", "--depth", "-1"], 2, "--depth"),
        (["run", "empty", "--query", "cat AND"], 2, "operator"),
        (["run", "empty", "-c", "."], 2, "not a collection"),
        (["run", "http://127.0.0.1:{closed}/"], 1, "127.0.0.1"),
        (["run", "empty", "--topics", "9999"], 2, "topics"),
        (["export", "out", "--splits", "a,b"], 2, "splits"),
        (["serve", "--host", "0.0.0.0"], 2, "--token"),
        (["up", "--refresh", "soon"], 2, "--refresh"),
        (["cluster", "absent.csv"], 1, "absent.csv"),
    ],
)
def test_a_failure_is_one_line(arguments, code, complaint, prefect, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert main([text.format(closed=closed.getsockname()[1]) for text in [*arguments, "--json"]]) == code
    printed = capfd.readouterr()
    assert printed.out == ""
    assert len(printed.err.splitlines()) == 1
    assert complaint in printed.err


def test_a_wrong_query_exits_with_2(demo, capfd):
    assert main(["search", "(cat"]) == 2
    assert "bracket" in capfd.readouterr().err


def test_searching_loads_no_heavy_library(demo):
    script = "import sys; from picsense.cli.main import main; main(['search', 'jaguar']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"prefect", "sklearn", "scrapy", "numba", "onnxruntime", "pandas"} & set(loaded.split())


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.__name__)
def test_every_command_is_documented(command):
    assert f"| `{command.__name__}" in (Path(__file__).parents[3] / "docs" / "commands.md").read_text("utf-8")
