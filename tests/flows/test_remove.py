import json

import pytest

from picsense import UsageError
from picsense.cli.main import main
from picsense.storage.embeddings import Embeddings, keys_of
from picsense.storage.exported import ExportLog
from tests.samples import draw, names, write_page
from tests.servers import serving_folder

SECRETS = {"secret": "Zanzibarquux diagnosis", "heron": "Xylophonist portrait"}


def traces(collection, *texts):
    files = [path for path in collection.folder.rglob("*") if path.is_file()]
    return {text for text in texts for path in files if text.lower().encode() in path.read_bytes().lower()}


def command(capsys, collection, *arguments):
    assert main([*map(str, arguments), "-c", str(collection.folder), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_picture_goes_with_its_copies_and_text_and_stays_out_until_that_is_lifted(build, tmp_path, capsys):
    site, folder = tmp_path / "site", tmp_path / "my folder"
    for name, size in {"secret": (320, 240), "small": (160, 120)}.items():
        draw(folder / f"{name}.png", "secret", size)
    (folder / "secret.txt").write_text(SECRETS["secret"])
    draw(folder / "vole.png", "vole")
    figures = ""
    for name, caption in {"heron": SECRETS["heron"], "otter": "An otter swims"}.items():
        draw(site / f"{name}.png", name)
        figures += f"<figure><img src={name}.png><figcaption>{caption}</figcaption></figure>"
    write_page(site / "index.html", f"{figures}<p>{SECRETS['heron']}<p>Down by the river", SECRETS["heron"])
    words = [text.split()[0] for text in SECRETS.values()]

    with serving_folder(site) as address:
        collection = build(tmp_path / "c", f"{address}/", folder, features="paper", queries=["diagnosis"])
        ids = dict(zip(names(collection), (image.id for image in collection.images()), strict=True))
        gone = sorted(ids[name] for name in ("secret", "small", "heron"))
        collection.sets["mine"].keep([ids["secret"], ids["vole"]])
        ExportLog(collection.folder).record(tmp_path / "out", [ids["heron"]], {}, {})
        collection.export(inside := collection.folder / "exports" / "mine", sets=["mine"])
        targets = ("small.png", f"{address}/heron.png")

        plan = command(capsys, collection, "remove", *targets, "--dry-run")
        assert (plan["images"], plan["sets"], plan["rewritten"]) == (gone, {"mine": 1}, [str(inside)])
        assert set(plan["exports"]) == {str(tmp_path / "out"), str(inside)}
        assert traces(collection, *words) == set(words)
        assert command(capsys, collection, "remove", *targets) == plan | {"removed": 3}
        assert traces(collection, *words, "secret.png") == set()
        assert [path.stem for path in inside.rglob("*.png")] == [ids["vole"]]
        with pytest.raises(UsageError, match="removed already"):
            collection.plan_removal(ids["secret"])

        for refused in (set(), {"secret.png", "small.png", "heron.png"}):
            if refused:
                collection.run()
            assert {skip.url.rpartition("/")[2] for skip in collection.skipped("removed")} == refused
            assert traces(collection, *words) == set()
            assert sorted(names(collection)) == ["otter", "vole"]
            assert not {path.stem for path in collection.folder.glob("*/??/*")} & set(gone)
            assert not Embeddings(collection.view.snapshot.db).has(keys_of(gone)).any()
            assert names(collection, collection.search("otter river mentions:yes").images) == ["otter"]

        assert [one.refused for one in collection.removals()] == [2, 1]
        assert len(collection.lift_removals(folder / "secret.png", ids["heron"])) == 2
        collection.run()
    assert (sorted(names(collection)), list(collection.skipped()), collection.removals()) == (
        sorted(ids),
        [],
        [],
    )


def test_a_source_takes_only_what_no_other_has_and_no_set_keeps(build, tmp_path):
    for path in ("a/shared", "b/shared", "a/kept", "a/alone", "b/private/vole", "b/private-view"):
        draw(tmp_path / f"{path}.png", path.rpartition("/")[2])
    collection = build(tmp_path / "c", tmp_path / "a", tmp_path / "b", features="paper")
    ids = dict(zip(names(collection), (image.id for image in collection.images()), strict=True))
    collection.sets["mine"].keep([ids["kept"]])

    assert collection.plan_removal(tmp_path / "a").spared == {"mine": 1}
    assert collection.remove(tmp_path / "a", tmp_path / "b" / "private") == 2
    assert sorted(names(collection)) == ["private-view", "shared"]
    assert collection.sets["mine"].marks().kept == [ids["kept"]]
    stored = {path.name for path in collection.folder.glob("originals/??/*")}
    assert stored == {ids["kept"], ids["shared"], ids["private-view"]}
    assert collection.plan_removal(tmp_path / "a" / "kept.png").sets == {"mine": 1}
