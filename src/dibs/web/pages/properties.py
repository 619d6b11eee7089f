"""The facts beside a card's text, other than those that are chosen from a fixed list."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import urlencode

from markupsafe import Markup, escape

from dibs.core.text import fold
from dibs.model import fields
from dibs.model.board import Board
from dibs.model.card import FullCard, as_texts
from dibs.model.fields import Field, field_named
from dibs.model.ties import WONT_FIX, planning_field
from dibs.model.value_types import TIME
from dibs.rfds.citations import numbers_in_field
from dibs.web.fields import READ_ONLY, fields_of, picked_fields
from dibs.web.pages.catalog import is_ticket
from dibs.web.pages.links import Links
from dibs.web.pages.prose import title_html
from dibs.web.pages.relatives import Relatives
from dibs.web.pages.urls import Urls

_SHOWN_ELSEWHERE = (fields.STATUS, fields.KIND, fields.POSITION, fields.ATTACHMENTS)
_WEEKDAYS = {day[:2].upper(): day for day in ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")}
_START, _DAY = r"(?:DTSTART:\w+;)?", f"(?:{'|'.join(_WEEKDAYS)})"
_PLAIN_RULE = re.compile(f"{_START}FREQ=(DAILY|WEEKLY|MONTHLY|YEARLY)(?:;INTERVAL=1)?")
_ON_WEEKDAYS = re.compile(f"{_START}FREQ=WEEKLY(?:;INTERVAL=1)?;BYDAY=({_DAY}(?:,{_DAY})*)")
_COMMA = Markup(", ")
_RELATIVE = Markup(
    '<a class="relative" href="{}" title="{}">'
    '<i class="icon status" data-stage="{}" data-queue aria-hidden="true"></i><span>{}</span></a>'
)
_PERSON = Markup(
    '<span class="owner"><span class="person {}" aria-hidden="true">{}</span>{}</span>'
)
_TAG = Markup('<a class="chip dot {}" href="{}?{}"><span>{}</span></a>')


class Property(NamedTuple):
    label: str
    html: Markup
    #: The name of its editor in assets/properties.js, if it has one.
    editor: str = ""
    #: What a live page says in place of no value.
    blank: str = "None"


def tone(text: str) -> str:
    """The same sum as `dibs.tone` in the browser, so that a tag has one colour everywhere."""
    return f"tone-{sum(map(ord, text)) % 8}"


class Properties:
    def __init__(
        self, board: Board, card: FullCard, links: Links, relatives: Relatives, urls: Urls
    ) -> None:
        self._board = board
        self._card = card
        self._links = links
        self._relatives = relatives
        self._urls = urls
        self._values = card.to_json()
        self._held = [f for f in fields_of(board) if self._values[f.name] not in (None, "", [])]

    def __iter__(self) -> Iterator[Property]:
        """What dibs itself writes comes last."""
        planning = list(self._planning())
        taken = {*(each.editor for each in planning), fields.RECURRENCE.name}
        elsewhere = (*_SHOWN_ELSEWHERE, *picked_fields(self._board))
        rest = [field for field in self._held if field not in elsewhere and field.name not in taken]
        yield from (each for each in planning if each.html or self._urls.live)
        yield from (self._fact(field) for field in rest if field not in READ_ONLY)
        yield from self._own()
        yield from (self._fact(field) for field in rest if field in READ_ONLY)

    def _planning(self) -> Iterator[Property]:
        card, board, join = self._card, self._board, Markup("").join
        owners = (
            _PERSON.format(tone(name), name.removeprefix("gh:").lstrip("@")[:1].upper(), name)
            for name in card.assignees
        )
        # A team may have a key of that name, which means something else.
        is_taken = any(fold(str(key)) == "owner" for key in card.extra)
        yield Property(
            fields.ASSIGNEES.label if is_taken else "Owner", join(owners), "assignees", "Nobody"
        )
        address = self._urls.board(board.name)
        tags = (_TAG.format(tone(t), address, urlencode({"f.tags": t}), t) for t in card.tags)
        yield Property("Tags", join(tags), "tags")
        yield Property("Parent", self._relative(card.parent), "parent")
        label = "Waited for" if card.blocked_by and not card.blocked else fields.BLOCKED_BY.label
        yield Property(label, join(map(self._relative, card.blocked_by)), "blocked_by", "Nothing")
        for day in (fields.DUE, fields.PLANNED):
            yield Property(day.label, escape(self._values[day.name] or ""), day.name)
        if "repeats" in board.supports:
            yield Property(fields.REPEAT.label, escape(_rule(card)), "repeat", "Never")
        if "projects" in board.supports and self._urls.live:
            yield Property("Project", escape(board.title), "project_id")
        yield Property(fields.RESOLUTION.label, self._resolution(), "resolution", "Close as…")

    def _resolution(self) -> Markup:
        card = self._card
        if card.duplicate_of:
            return Markup("Duplicate of {}").format(self._relative(card.duplicate_of))
        word = card.resolution or ""
        return escape("Won’t fix" if word == WONT_FIX else word.capitalize())

    def _relative(self, name: str | None) -> Markup:
        if not name:
            return Markup("")
        if other := self._relatives.find(name):
            href = self._relatives.href(other)
            return _RELATIVE.format(href, other.id, other.stage, title_html(other.title))
        links = self._links
        html = links.linked(name) if is_ticket(self._card) else links.wiki(name).html(name)
        return Markup('<span class="text">{}</span>').format(html)

    def _own(self) -> Iterator[Property]:
        card = self._card
        for key, value in card.extra.items():
            planned = planning_field(key)
            is_read = planned and getattr(card, planned.name) and getattr(card.ties, planned.name)
            if not is_read and field_named(str(key)) not in self._held:
                text = _COMMA.join(map(self._links.linked, as_texts(value)))
                html = text and Markup('<span class="text">{}</span>').format(text)
                yield Property(str(key), html, "extra" if _fits_a_line(value) else "")

    def _fact(self, field: Field) -> Property:
        value, links = self._values[field.name], self._links
        if field in (fields.IMPLEMENTS, fields.PROMOTED_TO) and _is_rfd_number(value.strip()):
            return Property(field.label, links.rfd(value.strip()).html(value))
        if field.type is TIME:
            return Property(field.label, escape(value[: len("2026-12-24")]))
        return Property(field.label, _COMMA.join(map(links.linked, as_texts(value))))


def _rule(card: FullCard) -> str:
    """In the words that `--repeat` takes."""
    if not (rule := card.details.get("repeat")):
        return _in_words(str(card.details.get("recurrence") or ""))
    every = rule["every"]
    return f"every {every} {rule['unit']}{'s' * (every > 1)}{' from due' * (rule['from'] == 'due')}"


def _in_words(recurrence: str) -> str:
    """A rule that says more than how often, or on which weekdays, stays as it was written."""
    if weekly := _ON_WEEKDAYS.fullmatch(recurrence):
        return "every " + ", ".join(_WEEKDAYS[code] for code in weekly[1].split(","))
    plain = _PLAIN_RULE.fullmatch(recurrence)
    return plain[1].lower() if plain else recurrence


def _fits_a_line(value: Any) -> bool:
    """Typing over a mapping, or over several lines, would lose their shape."""
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, dict | list) or "\n" in str(item) for item in items)


def _is_rfd_number(text: str) -> bool:
    return text.isdigit() and bool(numbers_in_field(text))
