"""The `picsense` command: its subcommands, and how a failure becomes one line and an exit code."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from picsense.cli import (
    auditing,
    building,
    classifying,
    curating,
    duplicates,
    evaluating,
    exporting,
    listing,
    removing,
    searching,
    serve,
)
from picsense.cli.common import complain
from picsense.storage.errors import PicsenseError, UsageError, is_interrupt

INTERRUPTED = 130
COMMANDS = (
    building.demo,
    building.run,
    searching.search,
    searching.cluster,
    searching.topics,
    searching.groups,
    searching.similar,
    classifying.classify,
    duplicates.duplicates,
    serve.serve,
    serve.up,
    curating.mark,
    curating.sets,
    curating.edits,
    curating.undo,
    auditing.audit,
    exporting.export,
    exporting.exports,
    exporting.sql,
    listing.images,
    listing.skipped,
    listing.status,
    removing.remove,
    removing.removals,
    evaluating.evaluate,
)

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in COMMANDS:
    app.command()(command)


@app.callback(invoke_without_command=True)
def picsense(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Turn a web site, archive, folder or image search into a collection to browse by meaning and by look."""
    if version:
        from importlib import metadata

        print(metadata.version("picsense"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main(arguments: list[str] | None = None) -> int:
    # The libraries import a million lasting objects, which need no searching for cycles, now or on leaving.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal has every script
    try:
        return app(arguments, prog_name="picsense", standalone_mode=False) or 0
    except typer.TyperException as error:
        complain(f"{error.format_message()} See --help.")
        return 2
    except PicsenseError as error:
        complain(str(error))
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt, typer.Abort:
        return INTERRUPTED
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if is_interrupt(error):
            return INTERRUPTED
        raise
