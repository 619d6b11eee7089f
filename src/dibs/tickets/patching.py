"""Turning a Patch into a new ticket's text, or into changes to an existing one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dibs.core.errors import InvalidInputError
from dibs.core.text import (
    fold,
    split_commas,
    trim_blank_lines,
    typed_line,
    typed_text,
    typed_title,
)
from dibs.formats.checklists import with_marks
from dibs.formats.markdown import Span
from dibs.model.board import Patch
from dibs.model.columns import require_column
from dibs.model.fields import DUE, field_named
from dibs.model.ordering import tag_name
from dibs.model.ties import cleared
from dibs.tickets import edit
from dibs.tickets.escaping import escape_label, unescape_label
from dibs.tickets.format import KEYS, REQUIRED_KEYS, parse, parse_head
from dibs.tickets.reading import expectation, values_of
from dibs.tickets.scheme import USUAL, Scheme
from dibs.tickets.values import (
    DEFAULT_KIND,
    blocker_id,
    blocker_parts,
    blockers,
    field_under,
)

_LABEL = "Label"


def new_text(patch: Patch, author: str, day: str, scheme: Scheme = USUAL) -> str:
    changes = _changes(patch)
    tags = _tags(changes.pop(_LABEL, None), patch.add_tags)
    given = {key: _value(key, value, scheme) for key, value in changes.items()}
    fields = {
        "Status": scheme.columns[0].title,
        "Kind": DEFAULT_KIND.title(),
        "Authors": author,
        "Date": day,
    }
    fields |= {key: value for key in KEYS.values() if (value := given.pop(key, None))}
    rows = [
        *fields.items(),
        *((_LABEL, escape_label(tag)) for tag in tags),
        *((key, value) for key, value in given.items() if value),
    ]
    return edit.render(typed_title(patch.title or ""), rows, typed_body(patch.body or ""))


def patched(text: str, patch: Patch, scheme: Scheme = USUAL) -> str:
    if patch.ticks:
        ticket = parse(text)
        body = Span(ticket.head.end, ticket.body_end)
        text = body.replaced(text, with_marks(body.of(text), patch.ticks))
    if patch.title is not None and (title := typed_title(patch.title)) != parse_head(text).title:
        text = edit.set_title(text, title)
    if patch.body is not None:
        text = edit.set_body(text, typed_body(patch.body))
    changes = _changes(patch)
    if _LABEL in changes:
        text = with_tags(text, _tags(changes.pop(_LABEL)))
    for key, value in changes.items():
        text = _with_field(text, key, _value(key, value, scheme), scheme)
    if patch.add_tags or patch.remove_tags:
        removed, added = set(_tags(patch.remove_tags)), _tags(patch.add_tags)
        unwanted = set(map(tag_name, removed))
        kept = [tag for tag in values_of(parse_head(text)).tags if tag_name(tag) not in unwanted]
        # Removing `ui` and adding `UI` changes its spelling.
        text = with_tags(text, _tags(kept, (tag for tag in added if tag not in removed)))
    return text


def without_resolution(text: str) -> str:
    for key in cleared(values_of(parse_head(text)).extra):
        text = edit.set_field(text, key, None)
    return text


def typed_body(body: str, what: str = "body") -> str:
    return trim_blank_lines(typed_text(body, what))


def with_tags(text: str, tags: Sequence[str]) -> str:
    """Make the labels these, leaving the lines of those that stay."""
    wanted = {tag.casefold(): tag for tag in tags}
    present = values_of(parse_head(text)).tags
    # Two lines that differ only in case both stay, unless the tag is now spelt a third way.
    respelt = {tag.casefold(): tag for tag in set(tags).difference(present)}
    for field in reversed(parse_head(text).fields):
        if field.name in ("label", "labels"):
            held = split_commas(field.value) if field.name == "labels" else [field.value]
            names = (unescape_label(stored).casefold() for stored in held)
            kept = [
                escape_label(respelt[name]) if name in respelt else stored
                for stored, name in zip(held, names, strict=True)
                if name in wanted
            ]
            if kept != held:
                text = edit.set_value(text, field, ", ".join(kept))
    fields = parse_head(text).fields
    text = edit.remove_fields(
        text, [field for field in fields if field.name in ("label", "labels") and not field.value]
    )
    known = {tag.casefold() for tag in present}
    new = [escape_label(tag) for folded, tag in wanted.items() if folded not in known]
    return edit.add_field(text, _LABEL, *new) if new else text


def _with_field(text: str, key: str, value: str | None, scheme: Scheme) -> str:
    name = fold(key)
    if value is None and name in REQUIRED_KEYS:
        raise InvalidInputError(f"a ticket must have its {key}", f"give {key} a value instead")
    values = values_of(parse_head(text))
    present = None if name in values.repeated else values.known.get(name)
    unchanged = {
        "status": scheme.column_named(present) == scheme.column_named(value),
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
        key = _key_for(given, value)
        name = fold(key)
        if not name or len(key) > 100 or "*" in key or ":" in key:
            raise InvalidInputError(
                f"{given!r} can't be a field's key", "use up to 100 characters, without * or :"
            )
        if name in ("title", "body", "id"):
            hint = "an id is final" if name == "id" else f"use --{name} instead"
            raise InvalidInputError(f"{key} is not a field", hint)
        field = field_under(key)
        spelt = field.spelt_out(value) if field else value
        if field is DUE and given == DUE.name and spelt and isinstance(spelt, str):
            spelt = DUE.type.read(spelt)  # without a time, as a task has it
        changes[name] = (key, spelt)
    return dict(changes.values())


def _key_for(given: str, value: Any) -> str:
    """The key in the file for one that a user gave."""
    field = field_named(given)
    if not field or not field.ticket:
        return typed_line(given, "key")
    if field.ticket.is_native:
        return field.ticket.name
    if given != field.name:
        return typed_line(given, "key")
    # Under its key in the file, such a field may hold any text. Under its own name, it may not.
    if value and not field_under(given):
        for item in value if isinstance(value, list | tuple) else [value]:
            field.require(str(item))
    return field.ticket.name


def _value(key: str, given: Any, scheme: Scheme) -> str | None:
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
        return require_column(scheme.columns, value).title
    if expected := expectation(fold(key), value, scheme):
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
