"""Makes the lists in tasks/text/word_classes, of the words that cannot end a noun phrase.

    python -m benchmarks.word_classes BRILL_LEXICON WORDNET_FOLDER JIEBA_DICTIONARY

The first is `en-lexicon.txt` in TextBlob, the second Debian's `wordnet-base`, and the third `dict.txt` in jieba.
"""

import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from picsense.tasks.text.languages import NOT_NOUNS

FOLDER = Path(__file__).parents[1] / "tasks" / "text" / "word_classes"
THINGS = {"05", "06", "13", "17", "20"}  # WordNet's files of animals, artefacts, food, objects and plants
MEASURES = {"23"}
LEAST_CHINESE_COUNT = 150
ENGLISH_CREDIT = """From the lexicon of Eric Brill's tagger, copyright 1993 by the Massachusetts Institute of
Technology and the University of Pennsylvania, MIT licence; and from WordNet 3.0, copyright 2006 by Princeton
University, WordNet licence. Both are provided as is, with no warranty."""
CHINESE_CREDIT = "From the dictionary of jieba, copyright 2013 by Sun Junyi, MIT licence."


def english(lexicon: Path, wordnet: Path) -> tuple[set[str], set[str]]:
    """A word goes by its commonest tag, but "bear" and "fly" name things, and "feet" is a unit."""
    subjects = {line[:8]: line[9:11] for line in _lines(wordnet / "data.noun")}
    subject = {
        fields[0]: subjects[fields[-int(fields[2])]]
        for fields in map(str.split, _lines(wordnet / "index.noun"))
    }
    by_tag = defaultdict(set)
    for word, tag, *_ in map(str.split, _lines(lexicon)):
        if re.fullmatch("[a-z]{2,}", word):
            own = subject.get(word) or subject.get(word.removesuffix("s"))
            is_thing = own in THINGS and tag in ("VB", "VBZ", "VBP")
            by_tag["unit" if own in MEASURES and tag[0] == "N" else "NN" if is_thing else tag].add(word)
    modifiers = (by_tag[tag] for tag in ("JJ", "JJR", "JJS", "VBG", "VBN", "CD"))
    others = (
        by_tag[tag] for tag in ("VB", "VBZ", "VBP", "VBD", "RB", "RBR", "IN", "MD", "UH", "PRP", "unit")
    )
    return set().union(*modifiers), set().union(*others)


def chinese(dictionary: Path) -> tuple[set[str], set[str]]:
    """Any verb may stand before a noun."""
    words = [
        (word, tag)
        for word, count, tag in map(str.split, _lines(dictionary))
        if int(count) >= LEAST_CHINESE_COUNT and not NOT_NOUNS["zh"].fullmatch(word)
    ]
    modifiers = {word for word, tag in words if tag in ("v", "a", "b", "z")}
    return modifiers, {word for word, tag in words if tag[0] in "cdfmpqrtu" or tag in ("ad", "vd")}


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if line and line[0] not in "; "]


def write(language: str, credit: str, classes: Iterable[set[str]]) -> None:
    about = f"Made by benchmarks/word_classes.py: words that may stand before a noun, then others. {credit}"
    parts = [textwrap.fill(" ".join(sorted(words)), 110) for words in classes]
    head = textwrap.fill(about, 110, initial_indent="# ", subsequent_indent="# ")
    (FOLDER / f"{language}.txt").write_text("\n\n".join([head, *parts]) + "\n", "utf-8")


if __name__ == "__main__":
    brill, wordnet, jieba = map(Path, sys.argv[1:])
    write("en", ENGLISH_CREDIT, english(brill, wordnet))
    write("zh", CHINESE_CREDIT, chinese(jieba))
