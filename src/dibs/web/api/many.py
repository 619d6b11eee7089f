"""Routes that change several things, all of them or none."""

from typing import Any

from fastapi import Response
from pydantic import BaseModel, Field

from dibs.core.errors import InvalidInputError
from dibs.model.card import FullCard
from dibs.web.api import schemas, writes
from dibs.web.api.served import Boards, IfMatch, ServedBoard, api_router
from dibs.web.api.tasks import TASK
from dibs.web.responses import array_answer

router = api_router("tasks")


class Batch(BaseModel):
    tasks: list[dict[str, Any]] = Field(description="Each is a line of `dibs add --batch`.")


class Edit(BaseModel):
    ids: list[str]
    changes: schemas.TaskChanges | None = None
    add_tags: list[str] = []
    remove_tags: list[str] = []


class Ticks(BaseModel):
    boxes: list[int] = Field(description="Their numbers, counted from 1.")
    undo: bool = False


@router.post("/projects/{project}/batch", response_model=list[schemas.Task], status_code=201)
def create_tasks(boards: Boards, project: str, batch: Batch) -> Response:
    served = ServedBoard(boards, project)
    if any("project" in line for line in batch.tasks):
        raise InvalidInputError("the route names the project", "leave `project` out of the lines")
    return _answer(served, served.workspace.add_all(batch.tasks), 201)


@router.patch("/projects/{project}/tasks", response_model=list[schemas.Task])
def update_tasks(boards: Boards, project: str, edit: Edit) -> Response:
    """Make one change to several tasks."""
    served = ServedBoard(boards, project)
    values = writes.given_values(edit.changes) if edit.changes else {}
    if "position" in values:
        raise InvalidInputError("a position is one task's", "move each by itself")
    target = values.pop("project_id", None)
    tags = {"tags": edit.add_tags, "untag": edit.remove_tags}
    arguments = writes.arguments(served.board, values) | tags
    return _answer(served, served.workspace.edit(edit.ids, to_project=target, **arguments))


@router.post(TASK + "/tick", response_model=schemas.Task)
def tick_boxes(
    boards: Boards, project: str, id: str, ticks: Ticks, if_match: IfMatch = None
) -> Response:
    """Tick or clear boxes of the task's checklist."""
    served = ServedBoard(boards, project)

    def write(card: FullCard) -> FullCard:
        return served.workspace.tick(card.id, *ticks.boxes, undo=ticks.undo)

    return served.change_in_place(id, if_match, write)


def _answer(served: ServedBoard, cards: tuple[FullCard, ...], status: int = 200) -> Response:
    order = served.snapshot()
    response = array_answer([bytes(served.answer(card, order=order).body) for card in cards])
    response.status_code = status
    return response
