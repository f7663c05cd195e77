"""One flow for the web app: `python -m picsense.web.job_process FOLDER JSON`. It prints one message."""

import json
import os
import sys
from typing import Any

from picsense.collection import Collection
from picsense.flows.processes import when_parent_ends
from picsense.storage.errors import PicsenseError


def perform(collection: Collection, call: dict[str, Any]) -> str:
    if "sources" in call:
        run = collection.run(*call["sources"])
        return " ".join([f"Images in the collection: {run.counts['images']:,}.", *run.notes])
    export = collection.export(call["out"], **call["settings"])
    return " ".join([f"Wrote {export.images:,} images to {export.folder}.", *export.notes])


if __name__ == "__main__":
    when_parent_ends(lambda: os._exit(1))
    try:
        message, code = perform(Collection(sys.argv[1]), json.loads(sys.argv[2])), 0
    except PicsenseError as error:
        message, code = str(error), 1
    sys.stdout.buffer.write(message.encode(errors="replace"))
    sys.exit(code)
