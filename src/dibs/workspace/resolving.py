"""Closing cards with a resolution or a last word."""

from collections.abc import Sequence

from dibs.core.errors import InvalidInputError
from dibs.model.board import Board, Patch
from dibs.model.card import FullCard
from dibs.model.columns import CLOSED
from dibs.tickets.comments import with_comment
from dibs.tickets.format import parse
from dibs.workspace.cards import Cards
from dibs.workspace.planning.arguments import resolved


def close_as(
    cards: Cards, ids: Sequence[str], patch: Patch, comment: str | None
) -> tuple[FullCard, ...]:
    """Close every card or, if one of them would be refused, none."""
    boards = {typed: cards.stores.board_of(typed, cards.project) for typed in ids}
    if not boards:
        return ()
    first = boards[ids[0]]
    with cards.taking(ids, first.status_for(CLOSED)), first.home.lock():
        patches = {}
        for typed, board in boards.items():
            card, status = board.get(typed), board.status_for(CLOSED)
            if comment is not None:
                _require_comment(cards, board, card, comment)
            patches[board.name, card.id] = resolved(board, patch._replace(status=status), card)
            board.rehearse(card.id, patches[board.name, card.id])
        closed = []
        for (project, card_id), each in patches.items():
            own = Cards(cards.stores, project)
            if comment is not None:
                own.comment(card_id, comment, None, None)
            closed.append(own.update(card_id, each))
    return tuple(map(cards.with_news, closed))


def _require_comment(cards: Cards, board: Board, card: FullCard, comment: str) -> None:
    if "comments" not in board.supports:
        hint = "close it without one, and add to the note's text: dibs edit ID"
        raise InvalidInputError(f"{board.noun}s have no comments", hint)
    text = cards.stores.tickets.folder.read(card.path.rpartition("/")[2])[1]
    with_comment(card.id, parse(text), comment, None, "")
