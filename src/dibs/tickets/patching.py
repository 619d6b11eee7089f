"""Turning a Patch into a new ticket's text, or into changes to an existing one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dibs.core.errors import InvalidInputError
from dibs.core.text import fold, trim_blank_lines, typed_line, typed_text, typed_title
from dibs.model.board import Patch, require_column
from dibs.tickets import edit
from dibs.tickets.format import KEYS, REQUIRED_KEYS, parse_head
from dibs.tickets.reading import expectation, values_of
from dibs.tickets.values import (
    COLUMNS,
    DEFAULT_KIND,
    blocker_id,
    blocker_parts,
    blockers,
    column_of,
    is_day,
    split_commas,
)

_OTHER_NAMES = {"author": "authors", "tags": "labels", "tag": "labels", "label": "labels"}
# Keys that tickets give no meaning, but that options of `add` and `edit` can set.
_SPELLINGS = {"priority": "Priority", "due_date": "Due"}


def new_text(patch: Patch, author: str, day: str) -> str:
    changes = _changes(patch)
    tags = _tags(changes.pop("Labels", None), patch.add_tags)
    given = {key: _value(key, value) for key, value in changes.items()}
    fields = {"Status": "Todo", "Kind": DEFAULT_KIND.title(), "Authors": author, "Date": day}
    fields |= {key: value for key in KEYS.values() if (value := given.pop(key, None))}
    rows = [
        *fields.items(),
        *(("Label", tag) for tag in tags),
        *((key, value) for key, value in given.items() if value),
    ]
    return edit.render(typed_title(patch.title or ""), rows, typed_body(patch.body or ""))


def patched(text: str, patch: Patch) -> str:
    if patch.title is not None and (title := typed_title(patch.title)) != parse_head(text).title:
        text = edit.set_title(text, title)
    if patch.body is not None:
        text = edit.set_body(text, typed_body(patch.body))
    changes = _changes(patch)
    if "Labels" in changes:
        text = with_tags(text, _tags(changes.pop("Labels")))
    for key, value in changes.items():
        text = _with_field(text, key, _value(key, value))
    if patch.add_tags or patch.remove_tags:
        unwanted = {tag.casefold() for tag in _tags(patch.remove_tags)}
        wanted = _tags(values_of(parse_head(text)).tags, patch.add_tags)
        text = with_tags(text, [tag for tag in wanted if tag.casefold() not in unwanted])
    return text


def typed_body(body: str, what: str = "body") -> str:
    return trim_blank_lines(typed_text(body, what))


def with_tags(text: str, tags: Sequence[str]) -> str:
    """Make the labels these, leaving the lines of those that stay."""
    wanted = {tag.casefold() for tag in tags}
    for field in reversed(parse_head(text).fields):
        if field.name == "labels":
            kept = [tag for tag in split_commas(field.value) if tag.casefold() in wanted]
            if kept != split_commas(field.value):
                text = edit.set_value(text, field, ", ".join(kept))
    fields = parse_head(text).fields
    unwanted = [
        field
        for field in fields
        if (field.name == "label" and field.value.casefold() not in wanted)
        or (field.name == "labels" and not field.value)
    ]
    text = edit.remove_fields(text, unwanted)
    present = {tag.casefold() for tag in values_of(parse_head(text)).tags}
    for tag in tags:
        if tag.casefold() not in present:
            text = edit.add_field(text, "Label", tag)
    return text


def _with_field(text: str, key: str, value: str | None) -> str:
    name = fold(key)
    if value is None and name in REQUIRED_KEYS:
        raise InvalidInputError(f"a ticket must have its {key}", f"give {key} a value instead")
    values = values_of(parse_head(text))
    present = None if name in values.repeated else values.known.get(name)
    unchanged = {
        "status": column_of(present) == column_of(value),
        "kind": fold(present or "") == fold(value or ""),
        "github": (present or "").removeprefix("\\") == value,
        "blockedby": bool(value) and values.blocked_by == blockers(value or ""),
    }
    return text if unchanged.get(name) else edit.set_field(text, key, value)


def _changes(patch: Patch) -> dict[str, Any]:
    """The patch's fields, by their keys as a file spells them."""
    fields: Mapping[str, Any] = patch.fields
    if patch.status is not None:
        fields = {**fields, "status": patch.status}
    changes: dict[str, tuple[str, Any]] = {}
    for given, value in fields.items():
        if given == "due_date" and value and not is_day(str(value)):
            raise InvalidInputError(f"{value!r} is not a day", "write it as YYYY-MM-DD")
        if given == "priority" and str(value).lower() == "none":
            value = None
        key = _SPELLINGS.get(given) or typed_line(given, "key")
        name = _OTHER_NAMES.get(fold(key), fold(key))
        if not name or len(key) > 100 or "*" in key or ":" in key:
            raise InvalidInputError(
                f"{given!r} can't be a field's key", "use up to 100 characters, without * or :"
            )
        if name in ("title", "body", "id"):
            hint = "an id is final" if name == "id" else f"use --{name} instead"
            raise InvalidInputError(f"{key} is not a field", hint)
        changes[name] = (KEYS.get(name, key), value)
    return dict(changes.values())


def _value(key: str, given: Any) -> str | None:
    """A field's value as it is written, or None for no field."""
    items = given if isinstance(given, list | tuple) else [] if given is None else [given]
    lines = [line for item in items if (line := typed_line(str(item), f"value of {key}"))]
    if key == "Blocked by":
        parts = (part for line in lines for part in blocker_parts(line))
        lines = list(
            dict.fromkeys(part if " " in part else blocker_id(part) or part for part in parts)
        )
    value = ", ".join(lines)
    if not value:
        return None
    if key == "Status":
        return require_column(COLUMNS, value).title
    if expected := expectation(fold(key), value):
        raise InvalidInputError(f"{key} can't be {value!r}", f"make it {expected}")
    if key == "GitHub" and value.isdigit():
        return f"#{value}"
    return value.title() if key == "Kind" else value


def _tags(*groups: Iterable[str] | str | None) -> list[str]:
    tags: dict[str, str] = {}
    for group in groups:
        for given in split_commas(group) if isinstance(group, str) else group or ():
            if tag := typed_line(str(given), "tag"):
                tags.setdefault(tag.casefold(), tag)
    return list(tags.values())
