"""What a run leaves in the Prefect UI."""

import os
import re
from collections.abc import Iterable, Mapping
from itertools import starmap

from prefect.artifacts import create_markdown_artifact

from picsense.flows.up import WEB_ADDRESS

USUAL_WEB_ADDRESS = "http://127.0.0.1:8765/"
MOST_LINES = 20


def leave_artifact(key: str, sections: Mapping[str, Mapping[str, object] | Iterable[str]]) -> None:
    lines = [f"[Open the web app]({os.environ.get(WEB_ADDRESS, USUAL_WEB_ADDRESS)})"]
    for title, section in sections.items():
        items = list(starmap(_line, section.items()) if isinstance(section, Mapping) else section)
        lines += [f"\n## {title}\n", *(f"- {_plain(item)}" for item in items[:MOST_LINES])] if items else []
    create_markdown_artifact("\n".join(lines), key=f"picsense-{key}")


def _line(name: str, value: object) -> str:
    return f"{name}: {'; '.join(value) if isinstance(value, list) else value}"


def _plain(text: str) -> str:
    """Crawled text must not become links, pictures or HTML."""
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"&#{ord(mark[0])};", " ".join(text.split()))
