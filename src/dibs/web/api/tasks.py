"""Routes for tasks and tickets."""

from fastapi import Request, Response

from dibs.model.board import Board
from dibs.web.api import changes, schemas
from dibs.web.api.context import Boards, IfMatch, api_router, held
from dibs.web.api.filters import OPENAPI, Filters
from dibs.web.api.task_json import encoded_tasks, task_answer, tasks_of
from dibs.web.responses import answer, array_answer
from dibs.web.snapshots import Snapshots
from dibs.workspace.api import Workspace

router = api_router("tasks")
TASK = "/projects/{project}/tasks/{id}"


@router.get("/tasks", response_model=list[schemas.Task], openapi_extra=OPENAPI)
def list_all_tasks(boards: Boards, request: Request) -> Response:
    """The tasks of every project that isn't archived, in board order."""
    filters = Filters(request.query_params)
    if filters.project:
        return _listing(boards, [boards.board(filters.project)], filters)
    everything = boards.stores.all_boards()
    chosen = [board for board in everything if filters.include_archived or not board.archived]
    return _listing(boards, chosen, filters)


@router.get("/projects/{project}/tasks", response_model=list[schemas.Task], openapi_extra=OPENAPI)
def list_tasks(boards: Boards, request: Request, project: str) -> Response:
    """One project's tasks, in board order."""
    return _listing(boards, [boards.board(project)], Filters(request.query_params))


@router.post("/projects/{project}/tasks", response_model=schemas.Task, status_code=201)
def create_task(boards: Boards, project: str, task: schemas.NewTask) -> Response:
    board = boards.board(project)
    return task_answer(boards, board, changes.create(boards, board, task.given()), 201)


@router.get(TASK, response_model=schemas.Task)
def get_task(boards: Boards, project: str, id: str) -> Response:
    board = boards.board(project)
    return task_answer(boards, board, Workspace(boards.stores, board.name).show(id))


@router.put(TASK, response_model=schemas.Task, name="put_task")
@router.patch(TASK, response_model=schemas.Task)
def update_task(
    boards: Boards, project: str, id: str, task: schemas.TaskChanges, if_match: IfMatch = None
) -> Response:
    """Change the keys that are given, and no others. Null clears one."""
    board = boards.board(project)
    with held(board, id, if_match) as card:
        card = changes.update(boards, board, card, changes.given_values(task))
    return task_answer(boards, board, card)


@router.delete(TASK, status_code=204)
def delete_task(boards: Boards, project: str, id: str, if_match: IfMatch = None) -> Response:
    board = boards.board(project)
    with held(board, id, if_match):
        Workspace(boards.stores, board.name).delete(id)
    return Response(status_code=204)


@router.patch(TASK + "/move", response_model=schemas.Task)
def move_task(
    boards: Boards, project: str, id: str, move: schemas.Move, if_match: IfMatch = None
) -> Response:
    """Move a task to a column, to a place in one, or both."""
    board = boards.board(project)
    with held(board, id, if_match) as card:
        card = changes.move(boards, board, card, move.given())
    return task_answer(boards, board, card)


@router.post(TASK + "/comments", response_model=schemas.Task, status_code=201)
def add_comment(
    boards: Boards, project: str, id: str, comment: schemas.NewComment, if_match: IfMatch = None
) -> Response:
    """Add to a ticket's discussion. A vault's tasks have none."""
    board = boards.board(project)
    with held(board, id, if_match):
        workspace = Workspace(boards.stores, board.name)
        card = workspace.comment(id, comment.body, re=comment.re, author=comment.author)
    return task_answer(boards, board, card, 201)


def _listing(boards: Snapshots, chosen: list[Board], filters: Filters) -> Response:
    snapshots = list(map(boards.of, chosen))
    if filters.takes_all:
        return array_answer([batch for each in snapshots for batch in each.once(encoded_tasks)])
    tasks = [task for each in snapshots for task in filters.select(each, each.once(tasks_of))]
    return answer(tasks[filters.page])
