"""Cards laid out in columns and lanes, and counted by project."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from dibs.model.board import Board
from dibs.model.card import Card
from dibs.model.columns import CLOSED, OPEN, Column, Stage, with_undeclared
from dibs.model.elsewhere import AWAITING_MERGE, with_awaiting_merge
from dibs.model.ordering import lanes
from dibs.workspace.stores import Stores

HEAD_OF_DONE = 10


@dataclass(frozen=True)
class Project:
    """A board, with the number of cards in each of its columns."""

    id: str
    title: str
    archived: bool
    columns: Mapping[str, int]

    @property
    def count(self) -> int:
        return sum(self.columns.values())

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "count": self.count}


@dataclass(frozen=True)
class BoardColumn:
    """One column of one lane. `count` may exceed `cards`, which has only the head of Done."""

    project: str
    lane: str | None
    name: str
    title: str
    limit: int | None
    count: int
    cards: tuple[Card, ...]
    stage: Stage = OPEN

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "cards": [card.to_json() for card in self.cards]}


def all_columns(board: Board, cards: Iterable[Card]) -> list[Column]:
    """The declared columns, then those that a task's own status makes."""
    return with_undeclared(board.columns(), (card.column for card in cards))


def boards_for(stores: Stores, project: str | None, cards: Iterable[Card]) -> list[Board]:
    """The boards that a command reads, and the projects that only other lines of work have."""
    names = {card.project for card in cards if not card.is_here}
    if not (names and stores.vault):
        return stores.boards(project)
    new = sorted(names - {board.name for board in stores.all_boards()})
    here = [] if new and project else stores.boards(project)
    return [*here, *map(stores.vault.new_project, new)]


def column_on_board(card: Card) -> str:
    return AWAITING_MERGE.name if card.on_lines and card.awaiting_merge else card.column


def lay_out(
    boards: Sequence[Board], cards: Sequence[Card], group_by: str | None
) -> tuple[BoardColumn, ...]:
    by_project: dict[str, list[Card]] = {}
    for card in cards:
        by_project.setdefault(card.project, []).append(card)
    laid_out = []
    for board in boards:
        own = by_project.get(board.name, [])
        columns = all_columns(board, own)
        if cards and cards[0].on_lines:
            columns = with_awaiting_merge(columns)
        grouped = lanes(own, group_by, columns).items() if group_by and own else [(None, own)]
        laid_out += [
            _column(board, lane, column, members) for lane, members in grouped for column in columns
        ]
    return tuple(laid_out)


def _column(board: Board, lane: str | None, column: Column, cards: Sequence[Card]) -> BoardColumn:
    members = tuple(card for card in cards if column_on_board(card) == column.name)
    shown = members[:HEAD_OF_DONE] if column.stage == CLOSED else members
    return BoardColumn(
        board.name, lane, column.name, column.title, column.limit, len(members), shown, column.stage
    )


def summarise(board: Board) -> Project:
    cards = board.scan().cards
    counts = Counter(card.column for card in cards)
    columns = {column.name: counts[column.name] for column in all_columns(board, cards)}
    return Project(board.name, board.title, board.archived, columns)
