"""What routes are handed: the boards, and one of them with its workspace."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query, Request, Response

from dibs.model.board import require_version
from dibs.model.card import FullCard
from dibs.vault.ordering import STEP
from dibs.web.api.schemas import REFUSALS
from dibs.web.api.task_json import as_task, task_json, ticket_positions
from dibs.web.responses import answer
from dibs.web.snapshots import Snapshot, Snapshots
from dibs.workspace.api import Workspace
from dibs.workspace.cards import Cards


def api_router(*tags: str, prefix: str = "") -> APIRouter:
    return APIRouter(prefix=f"/api{prefix}", tags=list(tags), responses=REFUSALS)


async def _snapshots(request: Request) -> Snapshots:
    snapshots: Snapshots = request.app.state.snapshots
    return snapshots


Boards = Annotated[Snapshots, Depends(_snapshots)]
Force = Annotated[bool, Query(description="Start a ticket though another holds it.")]
IfMatch = Annotated[str | None, Header(description="The ETag that the task must still have.")]


class ServedBoard:
    """The project that a route names. Every write goes through its `workspace`."""

    def __init__(self, boards: Snapshots, project: str, *, force: bool = False) -> None:
        #: Whether a move may take a ticket that another holds.
        self.force = force
        self.boards = boards
        self.board = boards.board(project)
        self.workspace = Workspace(boards.stores, self.board.name)
        self.stores_positions = "positions" in self.board.supports

    def snapshot(self) -> Snapshot:
        return self.boards.of(self.board)

    def taking(self, card_id: str, values: Mapping[str, Any]) -> AbstractContextManager[None]:
        """Goes around `held`, since a shared claim can't be taken under the lock."""
        cards = Cards(self.boards.stores, self.board.name)
        if not (self.boards.stores.config.claims and self.board.has(card_id)):
            return nullcontext()
        other = values.get("before") or values.get("after")
        status = values.get("bucket") or values.get("status")
        column = status or (other and self.board.get(other).column)
        # A form sends the column back with every save, and that is no move.
        moved_to = column != self.board.get(card_id).column and column
        return cards.taking([card_id], moved_to, force=self.force)

    @contextmanager
    def held(self, card_id: str, if_match: str | None = None) -> Iterator[FullCard]:
        """The card as it is now. No other dibs writes until the block ends."""
        with self.workspace.locked():
            card = self.workspace.show(card_id)
            if if_match is not None:
                tags = [tag.strip().removeprefix("W/").strip('"') for tag in if_match.split(",")]
                if "*" not in tags and card.version not in tags:
                    require_version(card.id, card.version, if_match)
            yield card

    def change_in_place(
        self,
        card_id: str,
        if_match: str | None,
        write: Callable[[FullCard], FullCard],
        status: int = 200,
    ) -> Response:
        """Write and answer. A ticket that stays in its column keeps its position too, so the
        other tickets need not be read to find it.
        """
        with self.held(card_id, if_match) as before:
            order = self.boards.known_order(self.board)
            card = write(before)
            if order and card.column == before.column:
                self.boards.keep_order(order)
            else:
                order = None
        card = Cards(self.boards.stores, self.board.name).with_news(card)
        return self.answer(card, status, order)

    def position(self, card: FullCard, order: Snapshot | None = None) -> float:
        if self.stores_positions:
            return float(card.details["position"])
        return (order or self.snapshot()).once(ticket_positions).get(card.id, STEP)

    def answer(self, card: FullCard, status: int = 200, order: Snapshot | None = None) -> Response:
        if not self.stores_positions:
            card = as_task(self.board, card, self.position(card, order))
        task = task_json(card)
        if card.warnings:
            task["warnings"] = [warning.to_json() for warning in card.warnings]
        return answer(task, status, {"etag": f'"{card.version}"'})
