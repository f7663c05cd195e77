"""The commands that take things out of a collection, and let them back in."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm

from picsense.cli.common import CollectionOption, JsonOption, answer, counted, open_collection, say

if TYPE_CHECKING:
    from picsense.storage.removal import Removal
    from picsense.tasks.intake.takedown import Takedown


def remove(
    targets: Annotated[
        list[str],
        Argument(
            metavar="TARGET...",
            help="A source as `status` lists it, a host name, an image id, a file or folder within a source, "
            "or the address of a picture or page.",
        ),
    ],
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would go, and change nothing.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first, even on a terminal.")] = False,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete a source, host or picture for good, with its files and text.

    A picture goes with its near-duplicates. A source takes only what no other source has and no set keeps.
    """
    opened = open_collection(collection)
    plan = opened.plan_removal(*targets)
    removed = 0
    if not dry_run:
        if not (yes or as_json) and sys.stdin.isatty() and sys.stdout.isatty():
            _show(plan, len(plan.images), done=False)
            confirm("Delete for good?", abort=True)
        removed = opened.remove(*targets)
    count = len(plan.images) if dry_run else removed
    answer({"removed": removed, **asdict(plan)}, as_json, lambda _: _show(plan, count, done=not dry_run))


def removals(
    lift: Annotated[
        list[str] | None,
        Option(
            metavar="TARGET",
            help="Let the next run bring back what was removed, or an address that it refused.",
        ),
    ] = None,
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the hosts and pictures that `remove` keeps out."""
    opened = open_collection(collection)
    if lift:
        lifted = opened.lift_removals(*lift)
        told = f"Lifted the removal of {', '.join(lifted)}; `picsense run` reads it again."
        answer({"lifted": lifted}, as_json, lambda _: say(told))
    else:
        answer(opened.removals(), as_json, _show_removals)


def _show(plan: Takedown, count: int, done: bool) -> None:
    sources = f" and {counted(len(plan.sources), 'source')}" if plan.sources else ""
    say(f"{'Removed' if done else 'This would remove'} {counted(count, 'image')}{sources}.")
    for name, lost in plan.sets.items():
        say(f"The set {name} {'lost' if done else 'would lose'} {counted(lost, 'image')}.")
    for name, kept in plan.spared.items():
        say(f"The set {name} keeps {counted(kept, 'image')} that no source has any more.")
    for folder in plan.exports:
        if folder in plan.rewritten:
            say(f"The export in {folder} {'lost' if done else 'would lose'} its copies too.")
        else:
            say(f"The export in {folder} holds a copy; delete it, or export again.")


def _show_removals(found: list[Removal]) -> None:
    for one in found:
        refused = f"  (refused {counted(one.refused, 'time')})" if one.refused else ""
        say(f"{(one.time or '')[:10]:10}  {one.target}{refused}")
    if not found:
        say("Nothing has been removed.")
