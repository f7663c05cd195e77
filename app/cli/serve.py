from typing import Annotated

from typer import Option

from picsense.cli.common import CollectionOption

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
) -> None:
    """Browse the collection in a web app, with a JSON API."""
    from picsense.web import server

    server.serve(collection, host=host, port=port, token=token, browse=browse)
