"""Where in the source a change to a YAML tree goes. The editor checks every result."""

import re
from typing import Any, NamedTuple

from dibs.formats.yaml.nodes import MAPPING, Node
from dibs.formats.yaml.spelling import block, flow_entry, inline, takes_lines


class Splice(NamedTuple):
    start: int
    end: int
    text: str = ""


def replace_value(source: str, parent: Node, key: Node, old: Node, value: Any) -> Splice:
    """Give `key` another value, keeping its anchor, its comment, and its quotes or brackets."""
    anchor = f"&{old.anchor} " if old.anchor else ""
    as_lines = takes_lines(value) and not parent.is_flow and not old.is_flow
    if not (as_lines or old.is_block or old.style in ("|", ">")):
        quote = old.style if old.style in ("'", '"') else ""
        text = anchor + inline(value, in_flow=parent.is_flow, quote=quote)
        if old.start < old.end:
            return Splice(old.start, old.end, text)
        colon = source.find(":", key.end, old.start) + 1
        return Splice(colon, colon, f" {text}") if colon else Splice(key.end, key.end, f": {text}")

    colon = source.find(":", key.end) + 1
    end = _line_end(source, old.end)
    if old.is_block or old.style in ("|", ">"):
        comment = _comment(source[colon : _line_end(source, colon)])
    else:
        comment = source[old.end : end].rstrip()
    if not as_lines:
        return Splice(colon, end, f" {anchor}{inline(value)}{comment}\n")
    indent = _column(source, key.start) + 2
    if old.is_block and old.kind != MAPPING and isinstance(value, list):
        indent = _column(source, _dash(source, old.children[0]))
    return Splice(colon, end, f" {anchor}".rstrip() + f"{comment}\n{block(value, indent)}")


def add_entry(source: str, mapping: Node | None, key: str, value: Any, *, top: bool) -> Splice:
    if mapping and mapping.is_flow:
        return _add_to_flow(mapping, flow_entry(key, value))
    indent = _column(source, mapping.children[0].start) if mapping else 0
    at = len(source)
    if mapping and (not top or "\n..." in source[mapping.end :]):
        at = _line_end(source, mapping.end)
    return Splice(at, at, block({key: value}, indent))


def add_item(source: str, items: Node, value: Any) -> Splice:
    if items.is_flow:
        return _add_to_flow(items, inline(value, in_flow=True))
    at = _line_end(source, items.end)
    return Splice(at, at, block([value], _column(source, _dash(source, items.children[0]))))


def remove_children(source: str, parent: Node, first: int, last: int) -> Splice:
    """Remove one item, or one key with its value."""
    start, end = parent.children[first].start, parent.children[last].end
    if not parent.is_flow:
        if parent.kind != MAPPING:
            start = _dash(source, parent.children[first])
        return Splice(start - _column(source, start), _line_end(source, end))
    if comma := re.compile(r"[ \t]*+,[ \t]*+").match(source, end):
        end = comma.end()
    margin = start - _column(source, start)
    if not source[margin:start].strip() and source[end] == "\n":
        return Splice(margin, end + 1)
    if first and not comma and "#" not in source[parent.children[first - 1].end : start]:
        start = parent.children[first - 1].end
    return Splice(start, end)


def _add_to_flow(parent: Node, text: str) -> Splice:
    if not parent.children:
        return Splice(parent.end - 1, parent.end - 1, text)
    at = parent.children[-1].end
    return Splice(at, at, f", {text}")


def _comment(line: str) -> str:
    before, sign, words = line.rstrip("\n").partition("#")
    return before[len(before.rstrip()) :] + sign + words if sign else ""


def _dash(source: str, item: Node) -> int:
    """The offset of the dash that starts an item, which may be some lines above it."""
    end = item.start
    while end > 0:
        start = end - _column(source, end)
        if source[start:end].lstrip().startswith("-"):
            return source.index("-", start)
        end = start - 1
    return 0


def _column(source: str, offset: int) -> int:
    return offset - source.rfind("\n", 0, offset) - 1


def _line_end(source: str, offset: int) -> int:
    return source.find("\n", offset) + 1 or len(source)
