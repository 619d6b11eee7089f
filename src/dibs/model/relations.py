"""How the cards of one board hang together: parents, blockers and duplicates.

Files are edited by hand and merged, so any of these may go in a circle or name a card that isn't
there. Chains may be thousands deep, so nothing here recurses.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from unicodedata import normalize

from dibs.model.blockers import Blockers
from dibs.model.card import Card
from dibs.model.columns import CLOSED


class Relations:
    """Cards are told apart by their ids. Of two with one id, the first counts."""

    def __init__(self, cards: Iterable[Card]) -> None:
        self.cards = list(cards)
        self._by_id = {card.id: card for card in reversed(self.cards)}
        self._blockers = Blockers.among(self.find)
        self._holders: dict[str, Card | None] = {}

    def find(self, name: str | None) -> Card | None:
        """The card with an id or, as a link between notes names it, with a file's name."""
        if name is None:
            return None
        return self._by_id.get(name) or self._by_other_name.get(normalize("NFC", name))

    @cached_property
    def _by_other_name(self) -> dict[str, Card]:
        stems = {card.path.rpartition("/")[2].removesuffix(".md"): card for card in self.cards}
        return {normalize("NFC", name): card for name, card in (stems | self._by_id).items()}

    def parent(self, card: Card) -> Card | None:
        name = card.ties.parent
        return (self._by_id.get(name) or self.find(name)) if name else None

    def ancestors(self, card: Card) -> Iterator[Card]:
        """Its parent first. A card on a circle of parents is its own last ancestor."""
        seen = set()
        while (parent := self.parent(card)) and parent.id not in seen:
            seen.add(parent.id)
            yield (card := parent)

    def children(self, card: Card) -> list[Card]:
        return self._children.get(card.id, [])

    @cached_property
    def _children(self) -> dict[str, list[Card]]:
        children: dict[str, list[Card]] = {}
        for card in self.cards:
            if (parent := self.parent(card)) and parent is not card:
                children.setdefault(parent.id, []).append(card)
        return children

    def open_children(self, card: Card) -> list[Card]:
        return [child for child in self.children(card) if child.stage != CLOSED]

    def original(self, name: str) -> str:
        """What stands for a blocker: itself or, if it was closed as a duplicate, its original."""
        return self._id_of(self._blockers.original(name))

    def blockers(self, card: Card) -> list[str]:
        """The board's cards that a card comes after, closed or not, and all else it waits on."""
        if not (card.blocked_by or card.waiting_on):
            return []
        names = card.waiting_on
        if names != card.blocked_by:
            names = (*filter(self.find, self._blockers.of(card)), *names)
        return list(dict.fromkeys(map(self._id_of, names)))

    def waiting_on(self, card: Card) -> list[str]:
        return list(map(self._id_of, card.waiting_on))

    def _id_of(self, name: str) -> str:
        return card.id if (card := self.find(name)) else name

    def blocks(self, card: Card) -> list[Card]:
        """The cards that come after this one."""
        return self._blocks.get(card.id, [])

    @cached_property
    def _blocks(self) -> dict[str, list[Card]]:
        blocks: dict[str, list[Card]] = {}
        for card in self.cards:
            for name in self.blockers(card):
                blocks.setdefault(name, []).append(card)
        return blocks

    def blocked_ancestor(self, card: Card) -> Card | None:
        """The nearest blocked card above this one. A closed parent holds nothing back."""
        path: dict[str, None] = {}
        holder = None
        while (parent := self.parent(card)) and parent.stage != CLOSED and card.id not in path:
            if card.id in self._holders:
                holder = self._holders[card.id]
                break
            path[card.id] = None
            if parent.blocked:
                holder = parent
                break
            card = parent
        self._holders.update(dict.fromkeys(path, holder))
        return holder
