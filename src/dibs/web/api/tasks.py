"""Routes for tasks and tickets."""

from fastapi import Request, Response

from dibs.model.card import Card, FullCard
from dibs.model.query import unknown_keys
from dibs.web.api import schemas, writes
from dibs.web.api.filters import OPENAPI, Filters
from dibs.web.api.served import Boards, Force, IfMatch, ServedBoard, api_router
from dibs.web.api.task_json import encoded_tasks, task_json, tasks_of
from dibs.web.api.team import problems_of_lines, warnings_header, with_lines
from dibs.web.responses import answer, array_answer
from dibs.web.snapshots import Snapshot, Snapshots
from dibs.workspace.closings import closed_since

router = api_router("tasks")
TASK = "/projects/{project}/tasks/{id}"


@router.get("/tasks", response_model=list[schemas.Task], openapi_extra=OPENAPI)
def list_all_tasks(boards: Boards, request: Request) -> Response:
    """The tasks of every project that isn't archived, in board order."""
    filters = Filters(request.query_params)
    boards = with_lines(boards, filters.all_branches)
    return _listing(boards, chosen_snapshots(boards, filters), filters)


@router.get("/projects/{project}/tasks", response_model=list[schemas.Task], openapi_extra=OPENAPI)
def list_tasks(boards: Boards, request: Request, project: str) -> Response:
    """One project's tasks, in board order."""
    filters = Filters(request.query_params)
    boards = with_lines(boards, filters.all_branches)
    return _listing(boards, [ServedBoard(boards, project).snapshot()], filters)


@router.post("/projects/{project}/tasks", response_model=schemas.Task, status_code=201)
def create_task(boards: Boards, project: str, task: schemas.NewTask) -> Response:
    served = ServedBoard(boards, project)
    with served.workspace.locked():
        card = writes.create(served, task.given())
    return served.answer(card, 201)


@router.get(TASK, response_model=schemas.Task)
def get_task(boards: Boards, project: str, id: str, all_branches: bool = False) -> Response:
    served = ServedBoard(with_lines(boards, all_branches), project)
    return served.answer(served.workspace.show(id))


@router.put(TASK, response_model=schemas.Task, name="put_task")
@router.patch(TASK, response_model=schemas.Task)
def update_task(
    boards: Boards,
    project: str,
    id: str,
    task: schemas.TaskChanges,
    if_match: IfMatch = None,
    force: Force = False,
) -> Response:
    """Change the keys that are given, and no others. Null clears one."""
    served = ServedBoard(boards, project, force=force)

    def write(card: FullCard) -> FullCard:
        return writes.update(served, card, writes.given_values(task), if_match and card.version)

    with served.taking(id, task.given()):
        if "position" not in task.model_fields_set:
            return served.change_in_place(id, if_match, write)
        with served.held(id, if_match) as card:
            card = write(card)
    return served.answer(card)


@router.delete(TASK, status_code=204)
def delete_task(boards: Boards, project: str, id: str, if_match: IfMatch = None) -> Response:
    served = ServedBoard(boards, project)
    with served.held(id, if_match) as card:
        version = if_match and card.version
    # Outside the lock, so that the remote can be asked who holds it.
    card = served.workspace.delete(id, if_version=version)
    return Response(status_code=204, headers=warnings_header(card.warnings))


@router.patch(TASK + "/move", response_model=schemas.Task)
def move_task(
    boards: Boards,
    project: str,
    id: str,
    move: schemas.Move,
    if_match: IfMatch = None,
    force: Force = False,
) -> Response:
    """Move a task to a column, to a place in one, or both."""
    served = ServedBoard(boards, project, force=force)
    with served.taking(id, move.given()), served.held(id, if_match) as card:
        card = writes.move(served, card, move.given(), if_match and card.version)
    return served.answer(card)


@router.post(TASK + "/comments", response_model=schemas.Task, status_code=201)
def add_comment(
    boards: Boards, project: str, id: str, comment: schemas.NewComment, if_match: IfMatch = None
) -> Response:
    """Add to a ticket's discussion. A vault's tasks have none."""
    served = ServedBoard(boards, project)

    def write(card: FullCard) -> FullCard:
        return served.workspace.comment(card.id, comment.body, re=comment.re, author=comment.author)

    return served.change_in_place(id, if_match, write, 201)


def chosen_snapshots(boards: Snapshots, filters: Filters) -> list[Snapshot]:
    if filters.projects:
        chosen = list(map(boards.board, filters.projects))
    else:
        everything = boards.stores.all_boards()
        chosen = [board for board in everything if filters.include_archived or not board.archived]
    return list(map(boards.of, chosen))


def _listing(boards: Snapshots, snapshots: list[Snapshot], filters: Filters) -> Response:
    if filters.takes_all:
        return array_answer([batch for each in snapshots for batch in each.once(encoded_tasks)])
    tasks = list(map(task_json, selected(boards, snapshots, filters)))
    return answer(tasks, 200, warning_headers(snapshots, filters))


def selected(boards: Snapshots, snapshots: list[Snapshot], filters: Filters) -> list[Card]:
    cards: list[Card] = []
    for snapshot in snapshots:
        own = filters.buckets.select(list(snapshot.once(tasks_of)), snapshot.columns)
        if day := filters.query.closed_since:
            own = closed_since(boards.stores, snapshot.board, own, day).cards
        cards += own
    columns = [column for snapshot in snapshots for column in snapshot.columns]
    project = snapshots[0].board.name if len(snapshots) == 1 else None
    return filters.query_in(boards.stores, project).select(cards, columns)


def warning_headers(snapshots: list[Snapshot], filters: Filters) -> dict[str, str]:
    """An answer that is a bare array has no other room for warnings."""
    everything = [card for snapshot in snapshots for card in snapshot.cards]
    doubts = unknown_keys(filters.query.keys_used(), everything)
    return warnings_header([*doubts, *problems_of_lines(snapshots)])
