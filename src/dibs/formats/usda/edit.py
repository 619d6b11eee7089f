"""Edits of a USD layer's clean text that leave every other byte alone."""

import re

from dibs.formats.usda.layer import Value
from dibs.formats.usda.tokens import COMMENT, Tokens

INDENT = "    "


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def indent_at(text: str, offset: int) -> str:
    lead = text[line_start(text, offset) : offset]
    return lead[: len(lead) - len(lead.lstrip(" \t"))]


def is_first_on_line(text: str, offset: int) -> bool:
    return not text[line_start(text, offset) : offset].strip(" \t")


def indented(lines: list[str], indent: str) -> str:
    return "".join(f"{indent}{line}\n" if line else "\n" for line in lines)


def replace(text: str, value: Value, source: str) -> str:
    return text[: value.start] + source + text[value.end :]


def insert_before(text: str, offset: int, block: str) -> str:
    """Put whole lines before the token at `offset`."""
    if is_first_on_line(text, offset):
        start = line_start(text, offset)
        return text[:start] + block + text[start:]
    return text[:offset] + "\n" + block + indent_at(text, offset) + text[offset:]


def append_inside(text: str, end: int, lines: list[str]) -> str:
    """Add lines at the bottom of the braces or brackets that close just before `end`."""
    return insert_before(text, end - 1, indented(lines, indent_at(text, end - 1) + INDENT))


def remove(text: str, start: int, end: int, separator: str = ";") -> str:
    """Take out a statement or an item with its separator, and its line if that leaves it empty."""
    following = Tokens(text, "", end)
    if following.kind == separator:
        text = text[: following.start] + text[following.end :]
    line_end = text.index("\n", end) + 1
    rest = text[end:line_end].lstrip(" \t")
    if rest == "\n" and is_first_on_line(text, start):
        return text[: line_start(text, start)] + text[line_end:]
    return text[:start] + rest + text[line_end:]


def insert_item(text: str, array: Value, index: int, source: str, *, spread: bool = False) -> str:
    """Put an item into an array, on a line of its own if the others are.

    If there are no others, `spread` says whether it gets its own line.
    """
    items: list[Value] = array.data
    if not items:
        if spread:
            indent = indent_at(text, array.start)
            source = f"\n{indent}{INDENT}{source},\n{indent}"
        return text[: array.end - 1] + source + text[array.end - 1 :]
    neighbour = items[min(index, len(items) - 1)]
    own_line = is_first_on_line(text, neighbour.start)
    indent = indent_at(text, neighbour.start)
    if index < len(items):
        gap = f"\n{indent}" if own_line else " "
        return f"{text[: neighbour.start]}{source},{gap}{text[neighbour.start :]}"
    if not is_first_on_line(text, array.end - 1):
        return f"{text[: neighbour.end]}, {source}{text[neighbour.end :]}"
    if Tokens(text, "", neighbour.end).kind == ",":
        return insert_before(text, array.end - 1, f"{indent}{source},\n")
    text = insert_before(text, array.end - 1, f"{indent}{source}\n")
    return f"{text[: neighbour.end]},{text[neighbour.end :]}"


def remove_item(text: str, array: Value, index: int) -> str:
    items: list[Value] = array.data
    item = items[index]
    if len(items) == 1:  # USD allows no line break in an empty array, so its comments move out
        around = text[array.start : item.start] + "\n" + text[item.end : array.end]
        comments = indented(re.findall(COMMENT, around), indent_at(text, array.start))
        start = line_start(text, array.start)
        return text[:start] + comments + replace(text, array, "[]")[start:]
    is_last = index and index == len(items) - 1
    if is_last and text[items[index - 1].end : item.start].strip(" ") == ",":
        return text[: items[index - 1].end] + text[item.end :]
    return remove(text, item.start, item.end, ",")
