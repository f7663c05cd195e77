import shutil
from dataclasses import replace

import pytest
from PIL import Image, ImageDraw

from picsense.storage import embeddings
from picsense.storage.draft import open_draft
from picsense.tasks.models import embedding
from tests.samples import picture_bytes, store_pictures


def test_embedding_goes_on_where_it_was_stopped(tmp_path, monkeypatch):
    asked = []

    def dying(function, batches):
        for batch in batches:
            asked.append(len(batch))
            if len(asked) == 2:
                raise KeyboardInterrupt
            yield function(batch)

    monkeypatch.setattr(embedding, "PICTURES_AT_ONCE", 2)
    stage = embedding.EMBED_PICTURES
    with open_draft(tmp_path, "test", {}) as draft:
        store_pictures(draft, [picture_bytes(seed) for seed in range(3)])
        with pytest.raises(KeyboardInterrupt):
            stage.run(replace(stage.pending(draft), map=dying))
        assert stage.run(replace(stage.pending(draft), map=dying)) == {"pictures": 1}
        assert (asked, len(embeddings.Embeddings(draft.db)), stage.pending(draft)) == ([2, 1, 1], 3, None)


def test_a_collection_gains_a_model_and_ocr_from_its_stored_pictures(build, tmp_path):
    (folder := tmp_path / "in").mkdir()
    sign = Image.new("RGB", (400, 300), "navy")
    ImageDraw.Draw(sign).text((30, 110), "Quillhaven", "white", font_size=60)
    sign.save(folder / "1.png")
    (folder / "2.png").write_bytes(picture_bytes(2))
    collection = build(tmp_path / "c", folder, features="paper")
    assert collection.search('"quillhaven"').total == 0

    (own,) = (image.id for image in collection.images() if image.width == 400)
    collection.run(features="neural")
    shutil.move(folder / "1.png", tmp_path)
    assert collection.search('"quillhaven"').images == [own]
    assert collection.similar(tmp_path / "1.png")[0].id == own
    assert embeddings.Embeddings(collection.view.snapshot.db).width == 768
