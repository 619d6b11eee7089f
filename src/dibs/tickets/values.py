"""What a ticket's fields mean."""

from collections.abc import Iterable
from typing import Any

from dibs.core.text import fold, split_commas
from dibs.model.fields import FIELDS, Field
from dibs.tickets.escaping import unescape_label
from dibs.tickets.field_lines import REPEATABLE
from dibs.tickets.format import KEYS
from dibs.tickets.ids import ALPHABET, WIDTH, TicketId, parse_id
from dibs.tickets.scheme import KINDS

DEFAULT_KIND = "chore"
#: How a label starts that gives the kind of a ticket with no `Kind` field.
KIND_LABEL = "type="

TICKET_FIELDS = tuple(field for field in FIELDS if field.ticket)

_BY_KEY = {fold(key): field for field in FIELDS if field.ticket for key in field.ticket.spellings}
_SINGLE_KEYS = KEYS.keys() - REPEATABLE


def field_under(key: str) -> Field | None:
    """The declared field that a ticket keeps under a key."""
    return _BY_KEY.get(fold(key))


def kind_label(tags: Iterable[str]) -> str | None:
    """Of several, such as `type=follow-up` and `type=bug`, a built-in kind's comes first."""
    labels = [tag for tag in tags if tag.lower().startswith(KIND_LABEL) and tag[len(KIND_LABEL) :]]
    return min(labels, key=lambda tag: tag[len(KIND_LABEL) :].lower() not in KINDS, default=None)


def _is_as_written(text: str) -> bool:
    """Whether it is one id as dibs writes them, which most are, and needs no parsing."""
    return len(text) == WIDTH + 2 and text[:2] == "T-" and not text[2:].strip(ALPHABET)


def blockers(value: str) -> list[str]:
    """The ids and free text of a `Blocked by` value."""
    if _is_as_written(value):
        return [TicketId(value)]
    return [blocker_id(part) or part for part in blocker_parts(value)]


def blocker_parts(value: str) -> list[str]:
    """Each blocker as it was typed. Free text alone keeps its commas."""
    parts = []
    for part in split_commas(value):
        words = [word for word in part.split() if word != "and"]
        parts += words if words[1:] and all(map(blocker_id, words)) else [part]
    return parts if any(map(blocker_id, parts)) else [value] if value else []


def blocker_id(text: str) -> TicketId | None:
    """The id in `T-02wt0kx`, which may be a path, in backticks, a link, or before (a note)."""
    if _is_as_written(text):
        return TicketId(text)
    if text.endswith(")"):
        text = text.partition("(")[0]
    text = text.strip(" `[]")
    # Words such as `waiting` would fold to ids too.
    name = text.rpartition("/")[2]
    return parse_id(text) if name[:2].lower() == "t-" or name.lstrip("Tt")[:1].isdigit() else None


class Values:
    """A ticket's fields, read from (key, folded key, value) rows."""

    __slots__ = ("blocked_by", "extra", "known", "repeated", "tags")

    def __init__(self, rows: Iterable[tuple[str, str, str]]) -> None:
        self.known: dict[str, str] = {}
        self.extra: dict[str, Any] = {}
        self.tags: list[str] = []
        self.blocked_by: list[str] = []
        #: Keys that may have one value and have two.
        self.repeated: list[str] = []
        for key, name, value in rows:
            if name in _SINGLE_KEYS:
                if value and self.known.setdefault(name, value) != value:
                    self.repeated.append(name)
            elif name not in KEYS:
                self.extra[key] = f"{self.extra[key]}, {value}" if key in self.extra else value
            elif not value:
                continue
            elif name == "label":
                self.tags.append(unescape_label(value))
            elif name == "labels":
                self.tags += split_commas(unescape_label(value))
            else:
                self.blocked_by += blockers(value)

    @property
    def status(self) -> str | None:
        return self.known.get("status")

    @property
    def kind(self) -> str | None:
        if kind := self.known.get("kind"):
            return kind.lower()
        label = kind_label(self.tags)
        return label and label[len(KIND_LABEL) :].strip().lower()
