import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from picsense.storage import embeddings
from picsense.storage.database import column
from picsense.storage.draft import open_draft
from picsense.storage.layout import DATABASE, Layout
from picsense.tasks.upgrade import open_snapshot

HOLD = "import duckdb, sys; db = duckdb.connect(sys.argv[1], read_only=True); print(flush=True); input()"


def publish(folder, query):
    with open_draft(folder, "test", {}) as draft:
        draft.db.execute("INSERT INTO queries VALUES (?)", [query])
        embeddings.add(draft, "test", [draft.run], np.ones((1, 4)))
        draft.publish()
    return Layout(folder).published()


def queries(folder):
    snapshot = open_snapshot(folder)
    return column(snapshot.db, "SELECT query FROM queries ORDER BY query"), len(
        embeddings.Embeddings(snapshot.db, "test")
    )


def test_snapshots_reuse_two_files_and_share_segments_also_after_a_move(tmp_path):
    first = publish(tmp_path / "c", "a")
    inodes = {path.stat().st_ino for path in first.parent.parent.rglob(DATABASE)}
    [vectors] = (path.stat().st_ino for path in first.rglob("vectors.npy"))
    publish(tmp_path / "c", "b")
    last = publish(shutil.move(tmp_path / "c", tmp_path / "moved"), "c")
    assert {path.stat().st_ino for path in (tmp_path / "moved").rglob(DATABASE)} == inodes
    assert len(inodes) == 2
    assert vectors in {path.stat().st_ino for path in last.rglob("vectors.npy")}
    assert queries(tmp_path / "moved") == (["a", "b", "c"], 3)


@pytest.mark.parametrize("holder", ["this process", "another process", "a hard link"])
def test_a_snapshot_that_somebody_holds_is_never_written(tmp_path, holder):
    folder = tmp_path / "c"
    path = publish(folder, "a") / DATABASE
    content = path.read_bytes()
    with (
        path.open("rb") as file,
        subprocess.Popen(
            [sys.executable, "-c", HOLD if holder == "another process" else "print(); input()", path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as other,
    ):
        other.stdout.readline()
        reader = open_snapshot(folder) if holder == "this process" else None
        if holder == "a hard link":
            os.link(path, tmp_path / "backup")
        for query in "bcd":
            publish(folder, query)
        assert file.read() == content
        other.communicate(b"\n")
    assert reader is None or column(reader.db, "FROM queries") == ["a"]
    assert queries(folder) == (list("abcd"), 4)
