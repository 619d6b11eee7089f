"""The order that `order = "priority"` gives a column, and `next --sort priority` its offer."""

from collections.abc import Container, Iterable

from dibs.model.card import Card

URGENT = "urgent"
_PLACED = 1
_RANKS = {URGENT: 0, "high": 2, "medium": 3, None: 3, "low": 4}


def by_priority(cards: Iterable[Card], placed: Container[str] = ()) -> list[Card]:
    """Urgent cards, then those that were given a place, then the rest. Ties keep their order."""
    return sorted(cards, key=lambda c: _PLACED if c.id in placed else _RANKS[c.priority])
