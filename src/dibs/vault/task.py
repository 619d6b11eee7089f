"""A note's text as a task."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from dibs.formats import dates
from dibs.formats.markdown import first_title, without_code
from dibs.formats.yaml import frontmatter
from dibs.formats.yaml.scalars import Raw, typed
from dibs.model.card import DETAILS
from dibs.model.columns import TODO
from dibs.model.fields import Field
from dibs.vault import keys
from dibs.vault.dialect import USUAL, Dialect
from dibs.vault.ids import composed
from dibs.vault.keys import DEFAULT_POSITION, KNOWN_KEYS, Reference

_DETAILS = [(field.name, field.many) for field in DETAILS if field.note]


class Task:
    """What a note says. Raises a FileError, with no path yet, if its front matter is broken."""

    __slots__ = (
        "blocked_by",
        "blocking",
        "body",
        "details",
        "dialect",
        "due_date",
        "extra",
        "id",
        "kind",
        "position",
        "priority",
        "status",
        "tags",
        "title",
        "unusable",
        "values",
    )

    def __init__(self, text: str, stem: str, today: date, dialect: Dialect = USUAL) -> None:
        self.dialect = dialect
        self.values, self.body = frontmatter.read(text)
        #: The values that read as their defaults: each one's key, and what the file has.
        self.unusable: list[tuple[str, Raw]] = []
        read = self._read_fields(today)
        self.id: str = read.get("id") or stem
        self.title: str = read.get("title") or self._heading() or stem
        self.status: str = read.get("status") or TODO
        self.position: float = read.get("position") or DEFAULT_POSITION
        self.kind: str | None = read.get("kind")
        self.tags: tuple[str, ...] = tuple(read.get("tags", ()))
        self.priority: str | None = read.get("priority")
        self.due_date: str | None = read.get("due_date")
        self.blocked_by: tuple[str, ...] = tuple(read.get("blocked_by", ()))
        self.details: dict[str, Any] = {
            name: read.get(name, [] if many else None) for name, many in _DETAILS
        }
        self.details["position"] = self.position
        self.blocking: Sequence[str] = read.get("blocking", ())
        self.details["completed_date"] = read.get("completed_date")
        self.details["reminders"].sort()
        if isinstance(own_type := self.values.get("type"), str):
            self.details["type"] = str(own_type)
        if dialect.tasknotes.archive_tag in self.tags and dialect.marks_tasknotes(self.values):
            self.details["archived"] = True
        self.extra = {key: typed(raw) for key, raw in self.values.items() if key not in KNOWN_KEYS}

    def key(self, name: str) -> str | None:
        """The key under which the note has a field, if it has it."""
        return self.dialect.key_in(self.values, name)

    def raw(self, name: str) -> Raw:
        """What the note has for a field, as typed, under whichever key."""
        return self.dialect.raw(self.values, name)

    def references(self, name: str) -> list[Reference]:
        """The notes that a field names, under any of its keys."""
        found = []
        for raw in filter(None, map(self.values.get, self.dialect.spellings(name))):
            for item in filter(None, keys.items_of("blocked_by", raw)):
                with suppress(ValueError):
                    found.append(keys.reference(item))
        return found

    def meets(self, requirement: str) -> bool:
        """Whether the note has a key or, after `#`, a tag: among its keys, or in its text."""
        if not requirement.startswith("#"):
            return self.key(requirement) is not None
        tag = composed(requirement[1:].lower())
        if any(each == tag or each.startswith(tag + "/") for each in self.tags):
            return True
        written = rf"(?i)(?<!\S)#{re.escape(tag)}(?![-\w])"
        return "#" in self.body and bool(re.search(written, without_code(composed(self.body))))

    def has_unusable(self, key: str) -> bool:
        """Such a value is somebody's text, as in `position: Engineer`, and must stay."""
        return any(name == key for name, _ in self.unusable)

    def _heading(self) -> str | None:
        heading = first_title(self.body)
        return None if heading and self.dialect.is_titled_by_name(self.values) else heading

    def _read_fields(self, today: date) -> dict[str, Any]:
        """The usable value of each field that the note has."""
        values, fields = self.values, self.dialect.fields
        read: dict[str, Any] = {}
        keyword, outranked = due_keyword(values), self.dialect.outranked
        for key, raw in values.items():
            field = fields.get(key)
            if not field or not raw or (keyword and field.name == "due_date"):
                continue
            if field.many:
                items = self._read_list(field, raw)
                earlier = read.get(field.name)
                read[field.name] = list(dict.fromkeys(earlier + items)) if earlier else items
                continue
            if key in outranked and key != self.key(field.name):
                continue
            try:
                read[field.name] = field.type.read(raw)
            except ValueError:
                self.unusable.append((field.name, raw))
        # Older files plan with a keyword in place of the due date, or by postponing.
        if keyword and not read.get("planned_date"):
            read["planned_date"] = dates.period(keyword, today)
        postponed = read.get("postponed_until")
        if postponed and postponed > today.isoformat() and not read.get("planned_date"):
            read["planned_date"] = postponed
        return read

    def _read_list(self, field: Field, raw: Raw) -> list[str]:
        found = {}
        for item in filter(None, keys.items_of(field.name, raw)):
            try:
                found[field.type.read(item)] = True
            except ValueError:
                self.unusable.append((field.name, item))
        return list(found)


def due_keyword(values: dict[str, Raw]) -> str | None:
    raw = values.get("due_date") or values.get("dueDate")
    return raw if isinstance(raw, str) and dates.is_keyword(raw) else None
