import pytest

from picsense.storage import indexing
from picsense.storage.records import BLOCKS
from picsense.tasks.index.links import block_weights
from tests.samples import draw, names, write_page


def test_ttf_is_the_weighted_sum_of_each_blocks_share_and_furniture_goes(build, tmp_path):
    for number in range(6):
        draw(tmp_path / "in" / f"{number}.png", number)
        figure = f"<div><img src={number}.png alt='heron reed'><p>{'marsh ' * 99}heron {number}</p></div>"
        write_page(
            tmp_path / "in" / f"{number}.html",
            f"<img src=logo.png>{figure}<p>Buy our calendar",
            f"heron {number}",
        )
    draw(tmp_path / "in" / "logo.png", "logo")
    collection = build(tmp_path / "c", tmp_path / "in", features="paper")
    assert sorted(names(collection)) == list("012345")
    assert collection.search("calendar").total == 0

    db = collection.view.snapshot.db
    weights, ttf = (
        block_weights(db),
        dict(zip(indexing.term_names(db)[0], indexing.term_vectors(db).toarray()[0], strict=True)),
    )
    assert sum(weights[block] for block in BLOCKS) == pytest.approx(1, abs=0.001)
    assert ttf["reed"] == pytest.approx(weights["label"] / 2)
    assert ttf["heron"] == pytest.approx(
        (weights["label"] + weights["title"]) / 2 + (weights["near"] + weights["page"]) / 101
    )
