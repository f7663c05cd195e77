"""The web app: the JSON API, the pictures, and the one page that draws every view."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from picsense.collection import Collection
from picsense.storage.errors import PicsenseError, UnknownError, UsageError
from picsense.web import auditing, browsing, clustering, curating, exporting, pictures, running
from picsense.web.guard import Guard
from picsense.web.jobs import Jobs
from picsense.web.limits import BodyLimit

# An editable install is made of links, which are not served.
STATIC = Path(__file__).resolve().with_name("static")
PAGES = (
    "/",
    "/search",
    "/topic",
    "/groups",
    "/similar",
    "/sets",
    "/set",
    "/audit",
    "/sort",
    "/exports",
    "/status",
)


def create_app(folder: Path | None, token: str | None = None) -> FastAPI:
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(
        title="picsense", version=version("picsense"), docs_url=None, redoc_url=None, lifespan=_lifespan
    )
    app.state.collection = collection = Collection(folder)
    app.state.jobs = Jobs(collection.folder)
    for module in (browsing, curating, auditing, clustering, exporting, running, pictures):
        app.include_router(module.router)
    for path in PAGES:
        app.add_api_route(path, _page, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_exception_handler(PicsenseError, _refusal)
    app.add_exception_handler(RequestValidationError, _wrong_call)
    app.add_middleware(BodyLimit)
    app.add_middleware(Guard, token=token)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    app.state.jobs.close()


def _page() -> FileResponse:
    return FileResponse(STATIC / "index.html")


def _refusal(_: Request, error: Exception) -> JSONResponse:
    status = 404 if isinstance(error, UnknownError) else 400 if isinstance(error, UsageError) else 409
    return JSONResponse({"detail": str(error)}, status)


def _wrong_call(_: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, RequestValidationError)
    fault = error.errors()[0]
    name = next(part for part in reversed(fault["loc"]) if isinstance(part, str))
    if fault["type"] == "missing":
        return JSONResponse({"detail": f"Give a value for `{name}`."}, 422)
    wanted = re.sub(r"^(Input|String|List) should|, unable to parse.*", "", fault["msg"])
    complaint = f"should{wanted}" if wanted.startswith(" ") else f"is wrong: {wanted}"
    return JSONResponse({"detail": f"The value of `{name}` {complaint}."}, 422)
