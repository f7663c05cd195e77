"""The commands that turn clusters into a dataset."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from picsense.cli.common import CollectionOption, JsonOption, answer, counted, given, open_collection, say
from picsense.storage.errors import UsageError
from picsense.tasks.choices import Classes, Format, Verdict

if TYPE_CHECKING:
    from picsense.collection import Collection
    from picsense.tasks.curation.marks import Marks
    from picsense.tasks.export.write import ExportSummary

QueryOption = Annotated[str | None, Option("--query", "-q", help="What matches this query.")]
SenseOption = Annotated[list[str] | None, Option(metavar="LABEL", help="Only this sense of the query.")]
TopicOption = Annotated[list[int] | None, Option(metavar="ID", help="What is in this topic.")]


def sets(collection: CollectionOption = None, as_json: JsonOption = False) -> None:
    """List the named sets."""

    def show(found: list[Marks]) -> None:
        say("\n".join(map(_tally, found)) or "There is no set yet; `picsense mark` or the web app makes one.")

    opened = open_collection(collection)
    opened.status()
    answer([one.marks() for one in opened.sets], as_json, show)


def mark(
    name: Annotated[str, Argument(metavar="SET", help="The set's name; it is made if need be.")],
    verdict: Annotated[Verdict, Argument(metavar="keep|reject|unmark")],
    images: Annotated[list[str] | None, Argument(metavar="[ID]...", help="Images, by id.")] = None,
    query: QueryOption = None,
    sense: SenseOption = None,
    topic: TopicOption = None,
    likely: Annotated[
        bool, Option("--likely", help="The unmarked images that are like the kept ones.")
    ] = False,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Keep images in a set, or reject them."""
    opened = open_collection(collection)
    target = opened.sets[name]
    if not (images or query or topic or likely):
        raise UsageError("Say which images: ids, --query, --topic or --likely.")
    ids = [*(images or ()), *(_selected(opened, query, sense, topic) if query or sense or topic else ())]
    getattr(target, verdict)([*ids, *(one.id for one in (target.suggest() if likely else ()) if one.likely)])
    answer(target.marks(), as_json, lambda marks: say(_tally(marks)))


def undo(collection: CollectionOption = None, as_json: JsonOption = False) -> None:
    """Take back the latest mark, name, merge or ban."""
    undone = open_collection(collection).undo()
    answer(
        {"undone": undone},
        as_json,
        lambda _: say(f"Undid: {undone}" if undone else "There is nothing to undo."),
    )


def export(
    out: Annotated[Path, Argument(help="A new or empty folder, or an earlier export to replace.")],
    format: Annotated[Format, Option()] = "folders",
    query: QueryOption = None,
    sense: SenseOption = None,
    topic: TopicOption = None,
    set_name: Annotated[
        list[str] | None, Option("--set", metavar="NAME", help="What this set keeps.")
    ] = None,
    classes: Annotated[
        Classes | None,
        Option(help="By default: sets, else topics, else senses."),
    ] = None,
    limit: Annotated[
        int | None, Option(help="Sort this many of the query's results into senses (1,000).")
    ] = None,
    license: Annotated[
        list[str] | None, Option(metavar="NAME", help='Only this licence, or any "known".')
    ] = None,
    without: Annotated[
        list[str] | None, Option(metavar="FLAG", help="Leave out blurry, dark, blank, tiny or odd-shape.")
    ] = None,
    sample: Annotated[int | None, Option(metavar="N", help="Take N images, as varied as can be.")] = None,
    size: Annotated[int | None, Option(metavar="PIXELS", help="Shrink to this longer side.")] = None,
    splits: Annotated[
        str | None, Option(metavar="80,10,10", help="Shares of train, validation and test.")
    ] = None,
    seed: Annotated[int | None, Option(help="The seed for the sample and the splits.")] = None,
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
        classes=classes,
        limit=limit,
        licenses=license,
        without=without,
        sample=sample,
        size=size,
        splits=splits.split(",") if splits else None,
        seed=seed,
    )
    answer(open_collection(collection).export(out, **settings), as_json, _show_export)


def _selected(
    collection: Collection, query: str | None, senses: list[str] | None, topics: list[int] | None
) -> list[str]:
    from picsense.tasks.export.selection import Selection
    from picsense.tasks.export.settings import ExportSettings

    settings = ExportSettings(query=query, senses=senses or [], topics=topics or [], classes="none")
    return list(Selection(collection.view.snapshot, collection.journal, settings).labels())


def _tally(marks: Marks) -> str:
    return f"{marks.name}: {len(marks.kept):,} kept, {len(marks.rejected):,} rejected"


def _show_export(summary: ExportSummary) -> None:
    say(f"Wrote {counted(summary.images, 'image')} to {summary.folder}.")
    for sizes in filter(None, (summary.classes, summary.splits)):
        say("; ".join(f"{name} ({size:,})" for name, size in sizes.items()))
    for note in summary.notes:
        say(note)
