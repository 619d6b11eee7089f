"""Card operations over whichever boards a command means, with claims kept in step."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING

from dibs.core.errors import InvalidInputError, shell_word
from dibs.core.later import Later
from dibs.core.problems import Problem
from dibs.core.text import searchable
from dibs.model.board import Board, Patch, Place, refuse_shared_ids
from dibs.model.card import Card, FullCard, Listing, copy_with
from dibs.model.columns import ACTIVE, CLOSED, Stage, require_column
from dibs.model.fields import BLOCKED_BY, STATUS, Field, field_named
from dibs.model.query import Query, unknown_keys
from dibs.workspace.stores import Stores

if TYPE_CHECKING:
    from dibs.workspace import closings
    from dibs.workspace.planning import arguments
    from dibs.workspace.team import claims as claiming
    from dibs.workspace.team import next as next_card
else:
    arguments = Later("dibs.workspace.planning.arguments")
    claiming = Later("dibs.workspace.team.claims")
    closings = Later("dibs.workspace.closings")
    next_card = Later("dibs.workspace.team.next")


class Cards:
    def __init__(self, stores: Stores, project: str | None) -> None:
        self.stores = stores
        self.project = project

    @cached_property
    def claims(self) -> "claiming.Claims":
        return claiming.Claims(self.stores)

    def scan(self, board: Board, words: Sequence[str] = (), *, full: bool = False) -> Listing:
        """A board's cards with their claims. Tickets that share an id are left to the caller."""
        listing = board.scan([searchable(word) for word in words], full=full)
        if "claims" in board.supports and (held := self.claims.shown()):
            listing.cards = [
                copy_with(card, claimed_by=held[card.id]) if card.id in held else card
                for card in listing.cards
            ]
        return listing

    def find(
        self,
        query: Query,
        *,
        ready: bool = False,
        base: str | None = None,
        boards: Sequence[Board] = (),
    ) -> Listing:
        boards = boards or self.stores.boards(self.project)
        cards: list[Card] = []
        problems: list[Problem] = []
        for board in boards:
            listing = self.scan(board, query.words)
            refuse_shared_ids(board, listing)
            _refuse_unknown_kinds(board, query, listing)
            problems += [*self.stores.missing_folder(board), *listing.problems]
            if query.closed_since:
                listing = closings.closed_since(self.stores, board, listing, query.closed_since)
                problems += listing.problems
            if ready:
                cards += next_card.Readiness(self.stores, board, base).select(listing)
            else:
                cards += listing.cards
        if unknown_keys(query.keys_used(), cards):
            # Cards that the words or `ready` left out may have the key.
            narrowed = query.words or ready or query.closed_since
            everything = [card for b in boards for card in b.scan()] if narrowed else cards
            problems += unknown_keys(query.keys_used(), everything)
        columns = [column for board in boards for column in board.columns()]
        return Listing(query._replace(words=()).select(cards, columns), problems)

    def start(self, card: Card, local: bool = False) -> FullCard:
        return Cards(self.stores, card.project).move_all([card.id], ACTIVE, local=local)[0]

    def create(self, patch: Patch, card_id: str | None = None) -> FullCard:
        board = self.stores.board_for_new(self.project)
        refuse_rule(board, patch)
        if patch.planning:
            patch = arguments.resolved(board, patch)
        return with_blocker_warnings(board, board.create(patch, card_id), patch)

    def get(self, card_id: str) -> FullCard:
        board = self.stores.board_of(card_id, self.project)
        card = board.get(card_id)
        return self._claimed(board, card)

    def comment(self, card_id: str, body: str, re: int | None, author: str | None) -> FullCard:
        board = self.stores.board_of(card_id, self.project)
        return self._written(board, board.comment(card_id, body, re, author))

    def redact(self, card_id: str, n: int, reason: str) -> FullCard:
        board = self.stores.board_of(card_id, self.project)
        return self._written(board, board.redact(card_id, n, reason))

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
        refuse_rule(board, patch)
        status = status_in(patch)
        if patch.planning:
            # Under one lock, or two edits could each add half of a circle.
            with self.taking([card_id], status, force=force), board.home.lock():
                patch = arguments.resolved(board, patch, board.get(card_id))
                card = self.update(card_id, patch, to_project, force=force, if_version=if_version)
            return self.with_news(card)
        if to_project is not None and to_project != board.name:
            if self.stores.vault is None or "projects" not in board.supports:
                raise InvalidInputError("tickets have no projects", "use a tag instead: --tag NAME")
            return self.stores.vault.move_task(board.name, card_id, to_project, patch, if_version)
        with self.taking([card_id], status, force=force):
            with self._moving(board, card_id, status, force) as warnings:
                card = board.update(card_id, patch, if_version)
            return with_blocker_warnings(board, self._written(board, card, warnings), patch)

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

        def column() -> str | None:
            other = place.before or place.after
            return status or (board.get(other).column if other else None)

        with self.taking([card_id], column(), force=force):
            with board.home.lock(), self._moving(board, card_id, column(), force) as warnings:
                stays = warnings and board.get(card_id).column == column()
                card = board.place(card_id, status, place, if_version)
            return self._written(board, card, () if stays else warnings)

    def move_all(
        self,
        card_ids: Sequence[str],
        stage: Stage,
        *,
        force: bool = False,
        local: bool = False,
        end_series: bool = False,
    ) -> tuple[FullCard, ...]:
        """Move every card or, if one of them would be refused, none."""
        boards = {card_id: self.stores.board_of(card_id, self.project) for card_id in card_ids}
        if not boards:
            return ()
        first = boards[card_ids[0]]
        words = {board: board.status_for(stage) for board in set(boards.values())}
        with self.taking(card_ids, words[first], force=force, local=local), first.home.lock():
            patches = {k: Patch(status=words[b], end_series=end_series) for k, b in boards.items()}
            # A task that is named by its id and by its title must move on only once.
            first_names: dict[tuple[str, str], str] = {}
            for card_id, board in list(boards.items()):
                if len(boards) > 1:
                    card = board.get(card_id)
                    if (
                        first_names.setdefault((board.name, card.id), card_id) != card_id
                        and card.repeats
                    ):
                        del boards[card_id]
                    if stage == CLOSED:
                        board.rehearse(card_id, patches[card_id])
                    if "claims" in board.supports and stage == ACTIVE and not force:
                        self.claims.refuse_if_held(card)
            cards = tuple(
                Cards(self.stores, board.name).update(card_id, patches[card_id], force=force)
                for card_id, board in boards.items()
            )
        return tuple(map(self.with_news, cards))

    def delete(self, card_id: str, if_version: str | None) -> FullCard:
        board = self.stores.board_of(card_id, self.project)
        if "claims" in board.supports:
            self.claims.look_before([card_id], None)
        with board.home.lock():
            card = board.get(card_id)
            if "claims" in board.supports:
                with self.claims.letting_go(card) as warnings:
                    board.delete(card_id, if_version)
                self.claims.worked_on([card.id])
                card = _warned(card, warnings)
            else:
                board.delete(card_id, if_version)
                if self.stores.vault and "attachments" in board.supports:
                    card = _warned(card, self.stores.vault.project(board.name).left_behind(card))
        return self.with_news(card)

    def taking(
        self, card_ids: Sequence[str], status: object, *, force: bool = False, local: bool = False
    ) -> AbstractContextManager[None]:
        """Wraps moves to `status`, outside the lock: shared claims are taken on the remote."""
        if status and card_ids and self.stores.config.claims:
            board = self.stores.board_of(card_ids[0], self.project)
            if "claims" in board.supports:
                stage = require_column(board.columns(), str(status)).stage
                if stage == ACTIVE:
                    return self.claims.taking(card_ids, force=force, local=local)
                self.claims.look_before(card_ids, stage)
        return nullcontext()

    def with_news(self, card: FullCard) -> FullCard:
        """A card that was written under the lock, with what the remote has said since."""
        if self.stores.config.claims and card.project == self.stores.tickets.name:
            return _warned(self._claimed(self.stores.tickets, card), self.claims.news(card.id))
        return card

    def _written(self, board: Board, card: FullCard, warnings: Sequence[Problem] = ()) -> FullCard:
        if "claims" not in board.supports:
            return card
        self.claims.worked_on([card.id])
        return _warned(self._claimed(board, card), [*warnings, *self.claims.news(card.id)])

    def _claimed(self, board: Board, card: FullCard) -> FullCard:
        claim = self.claims.shown(card.id).get(card.id) if "claims" in board.supports else None
        return card if claim == card.claimed_by else copy_with(card, claimed_by=claim)

    @contextmanager
    def _moving(
        self, board: Board, card_id: str, status: object, force: bool
    ) -> Iterator[Sequence[Problem]]:
        if not status or "claims" not in board.supports or not board.home.common_dir:
            yield ()
            return
        stage = require_column(board.columns(), str(status)).stage
        with board.home.lock(), self.claims.moving(board.get(card_id), stage, force=force) as said:
            yield said


