"""Words beside a picture that say nothing of it: a pager's, a figure's number, a credit."""

import re

from picsense.crawler.pages.addresses import PICTURE_NAME

MAX_CONTROL_LETTERS = 80
_ACTIONS = """prev previous next back forward up top home index first last older newer more read view see show
    click here enlarge zoom download share print close slideshow thumbnails
    zurück weiter vorherige[rs]? nächste[rs]? übersicht mehr précédente? suivante? retour accueil
    anterior siguiente volver próxim[ao] seguinte voltar precedente successiv[ao] indietro avanti vorige volgende
    назад впер[её]д далее предыдущ\\w+ следующ\\w+ 前へ 次へ 戻る [上下]一[页頁张張篇] 返回 이전 다음"""
_OBJECTS = (
    "to of the all full size larger original photo picture image page post entry gallery bild seite foto"
)
ACTION = re.compile("|".join(_ACTIONS.split()), re.IGNORECASE)
OBJECT = re.compile("|".join(_OBJECTS.split()), re.IGNORECASE)
WORD = re.compile(r"[^\W\d_]+")
FIGURE_NUMBER = re.compile(
    r"^(?:fig(?:ure|ura|uur|\.)?|abb(?:ildung|\.)|рис(?:унок|\.)|[图圖図])\s*[A-Z]?\.?\d{1,3}(?:[.\-–]\d{1,3})*+[a-z]?"
    r"(?:[.:]\s*|\s+[-–—]\s+|\s+(?=(?-i:[^a-z\d])))|^(?:image|photo|picture|bild|foto)$",
    re.IGNORECASE,
)
FOOTNOTE_MARK = re.compile(r"\[\d{1,3}\]")
TAG = re.compile(r"</?(?:a|b|br|div|em|i|p|span|strong)(?:\s[^<>]*)?/?>", re.IGNORECASE)
CREDIT_LINE = re.compile(
    r"\(?(?:©|(?:sources?|credits?|(?:all )?photos?|foto|bild|quelle) ?:|(?:photo|image|map) (?:by|courtesy)\b"
    r"|credit(?-i:(?![a-z ]))|[^/]{3,40}(?:/[^/]{2,40})?/ ?(?:getty(?: images)?|reuters|afp|ap|epa|dpa|alamy)\)?$)",
    re.IGNORECASE,
)


def is_control(text: str) -> bool:
    """Whether a link's text only says where it leads, as "« Previous | 3 of 20 | Next »" does."""
    words = WORD.findall(text) if len(text) <= MAX_CONTROL_LETTERS else []
    actions = [word for word in words if not OBJECT.fullmatch(word)]
    return bool(actions) and all(map(ACTION.fullmatch, actions))


def without_number(caption: str) -> str:
    return FIGURE_NUMBER.sub("", caption)


def plain_label(attribute: str) -> str:
    """An `alt` or a `title`, which publishing systems fill with markup, or with the file's name."""
    label = without_number(" ".join(TAG.sub(" ", attribute).split()))
    return "" if PICTURE_NAME.search(label) and " " not in label else label
