"""Finding a collection's topics again, with no crawl."""

from pathlib import Path
from typing import Annotated

from prefect import flow
from pydantic import Field

from picsense.flows.artifacts import leave_artifact
from picsense.flows.organising import organise
from picsense.flows.steps import drafting, titled
from picsense.storage.layout import Layout
from picsense.storage.topics import read_topics
from picsense.tasks.intake.plan import MOST_TOPICS


@flow(name="picsense-topics", flow_run_name=titled(None, "Find topics"))
def topics(collection: Path, count: Annotated[int, Field(ge=0, le=MOST_TOPICS)] = 0) -> list[str]:
    """Find the topics, and return their labels.

    Args:
        collection: The collection's folder.
        count: How many topics to find; 0 lets the data decide. It is remembered.
    """
    Layout(collection).published()
    with drafting(collection, "topics", {"count": count}) as draft:
        draft.set_setting("topics", count)
        draft.set_setting("refits", draft.setting("refits", 0) + 1)
        organise(draft)
        found = read_topics(draft.db, 0)
    leave_artifact("topics", {"Topics": {topic.label: topic.size for topic in found}})
    return [topic.label for topic in found]
