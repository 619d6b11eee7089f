"""What the settings of TaskNotes, an Obsidian plugin, say. Odd values in them say nothing."""

from collections.abc import Mapping
from typing import Any

from dibs.core.text import fold
from dibs.model.columns import ACTIVE, CANCELLED, CLOSED, OPEN, Column, staged, usual_column
from dibs.vault.spellings import (
    PRIORITY_WORDS,
    TASKNOTES,
    TASKNOTES_FIELDS,
    Program,
)

Settings = Mapping[str, Any]


def renamed_keys(settings: Settings) -> dict[str, str]:
    """The keys that were given other names, by field."""
    mapping = settings.get("fieldMapping")
    return {
        TASKNOTES_FIELDS[name]: key
        for name, key in (mapping.items() if isinstance(mapping, dict) else ())
        if name in TASKNOTES_FIELDS and isinstance(key, str)
        if key not in ("", TASKNOTES.keys.get(TASKNOTES_FIELDS[name], name))
    }


def columns(settings: Settings) -> list[Column]:
    """It says only whether a status is completed. The usual words tell the rest."""
    found = {}
    for status in _listed(settings, "customStatuses", "order"):
        column = usual_column(status["value"], _text(status, "label"))
        if bool(status.get("isCompleted")) != (column.stage == CLOSED):
            column = staged(column, OPEN if column.stage == CLOSED else CLOSED)
        if column.name == settings.get("defaultTaskStatus") and column.stage == OPEN:
            column = column._replace(is_queue=True)
        found[fold(column.name)] = column
    return list(found.values())


def priorities(settings: Settings) -> dict[str, str | None]:
    """What each of its priorities stands for. One with an unusual name goes by its weight."""
    words = [each["value"] for each in _listed(settings, "customPriorities", "weight")]
    words = [word for word in words if word.lower() != "none"]
    levels = ["low", *["medium"] * (len(words) - 2), "high"]
    if len(words) > 3:
        levels[-2:] = ["high", "urgent"]
    return {
        word: level if word.isdigit() else PRIORITY_WORDS.get(word.lower(), level)
        for word, level in zip(words, levels, strict=False)
    }


def program(settings: Settings) -> Program:
    if not settings:
        return TASKNOTES
    own = columns(settings)
    own.sort(key=lambda column: column.name == settings.get("defaultTaskStatus"), reverse=True)
    statuses = {CANCELLED if c.is_cancelled else c.stage: c.name for c in reversed(own)}
    by_tag = settings.get("taskIdentificationMethod", "tag") == "tag"
    tag = (_text(settings, "taskTag") or "task") if by_tag else None
    key, value = _text(settings, "taskPropertyName"), _text(settings, "taskPropertyValue")
    marker = (key, value) if key and value and not by_tag else None
    if marker and key == "tags":
        tag, marker = value, None
    mapping = settings.get("fieldMapping")
    archive_tag = _text(mapping, "archiveTag") if isinstance(mapping, dict) else None
    return TASKNOTES._replace(
        marks=(*TASKNOTES.marks, *renamed_keys(settings).values()),
        statuses={ACTIVE: TASKNOTES.statuses[ACTIVE], **statuses} if own else TASKNOTES.statuses,
        priorities={level: word for word, level in priorities(settings).items() if level}
        or TASKNOTES.priorities,
        tag=tag,
        marker=marker,
        archive_tag=archive_tag.lstrip("#").lower() if archive_tag else TASKNOTES.archive_tag,
    )


def _listed(settings: Settings, key: str, order: str) -> list[Settings]:
    items = settings.get(key)
    usable = [
        item
        for item in (items if isinstance(items, list) else ())
        if isinstance(item, dict) and _text(item, "value")
    ]
    return sorted(usable, key=lambda i: i[order] if isinstance(i.get(order), int | float) else 0)


def _text(values: Settings, key: str) -> str | None:
    value = values.get(key)
    return value if isinstance(value, str) and value.strip() and value.isprintable() else None
