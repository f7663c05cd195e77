"""The command that lists and splits families of near-duplicates."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from picsense.cli.common import CollectionOption, JsonOption, answer, counted, open_collection, printable, say
from picsense.tasks.choices import Strictness

if TYPE_CHECKING:
    from picsense.storage.families import Family


def duplicates(
    split: Annotated[
        list[str] | None, Option(metavar="ID", help="Take this image out of its family, for good.")
    ] = None,
    strictness: Annotated[
        Strictness | None,
        Option(
            help="strict joins only resized or recompressed copies; normal (the default) also cropped, turned, "
            "grey, brightened or watermarked ones; loose also filtered or retouched photos. It is remembered."
        ),
    ] = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the families of near-duplicates, each with its best copy first."""
    opened = open_collection(collection)
    if split:
        opened.split_family(*split, apply=False)
    if strictness or opened.splits_pending():
        opened.find_duplicates(strictness)
    answer(opened.duplicates(), as_json, _show)


def _show(families: list[Family]) -> None:
    for family in families:
        seen = set()
        for file in family.files:
            kind = "identical" if file.id in seen else "best" if file.id == family.id else "copy"
            say(f"{file.id}  {kind:<9}  {file.width:>5}×{file.height:<5}  {printable(file.path or file.url)}")
            seen.add(file.id)
        say()
    extra = sum(len(family.files) - 1 for family in families)
    say(
        f"{counted(extra, 'duplicate')} of {counted(len(families), 'picture')}."
        if families
        else "No duplicates."
    )
