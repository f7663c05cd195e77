"""An experiment's figures, drawn: a panel for each measure."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure as Canvas

from picsense.tasks.evaluation.scores import Figure

PANEL_INCHES = (7.5, 2.8)


def draw(figures: Sequence[Figure], path: Path) -> None:
    measures = list(dict.fromkeys(figure.measure for figure in figures))
    canvas = Canvas((PANEL_INCHES[0], PANEL_INCHES[1] * len(measures)), layout="constrained")
    for place, measure in enumerate(measures, 1):
        own, axes = (
            [figure for figure in figures if figure.measure == measure],
            canvas.add_subplot(len(measures), 1, place),
        )
        if own[0].recall is None:
            bars = axes.barh(
                [figure.method for figure in own], [figure.value for figure in own], color="#f28a1e"
            )
            axes.bar_label(bars, fmt="%.2f", padding=3)
            axes.invert_yaxis()
            axes.margins(x=0.12)
        else:
            for method in dict.fromkeys(figure.method for figure in own):
                axes.plot(
                    *zip(*((one.recall, one.value) for one in own if one.method == method), strict=True),
                    ".-",
                    label=method,
                )
            axes.set(xlabel="recall", ylim=(0, 1.02))
            axes.legend(fontsize="small")
        axes.set_title(measure, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
    canvas.savefig(path, dpi=110)
