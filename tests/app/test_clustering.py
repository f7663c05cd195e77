import json

import numpy as np
import pandas as pd
import pytest

from picsense import UsageError, cluster
from tests.samples import picture_bytes

ABOUT = ("big cat in the jungle", "sports car with an engine", "guitar by Fender")


def rows(column="text", **more):
    return [
        {"query": "jaguar", "id": f"{place}.{n}", column: f"Jaguar {about} {n}", **more}
        for place, about in enumerate(ABOUT)
        for n in range(6)
    ]


def senses(table, **options):
    [result] = cluster(table, "paper", **options)
    return {sense.label: sense.images for sense in result.senses}


@pytest.mark.parametrize("column", ["text", "snippet", "Body", "description"])
def test_a_list_a_frame_and_a_file_give_the_same_senses(column, tmp_path):
    (table := tmp_path / "results.jsonl").write_text("\n".join(map(json.dumps, rows(column))))
    frame = pd.DataFrame(rows(column)).assign(title=pd.NA)
    assert senses(rows(column)) == senses(frame) == senses(table)
    assert sorted(senses(frame).values()) == [[f"{place}.{n}" for n in range(6)] for place in range(3)]


def test_the_number_of_senses_and_banned_phrases():
    assert len(senses(rows(), senses=2)) == 2
    assert "cat" in " ".join(senses(rows()))
    assert "cat" not in " ".join(senses(rows(), banned=["cats"]))


def test_a_frames_arrays_and_blanks_are_no_fault():
    row = {"query": "q", "text": "A text", "embedding": np.ones(3), "tags": np.array(["a"]), "note": pd.NA}
    assert [cluster(table, "paper")[0].images for table in ([row], pd.DataFrame([row]))] == [["0"], ["0"]]


def test_markup_is_no_word():
    found = [row | {"text": row["text"].replace("Jaguar", "<b>Jaguar</b> &amp;amp;")} for row in rows()]
    assert senses(found) == senses(rows())


def test_a_plural_query_has_the_senses_of_its_singular():
    assert senses(rows(query="jaguars")) == senses(rows())


def test_result_pages_are_not_fetched_and_pictures_are(server):
    server.routes["/a"] = picture_bytes(0)
    [pages] = cluster(rows(url=f"{server.address}/a"), "paper")
    [unread] = cluster(rows(image_url=f"{server.address}/a"), "paper", pictures=False)
    assert not server.requests
    assert "image_url" in pages.notes[0]
    assert "not read" in unread.notes[0]

    table = rows(url=f"{server.address}/page", image_url=f"{server.address}/a")
    table[0]["image_url"] = f"{server.address}/gone"
    [result] = cluster(table, "paper", allow_hosts=[server.address.removeprefix("http://")])
    assert "1 of 2 pictures" in result.notes[0]
    assert [image for sense in result.senses for one in sense.phrases for image in one.outliers] == ["0.0"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ([], "no results"),
        (7, "list of dicts"),
        (["jaguar"], "list of dicts"),
        (rows("blurb"), "blurb"),
        (rows(id="same"), "'same'"),
        ([{"text": "a jaguar"}], "query"),
    ],
)
def test_a_wrong_table_is_refused_with_its_cause(table, cause):
    with pytest.raises(UsageError, match=cause):
        cluster(table, "paper")
