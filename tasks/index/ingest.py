"""Taking batches into a draft."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from picsense.storage import ingest
from picsense.storage.batches import Batch, read_batch
from picsense.storage.draft import Draft
from picsense.storage.records import Document, Download, Outcome
from picsense.tasks.text.words import split_words
from picsense.tasks.visual.describe import Describer, Description, Undecodable, check_look_model, look_model


class Intake:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.neural = draft.setting("features") == "neural"
        self.pictures = 0
        self.report: Callable[[int], None] = lambda pictures: None
        self.describe: Callable[[Sequence[str]], list[Description | Undecodable]] = self._describe_here

    @cached_property
    def _describer(self) -> Describer:
        """Made on first need, so that a run with no new pictures loads no model."""
        return Describer(self.neural)

    def _describe_here(self, images: Sequence[str]) -> list[Description | Undecodable]:
        return self._describer.describe(self.draft.files, images)

    def take(self, path: Path) -> dict[str, Outcome]:
        """Describe a batch's new pictures and commit it. The file goes last, so a crash loses nothing.

        Returns the outcome of the batch's source, if this is its last batch.
        """
        batch = read_batch(path)
        if new := ingest.undescribed(self.draft, _images_in(batch)):
            check_look_model(self.draft.setting("look_model"), self.neural)
            results = self.describe(new)
            self.draft.set_setting("look_model", look_model(self.neural))
            described = [result for result in results if isinstance(result, Description)]
            ingest.add_pictures(self.draft, described, [r for r in results if not isinstance(r, Description)])
            self.pictures += len(new)
            self.report(self.pictures)
        ingest.add_batch(self.draft, batch, split_words)
        path.unlink()
        return (
            {batch.source: last} if isinstance(last := next(reversed(batch.records), None), Outcome) else {}
        )


def _images_in(batch: Batch) -> list[str]:
    downloaded = [record.image for record in batch.records if isinstance(record, Download)]
    documents = [record for record in batch.records if isinstance(record, Document)]
    return downloaded + [a.image for document in documents for a in document.appearances if a.image]
