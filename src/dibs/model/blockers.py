"""What a card waits on. What waited on a duplicate waits on its original."""

from collections.abc import Callable

from dibs.model.card import AnyCard, Card, FullCard, Relative, copy_with
from dibs.model.columns import CLOSED


class Blockers:
    """Both functions take a blocker's name: an id, or free text, which is never closed."""

    def __init__(
        self, is_closed: Callable[[str], object], duplicate_of: Callable[[str], str | None]
    ) -> None:
        self._is_closed = is_closed
        self._duplicate_of = duplicate_of
        self._originals: dict[str, str] = {}

    @classmethod
    def among(cls, find: Callable[[str], Card | None]) -> "Blockers":
        return cls(
            lambda name: (card := find(name)) and card.stage == CLOSED,
            lambda name: card.duplicate_of if (card := find(name)) else None,
        )

    def original(self, name: str) -> str:
        """The end of the chain of duplicates that starts at `name`, which is mostly itself."""
        path: dict[str, None] = {}
        while name not in self._originals and name not in path:
            if not (original := self._duplicate_of(name)):
                break
            path[name] = None
            name = original
        end = self._originals.get(name, name)
        if path:
            self._originals.update(dict.fromkeys(path, end))
        return end

    def of(self, card: Card) -> list[str]:
        """All that a card comes after, closed or not."""
        # A card whose blocker turns out to be its own duplicate doesn't wait for itself.
        found = {
            original: None
            for name in card.blocked_by
            if (original := self.original(name)) != card.id or name == card.id
        }
        return list(found)

    def waiting_on(self, card: Card) -> tuple[str, ...]:
        return tuple([name for name in self.of(card) if not self._is_closed(name)])

    def marked(self, card: AnyCard) -> AnyCard:
        waiting_on = self.waiting_on(card)
        return copy_with(card, blocked=True, waiting_on=waiting_on) if waiting_on else card


def with_blockers(card: FullCard, find: Callable[[str], Card | None]) -> FullCard:
    """One card, with all that its blockers' files say about it. `find` should cache."""
    blockers = Blockers.among(find)
    found = filter(None, map(find, (*card.blocked_by, *blockers.of(card))))
    relatives = tuple(dict.fromkeys(map(Relative.of, found)))
    return copy_with(blockers.marked(card), blockers=relatives)
