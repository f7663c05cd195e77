"""A collection that the first release made opens whole."""

import json
import shutil
import tarfile
from dataclasses import asdict

import pytest

from picsense import Collection
from picsense.storage.draft import Draft
from tests.samples import names
from tests.storage.format_1 import ARCHIVE, CAPTIONS, SITE, site


@pytest.fixture
def old(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path)
    return Collection(tmp_path / "collection")


@pytest.fixture
def seen(old):
    """What that release showed of it."""
    return json.loads((old.folder.parent / "seen.json").read_bytes())


def check_decisions(collection, seen):
    assert asdict(collection.sets["best"].marks()).items() >= seen["set"].items()
    topics = {topic.label: {member.id for member in topic.images} for topic in collection.topics()}
    assert topics["Named topic"] >= set(dict(seen["topics"].values())["Named topic"])
    senses = {sense.label: set(sense.images) for sense in collection.search("jaguar").senses}
    assert senses["Named sense"] == set(seen["named sense"])


def test_it_opens_whole_and_its_unfinished_source_goes_on(prefect, old, seen):
    assert {i.id: [i.duplicate_of, i.urls] for i in old.images()} == {
        i: row[1:] for i, row in seen["images"].items()
    }
    assert all(
        image.caption == seen["images"][image.id][0] for image in old.images() if not image.duplicate_of
    )
    assert {str(t.id): [t.label, [member.id for member in t.images]] for t in old.topics()} == seen["topics"]
    status = old.status()
    assert (status.format, status.features, status.queries) == (2, "neural", ["jaguar"])
    assert status.counts.items() >= seen["counts"].items()
    assert [(s.source, s.state) for s in status.sources] == [
        (f"{SITE}/birds/", "unfinished"),
        (f"{SITE}/cats/", "complete"),
    ]
    assert [skip.reason for skip in old.skipped()] == ["HTTP 404"]
    assert (old.search("jaguar").total, old.search("heron").total) == (len(CAPTIONS), 0)
    assert len(old.similar(old.search("cat").images[0], 5)) == 5
    check_decisions(old, seen)

    with site() as server:
        old.run(features="paper")
    assert "/heron.png" not in server.paths
    assert names(old, old.search("grey heron").images + old.search("egret").images) == ["heron", "egret"]
    check_decisions(old, seen)


def test_a_migration_that_breaks_off_is_made_again(old, seen, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Draft, "publish", lambda _: 1 / 0)
        old.images()
    assert {image.id for image in old.images()} == seen["images"].keys()
    assert [source.state for source in old.status().sources] == ["unfinished", "complete"]


def test_a_first_run_that_was_never_published_is_not_lost(old):
    shutil.rmtree(old.folder / "snapshots")
    status = old.status()
    assert ([source.state for source in status.sources], status.queries) == (["unfinished"] * 2, ["jaguar"])
