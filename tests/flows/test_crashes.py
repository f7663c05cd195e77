import json
import resource
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from benchmarks.kills import kill_and_finish
from picsense import Collection, PicsenseError
from picsense.web.server import serving
from tests.processes import PICSENSE, eventually, started, without_prefect
from tests.samples import draw, picture_bytes


def test_a_killed_run_is_finished_by_the_same_command(prefect, tmp_path):
    assert kill_and_finish(tmp_path, 0.5) != "nothing"


def test_a_full_disk_gives_one_line_and_leaves_the_snapshot_whole(prefect, demo, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    draw(tmp_path / "more" / "otter.png", 0)
    jaguars = demo.search("jaguar").total
    command = [*PICSENSE, "run", tmp_path / "more", "-c", demo.folder]
    failed = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_files, check=False)
    assert (failed.returncode, len(failed.stderr.splitlines())) == (1, 1)
    assert "Could not write" in failed.stderr
    assert (demo.search("otter").total, demo.search("jaguar").total) == (0, jaguars)
    demo.run(tmp_path / "more")
    assert demo.search("otter").total == 1


def test_no_request_fails_while_two_flows_write(prefect, demo, tmp_path):
    finished = threading.Event()

    def keep_searching(address, number):
        statuses = []
        with httpx.Client(base_url=address, timeout=60) as client:
            while not finished.wait(0.5):
                statuses.append(
                    client.get("api/search", params={"q": ["jaguar", "crane"][number % 2]}).status_code
                )
                statuses.append(
                    client.post("api/marks", json={"set": "s", "verdict": "keep", "images": []}).status_code
                )
        return statuses

    for name in ("otter", "heron"):
        draw(tmp_path / name / f"{name}.png", name)
    with serving(demo.folder, port=0) as address, ThreadPoolExecutor(3) as threads:
        clients = [threads.submit(keep_searching, address, number) for number in range(3)]
        runs = [
            subprocess.Popen([*PICSENSE, "run", tmp_path / name, "-c", demo.folder])
            for name in ("otter", "heron")
        ]
        codes = [run.wait() for run in runs]
        finished.set()
        assert codes == [0, 0]
        assert {status for client in clients for status in client.result()} == {200}
        assert httpx.get(f"{address}api/search?q=otter OR heron").json()["total"] == 2


def test_a_newer_format_is_refused_by_name(demo):
    (demo.folder / "picsense.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(PicsenseError, match="format 99"):
        demo.status()


WATCHER = """
import os, sys
def watch(event, arguments):
    address = {"socket.connect": 1, "socket.sendto": 1, "socket.getaddrinfo": 0}.get(event)
    if address is not None:
        host = arguments[address][0] if isinstance(arguments[address], tuple) else arguments[address]
        with open(os.environ["CONTACTS"], "a") as contacts:
            print(os.getpid(), host, file=contacts)
        if host != "127.0.0.1":
            raise OSError("no other host may be contacted")
sys.addaudithook(watch)
"""


def test_a_whole_run_contacts_only_its_source_and_leaves_nothing_running(demo_collection, server, tmp_path):
    server.routes = {"/": "<img src=a.png alt='A grey heron'>", "/a.png": picture_bytes(0)}
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    env = without_prefect(tmp_path / "prefect") | {
        "PYTHONPATH": str(tmp_path),
        "CONTACTS": str(tmp_path / "contacts"),
    }
    with started(*PICSENSE, "run", f"{server.address}/", "-c", tmp_path / "c", "-q", "heron", env=env) as run:
        assert run.wait() == 0
        assert run.family() == []
    processes, hosts = zip(*map(str.split, (tmp_path / "contacts").read_text().splitlines()), strict=True)
    assert set(hosts) == {"127.0.0.1"}
    assert len(set(processes)) >= 2
    assert Collection(tmp_path / "c").search("heron").total == 1

    server.requests.clear()
    server.routes["/"] = lambda _: run.kill()
    with started(*PICSENSE, "run", "-c", tmp_path / "c", env=env) as run:
        assert run.wait() < 0
        assert eventually(lambda: not run.family(), 30)
