"""The crawler's process. It reads one job from standard input, and lives only while that stays open."""

import gc
import logging
import os
import signal
import sys
import threading

from picsense.crawler.job import Job
from picsense.crawler.read import read_source


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # every whole record is on disk, so there is nothing to tidy
    logging.disable(logging.ERROR)  # whatever went wrong with an address is in its `Skip`
    gc.set_threshold(50_000)  # requests leave few cycles, and looking for them took an eighth of a crawl
    os.nice(8)  # downloads then fill the gaps in the work on the pictures, and do not run far ahead of it
    job = Job.model_validate_json(sys.stdin.buffer.readline())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        read_source(job)
    except OSError as error:
        mend = "Free some space there, or mend its permissions, and run again."
        sys.exit(f"Could not write to {job.collection}: {error.strerror or error}. {mend}")


def _exit_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    os._exit(1)


if __name__ == "__main__":
    main()
