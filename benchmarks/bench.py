"""What the benchmarks share: the working folder, peers' environments, a web server and clocks."""

import os
import resource
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

PEERS = {
    "cleanlab": ["cleanlab[datalab]"],
    "img2dataset": ["img2dataset", "standard-imghdr"],  # Python 3.13 dropped imghdr
    "models": [
        "torch",
        "transformers",
        "sentencepiece",
        "protobuf",
        "pillow",
        "pandas",
        "bertopic",
        "faiss-cpu",
    ],
}
PEER_SCRIPTS = Path(__file__).with_name("peers")
ROUNDS = int(os.environ.get("PICSENSE_BENCHMARK_ROUNDS", "3"))  # of the runs that take a minute or two
NGINX = """
daemon off; pid nginx.pid; error_log stderr; user {user}; events {{}}
http {{
    access_log off; log_not_found off; sendfile on; keepalive_requests 100000;
    types {{ text/html html; image/jpeg jpg; image/png png; }}
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port} backlog=1024; root {root}; }}
}}
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    gigabytes: float
    """The peak of all its processes together."""
    printed: str
    written: float
    """Megabytes, as the system counts them for the disk."""

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.gigabytes:.2f} GB"


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        """A folder of inputs, which is made once and kept."""
        folder, done = self.work / name, self.work / f"{name}.done"
        if not done.exists():
            make(self.empty(name))
            done.touch()
        return folder

    def empty(self, name: str) -> Path:
        shutil.rmtree(self.work / name, ignore_errors=True)
        (self.work / name).mkdir(parents=True)
        return self.work / name

    def peer(self, environment: str, script: str) -> list[object]:
        """The command that runs one of benchmarks/peers in its own environment."""

        def install(folder: Path) -> None:
            uv = [sys.executable, "-m", "uv", "--quiet"]
            subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
            subprocess.run(
                [*uv, "pip", "install", "--compile-bytecode", "--python", folder, *PEERS[environment]],
                check=True,
            )

        return [
            self.made(f"env-{environment}", install) / "bin" / "python",
            PEER_SCRIPTS / f"{script}.py",
        ]

    @contextmanager
    def nginx(self, root: Path) -> Iterator[str]:
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        folder = self.empty("nginx")
        (folder / "nginx.conf").write_text(
            NGINX.format(port=port, root=root, user=psutil.Process().username())
        )
        with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as server:
            try:
                time.sleep(0.5)
                yield f"http://127.0.0.1:{port}"
            finally:
                server.terminate()


def cost(*command: object) -> Cost:
    os.sync()  # so that it does not pay for writing what came before it
    before, start, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        while True:
            with suppress(subprocess.TimeoutExpired):
                printed = process.communicate(timeout=0.5)[0]
                break
            peak = max(peak, memory(process))
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert process.returncode == 0, command
    written = (after.ru_oublock - before.ru_oublock) * 512 / 1e6
    return Cost(seconds, sum(after[:2]) - sum(before[:2]), peak / 1e9, printed, written)


def memory(process: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            total += each.memory_info().rss
    return total


def milliseconds(action: Callable[[], object], times: int = 9) -> float:
    """The median, after one call that warms up."""
    readings = []
    for _ in range(times + 1):
        start = time.perf_counter()
        action()
        readings.append(1000 * (time.perf_counter() - start))
    return median(readings[1:])


def in_turn(ours: Callable[[], float], theirs: Callable[[], float], rounds: int) -> list[tuple[float, ...]]:
    """Each side's readings. Taken in turn, they share whatever else slows the machine."""
    return list(zip(*((ours(), theirs()) for _ in range(rounds)), strict=True))


def listed(readings: Sequence[float]) -> str:
    return f"{median(readings):.1f} ({min(readings):.1f} to {max(readings):.1f})"


def ratio(slower: Sequence[float], faster: Sequence[float]) -> str:
    return f"{median(slower) / median(faster):.2f} times"
