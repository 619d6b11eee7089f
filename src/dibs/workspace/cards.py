"""Card operations over whichever boards a command means, with claims kept in step."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from dibs.core.errors import DuplicateIdError, InvalidInputError, NotFoundError
from dibs.core.problems import DUPLICATE_ID
from dibs.core.text import fold, searchable
from dibs.model.board import Board, Patch, Place, require_column
from dibs.model.card import IN_PROGRESS, FullCard, Listing
from dibs.model.query import Query
from dibs.tickets.board import TicketBoard
from dibs.tickets.values import KINDS
from dibs.workspace.stores import Stores
from dibs.workspace.team.claims import Claims


class Cards:
    def __init__(self, stores: Stores, project: str | None) -> None:
        self.stores = stores
        self.project = project

    @cached_property
    def claims(self) -> Claims:
        return Claims(self.stores.tickets.folder, self.stores.config.base)

    def scan(self, board: Board, words: Sequence[str] = (), *, full: bool = False) -> Listing:
        """A board's cards with their claims. Tickets that share an id are left to the caller."""
        listing = board.scan([searchable(word) for word in words], full=full)
        if "claims" in board.supports and (held := self.claims.read()):
            listing.cards = [
                replace(card, claimed_by=held[card.id].claim) if card.id in held else card
                for card in listing.cards
            ]
        return listing

    def find(
        self,
        words: Sequence[str],
        query: Query,
        *,
        ready: bool = False,
        limit: int | None = None,
        base: str | None = None,
    ) -> Listing:
        if limit is not None and limit < 0:
            raise InvalidInputError(f"the limit is {limit}", "give a number from 0 up")
        boards = self.stores.boards(self.project)
        found = Listing([], [])
        for board in boards:
            listing = self.scan(board, words)
            if isinstance(board, TicketBoard):
                refuse_shared_ids(board, listing)
                refuse_unknown_kinds(query, listing)
                found.problems += self.stores.missing_folder()
            if ready:
                from dibs.workspace.team.next import Readiness

                listing.cards = Readiness(board, base or self.stores.config.base).select(listing)
            found.cards += listing.cards
            found.problems += listing.problems
        columns = [column for board in boards for column in board.columns()]
        found.cards = query.select(found.cards, columns)[:limit]
        return found

    def get(self, card_id: str) -> FullCard:
        board = self.stores.board_of(card_id, self.project)
        try:
            card = board.get(card_id)
        except NotFoundError as error:
            if isinstance(board, TicketBoard):
                from dibs.workspace.team.elsewhere import with_whereabouts

                raise with_whereabouts(error, board.folder, card_id) from None
            raise
        return self.claimed(card) if "claims" in board.supports else card

    def claimed(self, ticket: FullCard) -> FullCard:
        held = self.claims.read().get(ticket.id)
        return replace(ticket, claimed_by=held.claim) if held else ticket

    def threaded(self, card_id: str) -> TicketBoard:
        board = self.stores.board_of(card_id, self.project)
        if not isinstance(board, TicketBoard):
            raise InvalidInputError(
                "tasks have no comments", "add to the note's text instead: dibs edit ID"
            )
        return board

    def update(
        self,
        card_id: str,
        patch: Patch,
        to_project: str | None = None,
        *,
        force: bool = False,
        if_version: str | None = None,
    ) -> FullCard:
        board = self.stores.board_of(card_id, self.project)
        if to_project is not None and to_project != board.name:
            if self.stores.vault is None or isinstance(board, TicketBoard):
                raise InvalidInputError("tickets have no projects", "use a tag instead: --tag NAME")
            return self.stores.vault.move_task(board.name, card_id, to_project, patch, if_version)
        if "claims" not in board.supports:
            return board.update(card_id, patch, if_version)
        set_by_key = (value for key, value in patch.fields.items() if fold(key) == "status")
        with self._moving(board, card_id, patch.status or next(set_by_key, None), force):
            card = board.update(card_id, patch, if_version)
        return self.claimed(card)

    def place(
        self,
        card_id: str,
        status: str | None,
        place: Place,
        *,
        force: bool = False,
        if_version: str | None = None,
    ) -> FullCard:
        board = self.stores.board_of(card_id, self.project)
        if "claims" not in board.supports:
            return board.place(card_id, status, place, if_version)
        with board.home.lock():
            other = place.before or place.after
            column = status or (board.get(other).column if other else None)
            with self._moving(board, card_id, column, force):
                card = board.place(card_id, status, place, if_version)
        return self.claimed(card)

    def move_all(
        self, card_ids: Sequence[str], status: str, *, force: bool = False
    ) -> tuple[FullCard, ...]:
        """Move every card or, if one of them would be refused, none."""
        boards = {card_id: self.stores.board_of(card_id, self.project) for card_id in card_ids}
        if not boards:
            return ()
        with boards[card_ids[0]].home.lock():
            for card_id, board in boards.items():
                require_column(board.columns(), status)
                if len(boards) > 1:
                    card = board.get(card_id)
                    if "claims" in board.supports and status == IN_PROGRESS and not force:
                        self.claims.refuse_if_held(card)
            return tuple(
                Cards(self.stores, board.name).update(card_id, Patch(status=status), force=force)
                for card_id, board in boards.items()
            )

    def delete(self, card_id: str, if_version: str | None) -> FullCard:
        board = self.stores.board_of(card_id, self.project)
        with board.home.lock():
            card = board.get(card_id)
            if "claims" in board.supports:
                with self.claims.letting_go(card):
                    board.delete(card_id, if_version)
            else:
                board.delete(card_id, if_version)
        return card

    @contextmanager
    def _moving(self, board: Board, card_id: str, status: object, force: bool) -> Iterator[None]:
        if not status or not board.home.in_git:
            yield
            return
        column = require_column(board.columns(), str(status)).name
        with board.home.lock(), self.claims.moving(board.get(card_id), column, force=force):
            yield


def refuse_shared_ids(board: TicketBoard, listing: Listing) -> None:
    shared = [problem for problem in listing.problems if problem.code == DUPLICATE_ID]
    if shared:
        try:
            board.get(shared[0].path)
        except DuplicateIdError as error:
            others = [problem.message for problem in shared[1:]]
            raise DuplicateIdError(error.message, error.hint, [*error.details, *others]) from None


def refuse_unknown_kinds(query: Query, listing: Listing) -> None:
    for kind in map(str.lower, query.kinds):
        if kind not in KINDS and not any(card.kind == kind for card in listing):
            raise InvalidInputError(f"there is no kind {kind!r}", f"use one of: {', '.join(KINDS)}")
