"""Each saved query is a stage of four Prefect tasks: PSRC → NGD → K-lines → BBC."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import cast

from prefect import State, get_run_logger
from prefect.utilities.annotations import quote

from picsense.flows.steps import progress, publish_after, run_step
from picsense.storage.draft import Draft
from picsense.storage.journal import Journal
from picsense.storage.searches import saved_queries, sense_labels
from picsense.tasks.search.edits import edited_hierarchy
from picsense.tasks.search.hierarchy import STEPS, Steps
from picsense.tasks.search.matching import Index
from picsense.tasks.search.query import parse
from picsense.tasks.search.saved import save_hierarchy
from picsense.tasks.stage import Counts, Stage, Work

VERSION = 1
EVIDENCE = ("index", "embeddings", "text embeddings")


@dataclass(frozen=True)
class SearchParameters:
    senses: int = 0
    """How many senses to find; 0 lets the results decide."""
    salience_weights: object = None
    """Those that `evaluate salience` learnt; none for the shipped ones."""


def names_and_bans(draft: Draft) -> object:
    revisions = Journal(draft.layout.folder).revisions()
    return revisions.get("name"), revisions.get("ban")


def organise_queries(draft: Draft, makers: Mapping[str, State]) -> dict[str, list[str]]:
    """The labels of each saved query's senses. `makers` has the task that made each output."""
    if not (queries := saved_queries(draft.db)):
        return {}
    index, after = cache(lambda: Index(draft)), [makers[name] for name in EVIDENCE if name in makers]

    def search(query: str, work: Work[SearchParameters]) -> Counts:
        journal, count = Journal(draft.layout.folder), work.parameters.senses or None
        _, found = edited_hierarchy(index(), journal, parse(query), senses=count, steps=_tasks(query, after))
        save_hierarchy(draft, query, found)
        get_run_logger().info(
            "%s: %s", query, "; ".join(sense.label for sense in found.senses) or "no senses"
        )
        return {}

    with progress("Searches", len(queries)) as report:
        for done, query in enumerate(queries, 1):
            stage = Stage(
                f"search: {query}",
                partial(search, query),
                [*EVIDENCE, names_and_bans],
                [],
                VERSION,
                SearchParameters,
            )
            if work := stage.pending(draft):
                stage.run(work)
            report(done, len(queries))
    return {query: sense_labels(draft.db, query) for query in queries}


def _tasks(query: str, after: list[State]) -> Steps:
    """The steps of a search, each a task that follows the one before."""

    def as_task[**P, R](name: str, function: Callable[P, R]) -> Callable[P, R]:
        def call(*arguments: P.args, **keywords: P.kwargs) -> R:
            nonlocal after
            after = [run_step(name, query, lambda: quote(function(*arguments, **keywords)), after)]
            if function is STEPS.bbc:
                publish_after(*after)
            return cast(R, cast(quote, after[0].result()).unquote())

        return call

    return Steps(
        as_task("PSRC", STEPS.psrc),
        as_task("NGD", STEPS.ngd),
        as_task("K-lines", STEPS.k_lines),
        as_task("BBC", STEPS.bbc),
    )
