"""Taking batches into a draft."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from picsense.storage import ingest
from picsense.storage.batches import Batch, read_batch
from picsense.storage.draft import Draft
from picsense.storage.errors import PicsenseError
from picsense.storage.records import Document, Download, Outcome
from picsense.tasks.text.words import split_words
from picsense.tasks.visual.describe import Describer, Description


class Intake:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.pictures = 0
        self.report: Callable[[int], None] = lambda pictures: None

    @cached_property
    def describer(self) -> Describer:
        """Made on first need, so that a run with no new pictures loads no model."""
        describer = Describer(self.draft.setting("features") == "neural")
        recorded = self.draft.setting("look_model")
        if recorded not in (None, describer.model):
            raise PicsenseError(
                f"This collection was made with {recorded}, not {describer.model}; add to a new collection."
            )
        self.draft.set_setting("look_model", describer.model)
        return describer

    def take(self, path: Path) -> Outcome | None:
        """Describe a batch's new pictures and commit it. The file goes last, so a crash loses nothing."""
        batch = read_batch(path)
        if new := ingest.undescribed(self.draft, _images_in(batch)):
            results = self.describer.describe(self.draft.files, new)
            described = [result for result in results if isinstance(result, Description)]
            ingest.add_pictures(self.draft, described, [r for r in results if not isinstance(r, Description)])
            self.pictures += len(new)
            self.report(self.pictures)
        ingest.add_batch(self.draft, batch, split_words)
        path.unlink()
        return next((record for record in batch.records if isinstance(record, Outcome)), None)


def _images_in(batch: Batch) -> list[str]:
    downloaded = [record.image for record in batch.records if isinstance(record, Download)]
    documents = [record for record in batch.records if isinstance(record, Document)]
    return downloaded + [a.image for document in documents for a in document.appearances if a.image]
