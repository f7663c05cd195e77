import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from tests.servers import scripted

os.environ["PICSENSE_LOOPBACK_ONLY"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each test worker has one core
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("PICSENSE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
NEEDS = {
    "data": (DATA.is_dir(), "the labelled data sets are absent; PICSENSE_TEST_DATA names their folder"),
    "browser": (shutil.which("chromium") is not None, "there is no chromium on the PATH"),
    "firefox": (shutil.which("firefox-esr") is not None, "there is no firefox-esr on the PATH"),
}


def pytest_runtest_setup(item):
    for marker, (present, reason) in NEEDS.items():
        if item.get_closest_marker(marker) and not present:
            if os.environ.get("PICSENSE_TEST_EVERYTHING"):
                pytest.fail(reason)
            pytest.skip(reason)


@pytest.fixture(scope="session")
def data():
    """The folder of labelled data sets, for tests marked `data`."""
    return DATA


@pytest.fixture
def server():
    with scripted() as server:
        yield server


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory, worker_id):
    """A folder that all of pytest-xdist's workers see."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(scope="session", autouse=True)
def prefect_home(tmp_path_factory):
    """Keeps the tests away from the user's own Prefect profile, server and history."""
    os.environ.pop("PREFECT_API_URL", None)
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))


@pytest.fixture(scope="session")
def prefect():
    """One Prefect server for all of a worker's flows, those in its subprocesses too."""
    from picsense.flows.server import prefect_api

    with prefect_api():
        yield


@pytest.fixture(scope="session")
def build(prefect):
    """build(folder, *sources, **options) runs the main job, and returns the Collection."""
    from picsense import Collection

    def build(folder, *sources, **options):
        collection = Collection(folder)
        collection.run(*sources, **options)
        return collection

    return build


@pytest.fixture
def demo(demo_collection, tmp_path):
    """A copy of the demo's collection, free to change."""
    from picsense import Collection

    return Collection(shutil.copytree(demo_collection, tmp_path / "demo"))


@pytest.fixture(scope="module")  # while it is open, its event loop keeps others from running
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="session")
def demo_collection(shared_folder, request):
    """The folder that `picsense demo` makes. Copy it before changing it."""
    folder = shared_folder / "demo"
    with FileLock(shared_folder / "demo.lock"):
        if not (folder / "snapshots").exists():
            request.getfixturevalue("prefect")
            subprocess.run([sys.executable, "-m", "picsense", "demo", "--no-serve", "-c", folder], check=True)
    return folder
