"""The filters that need a board to be understood, and the order in which `next` offers cards."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from dibs.core.errors import FileError, InvalidInputError, NotFoundError
from dibs.core.later import Later
from dibs.core.text import split_commas
from dibs.model.board import Board
from dibs.model.card import Card
from dibs.model.fields import PRIORITY
from dibs.model.query import Query, Texts, several
from dibs.model.ties import person
from dibs.model.urgency import URGENT, by_priority
from dibs.tickets.board import TicketBoard
from dibs.tickets.scanning import read_order
from dibs.workspace.stores import Stores

if TYPE_CHECKING:
    from dibs.workspace.planning import arguments
else:
    arguments = Later("dibs.workspace.planning.arguments")


def narrowed(
    query: Query,
    stores: Stores,
    project: str | None,
    parent: str | None,
    assignees: Texts = (),
    *,
    mine: bool = False,
) -> Query:
    """`query` with these filters too. In both, `none` stands for having none."""
    home = stores.home_of(project)
    words = (name.lower() for name in split_commas(",".join(several(assignees))))
    return query._replace(
        parents=_names_of(stores, project, parent.strip()) if parent else (),
        assignees=[
            person(arguments.my_name(home) if w == "me" else "" if w == "none" else w)
            for w in words
        ],
        mine=person(arguments.my_name(home)) if mine else None,
    )


def _names_of(stores: Stores, project: str | None, parent: str) -> Sequence[str]:
    if parent.lower() == "none":
        return [""]
    try:
        card = stores.board_of(parent, project).get(parent)
    except NotFoundError as error:
        raise InvalidInputError(error.message, error.hint, error.details) from error
    return [card.id, card.path.rpartition("/")[2].removesuffix(".md")]


def offered(board: Board, ready: list[Card], query: Query) -> tuple[list[Card], list[str]]:
    """The ready cards that `next` may offer, best first, and the urgent ones behind the first."""
    if [key.lower() for key in query.sort] == [PRIORITY.name]:
        ready, query = by_priority(ready, _placed(board)), query._replace(sort=())
        return query.select(ready, board.columns()), []
    cards = query.select(ready, board.columns())
    is_asked = query.sort or (isinstance(board, TicketBoard) and board.is_by_priority)
    if is_asked or not cards or cards[0].priority == URGENT:
        return cards, []
    # With `mine`, one's own come before an urgent card of nobody's in any order.
    rivals = (c for c in cards if not query.mine or bool(c.assignees) == bool(cards[0].assignees))
    return cards, [card.id for card in rivals if card.priority == URGENT]


def _placed(board: Board) -> set[str]:
    """Every task has a position, so only a ticket's can be told to have been chosen."""
    if isinstance(board, TicketBoard):
        with suppress(FileError):  # the scan has named it
            order = read_order(board.folder)[1]
            return {i for c in board.columns() if c.is_queue for i in order.get(c.name, ())}
    return set()
