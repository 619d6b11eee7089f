"""The pages, and the routes of their scripts, that look beyond this worktree."""

from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from dibs.core.errors import NotFoundError
from dibs.core.later import Later
from dibs.model.board import Board
from dibs.model.card import FullCard
from dibs.tickets.ids import parse_id
from dibs.web.api.served import Boards, ServedBoard
from dibs.web.lines import TeamSnapshot, team_of
from dibs.web.pages.board_data import work_on
from dibs.web.pages.urls import LiveUrls
from dibs.web.responses import answer
from dibs.web.snapshots import Snapshots
from dibs.workspace.api import Workspace
from dibs.workspace.team.all_branches import AllBranches, MergedBoard
from dibs.workspace.team.events import Log

if TYPE_CHECKING:
    from dibs.web.pages import catalog, team_views
else:
    catalog = Later("dibs.web.pages.catalog")
    team_views = Later("dibs.web.pages.team_views")

router = APIRouter(include_in_schema=False)
_MOST_EVENTS = 40


@router.get("/overview")
def overview_page(boards: Boards, request: Request) -> Response:
    project = request.app.state.project
    workspace, log = Workspace(boards.stores, project), Log(())
    if boards.stores.home_of(project).in_git:
        log = workspace.log(all_branches=True, limit=_MOST_EVENTS + 1)
    newest = Log(log.events[:_MOST_EVENTS], log.problems)
    return HTMLResponse(_pages(boards).overview(workspace.status(), newest, len(log) > len(newest)))


@router.get("/elsewhere/{project}/{path:path}")
def rival_page(boards: Boards, request: Request, project: str, path: str) -> Response:
    """A card of another line whose id means a different card here."""
    snapshot = team_of(request).of(_board(boards, project))
    card = next((card for card in snapshot.cards if card.path == path), None)
    if card is None:
        raise NotFoundError(f"no line of work has {path!r:.200} now", "look for it on the board")
    if card.is_here:
        return RedirectResponse(LiveUrls().card(project, card.id))
    return HTMLResponse(_pages(boards).absent_card(snapshot.board, card, snapshot.columns))


def absent_page(
    boards: Snapshots, request: Request, project: str, card_id: str, error: NotFoundError
) -> Response:
    """The page of a card that this worktree lacks, or `error` if every line of work does."""
    try:
        snapshot = team_of(request).of(_board(boards, project))
    except NotFoundError:
        raise error from None
    card = snapshot.by_id.get(card_id) or snapshot.by_id.get(parse_id(card_id) or "")
    if card is None or card.is_here:
        raise error
    return HTMLResponse(_pages(boards).absent_card(snapshot.board, card, snapshot.columns))


@router.get("/ui/{project}/{id}/elsewhere")
def on_other_lines(boards: Boards, request: Request, project: str, id: str, path: str) -> Response:
    """As HTML. `path` tells apart two cards that clash."""
    snapshot = team_of(request).of(_board(boards, project))
    named = [card for card in snapshot.cards if card.id == id]
    # Another line's new title may have given the card another path.
    card = min(named, key=lambda card: (card.path != path, not card.is_here), default=None)
    if not (isinstance(snapshot, TeamSnapshot) and card):
        return HTMLResponse("")
    own: FullCard | None = boards.of(snapshot.board).by_id.get(id) if card.is_here else card
    return HTMLResponse(
        _pages(boards).elsewhere(
            snapshot.board,
            card,
            snapshot.versions(card),
            snapshot.columns,
            own.comments if own else (),
        )
    )


@router.get("/ui/{project}/held")
def held_by_others(
    boards: Boards, request: Request, project: str, id: Annotated[list[str], Query()]
) -> Response:
    """Those of the cards that another worktree or clone has claimed, or another line started."""
    served = ServedBoard(boards, project)
    held: dict[str, dict[str, Any]] = {}
    snapshot = team_of(request).of(served.board)
    if isinstance(snapshot, TeamSnapshot):
        for card in filter(None, map(snapshot.by_id.get, id)):
            is_others = any(line.column == card.column for line in card.elsewhere)
            if is_others and card.path in snapshot.away and card.path in snapshot.underway:
                held[card.id] = snapshot.underway[card.path].to_json()
    for card_id in filter(served.board.has, id):
        if claim := served.workspace.claimed_elsewhere(card_id):
            held[claim.id] = work_on(claim)
    return answer([{"id": key, **work} for key, work in held.items()])


def _board(boards: Snapshots, project: str) -> Board:
    """It may be a project that only other lines of work have."""
    try:
        return boards.board(project)
    except NotFoundError:
        merged: object = AllBranches(boards.stores).boards(project)[0]
        assert isinstance(merged, MergedBoard)
        return merged.real


def _pages(boards: Snapshots) -> "team_views.TeamPages":
    return team_views.TeamPages(catalog.Catalog(boards), LiveUrls())
