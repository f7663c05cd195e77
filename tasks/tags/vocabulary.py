"""Everyday names for what pictures show, each with its broader kinds and its text embedding."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.vectors import Floats, Indices, unit

NAMES_FILE = Path(__file__).with_name("vocabulary.txt")
EMBEDDINGS_FILE = NAMES_FILE.with_suffix(".npz")
_GLOSS = re.compile(r" \(.*\)")


def prompt(text: str) -> str:
    """The text tower's input. "A photo of" does worse than the bare words, and a full stop a little better."""
    return f"{text}."


class Vocabulary:
    """Tags are numbered in the order in which the text first names them."""

    def __init__(self, text: str) -> None:
        numbers: dict[str, int] = {}
        self.synonyms: list[list[str]] = []
        self.parents: list[list[int]] = []
        general = set()

        def number(entry: str) -> int:
            name, *synonyms = entry.strip(" *").split(" = ")
            if name not in numbers:
                numbers[name] = len(numbers)
                self.synonyms.append([])
                self.parents.append([])
            self.synonyms[numbers[name]] += synonyms
            return numbers[name]

        for line in text.splitlines():
            if line and not line.startswith("#"):
                kind, _, listed = line.rpartition(":")
                parent = [number(kind)] if kind else []
                general.update(parent if kind.startswith("*") else [])
                for entry in listed.split(","):
                    self.parents[number(entry)] += parent
        self.names = [_GLOSS.sub("", name) for name in numbers]
        """As people read them. Two senses of a word, such as the cranes, have the same name."""
        self.glossed = [name.replace("(", "").replace(")", "") for name in numbers]
        self.general = np.isin(np.arange(len(numbers)), list(general))
        """Kinds such as "mammal" and "furniture", which people seldom call one picture by."""

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def embeddings(self) -> Floats:
        """(tags, width): unit vectors from the text tower."""
        return unit(np.load(EMBEDDINGS_FILE)["embeddings"])

    def cosines(self, pictures: Floats) -> NDArray[np.float32]:
        """(pictures, tags), for unit embeddings from the picture tower."""
        return np.asarray(pictures @ self.embeddings.T, np.float32)

    def broader(self, tag: int) -> list[int]:
        """All the kinds that a tag is of, nearest first."""
        return list(dict.fromkeys(self._ancestors(tag)))

    def narrower(self, tag: int) -> Indices:
        """A tag and all its kinds."""
        return self._descendants[tag]

    def named(self, name: str) -> list[int]:
        """The tags of a lower-case name or synonym."""
        return self._by_name.get(name, [])

    def _ancestors(self, tag: int) -> Iterator[int]:
        yield from self.parents[tag]
        for parent in self.parents[tag]:
            yield from self._ancestors(parent)

    @cached_property
    def _descendants(self) -> list[Indices]:
        found = [[tag] for tag in range(len(self))]
        for tag in range(len(self)):
            for kind in self.broader(tag):
                found[kind].append(tag)
        return [np.array(tags) for tags in found]

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for tag, name in enumerate(self.names):
            for spelling in (name, *self.synonyms[tag]):
                found.setdefault(spelling, []).append(tag)
        return found


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(NAMES_FILE.read_text(encoding="utf-8"))
