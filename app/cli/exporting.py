"""The commands that get data out: datasets, and the results of SQL."""

import math
import re
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from picsense.cli.common import (
    CollectionOption,
    JsonOption,
    answer,
    counted,
    given,
    open_collection,
    printable,
    say,
)
from picsense.cli.curating import QueryOption, SenseOption, TopicOption
from picsense.storage.errors import UsageError
from picsense.tasks.choices import Classes, Format

if TYPE_CHECKING:
    from picsense.storage.exported import Export
    from picsense.tasks.export.plan import ExportPlan
    from picsense.tasks.export.write import ExportSummary

MOST_LISTED = 8  # of the images left out for one reason; the manifest has all


def export(
    out: Annotated[Path, Argument(help="A new or empty folder, or an earlier export to replace.")],
    format: Annotated[Format | None, Option(help="By default, folders.")] = None,
    query: QueryOption = None,
    sense: SenseOption = None,
    topic: TopicOption = None,
    set_name: Annotated[
        list[str] | None, Option("--set", metavar="NAME", help="What this set keeps.")
    ] = None,
    without_rejected_in: Annotated[
        list[str] | None, Option(metavar="SET", help="Leave out what this set rejects.")
    ] = None,
    mentions: Annotated[
        bool | None, Option("--mentions", help="Also what only lies near the query's words.")
    ] = None,
    classes: Annotated[
        Classes | None, Option(help="By default: the sets, topics or query asked for, else your labels.")
    ] = None,
    limit: Annotated[
        int | None, Option(help="Sort this many of the query's results into senses (1,000).")
    ] = None,
    license: Annotated[
        list[str] | None, Option(metavar="NAME", help='Only this licence; "known" is any that grants reuse.')
    ] = None,
    without: Annotated[
        list[str] | None, Option(metavar="FLAG", help="Leave out blurry, dark, blank, tiny or odd-shape.")
    ] = None,
    sample: Annotated[int | None, Option(metavar="N", help="Take N images, as varied as can be.")] = None,
    size: Annotated[int | None, Option(metavar="PIXELS", help="Shrink to this longer side.")] = None,
    splits: Annotated[
        str | None, Option(metavar="80,10,10", help="Shares of train, validation and test.")
    ] = None,
    resplit: Annotated[
        bool | None, Option("--resplit", help="Let the shares replace your own splits.")
    ] = None,
    seed: Annotated[int | None, Option(help="The seed for the sample and the splits.")] = None,
    keep_copies: Annotated[bool | None, Option("--keep-copies", help="Take near-duplicates too.")] = None,
    keep_metadata: Annotated[
        bool | None, Option("--keep-metadata", help="Keep GPS, local paths and the tokens of addresses.")
    ] = None,
    embeddings: Annotated[
        bool | None, Option("--embeddings", help="Add a NumPy array, and a Parquet column.")
    ] = None,
    title: Annotated[str | None, Option(help="A gallery's title.")] = None,
    manifest: Annotated[
        Path | None, Option("--from", metavar="MANIFEST", help="Write an earlier export again.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what it would write, and write nothing.")] = False,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a dataset or a static gallery, with sources, captions and licences."""
    settings = given(
        format=format,
        query=query,
        senses=sense,
        topics=topic,
        sets=set_name,
        without_rejected_in=without_rejected_in,
        mentions=mentions,
        classes=classes,
        limit=limit,
        licenses=license,
        without=without,
        sample=sample,
        size=size,
        splits=re.split("[,/:]", splits.replace("%", "")) if splits else None,
        resplit=resplit,
        seed=seed,
        keep_copies=keep_copies,
        keep_metadata=keep_metadata,
        embeddings=embeddings,
        title=title,
    )
    if dry_run and manifest:
        raise UsageError("A manifest says itself what it holds; leave out --dry-run.")
    if dry_run:
        answer(open_collection(collection).plan_export(**settings), as_json, _show_plan)
    else:
        answer(open_collection(collection).export(out, manifest, **settings), as_json, _show_export)


def exports(collection: CollectionOption = None, as_json: JsonOption = False) -> None:
    """List what has been exported."""

    def show(found: list[Export]) -> None:
        for one in found:
            moved = "" if one.present else " (no longer there)"
            say(f"{one.time}  {counted(one.images, 'image')}  {one.folder}{moved}")
        if not found:
            say("Nothing has been exported.")

    answer(open_collection(collection).exports(), as_json, show)


def sql(
    query: Annotated[str, Argument(help="One query in DuckDB's SQL; SHOW TABLES lists the tables.")],
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a read-only query, which sees marks and labels too. Rows are printed with tabs between the cells."""
    from picsense.tasks.curation.sql import query_result

    opened = open_collection(collection)
    with query_result(opened.view.snapshot.db, opened.journal, query) as result:
        names, rows = result.columns, [list(map(_plain, row)) for row in result.fetchall()]
    if as_json and (repeated := [name for name, uses in Counter(names).items() if uses > 1]):
        raise UsageError(f"Two columns are named {repeated[0]}; rename one with AS.")

    def show(_: object) -> None:
        for row in (names, *rows):
            print(*(printable("" if cell is None else str(cell)) for cell in row), sep="\t")

    answer([dict(zip(names, row, strict=True)) for row in rows], as_json, show)


def _plain(cell: object) -> object:
    """As JSON can hold it."""
    if isinstance(cell, list | tuple):
        return list(map(_plain, cell))
    if isinstance(cell, dict):
        return {name: _plain(value) for name, value in cell.items()}
    if isinstance(cell, float) and not math.isfinite(cell):
        return None
    return cell.hex() if isinstance(cell, bytes) else float(cell) if isinstance(cell, Decimal) else cell


def _show_plan(plan: ExportPlan) -> None:
    say(f"This would write {counted(plan.images, 'image')}.")
    for name, splits in plan.classes.items():
        say(
            f"{name or 'no label'}: {', '.join(f'{size:,} {split}'.strip() for split, size in splits.items())}"
        )
    _show_omissions(plan.left_out, plan.notes)


def _show_export(summary: ExportSummary) -> None:
    say(f"Wrote {counted(summary.images, 'image')} to {summary.folder}.")
    for sizes in filter(None, (summary.classes, summary.splits)):
        say("; ".join(f"{name or 'no label'} ({size:,})" for name, size in sizes.items()))
    _show_omissions(summary.left_out, summary.notes)


def _show_omissions(left_out: dict[str, list[str]], notes: list[str]) -> None:
    for why, ids in left_out.items():
        say(f"Left out {len(ids):,}: {why}" + (f" ({', '.join(ids)})." if len(ids) <= MOST_LISTED else "."))
    for note in notes:
        say(note)
