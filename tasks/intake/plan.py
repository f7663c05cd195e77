"""What a run is asked to do, joined with what its collection remembers."""

from collections.abc import Sequence
from contextlib import suppress

from picsense.crawler.job import Scope
from picsense.crawler.sources import expand_sources, service_query
from picsense.storage import sources
from picsense.storage.draft import Draft
from picsense.storage.errors import UsageError
from picsense.storage.inbox import Inbox, unfinished
from picsense.tasks.search.query import parse

MOST_TOPICS = 300


def checked(arguments: Sequence[str], queries: Sequence[str]) -> tuple[list[str], list[str]]:
    """The canonical sources and the queries to save, which include those put to search services."""
    named = list(dict.fromkeys(source for argument in arguments for source in expand_sources(argument)))
    saved = [queries] if isinstance(queries, str) else list(queries)
    for query in saved:
        parse(query)
    for query in filter(None, map(service_query, named)):
        with suppress(UsageError):  # a service has its own syntax, which need not be ours
            parse(query)
            saved.append(query)
    return named, saved


def open_inboxes(draft: Draft, named: Sequence[str], scope: Scope) -> list[Inbox]:
    """The sources to read: the named ones, or else all. Options that `scope` sets replace the remembered."""
    begun = {source: dict(inbox.scope) for source, inbox in unfinished(draft.layout).items()}
    remembered = sources.scopes(draft.db) | begun
    if not named and not remembered:
        raise UsageError("This collection has no source yet; name one: picsense run SOURCE.")
    changes = scope.model_dump(mode="json", exclude_unset=True)
    return [
        Inbox.open(draft.layout, source, remembered.get(source, {}) | changes)
        for source in named or remembered
    ]
