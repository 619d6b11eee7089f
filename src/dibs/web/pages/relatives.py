"""The cards around one card, as its page lists and draws them."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from dibs.model.card import Card, FullCard
from dibs.model.relations import Relations
from dibs.web.pages.urls import Urls
from dibs.web.snapshots import Snapshot
from dibs.workspace.planning.family import Progress

# On each side of the card. A plan may be thousands deep, and every card of it has a page.
_MOST_DRAWN = 20


class Relatives:
    def __init__(self, snapshot: Snapshot, card: FullCard, urls: Urls) -> None:
        self._relations = relations = snapshot.once(_relations)
        self._card = card
        self._urls = urls
        self.find = relations.find
        self.children = relations.children(card)
        self.progress = Progress.of(self.children)
        self.blocks = relations.blocks(card)

    def href(self, card: Card) -> str:
        return self._urls.card(card.project, card.id)

    def graph(self) -> dict[str, Any] | None:
        """The nearest of what the card needs and of what needs it, for assets/graph.js."""
        relations, card = self._relations, self._card
        # Its parent's blockers hold it back too.
        parent = relations.parent(card)
        above = relations.blockers(parent) if parent else []
        needs = self._nearest(self._needs, [card.id, *above])
        needed_by = self._nearest(self._needed_by, [card.id])
        names = dict.fromkeys(needs[:_MOST_DRAWN] + needed_by[:_MOST_DRAWN])
        if len(names) == 1:
            return None
        is_cut = max(len(needs), len(needed_by)) > _MOST_DRAWN
        return {"nodes": list(map(self._node, names)), "current": card.id, "isCut": is_cut}

    def _node(self, name: str) -> dict[str, Any]:
        card = self.find(name)
        if card is None:
            return {"key": name, "title": name}
        face = {"id": card.id, "title": card.title, "stage": card.stage, "href": self.href(card)}
        return {"key": name, **face, **ties_of(self._relations, card)}

    def _needs(self, card: Card) -> list[str]:
        return self._relations.blockers(card) + [c.id for c in self._relations.children(card)]

    def _needed_by(self, card: Card) -> list[str]:
        return [c.id for c in (self._relations.parent(card), *self._relations.blocks(card)) if c]

    def _nearest(self, step: Callable[[Card], Iterable[str]], starts: list[str]) -> list[str]:
        found, waiting = dict.fromkeys(starts), deque(starts)
        while waiting and len(found) <= _MOST_DRAWN:
            card = self.find(waiting.popleft())
            new = [name for name in (step(card) if card else ()) if name not in found]
            found |= dict.fromkeys(new)
            waiting += new
        return list(found)


def ties_of(relations: Relations, card: Card) -> dict[str, Any]:
    """A card's edges in a graph: what it is part of, and what it comes after."""
    parent = relations.parent(card)
    ties = {"partOf": parent and parent.id, "after": relations.blockers(card)}
    return {key: value for key, value in ties.items() if value}


def _relations(snapshot: Snapshot) -> Relations:
    return Relations(snapshot.cards)
