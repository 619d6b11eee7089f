"""The Agenda and All projects, and the routes of their scripts and of a project's settings."""

from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Literal

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from dibs.core import clock
from dibs.core.later import Later
from dibs.formats import dates
from dibs.model.columns import CANCELLED
from dibs.model.fields import PLANNED
from dibs.web.api.served import Boards, ServedBoard
from dibs.web.pages.urls import LiveUrls
from dibs.web.responses import answer
from dibs.web.snapshots import Snapshots
from dibs.workspace.projects import manifests

if TYPE_CHECKING:
    from dibs.web.pages import catalog, week_views
else:
    catalog = Later("dibs.web.pages.catalog")
    week_views = Later("dibs.web.pages.week_views")

router = APIRouter(include_in_schema=False)


class ColumnChange(BaseModel):
    name: str
    values: dict[str, Any] = {}
    #: Change places with the column before it, or after it.
    step: Literal[-1, 0, 1] = 0


@router.get("/agenda")
def agenda_page(boards: Boards) -> Response:
    return HTMLResponse(_pages(boards).agenda())


@router.get("/projects")
def projects_page(boards: Boards) -> Response:
    return HTMLResponse(_pages(boards).projects())


@router.post("/ui/{project}/{id}/postpone")
def postpone(boards: Boards, project: str, id: str) -> Response:
    """Make a card due a day later, or tomorrow if it is late. A plan that is over follows."""
    served, today = ServedBoard(boards, project), clock.today()
    with served.held(id) as card:
        due = max(today, date.fromisoformat(card.due_date) if card.due_date else today)
        day = str(min(due, date.max - timedelta(days=1)) + timedelta(days=1))
        planned = card.details.get(PLANNED.name)
        plan = day if planned and dates.span(planned)[1] <= today else None
        card = served.workspace.edit(card.id, due=day, plan=plan, if_version=card.version)
    return served.answer(card)


@router.get("/ui/{project}/all/columns")
def list_columns(boards: Boards, project: str) -> Response:
    snapshot = ServedBoard(boards, project).snapshot()
    filled = {card.column for card in snapshot.cards}
    return answer(
        [
            {"name": each.name, "title": each.title, "max_tasks": each.limit}
            | {
                "stage": CANCELLED if each.is_cancelled else each.stage,
                "isEmpty": each.name not in filled,
            }
            for each in snapshot.columns
        ]
    )


@router.post("/ui/{project}/all/columns")
def change_column(boards: Boards, project: str, change: ColumnChange) -> Response:
    """A column that only a task's status has made is declared first."""
    served = ServedBoard(boards, project)
    vault = served.workspace.vault

    def positions() -> dict[str, float]:
        manifest = manifests(boards.stores, [served.board]).get(served.board.name)
        return {bucket.name: bucket.position for bucket in (manifest.buckets if manifest else ())}

    with served.workspace.locked():
        order = [column.name for column in served.snapshot().columns]
        for column in served.snapshot().columns:
            if column.name not in positions() and (change.step or column.name == change.name):
                vault.add_column({"name": column.name, "title": column.title})
        vault.update_column(change.name, change.values)
        at = order.index(change.name) if change.name in order else -1
        if change.step and at >= 0 and 0 <= at + change.step < len(order):
            order.insert(at + change.step, order.pop(at))
            places = sorted(positions().values())
            if len(set(places)) < len(places):
                places = [1000.0 * n for n in range(1, len(order) + 1)]
            for name, position in zip(order, places, strict=False):
                vault.update_column(name, {"position": position})
    return answer({})


def _pages(boards: Snapshots) -> "week_views.WeekPages":
    return week_views.WeekPages(catalog.Catalog(boards), LiveUrls())
