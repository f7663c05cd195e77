"""What the user stopped stays stopped."""

import shutil
import signal
import subprocess
import threading

import pytest

from picsense import Collection
from picsense.storage.draft import Draft, open_draft
from tests.processes import PICSENSE, eventually, started
from tests.samples import draw, names, picture_bytes


def test_a_stopped_source_goes_on_only_when_asked_and_can_be_removed(prefect, server, tmp_path):
    go_on, site, collection = threading.Event(), f"{server.address}/", Collection(tmp_path / "c")
    server.routes = {
        "/": "<img src=heron.png><a href=slow>more</a>",
        "/heron.png": picture_bytes("heron"),
        "/slow": lambda _: go_on.wait(100) and "<img src=egret.png>",
        "/egret.png": picture_bytes("egret"),
    }
    command = [*PICSENSE, "run", site, "-c", collection.folder, "--features", "paper"]
    with started(
        *command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        eventually(
            lambda: any(b"Download" in path.read_bytes() for path in collection.folder.glob("inbox/*/*.*"))
        )
        run.send_signal(signal.SIGINT)
        assert (run.wait(60), b"Traceback" in run.stderr.read()) == (130, False)
    go_on.set()
    status = collection.status()
    assert ([(s.source, s.state) for s in status.sources], status.runs[0].state) == (
        [(site, "unfinished")],
        "stopped",
    )

    first = Collection(shutil.copytree(collection.folder, tmp_path / "first"))
    first.remove(site)
    assert (first.status().sources, list(first.folder.glob("originals/*/*"))) == ([], [])

    draw(tmp_path / "folder" / "otter.png", "otter")
    assert "unfinished" in collection.run(tmp_path / "folder", features="paper").notes[-1]
    assert names(collection) == ["otter"]

    server.requests.clear()
    collection.run()
    assert sorted(names(collection)) == ["egret", "heron", "otter"]
    assert "/heron.png" not in server.paths
    assert {source.state for source in collection.status().sources} == {"complete"}


def test_a_remove_that_is_stopped_at_its_last_moment_never_fires(build, tmp_path, monkeypatch):
    for name in ("otter", "heron"):
        draw(tmp_path / name / f"{name}.png", name)
    collection = build(tmp_path / "c", tmp_path / "otter", tmp_path / "heron", features="paper")

    def interrupted(_):
        raise RuntimeError("Query interrupted")  # as DuckDB reports Ctrl-C

    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(Draft, "publish", interrupted)
        collection.remove(tmp_path / "otter")
    assert collection.status().runs[0].state == "stopped"
    collection.run()
    assert sorted(names(collection)) == ["heron", "otter"]


@pytest.mark.parametrize(
    ("stopped", "then", "taken_up"),
    [
        ({"sources": ["a"]}, {"sources": ["a"]}, True),
        ({"sources": ["a"]}, {"sources": ["b", "a"]}, True),
        ({"sources": ["a"]}, {"sources": []}, True),
        ({"sources": ["a"]}, {"sources": ["b"]}, False),
        ({"sources": []}, {"sources": ["a"]}, False),
        ({"sources": [], "accept_losses": True}, {"sources": []}, False),
    ],
)
def test_a_draft_is_taken_up_only_by_a_run_that_asks_for_as_much(tmp_path, stopped, then, taken_up):
    with open_draft(tmp_path, "run", stopped) as draft:
        draft.set_setting("begun", True)
    with open_draft(tmp_path, "run", then) as draft:
        assert draft.setting("begun", False) == taken_up
