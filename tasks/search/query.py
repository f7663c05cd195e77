"""The query language: words, "phrases", AND, OR, NOT or -, brackets, and filters such as width:>800."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from typing import cast

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from picsense.storage.errors import UsageError
from picsense.storage.fields import FILTER_NAMES
from picsense.storage.filters import Filter
from picsense.tasks.search.slips import QUOTED, as_meant
from picsense.tasks.text.words import BREAK, join_words, split_words

LONGEST_QUERY = 1000
GRAMMAR = r"""
    ?either: both (_OR both)*
    ?both: run (_AND run)*
    ?run: part+
    ?part: _NOT part -> without
        | "(" either ")"
        | FILTER -> filter
        | PHRASE -> phrase
        | WORD -> word
    _OR.3: /OR(?![^\s()"])|\|\|?/
    _AND.3: /AND(?![^\s()"])|&&/
    _NOT.3: /NOT(?![^\s()"])|(--?|!)(?=[^\s)!-])/
    FILTER.2: /([a-zA-Z_][\w.-]*|"[^"]+"):(?!:|\/\/)([<>]?=?"[^"]*"|[^\s()"]+)/
    PHRASE: /"[^"]*"/
    WORD: /[^\s()"|]+/
    %ignore /\s+/
"""
# As phones, word processors and East Asian keyboards type them.
PLAIN_MARKS = str.maketrans("“”„«»＂（）：–−", '""""""():--')
MENTIONS = "mentions"


@dataclass(frozen=True)
class Words:
    """Bare words, which describe a picture or stand anywhere in its text; or a quoted phrase, written just so."""

    words: tuple[str, ...]
    quoted: bool = False

    @property
    def text(self) -> str:
        return join_words(self.words)


@dataclass(frozen=True)
class And:
    parts: tuple[Query, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Query, ...]


@dataclass(frozen=True)
class Not:
    part: Query


@dataclass(frozen=True)
class Mentions:
    """A whole query, whose mentions count as results, or take their place."""

    part: Query
    only: bool = False


Query = Words | Filter | And | Or | Not | Mentions


def parse(text: str, columns: Collection[str] = ()) -> Query:
    """`columns` are the user's own, which may be typed as loosely as the built-in filters."""
    if len(text) > LONGEST_QUERY:
        raise UsageError(f"The query has {len(text):,} characters; the limit is {LONGEST_QUERY:,}.")
    text = as_meant(text.translate(PLAIN_MARKS), (*FILTER_NAMES, MENTIONS, *columns))
    text, mentions = _without_mentions(text)
    try:
        query = _parser().parse(text) if text.strip() else None
    except UnexpectedCharacters as error:
        raise UsageError('A quote in the query is not closed; add a ".') from error
    except UnexpectedToken as error:
        raise UsageError(_complaint(text, error.token)) from error
    if query is None:
        raise UsageError("The query has no words; give a word, a phrase or a filter.")
    built = cast("Query", query)  # Lark's types do not know of the transformer
    return built if mentions == "no" else Mentions(built, only=mentions == "only")


def with_mentions(text: str) -> str:
    return f"{text} {MENTIONS}:yes"


def wanted(query: Query) -> Iterator[Words]:
    """The words and phrases that are asked for, rather than ruled out."""
    if isinstance(query, Words):
        yield query
    elif isinstance(query, Mentions):
        yield from wanted(query.part)
    elif isinstance(query, And | Or):
        for part in query.parts:
            yield from wanted(part)


def wanted_words(query: Query) -> list[str]:
    return [word for words in wanted(query) for word in words.words]


def filters_of(query: Query) -> Iterator[Filter]:
    match query:
        case Filter():
            yield query
        case Not(part) | Mentions(part):
            yield from filters_of(part)
        case And(parts) | Or(parts):
            for part in parts:
                yield from filters_of(part)


def _without_mentions(text: str) -> tuple[str, str]:
    """`mentions:` holds for the whole query, wherever it stands."""
    asked = "no"
    for found in re.finditer(
        rf"{QUOTED}|(?<![^\s(])([-!]|NOT\s+)?{MENTIONS}:([^\s()]*)", text, re.IGNORECASE
    ):
        if found[2] is not None:
            if found[1] or (asked := found[2].lower()) not in ("yes", "no", "only"):
                raise UsageError(f"Write {MENTIONS}:yes, {MENTIONS}:only or {MENTIONS}:no.")
            text = text[: found.start()] + " " * len(found[0]) + text[found.end() :]
    return text, asked


def _complaint(text: str, token: Token) -> str:
    if token.type != "$END":
        return f"The query needs a word before the {token} at character {(token.start_pos or 0) + 1}."
    if text.count("(") > text.count(")"):
        return "A bracket in the query is not closed; add a )."
    return "The query ends with an operator; add a word after it."


def _words(text: str) -> tuple[str, ...]:
    return tuple(word for word in split_words(text) if word != BREAK)


def _joined(kind: type[And] | type[Or], parts: tuple[Query | None, ...]) -> Query | None:
    present = tuple(part for part in parts if part)
    return kind(present) if len(present) > 1 else next(iter(present), None)


@v_args(inline=True)
class _Builder(Transformer[Token, Query | None]):
    """None stands for a part that was only punctuation."""

    def either(self, *parts: Query | None) -> Query | None:
        return _joined(Or, parts)

    def both(self, *parts: Query | None) -> Query | None:
        return _joined(And, parts)

    def run(self, *parts: Query | None) -> Query | None:
        """Bare words with no operator between them describe one thing."""
        bare = [part for part in parts if isinstance(part, Words) and not part.quoted]
        words = tuple(word for part in bare for word in part.words)
        return _joined(And, (Words(words) if words else None, *(part for part in parts if part not in bare)))

    def without(self, part: Query | None) -> Query | None:
        return part and Not(part)

    def filter(self, token: Token) -> Filter:
        return Filter.read(*re.findall(f"({QUOTED}|[^:]+):(.*)", token, re.DOTALL)[0])

    def phrase(self, token: Token) -> Words | None:
        return Words(words, quoted=True) if (words := _words(token)) else None

    def word(self, token: Token) -> Words | None:
        return Words(words) if (words := _words(token)) else None


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="either", parser="lalr", lexer="basic", transformer=_Builder())