def _warned(card: FullCard, warnings: Sequence[Problem]) -> FullCard:
    unsaid = [each for each in dict.fromkeys(warnings) if each not in card.warnings]
    return copy_with(card, warnings=(*card.warnings, *unsaid)) if unsaid else card


def refuse_rule(board: Board, patch: Patch) -> None:
    if patch.repeat and "repeats" not in board.supports:
        raise InvalidInputError("tickets don't repeat", "keep it as a task: dibs add --vault DIR")


def status_in(patch: Patch) -> object:
    return patch.status or _given(patch, STATUS)


def _given(patch: Patch, field: Field) -> object:
    return next((value for key, value in patch.fields.items() if field_named(key) is field), None)


def with_blocker_warnings(board: Board, card: FullCard, patch: Patch) -> FullCard:
    """A mistyped id would block the card for ever. Words without a digit are meant as text."""
    if not card.blocked or not _given(patch, BLOCKED_BY):
        return card
    like_ids = [b for b in card.blocked_by if " " not in b and any(map(str.isdigit, b))]
    hint = f"if that is a slip: dibs edit {shell_word(card.id)} --blocked-by ID"
    messages = (
        f"no card here is called {blocker}, so it blocks this one until removed"
        for blocker in board.missing(like_ids)
    )
    warnings = (Problem("unknown-blocker", "warning", "", None, each, hint) for each in messages)
    return copy_with(card, warnings=(*card.warnings, *warnings))


def _refuse_unknown_kinds(board: Board, query: Query, listing: Listing) -> None:
    for kind in map(str.lower, query.kinds if board.kinds else ()):
        if kind not in board.kinds and not any(card.kind == kind for card in listing):
            hint = f"use one of: {', '.join(board.kinds)}"
            raise InvalidInputError(f"there is no kind {kind!r}", hint)
