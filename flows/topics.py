"""Finding a collection's topics again, with no crawl."""

from pathlib import Path

from prefect import flow

from picsense.flows.organising import organise
from picsense.flows.steps import drafting
from picsense.storage.layout import Layout
from picsense.storage.topics import read_topics


@flow(name="picsense-topics")
def topics(collection: Path, count: int = 0) -> list[str]:
    """Find the topics, and return their labels.

    Args:
        collection: The collection's folder.
        count: How many topics to find; 0 lets the data decide. It is remembered.
    """
    Layout(collection).published()
    with drafting(collection, "topics", {"count": count}) as draft:
        draft.set_setting("topics", count)
        organise(draft)
        return [topic.label for topic in read_topics(draft.db, 0)]
