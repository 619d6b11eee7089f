"""Routes for projects and their columns, which the API calls buckets."""

from typing import Any

from fastapi import Response

from dibs.model.board import Board
from dibs.vault.manifest import Bucket
from dibs.vault.ordering import STEP
from dibs.web.api import schemas
from dibs.web.api.served import Boards, ServedBoard, api_router
from dibs.web.api.task_json import modified
from dibs.web.api.writes import given_values
from dibs.web.responses import answer
from dibs.web.snapshots import Snapshots
from dibs.workspace.api import Workspace
from dibs.workspace.projects import manifests

router = api_router("projects", prefix="/projects")


@router.get("", response_model=list[schemas.Project])
def list_projects(boards: Boards) -> Response:
    """Every project, the archived ones too. The ticket folder is `tickets`."""
    return answer(_described(boards, boards.stores.all_boards()))


@router.post("", response_model=schemas.Project, status_code=201)
def create_project(boards: Boards, project: schemas.NewProject) -> Response:
    values = project.given()
    values.pop("id", None)
    name = Workspace(boards.stores).vault.create(project.title, values, project.id)
    return answer(_described(boards, [boards.board(name)])[0], 201)


@router.get("/{project}", response_model=schemas.Project)
def get_project(boards: Boards, project: str) -> Response:
    return answer(_described(boards, [boards.board(project)])[0])


@router.put("/{project}", response_model=schemas.Project, name="put_project")
@router.patch("/{project}", response_model=schemas.Project)
def update_project(boards: Boards, project: str, changes: schemas.ProjectChanges) -> Response:
    served = ServedBoard(boards, project)
    served.workspace.vault.update(given_values(changes))
    return answer(_described(boards, [served.board])[0])


@router.delete("/{project}", status_code=204)
def delete_project(boards: Boards, project: str) -> Response:
    """Remove a project that has no tasks."""
    ServedBoard(boards, project).workspace.vault.delete()
    return Response(status_code=204)


@router.get("/{project}/buckets", response_model=list[schemas.Bucket])
def list_buckets(boards: Boards, project: str) -> Response:
    """The declared columns, then those that a task's own status makes."""
    served = ServedBoard(boards, project)
    manifest = manifests(boards.stores, [served.board]).get(served.board.name)
    buckets = list(manifest.buckets) if manifest else []
    declared = {bucket.name for bucket in buckets}
    for column in (each for each in served.snapshot().columns if each.name not in declared):
        position = buckets[-1].position + STEP if buckets else STEP
        buckets.append(Bucket(column.name, column.title, "", position, is_default=not buckets))
    return answer([bucket._asdict() for bucket in buckets])


@router.post("/{project}/buckets", response_model=schemas.Bucket, status_code=201)
def create_bucket(boards: Boards, project: str, bucket: schemas.BucketValues) -> Response:
    vault = ServedBoard(boards, project).workspace.vault
    return answer(vault.add_column(bucket.given())._asdict(), 201)


@router.put("/{project}/buckets/{name}", response_model=schemas.Bucket, name="put_bucket")
@router.patch("/{project}/buckets/{name}", response_model=schemas.Bucket)
def update_bucket(
    boards: Boards, project: str, name: str, changes: schemas.BucketValues
) -> Response:
    vault = ServedBoard(boards, project).workspace.vault
    return answer(vault.update_column(name, given_values(changes))._asdict())


@router.delete("/{project}/buckets/{name}", status_code=204)
def delete_bucket(boards: Boards, project: str, name: str) -> Response:
    """Remove a column that is empty."""
    ServedBoard(boards, project).workspace.vault.delete_column(name)
    return Response(status_code=204)


def _described(boards: Snapshots, chosen: list[Board]) -> list[dict[str, Any]]:
    settings = manifests(boards.stores, chosen)

    def described(board: Board) -> dict[str, Any]:
        manifest = settings.get(board.name)
        return {
            "id": board.name,
            "title": board.title,
            "description": board.description,
            "created_at": (manifest and manifest.created_at) or modified(board.path),
            "done_clean_period": manifest and manifest.done_clean_period,
            "archived": board.archived,
            "task_count": len(boards.of(board).cards),
        }

    return list(map(described, chosen))
