"""The demo site as a source."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from picsense.collection import Collection
from picsense.demo.site import draw_site, serving
from picsense.storage.errors import UsageError
from picsense.storage.layout import Layout

FOLDER = "picsense-demo/"


@contextmanager
def demo_source(collection: Collection) -> Iterator[str]:
    """Draw and serve the site, at the address that the collection already knows it by if that is free."""
    known = (
        [each.source for each in collection.status().sources] if Layout(collection.folder).snapshots() else []
    )
    if not all(source.endswith(FOLDER) for source in known):
        raise UsageError(f"{collection.folder} holds your own pictures; give the demo another --collection.")
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        draw_site(Path(name, FOLDER))
        try:
            address = stack.enter_context(serving(Path(name), (known and urlsplit(known[-1]).port) or 0))
        except OSError:
            address = stack.enter_context(serving(Path(name)))
        yield address + FOLDER
