"""A note's text as a task."""

from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

from dibs.formats import dates
from dibs.formats.markdown import headings
from dibs.formats.yaml import frontmatter
from dibs.formats.yaml.scalars import Raw, typed
from dibs.model.card import TODO
from dibs.vault import fields
from dibs.vault.fields import DEFAULT_POSITION, KNOWN_KEYS, OLDER_NAMES

Value = TypeVar("Value")


class Task:
    """What a note says. Raises a FileError, with no path yet, if its front matter is broken."""

    __slots__ = (
        "blocked_by",
        "body",
        "details",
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

    def __init__(self, text: str, stem: str, today: date) -> None:
        self.values, self.body = frontmatter.read(text)
        #: The values that read as their defaults: each one's key, and what the file has.
        self.unusable: list[tuple[str, Raw]] = []
        values, read = self.values, self._read
        self.id = read("id", fields.file_name) or stem
        self.title = read("title", fields.line) or first_heading(self.body) or stem
        self.status = read("status", fields.status) or TODO
        self.position = read("position", fields.number) or DEFAULT_POSITION
        self.tags = tuple(self._read_list("tags")) if "tags" in values else ()
        self.priority = read("priority", fields.priority)
        self.due_date, planned_date = self._read_dates(today)
        self.details: dict[str, Any] = {
            "position": self.position,
            "planned_date": planned_date,
            "attachments": self._read_list("attachments") if "attachments" in values else [],
            "color": read("color", fields.line) if "color" in values else None,
            "repeat": read("repeat", fields.repeat) if "repeat" in values else None,
            "reminders": sorted(self._read_list("reminders")) if "reminders" in values else [],
            "created_at": read("created_at", fields.time),
            "updated_at": read("updated_at", fields.time),
        }
        self.extra = {key: typed(raw) for key, raw in values.items() if key not in KNOWN_KEYS}
        kind = values.get("kind")
        self.kind = kind.lower() or None if isinstance(kind, str) else None
        self.blocked_by = tuple(self._read_list("blocked_by")) if "blocked_by" in values else ()

    def has_unusable(self, key: str) -> bool:
        """Such a value is somebody's text, as in `position: Engineer`, and must stay."""
        return any(name == key for name, _ in self.unusable)

    def _read(self, key: str, reader: Callable[[Raw], Value]) -> Value | None:
        raw = self.values.get(key) or self.values.get(OLDER_NAMES.get(key, key))
        if not raw:
            return None
        try:
            return reader(raw)
        except ValueError:
            self.unusable.append((key, raw))
            return None

    def _read_list(self, key: str) -> list[str]:
        reader = fields.LIST_ITEMS[key]
        found = {}
        for item in fields.items_of(key, self.values[key]):
            if item:
                try:
                    found[reader(item)] = True
                except ValueError:
                    self.unusable.append((key, item))
        return list(found)

    def _read_dates(self, today: date) -> tuple[str | None, str | None]:
        """The due and the planned date. Older files plan with a keyword, or by postponing."""
        if _DATE_KEYS.isdisjoint(self.values):
            return None, None
        planned = self._read("planned_date", lambda raw: dates.period(fields.line(raw), today))
        if keyword := due_keyword(self.values):
            due, planned = None, planned or dates.period(keyword, today)
        else:
            due = self._read("due_date", fields.day)
        postponed = self._read("postponed_until", fields.day)
        if not planned and postponed and postponed > today.isoformat():
            planned = postponed
        return due, planned


_DATE_KEYS = frozenset(
    name
    for key in ("due_date", "planned_date", "postponed_until")
    for name in fields.spellings(key)
)


def due_keyword(values: dict[str, Raw]) -> str | None:
    raw = values.get("due_date") or values.get("dueDate")
    return raw if isinstance(raw, str) and dates.is_keyword(raw) else None


def first_heading(body: str) -> str | None:
    """The text of the first `# heading` outside fenced code."""
    for heading in headings(body):
        if heading.level == 1 and (words := heading.shown(body)):
            return words
    return None
