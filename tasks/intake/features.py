"""The stage that describes pictures: their size, colour, quality and the paper's features.

New pictures are described while their source is still being read. So the stage itself has work only when its
version changes, and it then describes the stored originals again.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched

from picsense.storage import embeddings, index_updates, ingest
from picsense.storage.draft import Draft
from picsense.storage.provenance import RECORDS
from picsense.tasks.stage import Counts, NoParameters, Stage, Work, Workers
from picsense.tasks.visual.describe import Description, describe_stored

PICTURES_AT_ONCE = 256


def describe(draft: Draft, images: Sequence[str], workers: Workers) -> Iterator[int]:
    """Yields the size of each batch, once it is stored."""
    batches = batched(images, PICTURES_AT_ONCE, strict=False)
    for results in workers(partial(describe_stored, draft.files), batches):
        described = [result for result in results if isinstance(result, Description)]
        ingest.add_pictures(draft, described, [r for r in results if not isinstance(r, Description)])
        yield len(results)


def _update(work: Work[NoParameters]) -> Counts:
    outdated, done = ingest.outdated_pictures(work.draft), 0
    for count in describe(work.draft, outdated, work.map):
        work.report(done := done + count, len(outdated))
    return {"pictures described": ingest.described_now(work.draft)}


def _reset(draft: Draft) -> None:
    ingest.outdate_pictures(draft)
    embeddings.use_model(draft, embeddings.PICTURE, None)  # they were made from the old thumbnails
    index_updates.forget_catalogue(draft)


FEATURES = Stage("features", _update, inputs=[RECORDS], outputs=["pictures"], reset=_reset, slow=True)
