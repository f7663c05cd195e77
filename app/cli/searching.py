"""The commands that show how images are organised."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from picsense.cli.common import (
    AllowHostOption,
    CollectionOption,
    FeaturesOption,
    JsonOption,
    RootOption,
    answer,
    complain,
    counted,
    given,
    open_collection,
    say,
    shortened,
)

if TYPE_CHECKING:
    from picsense.collection import Collection
    from picsense.results import Groups, Neighbour, SearchResult, Topics

QUERY_HELP = 'Words, "phrases", AND, OR, NOT, brackets, and filters such as site:example.org or width:>800.'
SHOWN_IMAGES = 5
SHOWN_TERMS = 8
SHOWN_OUTLIERS = 30

SensesOption = Annotated[
    int | None, Option(min=1, help="Find at most this many senses; by default the results decide.")
]


def search(
    query: Annotated[list[str], Argument(metavar="QUERY", help=QUERY_HELP)],
    limit: Annotated[int, Option(help="Organise at most this many results.")] = 1000,
    senses: SensesOption = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rank images, and sort them into senses, key phrases and visual groups."""
    opened = open_collection(collection)

    def show(result: SearchResult) -> None:
        _show_senses(result)
        if result.images:
            say("\nBest matches")
            _show_images(opened, result.images[:SHOWN_IMAGES])
        if result.total_mentions:
            near = counted(result.total_mentions, "mention")
            say(
                f"\n{near}: pictures that only lie near the words. Add mentions:yes to the query to take them in."
            )

    answer(opened.search(" ".join(query), limit, senses), as_json, show)


def cluster(
    table: Annotated[
        Path,
        Argument(help="Columns: query, id, title, text (or snippet, or body) and maybe file or image_url."),
    ],
    senses: SensesOption = None,
    ban: Annotated[
        list[str] | None, Option(metavar="PHRASE", help="A phrase that no label may have.")
    ] = None,
    features: FeaturesOption = None,
    allow_host: AllowHostOption = None,
    root: RootOption = None,
    as_json: JsonOption = False,
) -> None:
    """Organise someone else's search results; needs no collection."""
    from picsense.clustering import cluster

    def show(results: Sequence[SearchResult]) -> None:
        for number, result in enumerate(results):
            say("\n" * bool(number) + "=" * 40)
            _show_senses(result, "result")

    scope: dict[str, Any] = given(allow_hosts=allow_host, root=root)
    results = cluster(table, features or "neural", senses=senses, banned=ban or (), **scope)
    for note in results[0].notes:
        complain(note)
    answer(results, as_json, show)


def topics(collection: CollectionOption = None, as_json: JsonOption = False) -> None:
    """List the collection's topics."""

    def show(found: Topics) -> None:
        if not found:
            say("The collection has too little text for topics; try `picsense groups`.")
        for topic in found:
            say(f"{topic.id:>3}  {topic.label} ({counted(topic.size, 'image')})")
            say("     " + ", ".join(term.term for term in topic.terms[:SHOWN_TERMS]))

    answer(open_collection(collection).topics(None if as_json else 0), as_json, show)


def groups(
    query: Annotated[list[str] | None, Argument(metavar="[QUERY]", help=QUERY_HELP)] = None,
    count: Annotated[int | None, Option(min=1, help="How many groups; by default the data decide.")] = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Group the whole collection, or a query's results, by look."""
    opened = open_collection(collection)

    def show(found: Groups) -> None:
        say(f"{counted(len(found.groups), 'group')} and {counted(len(found.outliers), 'outlier')}")
        typical = opened.cards([group.images[0] for group in found.groups])
        for group, card in zip(found.groups, typical, strict=True):
            about = shortened(card.caption or card.name, 40)
            say(f"{counted(len(group.images), 'image'):>14}  {group.label:<24} like {card.id}  {about}")
        if found.outliers:
            say("\nOutliers")
            _show_images(opened, found.outliers[:SHOWN_OUTLIERS])
            if (rest := len(found.outliers) - SHOWN_OUTLIERS) > 0:
                say(f"   and {rest:,} more, which --json lists")

    answer(opened.groups(" ".join(query) if query else None, count), as_json, show)


def similar(
    picture: Annotated[str, Argument(metavar="ID_OR_FILE", help="An image's id, or a picture's file.")],
    count: Annotated[int, Option(help="How many images to list.")] = 24,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the images that look most alike."""
    opened = open_collection(collection)

    def show(found: list[Neighbour]) -> None:
        for neighbour, card in zip(found, opened.cards([each.id for each in found]), strict=True):
            say(f"{neighbour.similarity:.2f}  {card.id}  {shortened(card.caption or card.name)}")

    answer(opened.similar(picture, count), as_json, show)


def _show_senses(result: SearchResult, noun: str = "image") -> None:
    cut = (
        f", of which the best {len(result.images):,} are organised"
        if result.total > len(result.images)
        else ""
    )
    say(f"{result.query}: {counted(result.total, noun)}{cut}")
    if result.suggestion:
        say(f"Did you mean: {result.suggestion}")
    for number, sense in enumerate(result.senses, 1):
        say(f"\n{number}. {sense.label} ({len(sense.images):,})")
        for phrase in sense.phrases:
            looks = f" in {counted(len(phrase.groups), 'visual group')}" if phrase.groups else ""
            say(f"   {phrase.text}: {len(phrase.images):,}{looks}")
    if result.senses and result.other:
        say(f"\nOther ({len(result.other):,})")


def _show_images(collection: Collection, ids: list[str]) -> None:
    for card in collection.cards(ids):
        say(f"   {card.id}  {shortened(card.caption or card.name)}")
