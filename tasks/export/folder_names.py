"""Folder names for classes and splits: safe on every file system, and distinct even where case is not told apart."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

import regex

LONGEST = 60
# Hugging Face would take a class folder with one of these words, in lower case, for a split.
SPLIT_WORDS = re.compile(
    r"(?<![a-zA-Z])(?:train(?:ing)?|val(?:id(?:ation)?)?|dev|test(?:ing)?|eval(?:uation)?)(?![a-zA-Z])"
)
PLAIN = regex.compile(rf"(?!__)[\w(][\w ,()+&'-]{{0,{LONGEST - 1}}}(?<! )")
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")
UNLABELLED = "unlabelled"


def class_folders(classes: Iterable[str], exact: bool) -> dict[str, str]:
    names = folder_names(classes, exact)
    return {text: SPLIT_WORDS.sub(lambda word: word[0].title(), name) for text, name in names.items()}


def split_folders(splits: Iterable[str]) -> dict[str, str]:
    """Hugging Face would take `Train` and `Test` together for one split."""
    return {text: name.lower() for text, name in folder_names(splits, exact=True).items()}


def folder_names(texts: Iterable[str], exact: bool) -> dict[str, str]:
    """With `exact`, a text that is a safe name is its own."""
    stems = {text: text if exact and PLAIN.fullmatch(text) else _slug(text) for text in texts}
    names, taken = {}, set()
    for text, stem in sorted(stems.items(), key=lambda pair: (pair[0] != pair[1], pair[0])):
        trials = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        names[text] = next(
            name
            for name in trials
            if _folded(name) not in taken and not WINDOWS_DEVICES.fullmatch(name.lower())
        )
        taken.add(_folded(names[text]))
    return names


def _slug(text: str) -> str:
    words = regex.findall(r"[^\W_]+", text.lower())
    return "-".join(words)[:LONGEST] or ("class" if text else UNLABELLED)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
