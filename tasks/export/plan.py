"""An export's rows, each with its class and split, and what it leaves out. Planning writes nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from picsense.crawler.licenses import grants_reuse
from picsense.storage import catalogue, exporting
from picsense.storage.errors import UsageError
from picsense.storage.exported import ExportLog
from picsense.storage.exporting import Copy
from picsense.storage.samples import Sample, samples_of
from picsense.tasks.curation.findings import FindingKind, decisions
from picsense.tasks.curation.labels import assigned_labels
from picsense.tasks.curation.marks import read_marks
from picsense.tasks.export.folder_names import SPLIT_WORDS
from picsense.tasks.export.selection import Selection
from picsense.tasks.export.splits import SPLITS, deal, scheme_of, training_split

OPTED_OUT = "its owner has opted out"
COPY = "a copy of another picture"
REPEAT = "a further file with the same bytes as one that is taken"
MOST_NAMED = 5  # classes in one note


@dataclass(frozen=True, slots=True)
class Row:
    image: str
    family: str
    sample: Sample | None
    """The user's own file or table row, if it came from one."""
    label: str | None
    """The user's, as they have corrected it."""
    split: str | None
    class_name: str = ""
    """Empty for a picture with no label, where labels are the classes."""


@dataclass(frozen=True)
class ExportPlan:
    images: int
    classes: dict[str, dict[str, int]]
    """How many pictures each class has in each split; with no splits, in ""."""
    left_out: dict[str, list[str]]
    """The images' ids, by reason."""
    notes: list[str]


@dataclass
class Plan:
    rows: list[Row] = field(default_factory=list)
    left_out: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)
    dealt: dict[str, str] = field(default_factory=dict)
    """The split of each family that was dealt by the shares."""

    def outline(self) -> ExportPlan:
        pictures = {(row.class_name, row.split or "", row.image) for row in self.rows}
        classes: dict[str, Counter[str]] = defaultdict(Counter)
        for class_name, split, _ in sorted(pictures):
            classes[class_name][split] += 1
        images = len({row.image for row in self.rows})
        sizes = {name: dict(splits) for name, splits in classes.items()}
        return ExportPlan(images, sizes, dict(self.left_out), self.notes)


