"""What every route is given."""

from typing import Annotated

from fastapi import Depends, Request

from picsense.collection import Collection


async def _collection(request: Request) -> Collection:
    return request.app.state.collection


Opened = Annotated[Collection, Depends(_collection)]
