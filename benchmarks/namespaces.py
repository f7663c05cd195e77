"""A default run on two Dask workers, each in a network namespace of its own. It needs root and iproute2.

python -m benchmarks.namespaces
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from distributed import Client, get_task_stream

from picsense import Collection
from tests.processes import started
from tests.samples import captioned_table

DASK = (sys.executable, "-m", "dask")
NETWORK, PORT, BRIDGE = "198.18.77", 8786, f"picsense{os.getpid() % 10_000}"
PICTURES = 260


def ip(words):
    subprocess.run(["ip", *words.split()], check=True)


def namespace(stack, number):
    """Its name. It has a link to the bridge, and no other route."""
    name = f"{BRIDGE}-{number}"
    ip(f"netns add {name}")
    stack.callback(ip, f"netns delete {name}")
    ip(f"link add {name} master {BRIDGE} up type veth peer eth0 netns {name}")
    ip(f"-n {name} address add {NETWORK}.{number}/24 dev eth0")
    ip(f"-n {name} link set eth0 up")
    ip(f"-n {name} link set lo up")
    return name


def main(stack):
    folder, address = Path(stack.enter_context(tempfile.TemporaryDirectory())), f"tcp://{NETWORK}.1:{PORT}"
    ip(f"link add {BRIDGE} up type bridge")
    stack.callback(ip, f"link delete {BRIDGE}")
    ip(f"address add {NETWORK}.1/24 dev {BRIDGE}")
    stack.enter_context(
        started(
            *DASK, "scheduler", "--host", address, "--no-dashboard", "--dashboard-address", f"{NETWORK}.1:0"
        )
    )
    for number in (2, 3):
        worker = (*DASK, "worker", address, "--no-nanny", "--no-dashboard", "--nthreads", 1)
        stack.enter_context(started("ip", "netns", "exec", namespace(stack, number), *worker))
    client = stack.enter_context(Client(address, timeout=120))
    client.wait_for_workers(2, timeout=120)
    table = captioned_table(folder / "in", [f"a drawing of shapes, number {n}" for n in range(PICTURES)])
    with get_task_stream(client) as stream:
        print(Collection(folder / "collection").run(table, dask=address).counts)
    done = Counter((str(task["key"]).partition("-")[0], task["worker"]) for task in stream.data)
    for (work, worker), count in sorted(done.items()):
        print(f"{work} on {worker}: {count}")
    assert len({worker for work, worker in done if work == "embed_stored"}) == 2


if __name__ == "__main__":
    with ExitStack() as stack:
        main(stack)
