"""The pictures of someone else's search results. They go through the crawler, so its guards and limits hold."""

import json
import tempfile
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from picsense.crawler.addresses import is_web
from picsense.crawler.job import Job, Scope
from picsense.storage.batches import read_batch, waiting_batches
from picsense.storage.pictures import PictureFiles
from picsense.storage.records import Document, Download, Skip
from picsense.tasks.crawling import crawl
from picsense.tasks.models.embedding import embed_stored
from picsense.tasks.models.interface import Models
from picsense.tasks.vectors import Floats
from picsense.tasks.visual.describe import Description, describe_stored


def embed_listed(
    pictures: Collection[str], folder: Path, scope: Scope, models: Models
) -> tuple[dict[str, Floats], list[str]]:
    """Each address's or path's embedding, and a note on those that have none. Paths start at `folder`."""
    listed = list(pictures)
    rows = (
        {"text": str(place)} | ({"url": picture} if is_web(picture) else {"file": str(folder / picture)})
        for place, picture in enumerate(listed)
    )
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (table := scratch / "pictures.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        scope = scope.model_copy(update={"root": scope.root or folder})
        crawl(
            job := Job(source=str(table), scope=scope, collection=scratch, inbox=scratch / "inbox"),
            scratch,
            {},
        )
        records = [record for path in waiting_batches(job.inbox) for record in read_batch(path).records]
        downloads = {record.url: record.image for record in records if isinstance(record, Download)}
        seen = [one for record in records if isinstance(record, Document) for one in record.appearances]
        images = {listed[int(one.caption)]: one.image or downloads.get(one.url) for one in seen}
        files = PictureFiles(scratch)
        described = describe_stored(files, sorted(set(filter(None, images.values()))))
        ids = [picture.id for picture in described if isinstance(picture, Description)]
        embedded = dict(zip(ids, embed_stored(models.pictures, files, ids), strict=True))
    found = {picture: embedded[image] for picture, image in images.items() if image in embedded}
    if len(found) == len(listed):
        return found, []
    reasons = Counter(record.reason for record in records if isinstance(record, Skip)) or Counter(
        ["not a picture"]
    )
    missing = f"{len(listed) - len(found):,} of {len(listed):,} pictures could not be read"
    return found, [
        f"{missing}, so their results go by text alone (most often: {reasons.most_common(1)[0][0]})."
    ]
