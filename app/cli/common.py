"""The options and the output that commands share."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from picsense.tasks.choices import Features

if TYPE_CHECKING:
    from picsense.collection import Collection


CollectionOption = Annotated[
    Path | None,
    Option(
        "--collection",
        "-c",
        metavar="DIR",
        help="The collection's folder; else $PICSENSE_COLLECTION, else ./picsense-collection.",
    ),
]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
FeaturesOption = Annotated[
    Features | None,
    Option(
        help="neural (the default) adds small pretrained models to the papers' features; paper needs none."
    ),
]
AllowHostOption = Annotated[
    list[str] | None,
    Option("--allow-host", metavar="HOST[:PORT]", help="A private host that may be contacted."),
]
RootOption = Annotated[
    Path | None, Option(metavar="DIR", help="Where a table's files may lie, if not under its own folder.")
]

# Crawled text must not steer a terminal or reorder its lines.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def open_collection(folder: Path | None) -> Collection:
    from picsense.collection import Collection

    return Collection(folder)


def given(**options: object) -> dict[str, object]:
    """The options that were typed."""
    return {name: value for name, value in options.items() if value is not None}


def say(text: str = "") -> None:
    print(_CONTROLS.sub(" ", text))


def printable(text: str) -> str:
    """On one line."""
    return " ".join(_CONTROLS.sub(" ", text).split())


def complain(text: str) -> None:
    print(printable(text), file=sys.stderr)


def answer[T](result: T, as_json: bool, show: Callable[[T], object]) -> None:
    if as_json:
        from pydantic_core import to_json

        sys.stdout.buffer.write(to_json(result) + b"\n")
    else:
        show(result)
    sys.stdout.flush()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, width: int = 80) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 1] + "…"
