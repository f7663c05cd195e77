"""Sorts a labelled set into its classes from their names alone, and then with a scripted user's marks.

python -m benchmarks.named_classes DATA/caltech101

The user judges the least sure proposal, and gives that picture its label or refuses the class. Marked pictures
count as they were proposed before the mark, so that only what the model learns from them shows. The last column
counts the errors that the user is left with.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.labelled import CLUTTER
from benchmarks.presence import embedded
from picsense.tasks.classes.named import NamedClasses, Pictures
from picsense.tasks.models.siglip import TEXTS
from picsense.tasks.tags.nearest import NearestTags
from picsense.tasks.tags.presence import concepts_of
from picsense.tasks.vectors import NOISE, Floats, Indices

MARKS = (0, 5, 10, 20, 40)
PROMPTS = ("{}", "a photo of a {}.")


def figures(found: Indices, truth: Indices) -> str:
    classed = truth != NOISE
    wrong, missed = classed & (found != truth) & (found != NOISE), classed & (found == NOISE)
    clutter = f"{(found[~classed] == NOISE).sum()} of {(~classed).sum()}"
    return f"{wrong.sum():3} in a wrong class, {missed.sum():3} in none; left out of the others: {clutter}"


def measure(embeddings: Floats, names: list[str], truth: Indices, marks: tuple[int, ...] = MARKS) -> None:
    for prompt in PROMPTS:
        nearest_name = (embeddings @ TEXTS.embed([prompt.format(name) for name in names]).T).argmax(axis=1)
        print(f"{prompt!r:22}", figures(nearest_name, truth), (nearest_name != truth).sum(), sep="  ")
    refused = np.zeros((len(truth), len(names)), bool)
    pictures = Pictures.of(embeddings, NearestTags.of(embeddings), list(map(concepts_of, names)), refused)
    labels, counted, marked = (
        np.full(len(truth), NOISE),
        np.full(len(truth), NOISE),
        np.zeros(len(truth), bool),
    )
    for count in range(max(marks) + 1):
        found, scores = NamedClasses().fit(pictures, labels).predict(pictures)
        counted[~marked] = found[~marked]
        if count in marks:
            print(
                f"{f'{count} marks':22}", figures(counted, truth), (found != truth)[~marked].sum(), sep="  "
            )
        doubt = np.where(marked, np.inf, np.abs(scores - 0.5)).argmin()
        marked[doubt], labels[doubt] = True, truth[doubt]
        if truth[doubt] == NOISE and found[doubt] != NOISE:
            refused[doubt, found[doubt]] = True


def main(folder: Path) -> None:
    """The names are the set's own. With half of them, the other classes' pictures must be left out too."""
    rows, embeddings = embedded(folder)
    classes = sorted({row["label"] for row in rows} - {CLUTTER})
    for asked, marks in ((classes, MARKS), (classes[::2], MARKS[:3])):
        print(f"{len(asked)} classes")
        truth = np.array([asked.index(row["label"]) if row["label"] in asked else NOISE for row in rows])
        measure(embeddings, [name.replace("_", " ") for name in asked], truth, marks)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
