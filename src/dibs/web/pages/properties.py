"""The facts beside a card's text that have no control of their own."""

from collections.abc import Iterator
from typing import Any

from markupsafe import Markup, escape

from dibs.model import fields
from dibs.model.board import Board
from dibs.model.card import FullCard, as_texts
from dibs.model.fields import Field, field_named
from dibs.model.value_types import TIME
from dibs.rfds.citations import numbers_in_field
from dibs.web.fields import READ_ONLY, fields_of, picked_fields
from dibs.web.pages.catalog import is_ticket
from dibs.web.pages.links import Links

_SHOWN_ELSEWHERE = (fields.STATUS, fields.KIND, fields.TAGS, fields.POSITION, fields.ATTACHMENTS)
_COMMA = Markup(", ")


def properties(board: Board, card: FullCard, links: Links) -> Iterator[tuple[str, Markup]]:
    """Each fact's label, and its value as HTML. What dibs itself writes comes last."""
    values, elsewhere = card.to_json(), (*_SHOWN_ELSEWHERE, *picked_fields(board))
    held = [field for field in fields_of(board) if values[field.name] not in (None, "", [])]
    shown = [field for field in held if field not in elsewhere]
    for field in shown:
        if field not in READ_ONLY:
            yield _fact(field, values[field.name], card, links)
    for key, value in card.extra.items():
        if field_named(str(key)) not in held:
            yield str(key), _COMMA.join(map(links.linked, as_texts(value)))
    for field in shown:
        if field in READ_ONLY:
            yield _fact(field, values[field.name], card, links)


def _fact(field: Field, value: Any, card: FullCard, links: Links) -> tuple[str, Markup]:
    if field is fields.BLOCKED_BY:
        ticket = is_ticket(card)
        blockers = (links.linked(b) if ticket else links.wiki(b).html(b) for b in value)
        return field.label if card.blocked else "Waited for", _COMMA.join(blockers)
    if field in (fields.IMPLEMENTS, fields.PROMOTED_TO) and _is_rfd_number(value.strip()):
        return field.label, links.rfd(value.strip()).html(value)
    if field is fields.REPEAT:
        every = value["every"]
        return field.label, escape(f"every {every} {value['unit']}{'s' * (every > 1)}")
    if field.type is TIME:
        return field.label, escape(value[: len("2026-12-24")])
    return field.label, _COMMA.join(map(links.linked, as_texts(value)))


def _is_rfd_number(text: str) -> bool:
    return text.isdigit() and bool(numbers_in_field(text))
