"""Blocks of `- **Key**: value` lines, which open a ticket and each of its comments."""

import re
from collections.abc import Collection
from typing import NamedTuple

from dibs.core.text import fold

#: How a field's line starts; its groups are the bullet and the key.
FIELD_START = r" {0,3}([-*+][ \t\xa0]++)?\*\*([^*:\n]{1,100}+)(?:\*\* ?:|:\*\*)"
# Groups are atomic, not possessive: before Python 3.11.5, `(?:…)*+` could match wrongly.
BLANK_LINES = r"(?>(?:[ \t]*+\n)*)"

_FIELD = (
    rf"({BLANK_LINES}){FIELD_START}[ \t\xa0]*+"
    r"(.*+(?>(?:\n(?! {0,3}(?:[-*+][ \t\xa0]++)?\*\*[^*:\n]{1,100}+[*:])[ \t]++\S.*+)*))\n"
)
REPEATABLE = ("label", "labels", "blockedby")


class FieldLine(NamedTuple):
    key: str
    #: The key, folded for comparing.
    name: str
    value: str
    #: The field's lines, and its value within them, as offsets into the text.
    start: int
    end: int
    value_start: int
    value_end: int


def read_fields(text: str, position: int, known: Collection[str]) -> list[FieldLine]:
    """The block that starts at `position`, after any blank lines."""
    fields: list[FieldLine] = []
    seen: set[str] = set()
    spaced = bulleted = False
    pattern = re.compile(_FIELD)
    while match := pattern.match(text, position):
        gap, bullet, key, raw = match.groups()
        name = fold(key)
        if gap or not fields:
            # After a blank line the text may begin, and it may begin with a bold list too.
            if name in seen and name not in REPEATABLE:
                break
            if bulleted and not bullet:
                break
            if name not in known and not (bullet and (spaced or len(fields) < 2)):
                break
            spaced = bool(fields)
        value = " ".join(map(str.strip, raw.split("\n"))).strip()
        if name in REPEATABLE and value[:2] in ("- ", "* ") and not raw.partition("\n")[0].strip():
            value = ", ".join(line.strip().lstrip("-* ") for line in raw.split("\n")[1:])
            name = "labels" if name == "label" else name
        start, position = match.start(4), match.end()
        end = start + len(raw.rstrip())
        fields.append(FieldLine(key.strip(), name, value, match.end(1), position, start, end))
        seen.add(name)
        bulleted = bool(bullet)
    return fields


def starts_like_field(text: str) -> bool:
    return re.match(FIELD_START, text) is not None


def field_line(key: str, value: str) -> str:
    return f"- **{key}**: {value}\n"


def first_value(fields: Collection[FieldLine], name: str) -> str | None:
    return next((field.value for field in fields if field.name == name), None)
