"""The facts beside a card's text that have no control of their own."""

from collections.abc import Iterator

from markupsafe import Markup, escape

from dibs.core.text import fold
from dibs.model.card import FullCard
from dibs.rfds.document.citations import numbers_in_field
from dibs.web.pages.catalog import is_ticket
from dibs.web.pages.links import Links

_PLAIN = {
    "planned_date": "Planned",
    "reminders": "Reminders",
    "color": "Colour",
    "authors": "Authors",
    "github": "GitHub",
}
_RFDS = {"implements": "Implements", "promoted_to": "Promoted to"}
_DAYS = {"date": "Created", "created_at": "Created", "updated_at": "Updated"}
_COMMA = Markup(", ")


def properties(card: FullCard, links: Links) -> Iterator[tuple[str, Markup]]:
    """Each fact's label, and its value as HTML."""
    if card.blocked_by:
        ticket = is_ticket(card)
        blockers = (links.linked(b) if ticket else links.wiki(b).html(b) for b in card.blocked_by)
        yield "Blocked by" if card.blocked else "Waited for", _COMMA.join(blockers)
    for key, label in _RFDS.items():
        if value := card.details.get(key):
            numbers = sorted(numbers_in_field(value))
            bare = numbers and value.strip().isdigit()
            yield label, links.rfd(value.strip()).html(value) if bare else links.linked(value)
    if rule := card.details.get("repeat"):
        yield "Repeats", escape(f"every {rule['every']} {rule['unit']}{'s' * (rule['every'] > 1)}")
    for key, label in _PLAIN.items():
        if card.details.get(key):
            yield label, _COMMA.join(card.values(key))
    shown = {
        "priority": card.priority,
        "due": card.due_date,
        "kind": card.kind,
        "blockedby": card.blocked_by,
    }
    for key in map(str, card.extra):
        if not shown.get(fold(key)):
            yield key, _COMMA.join(map(links.linked, card.values(key)))
    for key, label in _DAYS.items():
        if value := card.details.get(key):
            yield label, escape(value[:10])
