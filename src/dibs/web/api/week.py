"""Routes for the agenda and for quick add."""

from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field

from dibs.core import clock
from dibs.model.agenda import SPANS, sort_out
from dibs.web.api import schemas
from dibs.web.api.filters import OPENAPI, Filters
from dibs.web.api.served import Boards, ServedBoard, api_router
from dibs.web.api.task_json import task_json
from dibs.web.api.tasks import chosen_snapshots, selected, warning_headers
from dibs.web.responses import answer
from dibs.workspace.api import Workspace

router = api_router("week")


class Agenda(BaseModel):
    overdue: list[schemas.Task]
    slipped: list[schemas.Task]
    due: list[schemas.Task]
    planned: list[schemas.Task]


class QuickLine(BaseModel):
    text: str = Field(description="Such as `Pay rent #home p2 tomorrow !friday`.")
    project: str | None = Field(None, description="By default, `default_project`.")


class QuickAdd(BaseModel):
    title: str
    tags: list[str]
    priority: str | None
    planned_date: str | None
    due_date: str | None


@router.get("/agenda", response_model=Agenda, openapi_extra=OPENAPI)
def get_agenda(
    boards: Boards,
    request: Request,
    span: Annotated[str, Query(json_schema_extra={"enum": list(SPANS)})] = "today",
) -> Response:
    """The open tasks that are late, due or planned. Each is in the first list that fits it."""
    filters = Filters(request.query_params)
    snapshots = chosen_snapshots(boards, filters)
    lists = sort_out(selected(boards, snapshots, filters), span, clock.today()).lists()
    tasks = {name: list(map(task_json, cards)) for name, cards in lists.items()}
    return answer(tasks, 200, warning_headers(snapshots, filters))


@router.get("/quick", response_model=QuickAdd)
def preview_quick_add(boards: Boards, text: str) -> Response:
    """What a quick add would make of a line. Nothing is written."""
    return answer(Workspace(boards.stores).understand(text).to_json())


@router.post("/quick", response_model=schemas.Task, status_code=201)
def quick_add(boards: Boards, line: QuickLine) -> Response:
    """Make a task of a line that has its tags, priority and days in it."""
    project = boards.board(line.project).name if line.project else None
    card = Workspace(boards.stores, project).add(line.text, quick=True)
    return ServedBoard(boards, card.project).answer(card, 201)
