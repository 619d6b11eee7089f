"""Routes for projects and their columns, which the API calls buckets."""

import re
from typing import Any

from fastapi import Response

from dibs.core.errors import DuplicateIdError, InvalidInputError
from dibs.model.board import Board
from dibs.vault.manifest import Bucket
from dibs.vault.ordering import STEP
from dibs.vault.store import Project
from dibs.web.api import schemas
from dibs.web.api.changes import given_values
from dibs.web.api.context import Boards, api_router, in_vault
from dibs.web.api.task_json import modified
from dibs.web.responses import answer
from dibs.web.snapshots import Snapshots, folder_of

router = api_router("projects", prefix="/projects")
_SETTINGS, _COLUMNS = "settings to change", "columns to change"


@router.get("", response_model=list[schemas.Project])
def list_projects(boards: Boards) -> Response:
    """Every project, the archived ones too. The ticket folder is `tickets`."""
    return answer([_described(boards, board) for board in boards.stores.all_boards()])


@router.post("", response_model=schemas.Project, status_code=201)
def create_project(boards: Boards, project: schemas.NewProject) -> Response:
    vault = boards.stores.vault
    if vault is None:
        hint = "name a folder of notes: dibs serve --vault DIR"
        raise InvalidInputError("only a vault can have more projects", hint)
    values = project.given()
    name = values.pop("id", None) or "-".join(re.findall(r"[^\W_]+", project.title.lower()))
    if name in [board.name for board in boards.stores.all_boards()]:
        raise DuplicateIdError(f"there is already a project {name}", "choose another `id`")
    board = vault.new_project(name or "project")
    board.create_manifest(values)
    return answer(_described(boards, board), 201)


@router.get("/{project}", response_model=schemas.Project)
def get_project(boards: Boards, project: str) -> Response:
    return answer(_described(boards, boards.board(project)))


@router.put("/{project}", response_model=schemas.Project, name="put_project")
@router.patch("/{project}", response_model=schemas.Project)
def update_project(boards: Boards, project: str, changes: schemas.ProjectChanges) -> Response:
    board = in_vault(boards.board(project), _SETTINGS)
    board.update_manifest(given_values(changes))
    return answer(_described(boards, board))


@router.delete("/{project}", status_code=204)
def delete_project(boards: Boards, project: str) -> Response:
    """Remove a project that has no tasks."""
    in_vault(boards.board(project), _SETTINGS).delete_project()
    return Response(status_code=204)


@router.get("/{project}/buckets", response_model=list[schemas.Bucket])
def list_buckets(boards: Boards, project: str) -> Response:
    """The declared columns, then those that a task's own status makes."""
    board = boards.board(project)
    buckets = list(board.manifest().buckets) if isinstance(board, Project) else []
    for column in boards.of(board).columns[len(buckets) :]:
        position = buckets[-1].position + STEP if buckets else STEP
        buckets.append(Bucket(column.name, column.title, "", position, is_default=not buckets))
    return answer([bucket._asdict() for bucket in buckets])


@router.post("/{project}/buckets", response_model=schemas.Bucket, status_code=201)
def create_bucket(boards: Boards, project: str, bucket: schemas.BucketValues) -> Response:
    board = in_vault(boards.board(project), _COLUMNS)
    return answer(board.add_bucket(bucket.given())._asdict(), 201)


@router.put("/{project}/buckets/{name}", response_model=schemas.Bucket, name="put_bucket")
@router.patch("/{project}/buckets/{name}", response_model=schemas.Bucket)
def update_bucket(
    boards: Boards, project: str, name: str, changes: schemas.BucketValues
) -> Response:
    board = in_vault(boards.board(project), _COLUMNS)
    return answer(board.update_bucket(name, given_values(changes))._asdict())


@router.delete("/{project}/buckets/{name}", status_code=204)
def delete_bucket(boards: Boards, project: str, name: str) -> Response:
    """Remove a column that is empty."""
    in_vault(boards.board(project), _COLUMNS).delete_bucket(name)
    return Response(status_code=204)


def _described(boards: Snapshots, board: Board) -> dict[str, Any]:
    manifest = board.manifest() if isinstance(board, Project) else None
    return {
        "id": board.name,
        "title": board.title,
        "description": manifest.description if manifest else "",
        "created_at": (manifest and manifest.created_at) or modified(folder_of(board)),
        "done_clean_period": manifest and manifest.done_clean_period,
        "archived": board.archived,
        "task_count": len(boards.of(board).cards),
    }
