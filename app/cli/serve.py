"""The commands that keep running."""

import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from picsense.cli.common import CollectionOption, JsonOption, answer, open_collection, say

PREFECT_PORTS = range(4200, 4220)
POLL_SECONDS = 0.1
HostOption = Annotated[str, Option(help="The address to listen on. Beyond loopback, it needs --token.")]
PortOption = Annotated[
    int | None, Option(min=0, max=65535, metavar="N", help="Else the first free port from 8765.")
]
TokenOption = Annotated[
    str | None, Option(envvar="PICSENSE_TOKEN", help="A secret that every visitor must give.")
]


def serve(
    collection: CollectionOption = None,
    host: HostOption = "127.0.0.1",
    port: PortOption = None,
    token: TokenOption = None,
    browse: Annotated[bool, Option(help="Open the app in a browser, if there is a display.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Browse the collection in a web app, with a JSON API."""
    from picsense.web import server

    server.serve(collection, host=host, port=port, token=token, browse=browse, as_json=as_json)


@contextmanager
def serving_from_first_snapshot(
    folder: Path, sources: Sequence[str], queries: Sequence[str]
) -> Iterator[None]:
    """Serve beside the run in the block, and after it until Ctrl-C. The app opens on the run's first query."""
    from picsense.storage.layout import Layout
    from picsense.tasks.intake.plan import checked
    from picsense.web import server

    def announce_when_published(address: str) -> None:
        while not Layout(folder).snapshots():
            time.sleep(POLL_SECONDS)
        server.announce(address, query)

    query = next(iter(checked(sources, queries)[1]), None)
    with server.serving(folder) as address:
        threading.Thread(target=announce_when_published, args=(address,), daemon=True).start()
        yield
        with suppress(KeyboardInterrupt):
            threading.Event().wait()


def up(
    collection: CollectionOption = None,
    port: PortOption = None,
    prefect_port: Annotated[
        int | None, Option(min=0, max=65535, metavar="N", help="Else the first free port from 4200.")
    ] = None,
    refresh: Annotated[
        str | None, Option(metavar="WHEN", help='Refresh all sources every 6h, say, or by cron: "0 3 * * *".')
    ] = None,
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="The schedule's; else this machine's.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run the web app, a Prefect server, a worker and the deployments, until Ctrl-C."""
    from picsense.flows.up import prefect_services
    from picsense.web import server

    folder = open_collection(collection).folder
    for ending in (signal.SIGINT, signal.SIGTERM):  # a shell's background job starts out deaf to the first
        signal.signal(ending, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        server.serving(folder, port=port) as address,
        server.listen(server.LOOPBACK, prefect_port, None, PREFECT_PORTS) as listener,
        prefect_services(folder, address, listener, refresh, timezone) as prefect,
    ):
        answer(
            {"web": address, "prefect": prefect.ui, "password": prefect.password}, as_json, _show_addresses
        )
        prefect.watch()


def _show_addresses(found: dict[str, str | None]) -> None:
    password = f" (password: {found['password']})" if found["password"] else ""
    say(f"picsense is at {found['web']}\nPrefect is at {found['prefect']}{password}\nCtrl-C stops them.")
