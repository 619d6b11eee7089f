"""What routes are handed: the boards, and the card that a write is about."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request

from dibs.core.errors import InvalidInputError
from dibs.model.board import Board, require_version
from dibs.model.card import FullCard
from dibs.vault.store import Project
from dibs.web.api.schemas import REFUSALS
from dibs.web.snapshots import Snapshots


def api_router(*tags: str, prefix: str = "") -> APIRouter:
    return APIRouter(prefix=f"/api{prefix}", tags=list(tags), responses=REFUSALS)


async def _snapshots(request: Request) -> Snapshots:
    snapshots: Snapshots = request.app.state.snapshots
    return snapshots


Boards = Annotated[Snapshots, Depends(_snapshots)]
IfMatch = Annotated[str | None, Header(description="The ETag that the task must still have.")]


@contextmanager
def held(board: Board, card_id: str, if_match: str | None = None) -> Iterator[FullCard]:
    """The card as it is now. Nobody else writes until the block ends."""
    with board.home.lock():
        card = board.get(card_id)
        if if_match is not None:
            tags = [tag.strip().removeprefix("W/").strip('"') for tag in if_match.split(",")]
            if "*" not in tags and card.version not in tags:
                require_version(card.id, card.version, if_match)
        yield card


def in_vault(board: Board, what: str) -> Project:
    if not isinstance(board, Project):
        raise InvalidInputError(
            f"the ticket folder has no {what}", "use a project of a vault: dibs serve --vault DIR"
        )
    return board
