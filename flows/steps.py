"""What all our flows share: how a task is declared, how progress shows, and how a draft is opened."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path

from prefect import State, Task, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import deployment, flow_run
from rich.console import Console

from picsense.flows.bars import bar
from picsense.storage.draft import Draft, open_draft
from picsense.storage.errors import TransientError, UsageError
from picsense.storage.progress import ProgressNote
from picsense.tasks.upgrade import upgrade

Report = Callable[[int, int | None], None]

TITLE_LENGTH = 60
RETRY_SECONDS = [1.0, 5.0]

console = Console(stderr=True)
_note: ContextVar[ProgressNote | None] = ContextVar("note", default=None)
_ends: ContextVar[list[State]] = ContextVar("ends")


def step[**P, R](name: str, subject: str = "") -> Callable[[Callable[P, R]], Task[P, R]]:
    """A Prefect task. Its results go to the collection, so Prefect neither caches nor stores them.

    `subject` is the source or query that it works on.
    """
    return task(
        name=name,
        task_run_name=lambda: f"{name}: {subject}" if subject else name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(RETRY_SECONDS),
        retry_delay_seconds=RETRY_SECONDS,
        retry_condition_fn=lambda task, run, state: isinstance(state.data, TransientError),
    )


def run_step(name: str, subject: str, work: Callable[[], object], after: Sequence[State] = ()) -> State:
    """Do the work as a task that follows others. Prefect never sees its arguments, which it would search and copy."""
    return step(name, subject)(lambda: work())(wait_for=list(after), return_state=True)


def titled(parameter: str | None, verb: str, without: str = "") -> Callable[[], str]:
    """A flow run's name, such as "birds: Add /photos": its collection, and what it works on."""

    def title() -> str:
        given = flow_run.parameters.get(parameter or "") or []
        things = [str(one) for one in (given if isinstance(given, list | tuple) else [given])]
        more = f" and {len(things) - 1} more" if len(things) > 1 else ""
        doing = f"{verb} {things[0][-TITLE_LENGTH:]}{more}" if things else without or verb
        return f"{Path(flow_run.parameters['collection']).name}: {doing}"

    return title


@contextmanager
def progress(title: str, total: int | None = None) -> Iterator[Report]:
    """A bar on the terminal and, during a run, in the web app. Yields a function that takes (done, total)."""
    with bar(console, title, total) as draw:

        def report(done: int, total: int | None) -> None:
            draw(done, total)
            if note := _note.get():
                note.write(title, done, total)

        report(0, total)
        yield report


def publish_after(*tasks: State) -> None:
    """Draw the graph's edges from these tasks to the one that publishes the draft."""
    _ends.get().extend(tasks)


def check_lasting(folder: Path) -> None:
    """A worker runs a deployment in a temporary folder, and would delete whatever was written there."""
    if deployment.id and not folder.is_absolute():
        raise UsageError(f"A deployment needs an absolute path, not {str(folder)!r}.")


@contextmanager
def drafting(collection: Path, flow: str, parameters: Mapping[str, object]) -> Iterator[Draft]:
    """Yield the collection's draft, and publish it unless the block fails."""

    check_lasting(collection)
    upgrade(collection)

    def say_waiting() -> None:
        console.print(f"Waiting for another run on {collection} to finish.", markup=False)

    with (
        open_draft(collection, flow, parameters, say_waiting) as draft,
        closing(ProgressNote(draft.layout)) as note,
    ):
        token = _note.set(note)
        _ends.set([])
        try:
            note.write("Starting", 0, None)
            yield draft
            run_step("publish", "", draft.publish, _ends.get()).result()
        finally:
            _note.reset(token)