class Planner:
    """All of a family's rows get one split, unless the user has refused the finding that it leaks."""

    def __init__(self, selection: Selection) -> None:
        self.selection, self.settings, self.journal = selection, selection.settings, selection.journal
        self.db = selection.snapshot.db
        self.plan = Plan(notes=selection.notes)
        self._copies: dict[str, Copy] = {}
        self._train = SPLITS[0]

    def make(self) -> Plan:
        if self.settings.splits and not any(self.settings.splits):
            raise UsageError("The splits are all 0; give shares such as 80,10,10.")
        if self.settings.resplit and not self.settings.splits:
            raise UsageError("To split again, give shares such as 80,10,10.")
        classes = self.selection.pictures()
        by_label = self.selection.kind == "labels"
        rows = [
            replace(row, class_name=name)
            for row in self._fit(self._files(classes))
            for name in ([row.label or ""] if by_label else classes[row.family])
        ]
        self.plan.rows = self._split(self._sampled(rows))
        self._note_classes()
        return self.plan

    def _files(self, families: Collection[str]) -> list[Row]:
        """A row for each file of each family that is taken."""
        copies = exporting.copies(self.db, list(families))
        samples, assigned = (
            samples_of(self.db, [copy.id for copy in copies]),
            assigned_labels(self.db, self.journal),
        )
        self._copies = {copy.id: copy for copy in copies}
        files: dict[str, list[Row]] = {family: [] for family in families}
        for copy in copies:
            for sample in [*samples[copy.id]] or (None,):
                label, split = (sample.label, sample.split) if sample else (None, None)
                split = None if self.settings.resplit else split
                files[copy.family].append(
                    Row(copy.id, copy.family, sample, assigned.get(copy.family, label), split)
                )
        self._train = training_split(row.split for rows in files.values() for row in rows if row.split)
        across = {family for family, rows in files.items() if len({row.split for row in rows} - {None}) > 1}
        apart = across & self._decided("leaks", False)
        distinct = apart | self._decided("duplicates", False)
        leaks = across - apart
        if not self.settings.resplit:
            leaks |= self._decided("leaks", True) & files.keys()
        if leaks:
            self.plan.notes.append(
                f"{_pictures(len(leaks))} lay in more than one of your splits, and went to {self._train} alone."
            )
        taken = []
        for family, rows in files.items():
            split = self._train if family in leaks else next((row.split for row in rows if row.split), None)
            chosen = rows if self.settings.keep_copies or family in distinct else self._best(rows, split)
            taken += [row if family in apart and row.split else replace(row, split=split) for row in chosen]
        return taken

    def _best(self, rows: list[Row], split: str | None) -> list[Row]:
        """One file for each of the family's labels, with all the table rows that name that file."""
        if len(rows) == 1:
            return rows
        labels = {row.label for row in rows} - {None} or {None}
        best: dict[str | None, tuple[str, str]] = {}
        taken: list[Row] = []
        left: list[Row] = []
        # The shown copy comes first, unless another has the user's split or columns.
        for row in sorted(
            rows, key=lambda row: (row.split != split, not (row.sample and row.sample.columns))
        ):
            file = (row.image, row.sample.url if row.sample else "")
            (taken if row.label in labels and best.setdefault(row.label, file) == file else left).append(row)
        images = {row.image for row in taken}
        for row in left:
            self.plan.left_out[REPEAT if row.image in images else COPY].append(row.image)
        return taken

    def _fit(self, rows: list[Row]) -> list[Row]:
        reasons, fit = self._reasons(), []
        for row in rows:
            if why := next(
                (why for why, applies in reasons.items() if applies(self._copies[row.image])), None
            ):
                self.plan.left_out[why].append(row.image)
            else:
                fit.append(row)
        return fit

    def _reasons(self) -> dict[str, Callable[[Copy], bool]]:
        def among(families: set[str]) -> Callable[[Copy], bool]:
            return lambda copy: copy.family in families

        def flagged(flag: str) -> Callable[[Copy], bool]:
            return lambda copy: flag in copy.flags

        settings, db = self.settings, self.db
        reasons = {
            OPTED_OUT: among(exporting.opted_out(db)),
            "an outlier, as you accepted": among(self._decided("outliers", True)),
            "of poor quality, as you accepted": among(self._decided("flagged", True)),
        }
        for name in settings.without_rejected_in:
            reasons[f"rejected in {name}"] = among(set(read_marks(db, self.journal, name).rejected))
        if settings.licenses:
            named = {one for name in settings.licenses for one in exporting.licenses_named(db, name)}
            any_known, grants = "known" in map(str.lower, settings.licenses), cache(grants_reuse)
            why = "no licence that grants reuse" if any_known else "another licence, or none"
            reasons[why] = lambda copy: not (copy.license in named or (any_known and grants(copy.license)))
        return reasons | {flag: flagged(flag) for flag in settings.without}

    def _decided(self, kind: FindingKind, accepted: bool) -> set[str]:
        return {family for family, said in decisions(self.db, self.journal, kind).items() if said == accepted}

    def _sampled(self, rows: list[Row]) -> list[Row]:
        if not (count := self.settings.sample):
            return rows
        from picsense.tasks.export.sampling import varied_sample  # it loads SciPy

        taken = varied_sample(self.db, _by_class(rows), count, self.settings.seed)
        if len(taken) < count:
            self.plan.notes.append(f"Only {len(taken):,} images qualify for the sample of {count:,}.")
        if others := list(dict.fromkeys(row.image for row in rows if row.family not in taken)):
            self.plan.left_out["not in the sample"] = others
        return [row for row in rows if row.family in taken]

    def _split(self, rows: list[Row]) -> list[Row]:
        shares, plan = self.settings.splits, self.plan
        lacking = [row for row in rows if not row.split]
        own, families = len({row.image for row in rows if row.split}), {row.family for row in lacking}
        if shares:
            plan.dealt = deal(_by_class(lacking), shares, self.settings.seed, self._dealt_before())
            splits = {
                family: self._train if split == SPLITS[0] else split for family, split in plan.dealt.items()
            }
            if own:
                plan.notes.append(f"{_pictures(own)} kept your own split; `--resplit` deals them out anew.")
        else:
            splits = dict.fromkeys(families, self._train) if own else {}
            if splits:
                plan.notes.append(f"{_pictures(len(splits))} had no split, and went to {self._train}.")
        return [row if row.split else replace(row, split=splits.get(row.family)) for row in rows]

    def _dealt_before(self) -> dict[str, str]:
        """Of two pictures that have since become one family, one that was trained on decides."""
        log = ExportLog(self.selection.snapshot.files.folder)
        splits = log.splits(scheme_of(self.settings.splits, self.settings.seed))
        shown = catalogue.shown_copies(self.db, list(splits), retired=True)
        train_last = sorted(shown, key=lambda image: -SPLITS.index(splits[image]))
        return {shown[image]: splits[image] for image in train_last}

    def _note_classes(self) -> None:
        rows, notes = self.plan.rows, self.plan.notes
        classes = defaultdict(set)
        for row in rows:
            classes[row.family].add(row.class_name)
        if shared := [names for names in classes.values() if len(names) > 1]:
            names = _named(sorted(set().union(*shared)))
            notes.append(
                f"{_pictures(len(shared))} had more than one class ({names}), and got a row in each."
            )
        if unlabelled := sum("" in names for names in classes.values()):
            notes.append(f"{_pictures(unlabelled)} had no label, and got an empty one.")
        sizes = self.plan.outline().classes
        wanted = {
            split
            for split, share in zip((self._train, *SPLITS[1:]), self.settings.splits, strict=False)
            if share
        }
        for split in sorted(
            {row.split for row in rows if row.split} | (wanted if self.plan.dealt else set())
        ):
            if missing := [name for name, splits in sizes.items() if name and split not in splits]:
                notes.append(f"The {split} split has no picture of {_named(missing)}.")
            if self.settings.format not in ("csv", "html") and not SPLIT_WORDS.search(split.lower()):
                notes.append(
                    f"Hugging Face finds no split named {split} by itself; name its files in `data_files`."
                )


def _by_class(rows: Iterable[Row]) -> list[list[str]]:
    """Each class's families."""
    classes: dict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        classes[row.class_name][row.family] = None
    return [list(classes[name]) for name in sorted(classes)]


def _pictures(count: int) -> str:
    return f"{count:,} {'picture' if count == 1 else 'pictures'}"


def _named(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMED
    return "; ".join(names[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
