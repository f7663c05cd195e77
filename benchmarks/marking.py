"""A scripted user collects each class of a labelled set with 10 marks on single images.

python -m benchmarks.marking COLLECTION LABELS

It keeps one example, then 9 times judges the suggestion at the border between likely and unlikely, and at last
keeps the likely ones. The comparison ranks by similarity to the same example, and cuts at the class's true size.
"""

import sys
from pathlib import Path
from statistics import fmean

from picsense import Collection
from picsense.storage.indexing import entry_images
from picsense.tasks.evaluation.labels import entries_by_label

MARKS = 10


def f1(found: set[str], wanted: set[str]) -> float:
    return 2 * len(found & wanted) / (len(found) + len(wanted))


def collect(collection: Collection, wanted: set[str]) -> set[str]:
    marked = collection.sets["scripted"]
    marked.keep([min(wanted)])
    for _ in range(MARKS - 1):
        suggestions = marked.suggest()
        border = suggestions[min(sum(one.likely for one in suggestions), len(suggestions) - 1)].id
        (marked.keep if border in wanted else marked.reject)([border])
    found = {*marked.marks().kept, *(one.id for one in marked.suggest() if one.likely)}
    marked.delete()
    return found


def measure(collection: Collection, labels: Path) -> dict[str, float]:
    db = collection.view.snapshot.db
    classes = [set(entry_images(db, entries)) for entries in entries_by_label(db, labels).values()]
    similar = [{min(own), *(one.id for one in collection.similar(min(own), len(own) - 1))} for own in classes]
    return {
        "10 marks": fmean(f1(collect(collection, own), own) for own in classes),
        "ranked by similarity": fmean(map(f1, similar, classes, strict=True)),
    }


if __name__ == "__main__":
    print(measure(Collection(sys.argv[1]), Path(sys.argv[2])))
