import os
import shutil
from pathlib import Path

import pytest

os.environ["PICSENSE_LOOPBACK_ONLY"] = "1"

DATA = Path(os.environ.get("PICSENSE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
NEEDS = {
    "data": (DATA.is_dir(), "the labelled data sets are absent; PICSENSE_TEST_DATA names their folder"),
    "browser": (shutil.which("chromium") is not None, "there is no chromium on the PATH"),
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
