"""The command that finds a labelled dataset's faults."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from picsense.cli.common import CollectionOption, JsonOption, answer, counted, open_collection, printable, say

if TYPE_CHECKING:
    from picsense.tasks.audit.report import Audit, Finding

MOST_SHOWN = 10  # of each kind
HEADINGS = {
    "mislabelled": "Likely wrong labels (accepting one takes the suggestion)",
    "leaks": 'Copies across splits (an export puts each in train alone; a "perhaps" only once accepted)',
    "conflicts": "One picture under two labels (accepting one takes the suggestion)",
    "duplicates": "Other copies (an export takes the best of each)",
    "outliers": "Unlike the rest of their class (accepting one leaves it out of exports)",
    "flagged": "Poor quality (accepting one leaves it out of exports)",
}


def audit(
    accept: Annotated[list[str] | None, Option(metavar="KEY", help="Accept this finding.")] = None,
    refuse: Annotated[list[str] | None, Option(metavar="KEY", help="Refuse this finding.")] = None,
    accept_above: Annotated[
        float | None, Option(metavar="SCORE", help="Accept all that reach this score, from 0 to 1.")
    ] = None,
    refuse_above: Annotated[float | None, Option(metavar="SCORE", help="Refuse all that reach it.")] = None,
    kind: Annotated[
        list[str] | None, Option(help="List, and decide by score, only: " + ", ".join(HEADINGS) + ".")
    ] = None,
    everything: Annotated[bool, Option("--all", help="List every finding, decided ones too.")] = False,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find wrong labels, copies across splits, outliers and poor pictures. Source files never change."""
    opened = open_collection(collection)
    before = {change.number for change in opened.journal.changes()}
    report = opened.audit(accept or (), refuse or (), accept_above, refuse_above, kind or (), everything)

    def show(report: Audit) -> None:
        for change in opened.journal.changes()[::-1]:
            if change.number not in before:
                say(f"{change.description}; `picsense undo {change.number}` takes that back.")
        _show(report, None if everything else MOST_SHOWN, bool(kind))

    answer(report, as_json, show)


def _show(report: Audit, most: int | None, some: bool) -> None:
    say(
        f"Audited {counted(report.images, 'image')}, of which {report.images - report.unlabelled:,} have a label."
    )
    if sizes := [f"{one.label} ({one.images:,})" for one in report.balance]:
        shown = [*sizes[:most], "…", *sizes[-most:]] if most and len(sizes) > 2 * most else sizes
        say(printable(f"Classes, {len(sizes):,} in all: {'; '.join(shown)}"))
    for kind, heading in HEADINGS.items():
        if findings := getattr(report, kind):
            say(f"\n{heading}: {len(findings):,}")
            for one in findings[:most]:
                say(
                    f"  {one.key}  {printable(_described(one))}{f'  ({one.decision})' if one.decision else ''}"
                )
            if most and len(findings) > most:
                say(f"  and {len(findings) - most:,} more, which --all lists")
    say()
    for note in report.notes:
        say(printable(note))
    if any(not finding.decision for _, finding in report.findings()):
        say("Decide with --accept KEY, --refuse KEY or --accept-above SCORE, or in the web app.")
    else:
        say("No finding of these kinds is open." if some else "No finding is open.")


def _described(finding: Finding) -> str:
    from picsense.tasks.audit.report import Conflict, Copies, Flagged, Leak, Mislabelled, Outlier

    def beside(files: list[str], texts: list[str]) -> str:
        return ", ".join(f"{file} ({text})" for file, text in zip(files, texts, strict=True))

    match finding:
        case Mislabelled():
            return f"{finding.score:.2f} {finding.file}: {finding.label} → {finding.suggested}"
        case Conflict():
            return f"{finding.score:.2f} {beside(finding.files, finding.labels)} → {finding.suggested}"
        case Leak():
            return ("" if finding.certain else "perhaps ") + beside(finding.files, finding.splits)
        case Copies():
            return ", ".join(finding.files)
        case Outlier():
            return f"{finding.score:.2f} {finding.file}: {finding.label}"
        case Flagged():
            return f"{finding.file}: {', '.join(finding.flags)}"
    raise TypeError(finding)
