"""Which cards can be started, by what the board's own files say. Claims are not its concern."""

from collections.abc import Iterable, Sequence

from dibs.core import clock
from dibs.formats.dates import is_later
from dibs.model.card import Card
from dibs.model.columns import Column, with_undeclared
from dibs.model.fields import PLANNED
from dibs.model.relations import Relations


def ready_cards(cards: Iterable[Card], columns: Sequence[Column]) -> list[Card]:
    """Those of a whole board's cards that wait in a queue, with nothing in their way."""
    relations = Relations(cards)
    columns = with_undeclared(columns, (card.column for card in relations.cards))
    queues = {column.name for column in columns if column.is_queue}
    return [c for c in relations.cards if c.column in queues and is_free(c, relations)]


def is_free(card: Card, relations: Relations) -> bool:
    is_put_off = is_planned_for_later(card) or is_archived(card)
    return not (card.blocked or is_put_off or is_held_by_family(card, relations))


def is_archived(card: Card) -> bool:
    """TaskNotes puts a task away by a tag, and leaves its status as it was."""
    return "archived" in card.details


def is_planned_for_later(card: Card) -> bool:
    planned = card.details.get(PLANNED.name)
    return planned is not None and is_later(planned, clock.today())


def is_held_by_family(card: Card, relations: Relations) -> bool:
    """Whether it has an open child, or is part of something that is blocked."""
    return bool(relations.open_children(card) or (card.parent and relations.blocked_ancestor(card)))
