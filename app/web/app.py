"""The web app: the JSON API, the pictures, and the one page that draws every view."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from picsense.collection import Collection
from picsense.storage.errors import PicsenseError, UnknownError, UsageError
from picsense.web import browsing, curating, jobs, pictures
from picsense.web.guard import Guard
from picsense.web.limits import BodyLimit

# An editable install is made of links, which are not served.
STATIC = Path(__file__).resolve().with_name("static")
PAGES = ("/", "/search", "/topic", "/groups", "/similar", "/sets", "/set", "/status")


def create_app(folder: Path | None, token: str | None = None) -> FastAPI:
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(title="picsense", version=version("picsense"), docs_url=None, redoc_url=None)
    app.state.collection = collection = Collection(folder)
    app.state.jobs = jobs.Jobs(collection.folder)
    for module in (browsing, curating, jobs, pictures):
        app.include_router(module.router)
    for path in PAGES:
        app.add_api_route(path, _page, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_exception_handler(PicsenseError, _refusal)
    app.add_exception_handler(RequestValidationError, _wrong_call)
    app.add_middleware(BodyLimit)
    app.add_middleware(Guard, token=token)
    return app


def _page() -> FileResponse:
    return FileResponse(STATIC / "index.html")


def _refusal(_: Request, error: Exception) -> JSONResponse:
    status = 404 if isinstance(error, UnknownError) else 400 if isinstance(error, UsageError) else 409
    return JSONResponse({"detail": str(error)}, status)


def _wrong_call(_: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, RequestValidationError)
    fault = error.errors()[0]
    return JSONResponse({"detail": f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."}, 422)
