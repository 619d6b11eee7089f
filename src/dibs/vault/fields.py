"""The keys that a task knows, and how each one's value is read. Junk raises ValueError."""

import math
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from dibs.formats import dates
from dibs.formats.links import wiki_names
from dibs.formats.yaml.scalars import Raw
from dibs.model.card import PRIORITIES
from dibs.vault.ids import SUFFIX, composed, is_id

DEFAULT_POSITION = 1000.0

OLDER_NAMES = {
    "status": "bucket",
    "due_date": "dueDate",
    "planned_date": "plannedDate",
    "postponed_until": "postponedUntil",
    "created_at": "createdAt",
    "updated_at": "updatedAt",
    "project_id": "projectId",
}
#: What a usable value looks like, for warnings and refusals.
EXPECTED = {
    "id": "text without / or \\",
    "title": "text; put it in quotes",
    "status": "a column's name",
    "position": "a number",
    "tags": "words without spaces",
    "priority": "low, medium, high, urgent or none",
    "due_date": "a day such as 2026-12-24",
    "planned_date": "a day, a week such as 2026-W52, or a month such as 2026-12",
    "postponed_until": "a day such as 2026-12-24",
    "attachments": "a list of file names",
    "color": 'a name, or a code in quotes such as "#3b82f6"',
    "repeat": "a rule such as {every: 2, unit: week, from: due}",
    "reminders": "local times such as 2026-12-24T09:00",
    "created_at": "a time such as 2026-12-24T09:00:00Z",
    "updated_at": "a time such as 2026-12-24T09:00:00Z",
}
KNOWN_KEYS = frozenset(("type", *EXPECTED, *OLDER_NAMES, *OLDER_NAMES.values()))

_BLOCKER = r"(?>(?:\[\[[^\[\]]*+\]\]|[^,\[]++|\[)+)"


def spellings(key: str) -> tuple[str, ...]:
    return (key, OLDER_NAMES[key]) if key in OLDER_NAMES else (key,)


def line(raw: Raw) -> str:
    """Text on one line."""
    if not isinstance(raw, str):
        raise ValueError(raw)
    return " ".join(raw.split()) if "\n" in raw or "\r" in raw else raw.strip()


def file_name(raw: Raw) -> str:
    """An id or an attachment's name, exactly as typed."""
    if not isinstance(raw, str) or not is_id(raw):
        raise ValueError(raw)
    return str(raw)


def status(raw: Raw) -> str:
    # Obsidian writes a property of the list type this way, even when one value is picked.
    return line(raw[0] if isinstance(raw, list) and len(raw) == 1 else raw)


def number(raw: Raw) -> float:
    value = float(line(raw))
    if not math.isfinite(value):
        raise ValueError(raw)
    return value


def priority(raw: Raw) -> str | None:
    word = line(raw).lower()
    if word not in PRIORITIES and word != "none":
        raise ValueError(raw)
    return None if word == "none" else word


def day(raw: Raw) -> str:
    return dates.day(line(raw))


def time(raw: Raw) -> str:
    text = line(raw)
    datetime.fromisoformat(text)
    return text


def repeat(raw: Raw) -> dict[str, Any]:
    if not isinstance(raw, dict):
        raise ValueError(raw)
    every = int(line(raw.get("every")))
    unit = line(raw.get("unit")).lower().removesuffix("s")
    start = line(raw.get("from") or "completion").lower()
    if every < 1 or unit not in ("day", "week", "month", "year"):
        raise ValueError(raw)
    if start not in ("completion", "due"):
        raise ValueError(raw)
    return {"every": every, "unit": unit, "from": start}


def tag(raw: Raw) -> str:
    word = line(raw).lstrip("#").lower()
    if len(word.split()) != 1:
        raise ValueError(raw)
    return composed(word.strip())


def blocker(raw: Raw) -> str:
    """An id or a link to a note. Without quotes, YAML reads `[[link]]` as lists."""
    linked = isinstance(raw, list)
    while isinstance(raw, list) and len(raw) == 1:
        raw = raw[0]
    text = line(raw)
    if text.startswith("[[") and text.endswith("]]"):
        linked, text = True, text[2:-2]
    if not linked:
        return text
    path = wiki_names(text)[1]
    return file_name(path.rpartition("/")[2].strip().removesuffix(SUFFIX))


def reminder(raw: Raw) -> str:
    return dates.reminder(line(raw))


def items_of(key: str, raw: Raw) -> list[Raw]:
    """The items of a key that holds a list, in any of the ways that people write one."""
    if isinstance(raw, list):
        return raw
    if not isinstance(raw, str):
        return [] if raw is None else [raw]
    if key == "blocked_by":  # a comma in a link is part of the note's name
        return [part.strip() for part in re.findall(_BLOCKER, raw)]
    if key != "attachments":
        return [part.strip() for part in raw.split(",")]
    if raw.startswith("["):
        import json

        try:
            return [None if name is None else str(name) for name in json.loads(raw)]
        except (ValueError, RecursionError):
            pass
    return [raw]


LIST_ITEMS: dict[str, Callable[[Raw], str]] = {
    "tags": tag,
    "attachments": file_name,
    "reminders": reminder,
    "blocked_by": blocker,
}


def usable_item(key: str, item: Raw) -> str | None:
    try:
        return LIST_ITEMS[key](item)
    except ValueError:
        return None
