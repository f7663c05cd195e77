"""The routes that find and mend a dataset's faults."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from picsense.storage.families import Family
from picsense.tasks.audit.report import Audit
from picsense.tasks.classes.proposals import Proposal
from picsense.web.context import Opened, Running
from picsense.web.curating import Changed, apply_splits

router = APIRouter(prefix="/api", tags=["Auditing"])


class Decision(BaseModel):
    keys: list[str] = Field(min_length=1)
    accepted: bool | None = Field(description="Null opens the findings again.")


@router.get("/audit")
def audit(collection: Opened, decided: bool = False) -> Audit:
    """Wrong labels, leaks, conflicts, duplicates, outliers and flaws; the `decided` ones only if asked for."""
    return collection.audit(decided=decided)


@router.post("/audit/decisions")
def decide(collection: Opened, decision: Decision) -> Changed:
    """Accept or refuse findings. Exports have the result."""
    return Changed(collection.review.decide(decision.keys, decision.accepted))


@router.post("/labels")
def assign_labels(collection: Opened, labels: dict[str, str | None]) -> Changed:
    """Label images, by id. Null brings back the source's label."""
    return Changed(collection.labels.assign(labels))


@router.get("/classes")
def classify(
    collection: Opened, name: Annotated[list[str], Query(default_factory=list)], q: str | None = None
) -> list[Proposal]:
    """A class, or none, for each unlabelled image or those of a query. With no `name`, the classes are the labels."""
    return collection.classify(name, q)


@router.post("/classes/refusals")
def refuse_labels(collection: Opened, labels: dict[str, str]) -> Changed:
    """Say of images, by id, that they are not of these classes."""
    return Changed(collection.refuse(labels))


@router.get("/duplicates")
def duplicates(collection: Opened) -> list[Family]:
    """The families of near-duplicates, and of files with the same bytes, the largest first."""
    return collection.duplicates()


@router.post("/duplicates/split")
def split_family(collection: Opened, jobs: Running, images: list[str]) -> Changed:
    """Take images out of their family, and start the job that forms the families again."""
    change = collection.split_family(*images, apply=False)
    apply_splits(jobs)
    return Changed(change)
