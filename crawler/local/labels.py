"""The labels and splits that the names of folders and files give."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import takewhile
from typing import NamedTuple
from unicodedata import normalize

from picsense.crawler.local.exports import Export

SPLIT = r"train(?:ing)?|val(?:id(?:ation)?)?|dev|test(?:ing)?|eval(?:uation)?"
# As in train, Testing, seg_train, val2017 and test-set.
SPLIT_NAME = re.compile(
    rf"(?:\w+[-_ ])?(?P<split>{SPLIT})(?:[-_ ]?(?:\d+|set|data(?:set)?|images|imgs))?", re.IGNORECASE
)
SHARD_NAME = re.compile(rf"(?:.*-)?({SPLIT})[-_](?!(?:19|20)\d\d\b)\d{{4,}}(?:-.*)?", re.IGNORECASE)
FEW_STRAYS = 0.1  # up to this share of the pictures, the user probably meant the folders as classes

Folder = tuple[str, ...]


class Place(NamedTuple):
    """What a picture's position says of it."""

    label: str | None = None
    split: str | None = None
    context: Folder = ()
    """The names that may describe it, outermost first. A split's does not: `train` would find them all."""
    export: Export | None = None

    def within(self, outer: Place) -> Place:
        label, split = outer.label or self.label, outer.split or self.split
        return Place(label, split, outer.context + self.context, self.export or outer.export)


class Places(NamedTuple):
    by_folder: dict[Folder, Place]
    stray: Folder | None
    """A folder that keeps the others from being the classes or splits that they seem to be."""


def places_of(pictures: Counter[Folder], wanted: bool | None) -> Places:
    """From how many pictures each folder has. Unless labels are `wanted`, all must lie in `[SPLIT/]CLASS/`."""
    if wanted is False or not pictures:
        return Places({}, None)
    lead = _shared(pictures, until_split=True)
    splits = _splits({folder[lead] for folder in pictures if folder[lead:]})
    is_split = {folder: bool(splits.intersection(folder[lead : lead + 1])) for folder in pictures}
    # Unpacking train.zip often gives train/train/.
    doubled = splits - {
        one[lead] for one in pictures if is_split[one] and one[lead] not in one[lead + 1 : lead + 2]
    }
    contexts = {
        folder: folder[:lead] + folder[lead + 1 + (folder[lead] in doubled) :] if is_split[folder] else folder
        for folder in pictures
    }
    depth = _shared({one for one in contexts.values() if one[lead:]} if splits else contexts.values())
    fitting = {
        folder
        for folder, context in contexts.items()
        if (is_split[folder] and len(context) <= depth + 1) or (not splits and len(context) == depth + 1)
    }
    classes = {name for folder in fitting for name in contexts[folder][depth:]}
    has_splits = wanted or all(is_split.values())
    has_classes = wanted or (len(fitting) == len(pictures) and len(classes) > 1)
    places = {
        folder: Place(
            normalize("NFC", context[depth]) if has_classes and context[depth:] else None,
            folder[lead] if has_splits and is_split[folder] else None,
            context,
        )
        for folder, context in contexts.items()
    }
    strays = sorted(pictures.keys() - fitting)
    are_few = sum(map(pictures.__getitem__, strays)) <= FEW_STRAYS * pictures.total()
    nearly = (splits and not has_splits) or (not has_classes and len(classes) > 1 and (are_few or splits))
    return Places(places, strays[0] if nearly else None)


def _shared(folders: Collection[Folder], until_split: bool = False) -> int:
    """How many outer folders all have in common, as a zip file's often do. The innermost is not counted."""
    levels = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    common = [names[0] for names in levels]
    if len(set(folders)) == 1:
        common = common[:-1]
    at_split = (
        place for place, name in enumerate(common) if until_split and re.fullmatch(SPLIT, name.lower())
    )
    return next(at_split, len(common))


def _splits(names: set[str]) -> set[str]:
    """One `train` among other names is a class, and so are `steam_train` and `toy_train`."""
    found = {name: match["split"].lower() for name in names if (match := SPLIT_NAME.fullmatch(name))}
    is_alone = len(names) == 1 and set(found.values()) == {name.lower() for name in names}
    return set(found) if is_alone or (len(set(found.values())) > 1 and 2 * len(found) > len(names)) else set()


def split_in_name(name: str, siblings: Iterable[str]) -> str | None:
    """That of a shard, such as `train-00000.tar`, or of `train.csv` or `train/` where its `test` lies beside it."""
    stem, _, ending = name.partition(".")
    if shard := SHARD_NAME.fullmatch(stem):
        return shard[1]
    if not SPLIT_NAME.fullmatch(stem):
        return None
    alike = (one.partition(".")[0] for one in siblings if one.partition(".")[2] == ending)
    stems = set(filter(SPLIT_NAME.fullmatch, alike))
    return stem if len(stems) > 1 and stem in _splits(stems) else None
