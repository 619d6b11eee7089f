"""Following ids from card to card, without reading more of a board than it takes."""

from dibs.core.errors import DibsError
from dibs.model.board import Board
from dibs.model.card import Card
from dibs.model.relations import Relations

#: Opening one card lists the whole folder, so past this many it is quicker to read them all.
_ONE_BY_ONE = 6


class Finder:
    """Gives the card that a name stands for, or None if there is none that can be read."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._opened: dict[str, Card | None] = {}
        self._all: Relations | None = None

    def __call__(self, name: str | None) -> Card | None:
        if name is None:
            return None
        if name in self._opened:
            return self._opened[name]
        if len(self._opened) < _ONE_BY_ONE:
            try:
                self._opened[name] = self._board.get(name)
            except DibsError:
                self._opened[name] = None
            return self._opened[name]
        self._all = self._all or Relations(self._board.scan())
        return self._all.find(name)
