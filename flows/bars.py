"""A progress bar on the terminal, for work inside a flow or outside one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)


@contextmanager
def bar(console: Console, title: str, total: int | None) -> Iterator[Callable[[int, int | None], None]]:
    """Yields a function that takes (done, total)."""
    columns = (
        SpinnerColumn(finished_text="✓"),
        TextColumn("{task.description:<12}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=console, disable=not console.is_terminal, redirect_stdout=False) as bars:
        task = bars.add_task(title, total=total)
        yield lambda done, total: bars.update(task, completed=done, total=total)
        done = bars.tasks[0].completed or 1
        bars.update(task, completed=done, total=done)
