"""A copy of a card's file for an editor to work on, while others go on writing to the card."""

import os

from dibs.core import files
from dibs.core.errors import DibsError, StaleVersionError
from dibs.model.board import Board
from dibs.model.card import FullCard, version_of
from dibs.model.plan import raw_bytes, raw_text


class Draft:
    def __init__(self, board: Board, card_id: str) -> None:
        self._board = board
        self._card = board.get(card_id)
        self._original = self._read(self._card)
        name = os.path.basename(self._card.path)
        self.path = board.home.state_path(os.path.join("drafts", os.urandom(4).hex(), name))
        files.create(self.path, self._original)

    def save(self) -> FullCard:
        """Merge the draft into the card. If that is refused, the draft stays."""
        try:
            with self._board.home.lock():
                card = files.redoing(lambda: self._save(files.read(self.path)))
        except DibsError as error:
            details = [*error.details, f"your text is kept in {self.path}"]
            raise DibsError(error.message, error.hint, details) from None
        self.discard()
        return card

    def discard(self) -> None:
        files.remove_tree(os.path.dirname(self.path))

    def _save(self, edited: bytes) -> FullCard:
        card = self._board.get(self._card.id)
        current = self._read(card)
        original, ours, theirs = map(raw_text, (self._original, edited, current))
        merged, conflicted = self._board.home.git.merge_text(original, ours, theirs)
        if conflicted:
            raise StaleVersionError(
                f"{card.id} was changed in the same place while you edited it",
                "open it again, and copy your change in",
            )
        return self._board.replace_file(card.id, raw_bytes(merged), version_of(current))

    def _read(self, card: FullCard) -> bytes:
        return files.read(os.path.join(self._board.root, card.path), self._board.root)
