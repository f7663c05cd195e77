"""The commands that change a collection."""

from contextlib import nullcontext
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
)
from picsense.cli.serve import serving_from_first_snapshot

if TYPE_CHECKING:
    from picsense.tasks.intake.summary import RunSummary

SHOWN_LABELS = 12
SHOWN_LINES = 10


def run(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="[SOURCE]...",
            help="A site, sitemap, folder, web archive or table, or SERVICE:QUERY (commons, openverse, "
            "flickr, searxng). With none, every remembered source is refreshed.",
        ),
    ] = None,
    query: Annotated[list[str] | None, Option("--query", "-q", help="A query to save and organise.")] = None,
    features: FeaturesOption = None,
    topics: Annotated[
        int | None, Option(min=0, help="How many topics to find; 0 lets the data decide.")
    ] = None,
    seed: Annotated[int | None, Option(min=0, max=2**31 - 1, help="The seed for finding topics.")] = None,
    min_support: Annotated[
        float | None, Option(help="The share of images that links two terms; 0 scales it.")
    ] = None,
    depth: Annotated[int | None, Option(min=0, help="Follow links at most this far (20).")] = None,
    max_pages: Annotated[
        int | None, Option(min=1, help="Take at most this many pages of a site (10,000).")
    ] = None,
    max_images: Annotated[int | None, Option(min=1, help="Take at most this many pictures a source.")] = None,
    include: Annotated[list[str] | None, Option(metavar="GLOB", help="Take only matching addresses.")] = None,
    exclude: Annotated[list[str] | None, Option(metavar="GLOB", help="Leave out matching addresses.")] = None,
    min_size: Annotated[int | None, Option(min=0, help="Leave out pictures with a shorter side.")] = None,
    allow_host: AllowHostOption = None,
    root: RootOption = None,
    labels: Annotated[
        bool | None, Option(help="Read labels and splits: by default, from columns and SPLIT/CLASS/ folders.")
    ] = None,
    label_column: Annotated[
        str | None, Option(metavar="NAME", help="The column of labels, if it is not `label`.")
    ] = None,
    searxng_url: Annotated[str | None, Option(metavar="URL", help="Your SearXNG instance.")] = None,
    licenses: Annotated[
        list[str] | None,
        Option(
            "--license", metavar="NAME", help="Ask a search service only for these, such as cc0,by,by-sa."
        ),
    ] = None,
    safe_search: Annotated[
        bool | None, Option(help="Ask a search service to leave out adult pictures (it does).")
    ] = None,
    contact: Annotated[
        str | None, Option(metavar="ADDRESS", help="Your e-mail or web address, for the user agent.")
    ] = None,
    render: Annotated[
        bool | None, Option(help="Read a site's pages in Chromium, with their scripts.")
    ] = None,
    dask: Annotated[
        str | None, Option(metavar="ADDRESS", help="Crawl and describe on this Dask cluster.")
    ] = None,
    accept_losses: Annotated[
        bool, Option("--accept-losses", help="Retire what is gone, even if it is most of a source or folder.")
    ] = False,
    serve: Annotated[
        bool, Option("--serve", help="Open the web app as soon as words can be searched.")
    ] = False,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read sources into a collection, and organise it.

    Sources, queries and options are remembered, so a bare `run` resumes and refreshes them.
    """
    scope: dict[str, Any] = given(
        depth=depth,
        max_pages=max_pages,
        max_images=max_images,
        include=include,
        exclude=exclude,
        min_size=min_size,
        allow_hosts=allow_host,
        root=root,
        labels=labels,
        label_column=label_column,
        searxng_url=searxng_url,
        licenses=licenses,
        safe_search=safe_search,
        contact=contact,
        render=render,
    )
    opened = open_collection(collection)
    with serving_from_first_snapshot(opened.folder, sources or (), query or ()) if serve else nullcontext():
        summary = opened.run(
            *sources or (),
            queries=query or (),
            features=features,
            topics=topics,
            seed=seed,
            dask=dask,
            min_support=min_support,
            accept_losses=accept_losses,
            publish_early=serve,
            **scope,
        )
        answer(summary, as_json, _show_summary)


def demo(
    serve: Annotated[bool, Option(help="Open the web app afterwards.")] = True,
    features: FeaturesOption = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run the main job on a sample site, then open the web app."""
    from picsense.demo.build import demo_source
    from picsense.demo.site import QUERIES

    opened = open_collection(collection)
    complain(
        f"Drawing a sample site, and crawling it into {opened.folder}. Give your own pictures another folder."
    )
    with demo_source(opened) as source:
        answer(opened.run(source, queries=QUERIES, features=features), as_json, _show_summary)
        if serve:
            from picsense.web import server

            server.serve(opened.folder, query=next(iter(QUERIES)))


def _show_summary(summary: RunSummary) -> None:
    counts = summary.counts
    pages = f" from {counted(counts['pages'], 'page')}" if counts["pages"] else ""
    duplicates = counted(counts["duplicates"], "duplicate")
    say(f"{counted(counts['images'], 'image')}{pages}, with {duplicates} set aside.")
    if summary.skipped:
        say("Skipped: " + ", ".join(f"{count:,} {kind}" for kind, count in summary.skipped.items()))
    if summary.topics:
        say(f"Topics: {_first_of(summary.topics, SHOWN_LABELS, '; ')}")
    senses = [f"{query}: {'; '.join(labels) or 'no senses'}" for query, labels in summary.senses.items()]
    for lines in filter(None, (senses, summary.notes)):
        say(_first_of(lines, SHOWN_LINES, "\n"))


def _first_of(texts: list[str], most: int, separator: str) -> str:
    rest = [f"and {len(texts) - most:,} more"] if len(texts) > most else []
    return separator.join(texts[:most] + rest)
