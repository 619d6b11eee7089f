"""Puts the API, the pages and their guard together."""

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

from dibs.core.errors import DibsError
from dibs.web import board_routes, card_routes, page_routes, team_routes, undoing, vault_routes
from dibs.web.api import attachments, many, planning, projects, rfds, system, tasks, team, week
from dibs.web.guard import Guard
from dibs.web.lines import TeamSnapshots
from dibs.web.pages import ASSETS
from dibs.web.responses import answer, refusal, status_of
from dibs.web.snapshots import Snapshots
from dibs.web.watch import Watcher
from dibs.workspace.stores import Stores


def create_app(stores: Stores, project: str | None = None, token: str | None = None) -> FastAPI:
    """`project` is the board that `/` shows."""
    app = FastAPI(
        title="dibs",
        summary="Tickets, tasks and RFDs, kept as Markdown files.",
        version="1",
        # FastAPI's own documentation pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
    )
    app.exception_handler(DibsError)(_refused)
    app.exception_handler(HTTPException)(_not_served)
    app.exception_handler(RequestValidationError)(_malformed)
    app.state.snapshots = Snapshots(stores)
    app.state.team = TeamSnapshots(app.state.snapshots)
    app.state.watcher = Watcher(stores)
    app.state.project = project
    for module in (
        projects,
        tasks,
        many,
        planning,
        week,
        attachments,
        team,
        rfds,
        system,
        board_routes,
        card_routes,
        vault_routes,
        undoing,
        team_routes,
        page_routes,
    ):
        # `include_router` would build every route a second time, and delay the first answer.
        app.router.routes += module.router.routes
    app.mount("/assets", StaticFiles(directory=ASSETS))
    app.state.writes = {}
    app.add_middleware(undoing.Undoable, writes=app.state.writes)
    app.add_middleware(Guard, token=token)
    return app


def _refused(request: Request, error: DibsError) -> Response:
    return _explained(request, status_of(error), error)


def _not_served(request: Request, error: HTTPException) -> Response:
    if error.status_code == 404:
        missing = DibsError("there is nothing at this address", "see the routes: /openapi.json")
        return _explained(request, 404, missing)
    return refusal(error.status_code, error.detail, error.headers)


def _explained(request: Request, status: int, error: DibsError) -> Response:
    if request.scope["path"].startswith(("/api/", "/ui/", "/assets/")):
        return refusal(status, error.describe())
    return page_routes.error_page(request, status, error)


def _malformed(_: Request, error: RequestValidationError) -> Response:
    # The input is left out: it may be huge, or something that JSON can't hold.
    faults = [{key: fault[key] for key in ("type", "loc", "msg")} for fault in error.errors()]
    if isinstance(error.body, bytes):  # as `curl -d` sends it
        faults[0]["msg"] = "Send JSON, with the header Content-Type: application/json"
    return answer({"detail": faults}, 422)
