"""`.board.json`, which holds the order of tickets within their columns and nothing else."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from dibs.core.errors import FileError
from dibs.core.later import Later
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.model.board import Place
from dibs.model.columns import CLOSED, Column
from dibs.tickets.ids import parse_id
from dibs.tickets.scheme import USUAL, Scheme

if TYPE_CHECKING:
    import json
else:
    json = Later("json")

Order = dict[str, list[str]]

_HINT = "correct it, or delete it: it holds only the order of cards"


def keys_of(scheme: Scheme) -> dict[str, str]:
    """Each column's key in the file."""
    return {column.name: column.name.replace("-", "_") for column in scheme.columns}


def parse_order(text: str, path: str = "", scheme: Scheme = USUAL) -> Order:
    """The listed ids of each column, from clean text."""
    refuse_conflict_markers(text, path)
    try:
        data = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        cause = f"is not valid JSON: {getattr(error, 'msg', 'it is beyond reason')}"
        raise FileError(path, cause, _HINT, getattr(error, "lineno", None)) from None
    if not isinstance(data, dict):
        raise FileError(path, "is not a JSON object", _HINT, 1)
    order: Order = {}
    for column, key in keys_of(scheme).items():
        entries = data.get(key) or []
        if not isinstance(entries, list) or not all(isinstance(item, str) for item in entries):
            raise FileError(path, f'"{key}" is not a list of ids', _HINT)
        order[column] = list(dict.fromkeys(str(parse_id(item) or item) for item in entries))
    return order


def with_placed(
    order: Order,
    column: Column,
    shown: Sequence[str],
    moved: str,
    place: Place,
    urgent: Container[str] = (),
) -> Order:
    """The order with `moved` at its place among `shown`, listing as few more ids as it can.

    Those of `urgent` that aren't listed stand first of all, until a card is put before one.
    """
    order = {name: [entry for entry in order[name] if entry != moved] for name in order}
    shown = [ticket_id for ticket_id in shown if ticket_id != moved]
    anchor = place.before or place.after
    at = shown.index(anchor) + (place.before is None) if anchor else 0
    entries = order[column.name]
    listed = set(entries)
    first = [ticket_id for ticket_id in shown if ticket_id in urgent and ticket_id not in listed]
    if anchor and at < len(first):
        entries[:0] = [moved, *first[at:]]
        return order
    shown, at = shown[len(first) :], max(at - len(first), 0)
    # Unlisted tickets stand at one end, so those between it and the place must be listed too.
    if column.stage == CLOSED:
        entries[:0] = [ticket_id for ticket_id in shown[at:] if ticket_id not in listed]
        entries.insert(entries.index(shown[at]) if at < len(shown) else len(entries), moved)
    else:
        entries += [ticket_id for ticket_id in shown[:at] if ticket_id not in listed]
        entries.insert(entries.index(shown[at - 1]) + 1 if at else 0, moved)
    return order


def with_renamed(order: Order, new_ids: Mapping[str, str]) -> Order:
    return {name: [new_ids.get(entry, entry) for entry in order[name]] for name in order}


def render_order(text: str, order: Order, scheme: Scheme = USUAL) -> str:
    """Clean `text` holding `order`. Only the lists that differ are written again."""
    keys = keys_of(scheme)
    if not text.strip() or not json.loads(text):
        return json.dumps({key: order[column] for column, key in keys.items()}, indent=2) + "\n"
    before = parse_order(text, "", scheme)
    for column, key in keys.items():
        if order[column] != before[column]:
            text = _with_list(text, key, order[column])
    return text


def _with_list(text: str, key: str, entries: list[str]) -> str:
    spans = list(_value_spans(text))
    line = re.search(r'\n([ \t]*+)"', text) if "\n" in text.strip() else None
    indent = line[1] if line else ""
    start, end = next(((a, b) for name, a, b in reversed(spans) if name == key), (0, 0))
    old = text[start:end]
    if line and ("\n" in old or '"' not in old):
        value = json.dumps(entries, indent=indent).replace("\n", f"\n{indent}")
    else:
        value = json.dumps(entries)
    if old:
        return text[:start] + value + text[end:]
    end = spans[-1][2]
    gap = f"\n{indent}" if line else " "
    return f'{text[:end]},{gap}"{key}": {value}{text[end:]}'


def _value_spans(text: str) -> Iterator[tuple[str, int, int]]:
    """Each key of a valid JSON object, with the span of its value."""
    decoder = json.JSONDecoder()
    position = 0
    while (position := text.find('"', position)) >= 0:
        key, position = decoder.raw_decode(text, position)
        start = text.index(":", position) + 1
        while text[start].isspace():
            start += 1
        position = decoder.raw_decode(text, start)[1]
        yield key, start, position
