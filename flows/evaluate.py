"""The papers' experiments, on labelled data."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from prefect import flow

from picsense.flows.artifacts import leave_artifact
from picsense.flows.organising import organise
from picsense.flows.steps import check_lasting, drafting, progress, step, titled
from picsense.storage.errors import PicsenseError, UsageError
from picsense.storage.evaluations import store_evaluation
from picsense.storage.layout import Layout
from picsense.tasks.choices import Experiment, Features
from picsense.tasks.evaluation.experiments import run_experiment
from picsense.tasks.evaluation.plots import draw
from picsense.tasks.evaluation.scores import Figure, Findings


@dataclass(frozen=True)
class Evaluation:
    figures: list[Figure]
    fitted: dict[str, Any]
    plot: Path


@flow(name="picsense-evaluate", flow_run_name=titled("experiment", "Evaluate"))
def evaluate(
    collection: Path,
    experiment: Experiment,
    labels: Path,
    out: Path,
    features: Features = "neural",
    apply: bool = False,
) -> Evaluation:
    """Run one experiment, store its figures in DuckDB, and draw them.

    Args:
        collection: The collection's folder.
        experiment: weights, topics and groups measure the collection; salience, senses and effort need none.
        labels: A table of file and label, or else of query, id, title, text and sense.
        out: The folder for evaluation.duckdb and the plots.
        features: The features for a table of search results.
        apply: Have the collection use the block weights or the regression that were fitted.
    """
    check_lasting(out)
    if apply and experiment not in ("weights", "salience"):
        raise UsageError("Only weights and salience fit something that --apply could apply.")
    findings = measure(experiment, labels, collection, features)
    plot = record(
        findings, experiment, out, {"labels": labels, "collection": collection, "features": features}
    )
    if apply:
        Layout(collection).published()
        with drafting(collection, "evaluate", findings.fitted) as draft:
            for name, value in findings.fitted.items():
                draft.set_setting(name, value)
            organise(draft)
    lines = [
        f"{one.method}, {one.measure}: {one.value:.3f}" for one in findings.figures if one.recall is None
    ]
    leave_artifact("evaluate", {"Plot": [str(plot)], "Figures": lines})
    return Evaluation(findings.figures, findings.fitted, plot)


@step("measure")
def measure(experiment: Experiment, labels: Path, collection: Path, features: Features) -> Findings:
    with progress("Experiment"):
        return run_experiment(experiment, labels, collection, features)


@step("record")
def record(findings: Findings, experiment: str, out: Path, parameters: dict[str, object]) -> Path:
    try:
        out.mkdir(parents=True, exist_ok=True)
        run = store_evaluation(out, experiment, parameters, findings.figures, findings.fitted)
        draw(findings.figures, plot := out.absolute() / f"{run}-{experiment}.png")
    except OSError as error:
        raise PicsenseError(
            f"Could not write to {out} ({error.strerror}); name another with --out."
        ) from error
    return plot
