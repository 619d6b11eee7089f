"""Cards laid out in columns and lanes, and counted by project."""

from collections import Counter
from collections.abc import Iterable, Sequence

from dibs.model.board import Board
from dibs.model.card import Card
from dibs.model.columns import CLOSED, Column, with_undeclared
from dibs.model.ordering import lanes
from dibs.workspace.results import BoardColumn, Project

HEAD_OF_DONE = 10


def all_columns(board: Board, cards: Iterable[Card]) -> list[Column]:
    """The declared columns, then those that a task's own status makes."""
    return with_undeclared(board.columns(), (card.column for card in cards))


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
        grouped = lanes(own, group_by, columns).items() if group_by and own else [(None, own)]
        laid_out += [
            _column(board, lane, column, members) for lane, members in grouped for column in columns
        ]
    return tuple(laid_out)


def _column(board: Board, lane: str | None, column: Column, cards: Sequence[Card]) -> BoardColumn:
    members = tuple(card for card in cards if card.column == column.name)
    shown = members[:HEAD_OF_DONE] if column.stage == CLOSED else members
    return BoardColumn(
        board.name, lane, column.name, column.title, column.limit, len(members), shown, column.stage
    )


def summarise(board: Board) -> Project:
    cards = board.scan().cards
    counts = Counter(card.column for card in cards)
    columns = {column.name: counts[column.name] for column in all_columns(board, cards)}
    return Project(board.name, board.title, board.archived, columns)
