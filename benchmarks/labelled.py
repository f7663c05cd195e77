"""Turns the public data sets into the tables that `picsense evaluate` and `picsense run` take.

python -m benchmarks.labelled DATA OUT
"""

import csv
import html
import json
import re
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

SENSE_SETS = ("ambient", "moresque", "semeval2013")
PICTURE_SETS = ("pascal-sentences", "news-zh", "caltech101", "corel1k")
CLUTTER = "BACKGROUND_Google"
CAPTION_QUERIES = ("white", "black", "red", "blue", "brown", "green", "small", "large", "sitting", "standing")
FILES_A_WORD = range(5, 200)

Row = dict[str, str]


def write_table(path: Path, rows: Iterable[Row]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def label_rows(folder: Path) -> list[Row]:
    with (folder / "labels.csv").open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table))


def sense_rows(folder: Path) -> list[Row]:
    """A result has a sense only if its judges gave it exactly one, and that is no catch-all."""

    def table(name: str) -> list[list[str]]:
        lines = (folder / f"{name}.txt").read_bytes().decode().split("\n")[1:]
        return [[*line.rstrip("\r").split("\t"), "", "", ""][:4] for line in lines if line.strip()]

    def plain(text: str) -> str:
        return " ".join(re.sub("</?b>", "", html.unescape(html.unescape(text))).split())

    queries = {number: text.replace("_", " ") for number, text, *_ in table("topics")}
    named = {sense: text for sense, text, *_ in table("subTopics") if not re.match(r"Other\b", text)}
    judged = defaultdict(set)
    for sense, result, *_ in table("STRel"):
        judged[result].add(sense)
    sole = {result: min(own) for result, own in judged.items() if len(own) == 1 and own <= named.keys()}
    return [
        {"query": queries[result.partition(".")[0]], "id": result, "title": plain(title), "text": plain(text)}
        | {"sense": sole.get(result, ""), "meaning": named.get(sole.get(result), "")}
        for result, _, title, text in table("results")
    ]


def picture_table(folder: Path, out: Path, rows: list[Row] | None = None) -> Path:
    """It serves as a source and as its labels, as `run` never takes a label for text."""
    rows = rows or label_rows(folder)
    out.mkdir(parents=True, exist_ok=True)
    for row in rows:
        shutil.copyfile(folder / "images" / row["file"], out / row["file"])
    return write_table(
        out / "labels.jsonl", (row | {"label": row["label"].replace(CLUTTER, "")} for row in rows)
    )


def caption_rows(folder: Path) -> list[Row]:
    """Results for some caption words, with each photo's class as its sense. Every third has no other text."""
    rows = [
        (word, row, found[0].strip())
        for word in CAPTION_QUERIES
        for row in label_rows(folder)
        if (found := re.search(rf"[^|]*\b{word}\b[^|]*", row["text"]))
    ]
    return [
        {
            "query": word,
            "id": row["file"],
            "text": text if number % 3 else word,
            "file": row["file"],
            "sense": row["label"],
            "meaning": row["label"],
        }
        for number, (word, row, text) in enumerate(rows)
    ]


def nameless_site(folder: Path, out: Path) -> dict[str, str]:
    """Copy a flat site with its pictures under numbers, as their names give labels away. Returns the new names."""
    pictures = sorted(
        {row["file"] for row in label_rows(folder)}
        & {p.relative_to(folder / "site").as_posix() for p in (folder / "site").rglob("*")}
    )
    names = {path: f"{number}{Path(path).suffix}" for number, path in enumerate(pictures)}
    out.mkdir(parents=True, exist_ok=True)
    for path, name in names.items():
        shutil.copyfile(folder / "site" / path, out / name)
    for page in (folder / "site").glob("*.html"):
        text = re.sub(
            r'(?<=src=")[^"]+|(?<=href=")[^"]+',
            lambda link: names.get(link[0], link[0]),
            page.read_text("utf-8"),
        )
        (out / page.name).write_text(text, "utf-8")
    return names


def name_word_rows(names: dict[str, str]) -> list[Row]:
    """A picture is relevant to each word that its author put in its file name."""
    words = {name: set(re.findall("[a-z]{4,}", Path(path).stem.lower())) for path, name in names.items()}
    counts = Counter(word for own in words.values() for word in own)
    return [
        {"file": name, "label": word}
        for name, own in words.items()
        for word in sorted(own)
        if counts[word] in FILES_A_WORD
    ]


def chapter_rows(folder: Path, names: dict[str, str]) -> list[Row]:
    rows = [row for row in label_rows(folder) if row["file"] in names and int(row["pages_using_file"]) <= 5]
    return [{"file": names[row["file"]], "label": row["label"]} for row in rows]


def main(data: Path, out: Path) -> None:
    senses = {name: sense_rows(data / name) for name in SENSE_SETS}
    for name, rows in senses.items():
        write_table(out / f"{name}.jsonl", rows)
    write_table(
        out / "all-senses.jsonl",
        (
            row | {"query": f"{row['query']}{'.' * place}"}
            for place, rows in enumerate(senses.values())
            for row in rows
        ),
    )
    for name in PICTURE_SETS:
        picture_table(data / name, out / name)
    write_table(out / "pascal-sentences" / "queries.jsonl", caption_rows(data / "pascal-sentences"))
    write_table(out / "gimp-names.jsonl", name_word_rows(nameless_site(data / "site-gimp-en", out / "gimp")))
    geography = data / "site-geography"
    write_table(
        out / "geography-chapters.jsonl", chapter_rows(geography, nameless_site(geography, out / "geography"))
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
