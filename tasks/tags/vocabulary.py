"""Everyday names for what pictures show, each with its broader kinds and its text embedding."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from hashlib import blake2b
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.vectors import Floats, Indices, Mask, unit

NAMES_FILE = Path(__file__).with_name("vocabulary.txt")
EMBEDDINGS_FILE = NAMES_FILE.with_suffix(".npz")
_GLOSS = re.compile(r" \(.*\)")
_ARTICLE = re.compile(r"^(?:an?|the) ")
_PLURAL = re.compile(r"(?<=[sxzho])es$")


def prompt(text: str) -> str:
    """The text tower's input. "A photo of" does worse than the bare words, and a full stop a little better."""
    return f"{text}."


class Vocabulary:
    """Tags are numbered in the order in which the text first names them."""

    def __init__(self, text: str) -> None:
        self.revision = blake2b(text.encode(), digest_size=8).hexdigest()
        numbers: dict[str, int] = {}
        self.synonyms: list[list[str]] = []
        self.parents: list[list[int]] = []
        general, incidental = set(), set()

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
                parent = [number(kind)] if kind.strip("+") else []
                tags = [number(entry) for entry in listed.split(",")]
                general.update(parent if kind.startswith("*") else [])
                incidental.update(tags if kind == "+" else [])
                for tag in tags:
                    self.parents[tag] += parent
        self.names = [_GLOSS.sub("", name) for name in numbers]
        """As people read them. Two senses of a word, such as the cranes, have the same name."""
        self.glossed = [name.replace("(", "").replace(")", "") for name in numbers]
        self.general = np.isin(np.arange(len(numbers)), list(general))
        """Kinds such as "mammal" and "furniture", which people seldom call one picture by."""
        self.incidental = np.isin(np.arange(len(numbers)), list(incidental))
        """Things such as chairs and cars, which are often in a picture of something else."""

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def embeddings(self) -> Floats:
        """(tags, width): unit vectors from the text tower."""
        return unit(np.load(EMBEDDINGS_FILE)["embeddings"])

    @cached_property
    def mean(self) -> Floats:
        return self.embeddings.mean(axis=0)

    def likeness(self, text: Floats) -> Floats:
        """A text embedding's cosine with each tag's, less the nine tenths that all texts have in common.

        The direction of an empty text is taken out too, as the words that the model does not know lie along it.
        """
        own: Floats = text - self.mean
        own = unit(own - (own @ self._empty) * self._empty)
        return (self.embeddings @ own - self.mean @ own) / self._lengths

    @cached_property
    def _empty(self) -> Floats:
        return unit(unit(np.load(EMBEDDINGS_FILE)["empty"]) - self.mean)

    @cached_property
    def _lengths(self) -> Floats:
        centred = self.embeddings - self.mean
        return np.sqrt(np.vecdot(centred, centred) - (centred @ self._empty) ** 2)

    def cosines(self, pictures: Floats) -> NDArray[np.float32]:
        """(pictures, tags), for unit embeddings from the picture tower."""
        return np.asarray(pictures @ self.embeddings.T, np.float32)

    def broader(self, tag: int) -> list[int]:
        """All the kinds that a tag is of, nearest first."""
        return list(dict.fromkeys(self._ancestors(tag)))

    def narrower(self, tag: int) -> Indices:
        """A tag and all its kinds."""
        return self._descendants[tag]

    def rivals(self, tag: int) -> Mask:
        """The other kinds of what a tag is a kind of, with their own kinds: for a cow, sheep and lambs."""
        rivals = np.zeros(len(self), bool)
        for parent in self.parents[tag]:
            rivals[self.narrower(parent)] = True
        rivals[[*self.narrower(tag), *self.broader(tag)]] = False
        return rivals

    def are_rivals(self, tag: int, other: int) -> bool:
        """Two kinds of one thing, neither of which is a kind of the other."""
        related = other in self.broader(tag) or tag in self.broader(other)
        return not related and not set(self.parents[tag]).isdisjoint(self.parents[other])

    def named(self, name: str) -> list[int]:
        """The tags of a name or synonym, in any case, with or without an article or a plural's ending."""
        name = _ARTICLE.sub("", _spaced(name))
        forms = (name, name.removesuffix("s"), _PLURAL.sub("", name), name.removesuffix("ies") + "y")
        return next((self._by_name[form] for form in forms if form in self._by_name), [])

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
                found.setdefault(_spaced(spelling), []).append(tag)
        return found


def _spaced(name: str) -> str:
    return name.lower().replace("-", " ")


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(NAMES_FILE.read_text(encoding="utf-8"))
