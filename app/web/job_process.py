"""One flow for the web app: `python -m picsense.web.job_process FOLDER CALL`, with a `Call` as JSON.

It prints what the method returned as JSON, or else why it failed. Closing its input stops it, as Ctrl-C would.
"""

import json
import os
import signal
import sys
import time

from pydantic_core import to_json

from picsense.collection import Collection
from picsense.flows.processes import STOP_SECONDS, when_parent_ends
from picsense.storage.errors import PicsenseError, is_interrupt


def interrupt() -> None:
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(STOP_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts out deaf to it
    try:
        when_parent_ends(interrupt)
        call = json.loads(sys.argv[2])
        method = getattr(Collection(sys.argv[1]), call["method"])
        output, code = to_json(method(*call["arguments"], **call["options"])), 0
    except PicsenseError as error:
        output, code = str(error).encode(errors="replace"), 1
    except BaseException as error:
        if not is_interrupt(error):
            raise
        output, code = b"", 1
    sys.stdout.buffer.write(output)
    sys.exit(code)
