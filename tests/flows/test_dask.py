import json
import sys
import threading
from contextlib import ExitStack

from tests.processes import eventually, started
from tests.samples import picture_bytes
from tests.servers import Scripted, serving

DASK = (sys.executable, "-m", "dask")
HOSTS = ("127.0.0.1", "127.0.0.4")  # they hash to different shards


def test_a_run_on_dask_survives_the_loss_of_a_worker(build, tmp_path):
    scheduler = tmp_path / "scheduler.json"
    with ExitStack() as stack:
        quiet = (
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            scheduler,
        )
        stack.enter_context(started(*DASK, "scheduler", "--port", 0, *quiet))
        workers = [
            stack.enter_context(started(*DASK, "worker", "--no-nanny", "--nthreads", 2, *quiet))
            for _ in HOSTS
        ]
        eventually(lambda: scheduler.exists() and scheduler.read_text().endswith("}"))
        address = json.loads(scheduler.read_text())["address"]
        from distributed import Client

        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)

        first_time = threading.Lock()  # both hosts may get there at once, and one worker must be left

        def picture(request):
            if request.path.endswith("?20") and first_time.acquire(blocking=False):
                next(worker for worker in workers if len(worker.family()) > 1).kill()  # one that is crawling
            return picture_bytes(request.headers["Host"] + request.path)

        servers = [Scripted() for _ in HOSTS]
        for server, host in zip(servers, HOSTS, strict=True):
            server.routes, server.address = (
                {"/picture": picture},
                stack.enter_context(serving(server.handler(), host)),
            )
        urls = [f"{server.address}/picture?{number}" for server in servers for number in range(50)]
        (tmp_path / "urls.txt").write_text("\n".join(urls))
        collection = build(
            tmp_path / "c", tmp_path / "urls.txt", features="paper", dask=address, allow_hosts=list(HOSTS)
        )
        assert any(worker.poll() for worker in workers)
    assert sorted(url for image in collection.images() for url in image.urls) == sorted(urls)
    assert all(image.thumbnail.is_file() for image in collection.images())
