import time

import pytest

from picsense.tasks.threads import in_threads


@pytest.mark.parametrize("count", [0, 1, 7, 1000])
def test_results_come_in_order(count):
    assert list(in_threads(str, range(count))) == list(map(str, range(count)))


def test_closing_drops_the_work_that_has_not_begun():
    done = []
    results = in_threads(lambda item: (time.sleep(0.001), done.append(item)), range(100_000))
    next(results)
    results.close()
    assert 0 < len(done) < 50_000
