"""Priorities and due dates, which tasks have as keys and tickets only as fields of their own."""

from dibs.core.cards import Card
from dibs.tickets.values import is_day
from dibs.vault.fields import PRIORITIES


def priority(card: Card) -> str | None:
    written = _ticket_field(card, "Priority").lower()
    return written if written in PRIORITIES else card.priority


def due_date(card: Card) -> str | None:
    written = _ticket_field(card, "Due")
    return written if written and is_day(written) else card.due_date


def is_ticket(card: Card) -> bool:
    return "promoted_to" in card.details


def _ticket_field(card: Card, key: str) -> str:
    return "".join(card.values(key)[:1]) if card.extra and is_ticket(card) else ""
