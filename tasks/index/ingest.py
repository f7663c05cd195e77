"""Taking batches into a draft."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from picsense.storage import ingest
from picsense.storage.batches import Batch, read_batch
from picsense.storage.draft import Draft
from picsense.storage.records import Document, Download, Outcome
from picsense.tasks.text.words import split_words
from picsense.tasks.visual.describe import (
    Describer,
    Description,
    Descriptions,
    Undecodable,
    check_look_model,
    look_model,
)


class Intake:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.neural = draft.setting("features") == "neural"
        self.pictures = 0
        self.report: Callable[[int], None] = lambda pictures: None
        self.describe: Callable[[Sequence[str]], Descriptions] = self._describe_here

    @cached_property
    def _describer(self) -> Describer:
        """Made on first need, so that a run with no new pictures loads no model."""
        return Describer(self.neural)

    def _describe_here(self, images: Sequence[str]) -> Descriptions:
        yield from self._describer.describe(self.draft.files, images)

    def take(self, paths: Sequence[Path]) -> list[tuple[str, Outcome]]:
        """Commit batches in turn, while the later ones' pictures are described. Returns the sources that end.

        A batch's file goes last, so a crash loses nothing.
        """
        batches = list(map(read_batch, paths))
        new = self._new_images(batches)
        with closing(self.describe(list(chain.from_iterable(new)))) as results:
            for path, batch, images in zip(paths, batches, new, strict=True):
                self._add_pictures(list(islice(results, len(images))))
                ingest.add_batch(self.draft, batch, split_words)
                path.unlink()
        return [(b.source, last) for b in batches for last in b.records[-1:] if isinstance(last, Outcome)]

    def _new_images(self, batches: list[Batch]) -> list[list[str]]:
        """For each batch, the images that neither a run nor an earlier batch has described."""
        named = list(map(_images_in, batches))
        waiting, new = set(ingest.undescribed(self.draft, chain.from_iterable(named))), []
        if waiting:
            check_look_model(self.draft.setting("look_model"), self.neural)
        for images in named:
            new.append(sorted(images & waiting))
            waiting -= images
        return new

    def _add_pictures(self, results: list[Description | Undecodable]) -> None:
        if not results:
            return
        self.draft.set_setting("look_model", look_model(self.neural))  # no sooner: the model may fail to load
        described = [result for result in results if isinstance(result, Description)]
        ingest.add_pictures(self.draft, described, [r for r in results if not isinstance(r, Description)])
        self.pictures += len(results)
        self.report(self.pictures)


def _images_in(batch: Batch) -> set[str]:
    downloaded = {record.image for record in batch.records if isinstance(record, Download)}
    documents = [record for record in batch.records if isinstance(record, Document)]
    return downloaded | {a.image for document in documents for a in document.appearances if a.image}
