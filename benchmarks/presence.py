"""Fits the model that says whether a picture shows a thing, and cross-validates it beside a single threshold.

python -m benchmarks.presence DATA
"""

import io
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression

from benchmarks.judged import JUDGES, Judged, judged_queries
from benchmarks.labelled import Row, label_rows
from picsense.tasks.models.siglip import PICTURES
from picsense.tasks.tags.nearest import NearestTags
from picsense.tasks.tags.presence import WEIGHTS_FILE, Evidence, Presence, Reference, concepts_of
from picsense.tasks.tags.vocabulary import vocabulary
from picsense.tasks.vectors import Floats, Mask, unit
from picsense.tasks.visual.describe import describe

FOLDS = 4
PENALTY = 0.03
CUT = 0.35  # the best F1 lies at about half its own value (Lipton et al., 2014)
THRESHOLD = 0.082  # the best single cosine for the first set
# These groups are large only because they are easy to make.
GROUP_WEIGHTS = {"single pictures": 0.3, "single pictures, translated": 0.2, "one kind": 0.5, "absent": 0.6}


class Case(NamedTuple):
    data: str
    query: Judged
    senses: list[Evidence]

    @property
    def fold(self) -> int:
        return zlib.crc32(self.query.subject.encode()) % FOLDS

    def found(self, model: Presence) -> Mask:
        return np.max([model.weigh(evidence) for evidence in self.senses], axis=0) > 0


def embedded(folder: Path) -> tuple[list[Row], Floats]:
    rows = label_rows(folder)
    return rows, embed_files([folder / "images" / row["file"] for row in rows])


def embed_files(paths: list[Path]) -> Floats:
    """From thumbnails, as in a collection."""
    return PICTURES.embed([Image.open(io.BytesIO(describe(path.read_bytes())[1])) for path in paths])


def mean_screenshot(site: Path) -> Floats:
    """Of those among a sample of a manual's pictures that the model itself calls screenshots."""
    pictures = embed_files(sorted(site.rglob("*.png"))[::4])
    [screenshot] = vocabulary().named("screenshot")
    return pictures[np.isin(NearestTags.of(pictures).tags[:, 0], vocabulary().narrower(screenshot))].mean(
        axis=0
    )


def read_cases(sets: dict[str, tuple[list[Row], Floats]], reference: Reference) -> list[Case]:
    cases = []
    for name, (rows, pictures) in sets.items():
        nearest = NearestTags.of(pictures)
        for query in judged_queries(name, rows):
            some = pictures[query.pictures], nearest[query.pictures]
            senses = [Evidence.of(concept, *some, reference) for concept in concepts_of(query.text)]
            cases.append(Case(name, query, senses))
    return cases


def fit(cases: list[Case], reference: Reference) -> Presence:
    """A query with few right answers counts nearly as much as one with many."""
    features, wanted, weights = [], [], []
    for data, query, senses in cases:
        if len(senses) == 1:
            used = senses[0].possible & ~query.unsure
            features.append(np.column_stack(np.broadcast_arrays(*senses[0]))[used])
            wanted.append(query.wanted[used])
            exhaustive = 2 if data == "voc-objects" else 1  # its labels name all that is in a picture
            weight = exhaustive * GROUP_WEIGHTS.get(query.group, 1) / max(query.wanted.sum(), 8) ** 0.75
            weights.append(np.full(used.sum(), weight))
    rows = np.concatenate(features).astype(np.float64)
    centre, scale = rows.mean(axis=0), rows.std(axis=0)
    model = LogisticRegression(alpha=PENALTY, solver="newton-cholesky")
    model.fit((rows - centre) / scale, np.concatenate(wanted), np.concatenate(weights))
    slopes = model.coef_[0] / scale
    return Presence(
        np.append(slopes, model.intercept_ - slopes @ centre - np.log(CUT / (1 - CUT))), reference
    )


def figures(cases: list[Case], find: Callable[[Case], Mask]) -> dict[str, float]:
    """Each group's mean F1, or its mean number of results where there should be none."""
    scores = defaultdict(list)
    for case in cases:
        query = case.query
        found = find(case) & ~query.unsure
        if query.wanted.any():
            name = f"{query.group}, {case.data}" if query.group == "things" else query.group
            scores[f"F1, {name}"].append(
                2 * (found & query.wanted).sum() / (found.sum() + query.wanted.sum())
            )
        else:
            scores[f"false results, {query.group}"].append(found.sum())
    return {name: float(np.mean(values)) for name, values in sorted(scores.items())}


def main(data: Path) -> None:
    sets = {name: embedded(data / name) for name in JUDGES}
    means = {name: pictures.mean(axis=0) for name, (_, pictures) in sets.items()}
    mean, snapshots = (
        np.mean(list(means.values()), axis=0),
        unit(means["voc-objects"] + means["pascal-sentences"]),
    )
    reference = Reference(
        mean, snapshots * np.linalg.norm(mean) - mean, mean_screenshot(data / "site-gimp-en")
    )
    cases = read_cases(sets, reference)
    by_subject = [fit([case for case in cases if case.fold != fold], reference) for fold in range(FOLDS)]
    by_set = {name: fit([case for case in cases if case.data != name], reference) for name in sets}
    columns = {
        "threshold": figures(
            cases, lambda case: np.max([one.cosine for one in case.senses], axis=0) > THRESHOLD
        ),
        "new things": figures(cases, lambda case: case.found(by_subject[case.fold])),
        "new set": figures(cases, lambda case: case.found(by_set[case.data])),
    }
    print(f"{f'{len(cases)} queries':32}", *(f"{name:>11}" for name in columns))
    for name in columns["threshold"]:
        print(f"{name:32}", *(f"{column[name]:11.3f}" for column in columns.values()))
    np.savez(
        Path("tasks/tags") / WEIGHTS_FILE.name, weights=fit(cases, reference).weights, **reference._asdict()
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
