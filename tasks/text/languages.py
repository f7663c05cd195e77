"""Which languages a collection is written in, and each one's stop words and stemmer."""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import stopwordsiso

SNOWBALL = tomllib.loads((files("picsense.tasks.text") / "stop_words.toml").read_text("utf-8"))

# ISO 639-1 codes. The first of each script is assumed when the words give no evidence.
LANGUAGES_OF = {
    "LATIN": "en de fr es pt it nl sv da no fi hu tr pl cs ro ca id et lt vi".split(),  # noqa: SIM905
    "CYRILLIC": ["ru", "uk", "bg"],
    "ARABIC": ["ar", "fa", "ur"],
    "CJK": ["zh", "ja"],
    "GREEK": ["el"],
    "HEBREW": ["he"],
    "ARMENIAN": ["hy"],
    "DEVANAGARI": ["hi", "mr"],
    "BENGALI": ["bn"],
    "HANGUL": ["ko"],
    "THAI": ["th"],
}
STEMMED = frozenset("en de fr es pt it nl sv da no fi hu tr pl cs ro ca id et lt ru ar fa el hy hi".split())  # noqa: SIM905
KANA = ("HIRAGANA", "KATAKANA")

MIN_SCRIPT_SHARE = 0.03  # of all words
MIN_STOP_SHARE = 0.03  # of a script's words; in prose, a third or more are stop words
MIN_FURTHER_STOP_WORDS = 5  # distinct ones, before a script gets a second language
MIN_KANA_SHARE = 0.15  # of Chinese and Japanese words
WORDS_READ = 5000  # the commonest

# Function words that Snowball's short lists leave out.
MORE_STOP_WORDS = {
    "en": """across almost along already also although always among another around aren behind beside
        cannot could couldn didn doesn either else etc even ever every hadn hasn haven however isn
        many might much must near neither never often one onto per quite rather several shall
        shouldn since still though three thus toward towards two unless upon via wasn weren whereas
        whether whose within without would wouldn yet""",
    "de": "beim bzw dabei dafür daher darauf dass davon drei etwa immer mehr sowie wurde wurden zwei",
    "fr": "aussi cela cet cette ces comme deux dont entre ils les leurs plus sans sous tous tout très",
    "ru": "её также это",
}
# Words about a page's make-up, and not about its subject.
LAYOUT_WORDS = {
    "en": """background caption chapter closeup courtesy credit example examples fig figure foreground gallery
        image images overview photo photograph photos picture pictures section source view
        amazon article articles blog click definition dictionary download downloads ebay encyclopedia facebook faq
        forum guide homepage imdb info link links login myspace news official online price prices product products
        profile review reviews sale shop shopping site twitter users video videos wiki wikipedia youtube""",
    "de": "abbildung beispiel beispiele bild bilder foto fotos kapitel quelle übersicht",
    "es": "capítulo ejemplo figura foto fuente imagen",
    "fr": "chapitre exemple figure image photo source",
    "ru": "глава изображение пример рис рисунок фото",
    "ja": "写真 画像 図",
    "zh": "图片 照片 记者 摄 拍摄",
}
# Units and times, which name nothing that a picture shows.
MEASURES = {
    "en": """feet foot inch inches km cm mm kg lb lbs mph ft sq meter meters metre metres kilometers kilometres
        percent degree degrees hundred hundreds thousand thousands million millions billion pixel pixels second
        seconds minute minutes hour hours day days week weeks month months year years january february march april
        june july august september october november december jan feb mar apr jun jul aug sep sept oct nov dec
        monday tuesday wednesday thursday friday saturday sunday""",
    "de": "jahr jahre jahren kilometer meter millionen pixel prozent stunde stunden tag tage uhr",
}
# Nouns that only point at something else, as in "the front of a bus", "a photo of a dog" and "South America".
POINTERS = {
    "en": """back background bottom closeup example examples fig figure figures foreground front kind kinds left lot
        lots middle part parts photo photos photograph picture pictures reason reasons right side sides thing things
        top type types view views way ways north south east west northeast northwest southeast southwest""",
    "de": "abbildung art beispiel beispiele foto fotos seite teil teile",
    "zh": "图片 照片 图为 记者 时候 方面 情况",
}
# Words that cannot end a noun phrase, by their form. The folder word_classes lists more.
NOT_NOUNS = {
    "en": re.compile(r"[a-z]{3,}(?:[^e]ed|[^fi]ly)"),
    "de": re.compile(r"[a-zäöü].*"),
    "fr": re.compile(r"\w{3,}(?:ées?|és|amment|emment)"),
    "ru": re.compile(r"\w{3,}(?:ый|ая|ое|ые|ого|ыми?|ется|ает|ют)"),
    "ja": re.compile(r".*[ぁ-ゟ]"),
    "zh": re.compile(r".|一.*"),
}


