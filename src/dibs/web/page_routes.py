"""The server's pages, and the routes under `/ui` that only their scripts use."""

import os
from typing import TYPE_CHECKING

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from dibs.core import files
from dibs.core.errors import DibsError, FileError, NotFoundError
from dibs.core.later import Later
from dibs.model.query import parse_query
from dibs.web import lines, team_routes
from dibs.web.api.served import Boards, ServedBoard
from dibs.web.form_merge import box_number
from dibs.web.pages.board_data import board_data
from dibs.web.pages.urls import LiveUrls
from dibs.web.responses import answer, download
from dibs.web.snapshots import Snapshots
from dibs.workspace.api import Workspace

if TYPE_CHECKING:
    from dibs.rfds.sites import serials
    from dibs.web.pages import catalog, finding, views
else:
    # Templates and Markdown are slow to import, and the API needs neither.
    catalog = Later("dibs.web.pages.catalog")
    finding = Later("dibs.web.pages.finding")
    serials = Later("dibs.rfds.sites.serials")
    views = Later("dibs.web.pages.views")

router = APIRouter(include_in_schema=False)
_MOST_MENTIONS = 50


class Tick(BaseModel):
    line: int
    source: str
    checked: bool


@router.get("/")
def home(boards: Boards, request: Request) -> Response:
    stores, project = boards.stores, request.app.state.project
    if not (project or stores.has_tickets or stores.vault) and stores.rfds.in_use():
        return RedirectResponse(LiveUrls().rfds())
    first = stores.boards(project) or stores.all_boards()
    if not first:
        return _html(_pages(boards).no_projects())
    query = f"?{request.url.query}" if request.url.query else ""
    return RedirectResponse(LiveUrls().board(first[0].name) + query)


@router.get("/board/{project}")
def board_page(boards: Boards, request: Request, project: str) -> Response:
    # The head of each column is enough to paint, unless the address asks for another view.
    board = boards.board(project)
    # The page asks again as soon as it is connected.
    snapshot = lines.shown(request, board, hurried=True)
    return _html(_pages(boards).board(board, whole=bool(request.url.query), snapshot=snapshot))


@router.get("/ticket/{id}")
def ticket_page(boards: Boards, request: Request, id: str) -> Response:
    return task_page(boards, request, "tickets", id)


@router.get("/task/{project}/{id}")
def task_page(boards: Boards, request: Request, project: str, id: str) -> Response:
    try:
        served = ServedBoard(boards, project)
        card = served.workspace.show(id)
    except NotFoundError as error:
        return team_routes.absent_page(boards, request, project, id, error)
    return _html(_pages(boards).card(served.board, card))


@router.get("/rfd")
def rfd_index(boards: Boards) -> Response:
    return _html(_pages(boards).rfds())


@router.get("/rfd/{number}")
def rfd_page(boards: Boards, number: str) -> Response:
    return _html(_pages(boards).rfd(boards.stores.rfds.get(number)[0].path))


@router.get("/rfd/{number}/{path:path}")
def rfd_file(boards: Boards, number: str, path: str) -> Response:
    file = catalog.Catalog(boards).files_beside(boards.stores.rfds.get(number)[0]).get(path)
    if file is None:
        raise NotFoundError(f"this document links to no file {path!r:.200}", "see its page")
    return download(os.path.basename(file), files.read(file))


@router.get("/serials")
def serials_page(boards: Boards) -> Response:
    registers = serials.all_registers(boards.stores.rfds, skip_missing=True)
    return _html(views.Pages(catalog.Catalog(boards, registers), LiveUrls()).serials())


@router.get("/serials/{number}")
def far_citation(boards: Boards, number: int) -> Response:
    """Leads to another site's RFD or, if it has no page there, to its row."""
    try:
        serial = Workspace(boards.stores).rfds.resolve(number)
    except FileError as error:
        if url := boards.stores.rfds.citation_url(str(number)):
            return RedirectResponse(url)
        raise DibsError(f"RFD {number} is not known: {error}", error.hint) from None
    has_page = serial.url and serial.state == "allocated"
    return RedirectResponse(str(serial.url) if has_page else f"{LiveUrls().serials()}#{number}")


@router.get("/ui/all/find")
def find(boards: Boards, request: Request, q: str) -> Response:
    known = catalog.Catalog(boards)
    # Merging the lines of every project of a vault would make each first search slow.
    tickets = (lines.shown(request, b, hurried=True) for b in known.boards if b.noun == "ticket")
    absent = (card for snapshot in tickets for card in snapshot.cards if not card.is_here)
    return answer(finding.find(known, LiveUrls(), q, absent))


@router.get("/ui/{project}")
def whole_board(boards: Boards, request: Request, project: str) -> Response:
    return answer(board_data(lines.shown(request, boards.board(project)), LiveUrls(), whole=True))


@router.get("/ui/{project}/search")
def search(boards: Boards, request: Request, project: str, q: str) -> Response:
    snapshot = lines.shown(request, boards.board(project), hurried=True)
    found = parse_query(q).select(list(snapshot.cards), snapshot.columns)
    return answer([card.path for card in found])


@router.get("/ui/{project}/{id}/mentions")
def mentions(boards: Boards, project: str, id: str) -> Response:
    """The lines of files that are not Markdown, such as code, that name a card."""
    served = ServedBoard(boards, project)
    found = served.workspace.cited_by(id) if served.board.home.in_git else ()
    places = [f"{at.path}:{at.line}" for at in found if not at.path.lower().endswith(".md")]
    return answer(places[:_MOST_MENTIONS])


@router.post("/ui/{project}/{id}/tick")
def tick_box(boards: Boards, project: str, id: str, tick: Tick) -> Response:
    served = ServedBoard(boards, project)
    with served.held(id) as card:
        n = box_number(card.body, tick.line, tick.source)
        served.workspace.tick(card.id, n, undo=not tick.checked)
    return answer({})


def error_page(request: Request, status: int, error: DibsError) -> Response:
    return _html(_pages(request.app.state.snapshots).error(status, error), status)


def _pages(boards: Snapshots) -> "views.Pages":
    return views.Pages(catalog.Catalog(boards), LiveUrls())


def _html(page: bytes, status: int = 200) -> Response:
    return Response(page, status, media_type="text/html")
