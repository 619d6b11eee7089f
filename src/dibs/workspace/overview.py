"""Cards laid out in columns and lanes, and counted by project."""

from collections import Counter
from collections.abc import Iterable, Sequence

from dibs.core.text import fold
from dibs.model.board import Board, Column
from dibs.model.card import CLOSED_COLUMNS, Card
from dibs.workspace.results import BoardColumn, Project

HEAD_OF_DONE = 10


def all_columns(board: Board, cards: Iterable[Card]) -> list[Column]:
    """The declared columns, then those that a task's own status makes."""
    columns = {column.name: column for column in board.columns()}
    for card in cards:
        if card.column not in columns:
            columns[card.column] = Column(card.column, card.column)
    return list(columns.values())


def lanes(cards: Sequence[Card], key: str) -> dict[str, list[Card]]:
    """Cards by each of their values of `key`. The lane of those without one, "", is last."""
    grouped: dict[str, list[Card]] = {}
    for card in cards:
        for value in card.values(key) or ("",):
            grouped.setdefault(value, []).append(card)
    return dict(sorted(grouped.items(), key=lambda lane: (not lane[0], lane[0].casefold())))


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
        grouped = lanes(own, group_by).items() if group_by and own else [(None, own)]
        laid_out += [
            _column(board, lane, column, members) for lane, members in grouped for column in columns
        ]
    return tuple(laid_out)


def _column(board: Board, lane: str | None, column: Column, cards: Sequence[Card]) -> BoardColumn:
    members = tuple(card for card in cards if card.column == column.name)
    shown = members[:HEAD_OF_DONE] if fold(column.name) in CLOSED_COLUMNS else members
    return BoardColumn(
        board.name, lane, column.name, column.title, column.limit, len(members), shown
    )


def summarise(board: Board) -> Project:
    cards = board.scan().cards
    counts = Counter(card.column for card in cards)
    columns = {column.name: counts[column.name] for column in all_columns(board, cards)}
    return Project(board.name, board.title, board.archived, columns)
