"""Runs picsense and its peers side by side.

python -m benchmarks DATA WORK [NAME]...

DATA is the folder of labelled sets. WORK keeps the inputs and the peers' environments, about 20 GB.
"""

import os
import sys
from pathlib import Path

from benchmarks import browsing, building, curating, scaling, seeing
from benchmarks.bench import Bench

BENCHMARKS = (
    *(building.pictures, building.paper_run, building.pages, building.starting),
    *(seeing.neural_run, seeing.serving_run, seeing.folder_run, seeing.content_search, seeing.cluster),
    *(browsing.search, browsing.topics, browsing.growth),
    *(scaling.paper_adding, scaling.adding, scaling.million),
    *(curating.wrong_labels, curating.audit, curating.export),
)

os.environ["PICSENSE_LOOPBACK_ONLY"] = "1"
data, work, *names = sys.argv[1:]
bench = Bench(Path(data).resolve(), Path(work).resolve())
for benchmark in BENCHMARKS:
    if benchmark.__name__ in (names or [benchmark.__name__]):
        print(f"{benchmark.__name__}: {benchmark.__doc__}", flush=True)
        for line in benchmark(bench):
            print(f"  {line}", flush=True)
