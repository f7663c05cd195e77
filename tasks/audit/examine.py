"""Finding a labelled dataset's faults. Each family counts once, so that no picture vouches for its own copy."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from picsense.storage import auditing, embeddings
from picsense.storage.auditing import File
from picsense.storage.database import Database
from picsense.storage.snapshots import Snapshot
from picsense.tasks.audit.label_noise import LabelNoise
from picsense.tasks.audit.outliers import Outliers
from picsense.tasks.audit.report import (
    Audit,
    ClassSize,
    Conflict,
    Copies,
    Flagged,
    Leak,
    Mislabelled,
    Outlier,
)
from picsense.tasks.curation.findings import FindingKind
from picsense.tasks.export.splits import training_split
from picsense.tasks.models.registry import stored_models
from picsense.tasks.tags.vocabulary import prompt
from picsense.tasks.vectors import Floats

LEAST_CLASS = 3  # pictures; fewer are no ground for doubting one of them
WRONG = 0.3  # F1 is best at half its own value, and where labels are hard to judge that is well under 1
OUTLYING = 0.5
UNEVEN = 10  # the ratio of the largest class to the smallest that earns a note
DECIMALS = 4

Families = Mapping[str, list[File]]


@dataclass(frozen=True)
class Verdict:
    wrong: float
    suggested: str
    outlying: float


def read_families(db: Database, assigned: Mapping[str, str]) -> dict[str, list[File]]:
    files = (
        file._replace(label=assigned[file.family]) if file.family in assigned else file
        for file in auditing.files(db)
    )
    return {family: list(own) for family, own in groupby(files, lambda file: file.family)}


def examine(snapshot: Snapshot, families: Families) -> Audit:
    labelled = {
        (file.family, file.label): file for own in families.values() for file in own[::-1] if file.label
    }
    sizes = balance(families)
    audit = Audit(len(families), len(families.keys() - {family for family, _ in labelled}), balance=sizes)
    verdicts = _judge(snapshot.db, list(labelled), audit.notes)
    for (family, label), verdict in verdicts.items():
        file = labelled[family, label]
        if verdict.wrong >= WRONG:
            audit.mislabelled.append(
                Mislabelled(
                    **_about("mislabelled", file),
                    label=label,
                    suggested=verdict.suggested,
                    score=verdict.wrong,
                )
            )
        elif verdict.outlying >= OUTLYING:
            audit.outliers.append(Outlier(**_about("outliers", file), label=label, score=verdict.outlying))
    for own in families.values():
        if own[0].flags:
            audit.flagged.append(Flagged(**_about("flagged", own[0]), flags=own[0].flags))
        if len(own) > 1:
            _add_copies(audit, own, verdicts)
    audit.leaks.extend(_suspected_leaks(snapshot, families))
    for scored in (audit.mislabelled, audit.conflicts, audit.outliers):
        scored.sort(key=lambda finding: -finding.score)
    audit.notes.extend(_class_notes(sizes))
    return audit


def _class_notes(sizes: list[ClassSize]) -> Iterator[str]:
    if sizes and sizes[0].images >= UNEVEN * sizes[-1].images:
        yield (
            f"The classes are uneven: {sizes[0].label} has {sizes[0].images:,} pictures, "
            f"and {sizes[-1].label} has {sizes[-1].images:,}."
        )
    spellings = defaultdict(list)
    for size in sizes:
        spellings[tuple(size.label.casefold().replace("_", " ").split())].append(repr(size.label))
    for names in spellings.values():
        if len(names) > 1:
            yield f"{' and '.join(names)} are separate classes, though spelt almost alike."


def balance(families: Families) -> list[ClassSize]:
    totals: Counter[str] = Counter()
    splits: dict[str, Counter[str]] = defaultdict(Counter)
    for own in families.values():
        totals.update({file.label for file in own if file.label})
        for label, split in {(file.label, file.split) for file in own if file.label and file.split}:
            splits[label][split] += 1
    ordered = sorted(totals, key=lambda label: (-totals[label], label))
    return [ClassSize(label, totals[label], dict(sorted(splits[label].items()))) for label in ordered]


def _judge(db: Database, pairs: list[tuple[str, str]], notes: list[str]) -> dict[tuple[str, str], Verdict]:
    """Of each (family, label). A family with two labels is judged, but not learnt from."""
    if not pairs:
        notes.append(
            "No picture has a label, so only copies and quality were checked; read class folders or a table."
        )
        return {}
    stored = embeddings.Embeddings(db)
    embedded = stored.has(embeddings.keys_of([family for family, _ in pairs]))
    if not embedded.all():
        notes.append(
            f"{(~embedded).sum():,} pictures have no embedding yet, and were not judged; `picsense run` makes them."
        )
    uses = Counter(family for family, _ in pairs)
    pairs = [pair for pair, has in zip(pairs, embedded, strict=True) if has]
    sizes = Counter(label for family, label in pairs if uses[family] == 1)
    if small := sorted({label for _, label in pairs if sizes[label] < LEAST_CLASS}):
        notes.append(f"Classes with under {LEAST_CLASS} pictures were not judged: {'; '.join(small[:10])}.")
    if not (pairs := [pair for pair in pairs if sizes[pair[1]] >= LEAST_CLASS]):
        return {}
    classes = sorted({label for _, label in pairs})
    numbers = {label: number for number, label in enumerate(classes)}
    labels = np.array([numbers[label] for _, label in pairs])
    vectors = stored.get(embeddings.keys_of([family for family, _ in pairs]))
    if len(classes) > 1:
        trusted = np.array([uses[family] == 1 for family, _ in pairs])
        wrong, suggested = LabelNoise().judge(vectors, labels, trusted, name_embeddings(db, classes))
    else:
        notes.append("With one class there is no other label to suggest.")
        wrong, suggested = np.zeros(len(pairs)), labels
    scores = (
        one.astype(float).round(DECIMALS).tolist() for one in (wrong, Outliers().scores(vectors, labels))
    )
    return {
        pair: Verdict(chance, classes[other], outlying)
        for pair, other, chance, outlying in zip(pairs, suggested, *scores, strict=True)
    }


def name_embeddings(db: Database, classes: Iterable[str]) -> Floats | None:
    models, names = stored_models(db), [label.replace("_", " ") for label in classes]
    if not (models and models.queries and any(letter.isalpha() for name in names for letter in name)):
        return None
    return models.queries.embed(list(map(prompt, names)))


def _add_copies(audit: Audit, files: list[File], verdicts: Mapping[tuple[str, str], Verdict]) -> None:
    family = files[0].family

    splits, labels = (
        [file.split for file in files if file.split],
        [file.label for file in files if file.label],
    )
    if len(set(splits)) > 1:
        audit.leaks.append(
            Leak(**_about_copies("leaks", [file for file in files if file.split]), splits=splits)
        )
    if len(set(labels)) > 1:
        right = {
            label: 1.001 - verdict.wrong if (verdict := verdicts.get((family, label))) else 0.5
            for label in labels
        }
        best = max(right, key=right.__getitem__)
        score = round(right[best] / sum(right.values()), DECIMALS)
        own = [file for file in files if file.label]
        audit.conflicts.append(
            Conflict(**_about_copies("conflicts", own), labels=labels, suggested=best, score=score)
        )
    elif len(set(splits)) <= 1:
        audit.duplicates.append(Copies(**_about_copies("duplicates", files)))


def _suspected_leaks(snapshot: Snapshot, families: Families) -> Iterator[Leak]:
    files = {family: [file for file in own if file.split] for family, own in families.items()}
    names = {family: {file.split for file in own if file.split} for family, own in files.items() if own}
    if len(every := set().union(*names.values())) < 2:
        return
    from picsense.tasks.audit.lookalikes import Lookalikes  # it loads numba

    train = training_split(every)
    splits = {family: min(own) if len(own) == 1 else train for family, own in names.items()}
    for family, other in sorted(Lookalikes().across(snapshot, splits, train).items()):
        both = files[family] + files[other]
        yield Leak(**_about_copies("leaks", both), splits=[file.split or "" for file in both], certain=False)


def _about_copies(kind: FindingKind, files: list[File]) -> dict[str, Any]:
    names = {"files": [file.path for file in files], "images": [file.image for file in files]}
    return {"key": f"{kind}:{files[0].family}", "id": files[0].family, **names}


def _about(kind: FindingKind, file: File) -> dict[str, Any]:
    return {"key": f"{kind}:{file.image}", "id": file.image, "file": file.path}
