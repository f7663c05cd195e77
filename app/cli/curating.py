"""The commands for sets, names and undoing."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from picsense.cli.common import CollectionOption, JsonOption, answer, counted, open_collection, say, shortened
from picsense.storage.errors import UsageError
from picsense.tasks.choices import Verdict

if TYPE_CHECKING:
    from picsense.collection import Collection
    from picsense.results import Card
    from picsense.storage.journal import Change
    from picsense.tasks.curation.marks import Marks
    from picsense.tasks.search.edits import Edit

QueryOption = Annotated[str | None, Option("--query", "-q", help="What matches this query.")]
SenseOption = Annotated[list[str] | None, Option(metavar="LABEL", help="Only this sense of the query.")]
TopicOption = Annotated[list[int] | None, Option(metavar="ID", help="What is in this topic.")]


def sets(
    rename: Annotated[tuple[str, str] | None, Option(metavar="SET NAME", help="Rename a set.")] = None,
    merge: Annotated[
        tuple[str, str] | None, Option(metavar="SET INTO", help="Merge a set into another.")
    ] = None,
    delete: Annotated[str | None, Option(metavar="SET", help="Delete a set; its images stay.")] = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the named sets, or rename, merge or delete one."""

    def show(found: list[Marks]) -> None:
        say("\n".join(map(_tally, found)) or "There is no set yet; `picsense mark` or the web app makes one.")

    opened = open_collection(collection)
    opened.status()
    if rename:
        opened.sets[rename[0]].rename(rename[1])
    if merge:
        opened.sets[merge[0]].merge(merge[1])
    if delete:
        opened.sets[delete].delete()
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
    origin: Annotated[str | None, Option("--from", metavar="SET", help="Move them out of this set.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List the images, and mark none.")] = False,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Keep images in a set, or reject them. A rejected image is kept only when it is named by id."""
    opened = open_collection(collection)
    target = opened.sets[name]
    if not (images or query or topic or likely):
        raise UsageError("Say which images: ids, --query, --topic or --likely.")
    if origin and verdict != "keep":
        raise UsageError("Images are moved with keep, as in `picsense mark NEW keep ID --from OLD`.")
    found = _selected(opened, query, sense, topic) if query or sense or topic else []
    found += [one.id for one in target.suggest() if one.likely] if likely else []
    if origin:
        held = set(opened.sets[origin].marks().kept)
        found = [image for image in found if image in held]
    standing = set(found) & target.rejections() if verdict == "keep" else set()
    ids = list(dict.fromkeys([*(images or ()), *(image for image in found if image not in standing)]))
    if dry_run:
        answer(opened.cards(ids), as_json, lambda cards: _preview(cards, verdict))
        return
    if origin:
        opened.sets[origin].move(ids, name)
    elif verdict == "keep":
        target.keep(ids, overrule=True)
    else:
        getattr(target, verdict)(ids)
    spared = f" You had rejected {len(standing):,} of these, which stay so." if standing else ""
    answer(target.marks(), as_json, lambda marks: say(_tally(marks) + (spared and f".{spared}")))


def edits(
    query: Annotated[
        str | None, Argument(help="Those of this query's senses, rather than of topics.")
    ] = None,
    take_back: Annotated[str | None, Option(metavar="ID", help="Drop this name or merge.")] = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """List your names and merges, or take one back."""

    def show(found: list[Edit]) -> None:
        lines = (f"{one.id}  {'Merged into' if one.merged else 'Renamed to'} {one.name}" for one in found)
        say("\n".join(lines) or "Nothing is named or merged.")

    opened = open_collection(collection)
    if take_back:
        opened.edits.take_back(take_back)
    answer(opened.edits.applied(query), as_json, show)


def undo(
    change: Annotated[int | None, Argument(help="A change's number; else the latest.")] = None,
    listing: Annotated[bool, Option("--list", help="List the changes, and undo none.")] = False,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back a mark, name, merge, ban or label."""
    nothing = "There is nothing to undo."

    def show(changes: list[Change]) -> None:
        say("\n".join(f"{one.number:>5}  {one.description}" for one in changes) or nothing)

    opened = open_collection(collection)
    if listing:
        answer(opened.journal.changes(), as_json, show)
    else:
        undone = opened.undo(change)
        answer({"undone": undone}, as_json, lambda _: say(f"Undid: {undone}" if undone else nothing))


def _selected(
    collection: Collection, query: str | None, senses: list[str] | None, topics: list[int] | None
) -> list[str]:
    from picsense.tasks.export.selection import Selection
    from picsense.tasks.export.settings import ExportSettings

    settings = ExportSettings(query=query, senses=senses or [], topics=topics or [], classes="none")
    return list(Selection(collection.view.snapshot, collection.journal, settings).pictures())


def _preview(cards: list[Card], verdict: Verdict) -> None:
    for card in cards:
        say(f"{card.id}  {shortened(f'{card.name}  {card.caption}')}")
    say(f"This would {verdict} {counted(len(cards), 'image')}.")


def _tally(marks: Marks) -> str:
    return f"{marks.name}: {len(marks.kept):,} kept, {len(marks.rejected):,} rejected"
