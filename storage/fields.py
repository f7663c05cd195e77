"""What each of the query language's filters looks at, and which values make sense for it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from urllib.parse import urlsplit

COLOURS = (
    "black", "grey", "white", "brown", "red", "orange", "yellow", "green", "teal", "blue", "purple", "pink"
)  # fmt: skip
SPELLINGS = {"gray": "grey", "jpg": "jpeg", "tif": "tiff", "heif": "heic", "odd_shape": "odd-shape"}
WIDTHS = """CASE WHEN value >= 1200 THEN '>=1200' WHEN value >= 600 THEN '>=600'
    WHEN value >= 300 THEN '>=300' ELSE '<300' END"""


@dataclass(frozen=True)
class Field:
    """What a filter looks at. In its SQL, $value is the filter's value."""

    values: str
    """Gives (entry, value), any number of times an entry."""
    test: str = "lower(nfc_normalize(value)) = lower(nfc_normalize($value))"
    read: Callable[[str], str] = str
    """Gives a typed value its stored spelling. A ValueError says what the filter takes."""
    ordered: bool = False
    """Its value may follow < or >, which go in the test's {}."""
    expected: str = ""
    """A pattern for the values that are no mistake even where no image has them."""
    listed: bool = True
    """Its values are offered as choices, in the form that `facet` gives them."""
    facet: str = "value"


def did_you_mean(typed: str, choices: Sequence[str]) -> str:
    """A clause for a message, or nothing if no choice is near."""
    spelt = {choice.lower(): choice for choice in choices}
    return "".join(
        f" (did you mean {spelt[near]}?)" for near in get_close_matches(typed.lower(), spelt, 1, 0.7)
    )


def _of_best_copy(value: str) -> str:
    return f"SELECT entry, {value} AS value FROM images WHERE duplicate_of IS NULL"


def _of_any_file(value: str) -> str:
    return f"SELECT entry, {value} AS value FROM samples JOIN (SELECT id AS image, entry FROM images) USING (image)"


def _one_of(expression: str, *choices: str) -> Field:
    def read(typed: str) -> str:
        value = typed.lower().lstrip(".")
        if (value := SPELLINGS.get(value, value)) not in choices:
            raise ValueError(f"{', '.join(choices[:-1])} or {choices[-1]}{did_you_mean(value, choices)}")
        return value

    return Field(_of_best_copy(expression), "value = $value", read, expected=".*")


def _pixels(side: str, facet: str = "") -> Field:
    def read(typed: str) -> str:
        if not (number := re.fullmatch(r"([0-9]{1,9})(?:px)?", typed)):
            raise ValueError(f"a number of pixels, as in {side}:>800")
        return number[1]

    return Field(
        _of_best_copy(side), "value {} $value::INTEGER", read, True, ".*", listed=bool(facet), facet=facet
    )


def _date(typed: str) -> str:
    try:
        if not re.fullmatch(r"[0-9]{4}([-/][0-9]{1,2}){0,2}", typed):
            raise ValueError(typed)
        parts = [int(part) for part in re.split("[-/]", typed)]
        return date(*[*parts, 1, 1][:3]).isoformat()[: 1 + 3 * len(parts)]
    except ValueError:
        raise ValueError("a year, month or day of the calendar, as in date:>=2020-05") from None


def _host(typed: str) -> str:
    address = urlsplit(typed if "//" in typed else f"//{typed}")
    if not address.hostname or address.path.strip("/"):
        raise ValueError("a host's name, as in site:example.org")
    return f"[{address.hostname}]" if ":" in address.hostname else address.hostname


def _topic(typed: str) -> str:
    if not re.fullmatch("[0-9]+", typed):
        raise ValueError("a topic's number, as in topic:3; `picsense topics` lists them")
    return typed


def _path(typed: str) -> str:
    return typed.replace("\\", "/").removeprefix("./").strip("/")


# Whole parts of a path or address, anywhere in it.
WITHIN_PATH = (
    "contains('/' || lower(nfc_normalize(value)) || '/', '/' || lower(nfc_normalize($value)) || '/')"
)
# The labels that the user has assigned, which replace those of the files.
ASSIGNED = """WITH assigned AS (
    SELECT entry, value ->> '$' AS value FROM json_each($assigned) JOIN images ON images.id = key
) FROM assigned UNION ALL FROM ({}) ANTI JOIN assigned USING (entry)"""
FIELDS = {
    "label": Field(ASSIGNED.format(_of_any_file("label"))),
    "split": Field(_of_any_file("split")),
    "source": Field(
        "SELECT entry, source AS value FROM sightings JOIN images ON id = image", WITHIN_PATH, _path
    ),
    "folder": Field(_of_any_file("nullif(regexp_extract(path, '(.*)/', 1), '')"), WITHIN_PATH, _path),
    "site": Field("SELECT entry, unnest(sites) AS value FROM images", "within(value, $value)", _host),
    "flag": _one_of("unnest(flags)", "blurry", "dark", "blank", "tiny", "odd-shape"),
    "shape": _one_of("shape", "landscape", "portrait", "square"),
    "colour": _one_of("colour", *COLOURS),
    "format": _one_of(
        "lower(format)", "jpeg", "png", "webp", "gif", "avif", "heic", "jxl", "tiff", "bmp", "ico", "svg"
    ),
    "license": Field(
        _of_best_copy("license"),
        "starts_with(plain_name(value) || ' ', plain_name($value) || ' ')",
        expected=r"unknown|public.domain|cc0.*|cc.by(.(nc|nd|sa))*(.\d.*)?",
    ),
    "topic": Field("SELECT entry, topic::VARCHAR AS value FROM topic_images", read=_topic, listed=False),
    "width": _pixels("width", WIDTHS),
    "height": _pixels("height"),
    "date": Field(
        f"{_of_best_copy('date')} UNION ALL SELECT entry, time FROM captures JOIN images ON id = image",
        "left(value, length($value)) {} $value",
        _date,
        ordered=True,
        expected=".*",
        facet="left(value, 4)",
    ),
}
# A user's own column, whose JSON pointer is $column. A list gives each of its items, and numbers compare as numbers.
COLUMN = Field(
    f"""SELECT entry, unnest(if(json_type(value) = 'ARRAY', value ->> '$[*]', [value ->> '$'])) AS value
    FROM ({_of_any_file("columns -> $column")})""",
    """if(TRY_CAST($value AS DOUBLE) IS NULL OR '{0}' = '=',
    lower(nfc_normalize(value)) {0} lower(nfc_normalize($value)),
    TRY_CAST(value AS DOUBLE) {0} TRY_CAST($value AS DOUBLE))""",
    ordered=True,
)
ALIASES = {"color": "colour", "licence": "license"}
FILTER_NAMES = (*FIELDS, *ALIASES)
