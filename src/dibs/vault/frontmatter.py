"""A note's two parts: front matter and body. All text here is clean."""

import re
from typing import NamedTuple

from dibs.core.errors import FileError
from dibs.core.markdown import refuse_conflict_markers
from dibs.core.text import line_at
from dibs.vault.scalars import Raw
from dibs.vault.simple import read_simple

MAX_FRONT_MATTER = 1024 * 1024
EMPTY = "---\n---\n"

_FRONT_MATTER = re.compile(r"---[ \t]*+\n((?:(?!---[ \t]*+\n).*+\n)*+)---[ \t]*+\n")


class Parts(NamedTuple):
    """Offsets in a note. The keys are `start:end`, and all three are 0 without front matter."""

    start: int
    end: int
    #: Just after the closing `---` line.
    rest: int


def split(text: str) -> Parts:
    match = _FRONT_MATTER.match(text)
    return Parts(*match.span(1), match.end()) if match else Parts(0, 0, 0)


def read(text: str) -> tuple[dict[str, Raw], str]:
    """A note's values and body. Raises a FileError that has no path yet."""
    refuse_conflict_markers(text, "")
    match = _FRONT_MATTER.match(text)
    if not match:
        return {}, without_blank_start(text)
    lines = match[1]
    if len(lines) > MAX_FRONT_MATTER // 4 and len(lines.encode()) > MAX_FRONT_MATTER:
        raise FileError("", "has front matter over the limit of 1 MiB", "move the bulk to the body")
    values = read_simple(lines)
    if values is None:
        from dibs.vault.nodes import parse

        root = parse(text[: match.end(1)])
        values = root.raw if root and isinstance(root.raw, dict) else {}
    return values, without_blank_start(text[match.end() :])


def without_blank_start(text: str) -> str:
    """`text` less its leading blank lines; the first line that is left keeps its indent."""
    body = text.lstrip("\n")
    if body[:1] in (" ", "\t"):
        return body[body.rfind("\n", 0, len(body) - len(body.lstrip(" \t\n"))) + 1 :]
    return body


def key_lines(text: str) -> dict[str, int]:
    """The line of each key, near enough for a warning."""
    start, end, _ = split(text)
    lines: dict[str, int] = {}
    for number, line in enumerate(text[start:end].split("\n"), line_at(text, start)):
        lines.setdefault(line.partition(":")[0].rstrip().strip("\"'"), number)
    return lines


def looks_misplaced(text: str) -> bool:
    """Whether a note with no front matter starts as if it were meant to have some."""
    return not split(text).rest and bool(re.match(r"\s*+---[ \t]*+\n[\w-]++:\s", text))