def script_of(word: str) -> str:
    """The script of a word's first letter, as Unicode names it."""
    script = unicodedata.name(word[0], "").partition(" ")[0]
    return "CJK" if script in KANA else script


@cache
def stop_words(language: str) -> frozenset[str]:
    """Function words. Snowball's lists come first, as the ISO ones also hold "fire" and "computer"."""
    listed = SNOWBALL.get(language, "").split() or stopwordsiso.stopwords(language)
    return frozenset(word.casefold() for word in [*listed, *MORE_STOP_WORDS.get(language, "").split()])


@cache
def vague_words(language: str) -> frozenset[str]:
    """Words so common that they seldom name anything by themselves."""
    return frozenset(
        word.casefold()
        for word in [*stopwordsiso.stopwords(language), *LAYOUT_WORDS.get(language, "").split()]
    )


@cache
def word_classes(language: str) -> tuple[frozenset[str], frozenset[str]]:
    """The words that are no nouns: those that may stand before one, and the others."""
    listed = files("picsense.tasks.text") / "word_classes" / f"{language}.txt"
    _, modifiers, others = listed.read_text("utf-8").split("\n\n") if listed.is_file() else ("", "", "")
    pointers, measures = (words.get(language, "").split() for words in (POINTERS, MEASURES))
    return frozenset([*modifiers.split(), *pointers]), frozenset([*others.split(), *measures]) - set(pointers)


def detect_languages(word_counts: Mapping[str, int]) -> tuple[str, ...]:
    """The languages that these words are in, commonest first; English if there are no words."""
    by_script: dict[str, Counter[str]] = defaultdict(Counter)
    for word, count in Counter(word_counts).most_common(WORDS_READ):
        if word[:1].isalpha() and script_of(word) in LANGUAGES_OF:
            by_script[script_of(word)][word.casefold()] += count
    total = sum(words.total() for words in by_script.values())
    sizes = {
        language: share * words.total()
        for script, words in by_script.items()
        if words.total() >= MIN_SCRIPT_SHARE * total
        for language, share in _shares(script, words).items()
    }
    return tuple(sorted(sizes, key=lambda language: (-sizes[language], language))) or ("en",)


def _shares(script: str, words: Counter[str]) -> dict[str, float]:
    """Each language's share of one script's words."""
    if script == "CJK":
        kana = sum(count for word, count in words.items() if unicodedata.name(word[-1], "").startswith(KANA))
        return {"ja" if kana >= MIN_KANA_SHARE * words.total() else "zh": 1.0}
    hits = _stop_word_hits(LANGUAGES_OF[script], words) or {LANGUAGES_OF[script][0]: 1}
    return {language: count / sum(hits.values()) for language, count in hits.items()}


def _stop_word_hits(languages: list[str], words: Counter[str]) -> dict[str, int]:
    """Take languages one by one, each for the stop words that those before it left unexplained."""
    hits: dict[str, int] = {}
    unexplained = set(words)
    while True:
        found = {language: unexplained & stop_words(language) for language in languages}
        counts = {language: sum(words[word] for word in found[language]) for language in languages}
        # A long list matches more by chance, so Snowball's short ones count double.
        best = max(languages, key=lambda language: counts[language] * (1 + (language in SNOWBALL)))
        too_few = hits and len(found[best]) < MIN_FURTHER_STOP_WORDS
        if too_few or counts[best] < MIN_STOP_SHARE * words.total():
            return hits
        hits[best] = counts[best]
        unexplained -= found[best]
