import numpy as np
import pytest

from picsense.storage import embeddings
from picsense.storage.database import insert
from picsense.storage.draft import open_draft
from picsense.storage.embeddings import PICTURE, Embeddings, image_of
from picsense.tasks.vectors import unit
from picsense.tasks.visual.neighbours import Neighbours, close_pairs, index_neighbours

SIZE = 6000
CHANCE = np.random.default_rng(0)
KEYS = CHANCE.integers(2**64, size=SIZE, dtype=np.uint64)
VECTORS = unit(CHANCE.normal(size=(40, 64))[CHANCE.integers(40, size=SIZE)] + CHANCE.normal(size=(SIZE, 64)))
VECTORS[-50:] = unit(VECTORS[:50] + CHANCE.normal(0, 0.03, (50, 64)))


@pytest.fixture
def draft(tmp_path):
    """With every picture shown but the first."""
    with open_draft(tmp_path, "test", {}) as draft:
        ids = list(map(image_of, KEYS))
        insert(draft.db, "pictures", {"id": ids})
        insert(draft.db, "kept", {"image": ids})
        insert(draft.db, "catalogue", {"entry": np.arange(SIZE), "id": ids})
        insert(draft.db, "entries", {"entry": np.arange(1, SIZE), "image": ids[1:]})
        embeddings.use_model(draft, PICTURE, "first")
        yield draft


def test_batches_merge_and_each_vector_is_found_until_the_model_changes(draft):
    for rows in np.array_split(np.arange(SIZE - 3), 30):
        embeddings.add(draft, PICTURE, KEYS[rows], VECTORS[rows])
    embeddings.add(draft, PICTURE, KEYS[:5], -VECTORS[:5])
    stored = Embeddings(draft.db)
    assert len(list((draft.folder / "segments").iterdir())) == len(stored.segments) <= 12
    assert np.vecdot(unit(stored.get(KEYS)), VECTORS) == pytest.approx([1] * (SIZE - 3) + [0] * 3, abs=0.001)
    assert embeddings.pictures_lacking(draft.db) == list(map(image_of, KEYS[-3:]))
    [(look,)] = draft.db.execute("SELECT look FROM pictures WHERE id = ?", [image_of(KEYS[7])]).fetchall()
    assert np.frombuffer(look, np.int8) == pytest.approx(VECTORS[7] * 127, abs=0.51)

    embeddings.use_model(draft, PICTURE, "second")
    assert len(embeddings.pictures_lacking(draft.db)) == SIZE
    assert Embeddings(draft.db).get(KEYS).shape == (SIZE, 0)
    assert not len(Neighbours(draft.db).nearest(VECTORS[0], 5)[0])


def test_neighbours_agree_with_brute_force_also_under_a_filter_and_after_a_purge(draft):
    embeddings.add(draft, PICTURE, KEYS[:-100], VECTORS[:-100])
    index_neighbours(draft)
    embeddings.add(draft, PICTURE, KEYS[-100:], VECTORS[-100:])
    draft.db.execute("DELETE FROM pictures WHERE id = ?", [image_of(KEYS[0])])
    embeddings.purge(draft)
    stored, neighbours = Embeddings(draft.db), Neighbours(draft.db)
    assert len(stored) == SIZE - 1
    assert max(len(segment.centres) for segment in stored.segments) > 100

    assert neighbours.scan(VECTORS[9]) == pytest.approx(
        [np.nan, *VECTORS[1:] @ VECTORS[9]], abs=0.01, nan_ok=True
    )
    for allowed in (None, np.arange(SIZE) % 3 == 1):
        hits = 0
        for query in VECTORS[:20]:
            cosines = np.nan_to_num(neighbours.scan(query)) * (1 if allowed is None else allowed)
            best = np.argsort(-cosines, kind="stable")[:10]
            assert neighbours.nearest(query, 10, allowed)[0].tolist() == best.tolist()
            hits += len(np.intersect1d(neighbours.nearest(query, 10, allowed, effort=400)[0], best))
        assert hits >= 190
    pairs = close_pairs(stored, KEYS[-50:], KEYS[2:], 4, 0.9)
    assert pairs.tolist() == np.column_stack((KEYS[-48:], KEYS[2:50])).tolist()
