"""The command for the papers' experiments."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from picsense.cli.common import CollectionOption, FeaturesOption, JsonOption, answer, open_collection, say
from picsense.tasks.choices import Experiment

if TYPE_CHECKING:
    from picsense.flows.evaluate import Evaluation


def evaluate(
    experiment: Annotated[
        Experiment,
        Argument(help="The first three measure the collection; the others, a table of search results."),
    ],
    labels: Annotated[Path, Argument(help="Columns: file and label; or query, id, title, text and sense.")],
    out: Annotated[Path, Option(metavar="DIR", help="For the results and plots.")] = Path(
        "picsense-evaluation"
    ),
    apply: Annotated[bool, Option("--apply", help="Have the collection use what was fitted.")] = False,
    features: FeaturesOption = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run one of the papers' experiments on labelled data."""
    from picsense.flows.server import prefect_api

    with prefect_api():
        from picsense.flows.evaluate import evaluate

        evaluation = evaluate(
            open_collection(collection).folder, experiment, labels, out, features or "neural", apply
        )
    answer(evaluation, as_json, _show)


def _show(evaluation: Evaluation) -> None:
    figures = [figure for figure in evaluation.figures if figure.recall is None]
    for method in dict.fromkeys(figure.method for figure in figures):
        say(
            f"{method:<38}"
            + "  ".join(f"{one.measure} {one.value:.3f}" for one in figures if one.method == method)
        )
    for name, value in evaluation.fitted.items():
        say(f"{name}: {json.dumps(value)}")
    say(f"The plot is {evaluation.plot}, beside evaluation.duckdb.")
