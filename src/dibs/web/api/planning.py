"""Routes for how tasks hang together."""

from typing import Annotated, Literal

from fastapi import Query, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field

from dibs.model.card import blockers_json
from dibs.model.columns import Stage
from dibs.web.api.served import Boards, ServedBoard, api_router
from dibs.web.api.tasks import TASK
from dibs.web.api.team import with_lines
from dibs.web.responses import answer

router = api_router("planning")


class Relative(BaseModel):
    id: str
    title: str
    column: str


class Progress(BaseModel):
    done: int = Field(description="The children that are closed.")
    total: int


class Related(BaseModel):
    blockers: list[Relative]
    children: list[Relative]
    blocks: list[Relative]
    progress: Progress


class GraphNode(BaseModel):
    id: str
    title: str
    column: str | None = Field(description="Null for a blocker that is no task.")
    stage: Stage | None
    resolution: str | None
    progress: Progress


class GraphEdge(BaseModel):
    source: str
    target: str
    kind: Literal["blocks", "child"] = Field(description="What the source is to the target.")


class Graph(BaseModel):
    nodes: list[GraphNode]
    edges: list[GraphEdge]


@router.get(TASK + "/related", response_model=Related)
def get_related(boards: Boards, project: str, id: str, all_branches: bool = False) -> Response:
    """A task's blockers and children, and what it blocks."""
    workspace = ServedBoard(with_lines(boards, all_branches), project).workspace
    card = workspace.show(id)
    return answer(blockers_json(card) | workspace.related(card).to_json())


@router.get(
    "/projects/{project}/graph",
    response_model=Graph,
    responses={200: {"content": {"text/plain": {}}}},
)
def get_graph(
    boards: Boards,
    project: str,
    id: Annotated[str | None, Query(description="Only what is tied to this task.")] = None,
    format: Literal["json", "mermaid", "dot"] = "json",
) -> Response:
    """What is part of what, and what waits on what."""
    graph = ServedBoard(boards, project).workspace.graph(id)
    if format == "json":
        return answer(graph.to_json())
    return PlainTextResponse(graph.to_dot() if format == "dot" else graph.to_mermaid())
