"""The query language: words, "phrases", AND, OR, NOT or -, brackets, and filters such as width:>800."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from picsense.storage.errors import UsageError
from picsense.storage.filters import FILTER_NAMES, Filter
from picsense.tasks.text.words import BREAK, split_words

LONGEST_QUERY = 1000
GRAMMAR = rf"""
    ?either: both (_OR both)*
    ?both: part (_AND? part)*
    ?part: _NOT part -> without
        | "(" either ")"
        | FILTER -> filter
        | PHRASE -> phrase
        | WORD -> word
    _OR.3: /OR(?![^\s()"])/
    _AND.3: /AND(?![^\s()"])/
    _NOT.3: /NOT(?![^\s()"])|-(?=[^\s)-])/
    FILTER.2: /(?i:{"|".join(FILTER_NAMES)}):("[^"]*"|[^\s()"]+)/
    PHRASE: /"[^"]*"/
    WORD: /[^\s()"]+/
    %ignore /\s+/
"""
STRAIGHT_QUOTES = str.maketrans("“”„", '"""')  # as phones and word processors type them


@dataclass(frozen=True)
class Words:
    """A bare word, or a quoted phrase, whose words must stand next to each other."""

    words: tuple[str, ...]
    quoted: bool = False


@dataclass(frozen=True)
class And:
    parts: tuple[Query, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Query, ...]


@dataclass(frozen=True)
class Not:
    part: Query


Query = Words | Filter | And | Or | Not


def parse(text: str) -> Query:
    if len(text) > LONGEST_QUERY:
        raise UsageError(f"The query has {len(text):,} characters; the limit is {LONGEST_QUERY:,}.")
    try:
        query = _parser().parse(text.translate(STRAIGHT_QUOTES)) if text.strip() else None
    except UnexpectedCharacters as error:
        raise UsageError('A quote in the query is not closed; add a ".') from error
    except UnexpectedToken as error:
        raise UsageError(_complaint(text, error.token)) from error
    if query is None:
        raise UsageError("The query has no words; give a word, a phrase or a filter.")
    return query  # type: ignore[return-value]  # Lark's types do not know of the transformer


def wanted(query: Query) -> Iterator[Words]:
    """The words and phrases that are asked for, rather than ruled out."""
    if isinstance(query, Words):
        yield query
    elif isinstance(query, And | Or):
        for part in query.parts:
            yield from wanted(part)


def wanted_words(query: Query) -> list[str]:
    return [word for words in wanted(query) for word in words.words]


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

    def without(self, part: Query | None) -> Query | None:
        return part and Not(part)

    def filter(self, token: Token) -> Filter:
        name, _, value = token.partition(":")
        found = Filter(name.lower(), value.strip('"'))
        found.condition()  # refuses a malformed value now, before any work is done
        return found

    def phrase(self, token: Token) -> Words | None:
        return Words(words, quoted=True) if (words := _words(token)) else None

    def word(self, token: Token) -> Query | None:
        return _joined(And, tuple(Words((word,)) for word in _words(token)))


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="either", parser="lalr", lexer="basic", transformer=_Builder())
