"""Routes for the stand-up and the log."""

import json
from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import Query, Response

from dibs.core.problems import Problem
from dibs.model.board import Board
from dibs.web.api import schemas
from dibs.web.api.served import Boards, api_router
from dibs.web.responses import answer
from dibs.web.snapshots import Snapshot, Snapshots
from dibs.workspace.api import Workspace
from dibs.workspace.team.all_branches import AllBranches, MergedBoard

router = api_router("team")

_MOST_WARNINGS = 5

Project = Annotated[str | None, Query(description="A vault's project, in place of the tickets.")]


class _AllBranchesSnapshots(Snapshots):
    def board(self, name: str) -> Board:
        return self.stores.boards(name)[0]


def with_lines(boards: Snapshots, all_branches: bool) -> Snapshots:
    """The boards as they are, or for this request, with every line of work merged in."""
    return _AllBranchesSnapshots(AllBranches(boards.stores)) if all_branches else boards


def problems_of_lines(snapshots: Sequence[Snapshot]) -> list[Problem]:
    boards: list[object] = [snapshot.board for snapshot in snapshots]
    return [p for board in boards if isinstance(board, MergedBoard) for p in board.view.problems]


@router.get("/status", response_model=schemas.Status)
def get_status(boards: Boards, project: Project = None) -> Response:
    """Who is on what, on every line of work. Nothing is fetched."""
    return answer(Workspace(boards.stores, project).status().to_json())


@router.get(
    "/log", response_model=list[schemas.Event], responses={200: {"content": {"text/markdown": {}}}}
)
def get_log(
    boards: Boards,
    project: Project = None,
    id: Annotated[str | None, Query(description="Only this card's events.")] = None,
    since: Annotated[str | None, Query(description="A day, or a branch, tag or commit.")] = None,
    all_branches: bool = False,
    limit: Annotated[int | None, Query(ge=0, description="Only the newest events.")] = None,
    format: Literal["json", "markdown"] = "json",
) -> Response:
    """What happened to cards, newest first; or as `markdown`, release notes."""
    workspace = Workspace(boards.stores, project)
    found = workspace.log(id, since=since, all_branches=all_branches, limit=limit)
    headers = warnings_header(found.problems)
    if format == "markdown":
        return Response(found.release_notes(), 200, headers, "text/markdown")
    return answer([event.to_json() for event in found], 200, headers)


def warnings_header(problems: Sequence[Problem]) -> dict[str, str]:
    """Where the answer is a bare array, only a header has room for warnings."""
    shown = [problem.to_json() for problem in problems[:_MOST_WARNINGS]]
    return {"dibs-warnings": json.dumps(shown)} if shown else {}
