"""Routes for RFDs."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import BaseModel

from dibs.core.errors import NotFoundError
from dibs.web.api import schemas
from dibs.web.api.served import Boards, api_router
from dibs.web.responses import answer
from dibs.workspace.api import Workspace
from dibs.workspace.rfds import Rfds

router = api_router()


class ListedRfd(schemas.Rfd):
    passage: str | None = None


class RfdIndex(BaseModel):
    table: str


class RfdEdge(BaseModel):
    source: str
    target: str
    relation: str


class RfdGraph(BaseModel):
    nodes: list[schemas.Rfd]
    edges: list[RfdEdge]


def _rfds(boards: Boards) -> Rfds:
    if not boards.stores.vault_is_here:
        raise NotFoundError("a vault has no RFDs", "serve a repository: dibs -C DIR serve")
    return Workspace(boards.stores).rfds


@router.get("/rfds", response_model=list[ListedRfd], tags=["rfds"])
def list_rfds(
    boards: Boards, search: str = "", state: Annotated[list[str] | None, Query()] = None
) -> Response:
    """With `search`, those that have all its words, each with a `passage`."""
    if not boards.stores.vault_is_here:
        return answer([])
    rfds, states = _rfds(boards), state or ()
    found = rfds.search(search, state=states) if search.strip() else rfds.list(state=states)
    return answer([rfd.to_json() for rfd in found])


@router.get("/rfds/index", response_model=RfdIndex, tags=["rfds"])
def rfd_index(boards: Boards) -> Response:
    return answer({"table": _rfds(boards).index()})


@router.get("/rfds/graph", response_model=RfdGraph, tags=["rfds"])
def rfd_graph(boards: Boards) -> Response:
    return answer(_rfds(boards).graph().to_json())


@router.get("/rfds/{number}", response_model=schemas.FullRfd, tags=["rfds"])
def get_rfd(boards: Boards, number: str) -> Response:
    return answer(_rfds(boards).show(number).to_json())


@router.post("/rfds/{number}/links", response_model=schemas.Rfd, tags=["rfds"])
def link_rfds(boards: Boards, number: str, link: schemas.RfdLink) -> Response:
    """Write a relation into both of its documents."""
    return answer(_rfds(boards).link(number, link.relation, link.number).to_json())
