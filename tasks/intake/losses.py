"""What a new reading of a source would retire, and which of that to hold back.

A login page, a quota error or an unmounted drive looks just like pictures being deleted. So when most of a
source or of a folder goes at once, it stays until the user accepts the loss.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from picsense.storage.inbox import stored_pictures
from picsense.storage.records import OPTED_OUT, Document, Download, Record, Skip

HELD_BACK = "held back"
MOST_LOST = 0.5
LEAST_WEB_FOLDER = 10  # pictures; many sites give each page a folder of its own


class Sighting(NamedTuple):
    key: str
    page: str | None
    url: str
    image: str


@dataclass(frozen=True)
class Losses:
    retired: list[Sighting] = field(default_factory=list)
    held: list[Sighting] = field(default_factory=list)

    def withheld(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records, with a skip in place of each that would retire a held picture."""
        keys = {one.key for one in self.held} | {one.url for one in self.held}
        for record in records:
            match record:
                case Document(key) | Download(key) if key in keys:
                    yield Skip(key, f"{HELD_BACK}: it no longer gives its pictures")
                case Skip(key, reason, gone=True) if key in keys:
                    yield Skip(key, f"{HELD_BACK}: {reason}")
                case _:
                    yield record


def find_losses(
    stored: Sequence[Sighting], records: Iterable[Record], undecodable: Container[str], accept: bool
) -> Losses:
    """`stored` is what the source has shown so far, and `records` is the new reading."""
    if not stored:
        return Losses()
    reading = _Reading(records, {one.url for one in stored})
    surviving = reading.images | {one.image for one in stored if reading.leaves(one)}
    lost = [one for one in stored if one.image not in surviving]
    # An edited picture is no loss, unlike many that all turn into one notice.
    heirs = Counter(heir for heir, _ in {(reading.image_at.get(one.url), one.image) for one in lost})
    edits = {heir for heir, count in heirs.items() if heir and heir not in undecodable and count == 1}
    explained = {
        one.image for one in lost if reading.image_at.get(one.url) in edits or one.url in reading.opted_out
    }
    doubtful = [] if accept else [one for one in lost if one.image not in explained]
    held = _mostly_lost(doubtful, stored)
    return Losses([one for one in lost if one.image not in held], [one for one in lost if one.image in held])


class _Reading:
    def __init__(self, records: Iterable[Record], stored_urls: Container[str]) -> None:
        self.images: set[str] = set()
        self.image_at: dict[str, str] = {}
        self.opted_out: set[str] = set()
        self._gone: set[str] = set()
        self._replaced: set[str] = set()
        self._shown: set[str] = set()
        for record in records:
            for url, image in stored_pictures(record):
                self.images.add(image)
                self._gone.discard(url)
                if url in stored_urls:
                    self.image_at[url] = image
            match record:
                case Document():
                    self._replaced.add(record.key)
                    self._shown.update(one.url for one in record.appearances if one.url in stored_urls)
                case Skip(url, reason, gone):
                    self._gone.update([url] * gone)
                    self.opted_out.update([url] * reason.startswith(OPTED_OUT))

    def leaves(self, one: Sighting) -> bool:
        shown = one.url in self._shown or (one.key not in self._replaced and one.key not in self._gone)
        return shown and one.url not in self._gone and self.image_at.get(one.url, one.image) == one.image


def _mostly_lost(lost: Sequence[Sighting], stored: Sequence[Sighting]) -> set[str]:
    """Those of the lost images that lie in a source or folder which loses most of its own."""
    before = _by_folder(stored) if lost else {}
    return {
        image
        for folder, images in _by_folder(lost).items()
        if len(images) > MOST_LOST * len(before[folder])
        and (len(before[folder]) >= LEAST_WEB_FOLDER or not folder.startswith("http"))
        for image in images
    }


def _by_folder(sightings: Iterable[Sighting]) -> dict[str, set[str]]:
    """The images under each folder, and under "" those of the whole source."""
    images = defaultdict[str, set[str]](set)
    for one in sightings:
        folder = one.page or one.url
        while folder:
            folder = folder.rpartition("/")[0]
            images[folder].add(one.image)
    return images
