"""The web application: the explorer and the API behind one guard, and running it."""

import logging
import os
import socket
import traceback
from collections.abc import Awaitable, Callable
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from citegraph.core.errors import CitegraphError, NotFoundError
from citegraph.core.version import VERSION
from citegraph.serve import api, pages
from citegraph.serve.arguments import reworded
from citegraph.serve.following import Follower
from citegraph.serve.guard import HEADERS, Access
from citegraph.serve.rendering import current_page, render

_log = logging.getLogger(__name__)
_EXPLANATIONS = {404: "There is no page at this address.", 405: "This server only reads, so it takes only GET."}


def create_app(follower: Follower, access: Access) -> FastAPI:
    app = FastAPI(
        title="citegraph",
        version=VERSION,
        summary="Facts with the words that they came from. Every route reads the latest publish, and none writes.",
        # FastAPI's own pages load their scripts from the network.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.follower = follower
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (CitegraphError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)

    @app.middleware("http")
    async def guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            response = await access.answer(request, call_next)
        except Exception as error:  # noqa: BLE001 - its message may quote an episode, so the log gets only its place
            _log.error("%s in\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            response = _problem(request, 500, f"citegraph failed with {type(error).__name__}. Its log shows where.")
        response.headers.update(HEADERS)
        return response

    return app


def run(data_dir: str | os.PathLike[str] | None, access: Access, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` is given the address once it takes connections."""
    with Follower(data_dir) as follower:
        if not follower.folder.graph.exists():
            follower.folder.require_store()
        is_v6 = ":" in access.host
        try:
            listener = socket.create_server((access.host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET)
        except OSError as error:
            raise CitegraphError(f"Can't listen on {access.host}, port {port}: {error.strerror}") from None
        # No access log: a query string is somebody's name.
        config = uvicorn.Config(
            create_app(follower, access), access_log=False, log_level="warning", server_header=False, ws="none"
        )
        with listener, suppress(KeyboardInterrupt):
            announce(f"http://{f'[{access.host}]' if is_v6 else access.host}:{listener.getsockname()[1]}/")
            uvicorn.Server(config).run([listener])


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return _problem(request, 400, "; ".join(f"{each['loc'][1]}: {each['msg']}" for each in error.errors()))
    if isinstance(error, HTTPException):
        return _problem(request, error.status_code, _EXPLANATIONS.get(error.status_code, error.detail))
    assert isinstance(error, CitegraphError)
    if not request.app.state.follower.folder.graph.exists():
        return _problem(request, 503, str(error))
    return _problem(request, 404 if isinstance(error, NotFoundError) else 400, reworded(error))


def _problem(request: Request, status: int, message: str) -> Response:
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"error": message}, status)
    # The frame keeps the namespace, unless that or the graph itself is what failed.
    with suppress(CitegraphError, duckdb.Error, OSError), contextmanager(current_page)(request) as page:
        page.at = None
        return page.render("error", status, status=status, message=message)
    return render("error", status, status=status, message=message)
