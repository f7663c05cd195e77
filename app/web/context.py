"""What routes are given."""

from typing import Annotated

from fastapi import Depends, Request

from picsense.collection import Collection
from picsense.web.guard import is_loopback
from picsense.web.jobs import Jobs


async def _collection(request: Request) -> Collection:
    return request.app.state.collection


async def _jobs(request: Request) -> Jobs:
    return request.app.state.jobs


async def _is_local(request: Request) -> bool:
    """Whether the visitor is on the server's own machine."""
    is_proxied = "x-forwarded-for" in request.headers or "forwarded" in request.headers
    return request.client is not None and is_loopback(request.client.host) and not is_proxied


Opened = Annotated[Collection, Depends(_collection)]
Running = Annotated[Jobs, Depends(_jobs)]
IsLocal = Annotated[bool, Depends(_is_local)]
