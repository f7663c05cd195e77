"""Floors under the figures of docs/quality.md, on parts of the labelled sets. Each is a little under its reading."""

import json
from itertools import groupby

import duckdb
import pytest

from benchmarks import labelled, marking
from picsense.cli.main import main
from tests.servers import serving_folder

pytestmark = pytest.mark.data


@pytest.fixture
def evaluate(prefect, tmp_path, capfd):
    def evaluate(experiment, labels, *options):
        capfd.readouterr()
        assert (
            main(["evaluate", experiment, *map(str, (labels, "--out", tmp_path / "out", "--json", *options))])
            == 0
        )
        found = json.loads(capfd.readouterr().out)
        return {(one["method"], one["measure"]): one["value"] for one in found["figures"]}

    return evaluate


def first_queries(data, name, count):
    queries = groupby(labelled.sense_rows(data / name), lambda row: row["query"])
    return [row for (_, rows), _ in zip(queries, range(count), strict=False) for row in rows]


def first_of_each(data, name, classes, each):
    rows = sorted(labelled.label_rows(data / name), key=lambda row: row["label"])
    by_label = [list(own)[:each] for _, own in groupby(rows, lambda row: row["label"])]
    return [row for own in by_label[:classes] for row in own]


def test_senses(evaluate, data, tmp_path):
    rows = [row for name in labelled.SENSE_SETS for row in first_queries(data, name, 3)]
    figures = evaluate("senses", labelled.write_table(tmp_path / "senses.jsonl", rows))
    assert figures["picsense", "ARI"] >= 0.57
    assert figures["picsense", "coverage"] >= 0.9
    assert figures["picsense", "named rightly"] >= 0.4
    assert figures["picsense", "ARI"] > figures["as published: PSRC, NGD, K-lines", "ARI"] + 0.1
    with duckdb.connect(tmp_path / "out" / "evaluation.duckdb") as db:
        assert db.sql("SELECT count(*) FROM figures").fetchall() == [(len(figures),)]
    assert (tmp_path / "out" / "1-senses.png").stat().st_size > 10_000


def test_the_regression_and_the_searchers_effort(evaluate, data, tmp_path):
    table = labelled.write_table(tmp_path / "senses.jsonl", first_queries(data, "ambient", 5))
    fitted, effort = (
        evaluate(experiment, table, "--features", "paper") for experiment in ("salience", "effort")
    )
    top = "F1 of the top 10 phrases"
    assert fitted["fitted, cross-validated", top] > fitted["LENGTH alone", top] + 0.1
    assert effort["HiCluster", "search effort"] < effort["ranked list", "search effort"] / 2


@pytest.mark.parametrize(
    ("name", "classes", "each", "features", "floor"),
    [("pascal-sentences", 4, 8, "neural", 0.85), ("news-zh", 10, 20, "paper", 0.35)],
)
def test_topics_of_captioned_pictures(evaluate, build, data, tmp_path, name, classes, each, features, floor):
    table = labelled.picture_table(data / name, tmp_path / "in", first_of_each(data, name, classes, each))
    collection = build(tmp_path / "c", table, features=features)
    assert evaluate("topics", table, "-c", collection.folder)["picsense", "NMI"] >= floor


def test_a_sites_topics_and_its_block_weights(evaluate, build, data, tmp_path):
    names = labelled.nameless_site(data / "site-geography", tmp_path / "site")
    table = labelled.write_table(
        tmp_path / "labels.jsonl", labelled.chapter_rows(data / "site-geography", names)
    )
    with serving_folder(tmp_path / "site") as address:
        collection = build(tmp_path / "c", f"{address}/index.html", features="paper")
    assert evaluate("topics", table, "-c", collection.folder)["picsense", "NMI"] >= 0.9
    before = collection.search("Europe").images
    figures = evaluate("weights", table, "-c", collection.folder, "--apply")
    assert figures["learnt, cross-validated", "MAP"] > figures["label alone", "MAP"]
    assert collection.search("Europe").images != before


def test_groups_and_marking(evaluate, build, data, tmp_path):
    rows = first_of_each(data, "caltech101", 5, 14)[10:]  # the clutter comes first
    table = labelled.picture_table(data / "caltech101", tmp_path / "in", rows)
    collection = build(tmp_path / "c", table)
    figures = evaluate("groups", table, "-c", collection.folder)
    assert figures["picsense", "ARI"] >= 0.8
    assert figures["picsense", "kept"] >= 0.9
    assert figures["picsense", "clutter dropped"] >= 0.75
    assert marking.measure(collection, table)["10 marks"] >= 0.9
