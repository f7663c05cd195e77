"""Flows that are started from the web app. Each runs in a process of its own, which ends with the server."""

import json
import secrets
import subprocess
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic_core import to_json

from picsense.flows.processes import child_process
from picsense.storage.errors import PicsenseError, UnknownError
from picsense.storage.progress import Progress

MOST_ACTIVE = 4
JOBS_SHOWN = 20

Method = Literal["run", "export", "remove", "lift_removals", "find_duplicates"]
State = Literal["waiting", "running", "stopping", "done", "failed", "stopped"]


@dataclass(frozen=True)
class Call:
    """A call of one of `Collection`'s methods."""

    method: Method
    arguments: Sequence[str]
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    id: str
    call: Call
    state: State
    progress: Progress | None
    result: Any
    """What the command prints with --json, once it is done."""
    error: str | None


class _Execution:
    def __init__(self, folder: Path, call: Call) -> None:
        self.id, self.call = secrets.token_hex(4), call
        self.outcome: tuple[int, str] | None = None
        self._is_stopped = False
        cleanup = ExitStack()
        arguments = ("picsense.web.job_process", str(folder), to_json(call).decode())
        self.process = cleanup.enter_context(child_process(*arguments, stdout=subprocess.PIPE))
        threading.Thread(target=self._await_outcome, args=(cleanup,), daemon=True).start()

    def _await_outcome(self, cleanup: ExitStack) -> None:
        with cleanup:
            assert self.process.stdout
            output = self.process.stdout.read().decode()
            self.outcome = self.process.wait(), output

    def stop(self) -> None:
        assert self.process.stdin
        self._is_stopped = True
        self.process.stdin.close()

    def report(self, writer: Progress | None) -> Job:
        """`writer` is the progress of whichever process is changing the collection."""
        progress = writer if writer and writer.process == self.process.pid else None
        state: State
        result = error = None
        match self.outcome:
            case None if self._is_stopped:
                state = "stopping"
            case None:
                state = "waiting" if writer and not progress and self.call.method != "export" else "running"
            case 0, output:
                state, result = "done", json.loads(output)
            case _ if self._is_stopped:
                state = "stopped"
            case _, output:
                state, error = "failed", output or "It broke off; the server's terminal says why."
        return Job(self.id, self.call, state, progress, result, error)


class Jobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._executions: dict[str, _Execution] = {}
        self.starting = threading.RLock()

    def active(self) -> list[Job]:
        return [one.report(None) for one in list(self._executions.values()) if one.outcome is None]

    def latest(self, writer: Progress | None) -> list[Job]:
        return [one.report(writer) for one in list(self._executions.values())[-JOBS_SHOWN:]]

    def start(self, call: Call, again: bool = False) -> Job:
        """The same call as a running job's starts no second one, unless it is wanted `again`."""
        with self.starting:
            active = self.active()
            same = [job for job in active if job.call == call and job.state == "running"]
            if same and not again:
                return same[0]
            if len(active) >= MOST_ACTIVE:
                raise PicsenseError(f"{MOST_ACTIVE} jobs are running; wait for one to finish, or stop it.")
            execution = _Execution(self._folder, call)
            self._executions[execution.id] = execution
            return execution.report(None)

    def close(self) -> None:
        for execution in list(self._executions.values()):
            execution.stop()

    def stop(self, job: str) -> None:
        if job not in self._executions:
            raise UnknownError(f"There is no job {job}.")
        self._executions[job].stop()
