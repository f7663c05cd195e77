"""The stages that give pictures and passages their embeddings. Each batch is stored as it comes."""

import io
from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched

from PIL import Image

from picsense.storage import embeddings
from picsense.storage.draft import Draft
from picsense.storage.embeddings import PICTURE, TEXT
from picsense.storage.features import stored_features
from picsense.storage.pictures import PictureFiles
from picsense.tasks.models.interface import Model, Vectors, identity
from picsense.tasks.models.paper import PaperFeatures
from picsense.tasks.models.registry import chosen_models
from picsense.tasks.stage import Counts, NoParameters, Stage, Work
from picsense.tasks.visual.neighbours import index_neighbours
from picsense.tasks.visual.paper import standardised

PICTURES_AT_ONCE = 128
PASSAGES_AT_ONCE = 1024


def embed_stored(model: Model[Image.Image], files: PictureFiles, images: Sequence[str]) -> Vectors:
    """The thumbnails are opened here, but decoded on the model's threads."""
    return model.embed([Image.open(io.BytesIO(files.thumbnail(image).read_bytes())) for image in images])


def picture_model(draft: Draft) -> str:
    return identity(chosen_models(draft.db).pictures)


def text_model(draft: Draft) -> str | None:
    model = _sentence_model(draft)
    return identity(model) if model else None


def _sentence_model(draft: Draft) -> Model[str] | None:
    return chosen_models(draft.db).sentences(draft.setting("languages", []))


def _install(work: Work[NoParameters]) -> Counts:
    models = chosen_models(work.draft.db)
    models.pictures.install(work.report)
    if models.queries:
        models.queries.install(work.report)
    return {}


def _embed_pictures(work: Work[NoParameters]) -> Counts:
    draft = work.draft
    model = chosen_models(draft.db).pictures
    embeddings.use_model(draft, PICTURE, identity(model))
    images = embeddings.pictures_lacking(draft.db)
    if isinstance(model, PaperFeatures):  # they were measured when the pictures were decoded
        for batch in batched(images, embeddings.ROWS_AT_ONCE, strict=False):
            keys, features = stored_features(draft.db, batch)
            embeddings.add(draft, PICTURE, keys, standardised(features))
    else:
        embed = partial(embed_stored, model, draft.files)
        _embed(work, PICTURE, embeddings.keys_of(images).tolist(), images, embed, PICTURES_AT_ONCE)
    index_neighbours(draft)
    return {"pictures": len(images)}


def _embed_text(work: Work[NoParameters]) -> Counts:
    embeddings.use_model(work.draft, TEXT, text_model(work.draft))
    if not (model := _sentence_model(work.draft)):
        return {}
    passages = dict(embeddings.passages_lacking(work.draft.db))
    _embed(work, TEXT, list(passages), list(passages.values()), model.embed, PASSAGES_AT_ONCE)
    return {"passages": len(passages)}


def _embed(
    work: Work[NoParameters],
    kind: str,
    keys: list[int],
    items: list[str],
    embed: Callable[[Sequence[str]], Vectors],
    size: int,
) -> None:
    done = 0
    work.report(done, len(keys))
    for vectors in work.map(embed, batched(items, size, strict=False)):
        embeddings.add(work.draft, kind, keys[done : done + size], vectors)
        done += len(vectors)
        work.report(done, len(keys))


MODELS = Stage("models", _install, inputs=[picture_model], outputs=["models"], slow=True)
EMBED_PICTURES = Stage(
    "embed pictures", _embed_pictures, inputs=["kept", "models"], outputs=["embeddings"], slow=True
)
EMBED_TEXT = Stage(
    "embed text", _embed_text, inputs=["index", text_model], outputs=["text embeddings"], slow=True
)
