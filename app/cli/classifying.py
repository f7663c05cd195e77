"""The command that sorts unlabelled pictures into named classes."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from picsense.cli.common import CollectionOption, JsonOption, answer, counted, open_collection, say, shortened
from picsense.storage.errors import UsageError

if TYPE_CHECKING:
    from picsense.tasks.classes.proposals import Proposal

SHOWN_DOUBTS = 3


def classify(
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="[CLASS]...", help="NAME, or NAME=DESCRIPTION. By default, the collection's labels."
        ),
    ] = None,
    query: Annotated[str | None, Option(help="Only this query's results.")] = None,
    label: Annotated[
        list[str] | None, Option(metavar="ID=CLASS", help="First give an image this label.")
    ] = None,
    refuse: Annotated[list[str] | None, Option(metavar="ID=CLASS", help="First rule this class out.")] = None,
    accept_above: Annotated[
        float | None, Option(min=0, max=1, help="Take the proposals with at least this score as labels.")
    ] = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Propose a class, or none, for each unlabelled image. Each label and refusal improves the rest."""
    opened, labels, refusals = open_collection(collection), _pairs(label), _pairs(refuse)
    if labels:
        opened.labels.assign(labels)
    if refusals:
        opened.refuse(refusals)
    proposals = opened.classify(names or (), query)
    least = 2 if accept_above is None else accept_above
    if accepted := {one.id: one.label for one in proposals if one.label and one.score >= least}:
        opened.labels.assign(accepted)

    def show(proposals: list[Proposal]) -> None:
        say(f"{counted(len(proposals), 'unlabelled image')}; under each class, its least sure")
        by_class: dict[str | None, list[Proposal]] = {}
        for proposal in proposals:
            by_class.setdefault(proposal.label, []).append(proposal)
        for name, own in sorted(by_class.items(), key=lambda pair: (pair[0] is None, -len(pair[1]))):
            say(f"\n{name or 'No class'} ({len(own):,})")
            doubts = own[-SHOWN_DOUBTS:] if name else own[:SHOWN_DOUBTS]
            for doubt, card in zip(doubts, opened.cards([one.id for one in doubts]), strict=True):
                say(f"   {doubt.score:.2f}  {card.id}  {shortened(card.caption or card.name)}")
        if accepted:
            say(f"\nLabelled {counted(len(accepted), 'image')}; `picsense undo` takes that back.")
        elif any(by_class):
            say("\nNo proposal was taken; --accept-above 0.5 takes the likely ones as labels.")

    answer(proposals, as_json, show)


def _pairs(typed: list[str] | None) -> dict[str, str]:
    pairs = dict(one.partition("=")[::2] for one in typed or [])
    if not all(pairs.values()):
        raise UsageError("Give an image and its class as ID=CLASS.")
    return pairs
