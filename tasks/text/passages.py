"""Short texts with their words already read, so that a search neither splits nor stems them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from picsense.tasks.text.lexicon import Lexicon


@dataclass(frozen=True)
class Passages:
    texts: Sequence[str]  # the words of `split_words`, joined by spaces
    codes: Sequence[bytes]  # from `Lexicon.codes`

    @classmethod
    def read(cls, passages: Sequence[Sequence[str]], lexicon: Lexicon) -> Self:
        return cls(list(map(" ".join, passages)), list(map(lexicon.codes, passages)))

    def __len__(self) -> int:
        return len(self.texts)

    def words(self, passage: int, start: int, stop: int) -> tuple[str, ...]:
        return tuple(self.texts[passage].split(" ", stop)[start:stop])
