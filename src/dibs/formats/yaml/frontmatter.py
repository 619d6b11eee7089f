"""A note's two parts: front matter and body. All text here is clean."""

import re
from typing import TYPE_CHECKING

from dibs.core.errors import FileError
from dibs.core.later import Later
from dibs.core.text import line_at
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.formats.markdown import front_matter
from dibs.formats.yaml.scalars import Raw
from dibs.formats.yaml.simple import read_simple

if TYPE_CHECKING:
    from dibs.formats.yaml import nodes
else:
    # PyYAML is slow to load, and simple front matter is read without it.
    nodes = Later("dibs.formats.yaml.nodes")

MAX_FRONT_MATTER = 1024 * 1024
EMPTY = "---\n---\n"


def read(text: str) -> tuple[dict[str, Raw], str]:
    """A note's values and body. Raises a FileError that has no path yet."""
    refuse_conflict_markers(text, "")
    start, end, rest = front_matter(text)
    lines = text[start:end]
    if len(lines) > MAX_FRONT_MATTER // 4 and len(lines.encode()) > MAX_FRONT_MATTER:
        raise FileError("", "has front matter over the limit of 1 MiB", "move the bulk to the body")
    values = read_simple(lines)
    if values is None:
        root = nodes.parse(text[:end])
        values = root.raw if root and isinstance(root.raw, dict) else {}
    return values, without_blank_start(text[rest:])


def without_blank_start(text: str) -> str:
    """`text` less its leading blank lines; the first line that is left keeps its indent."""
    body = text.lstrip("\n")
    if body[:1] in (" ", "\t"):
        return body[body.rfind("\n", 0, len(body) - len(body.lstrip(" \t\n"))) + 1 :]
    return body


def key_lines(text: str) -> dict[str, int]:
    """The line of each key, near enough for a warning."""
    start, end, _ = front_matter(text)
    lines: dict[str, int] = {}
    for number, line in enumerate(text[start:end].split("\n"), line_at(text, start)):
        lines.setdefault(line.partition(":")[0].rstrip().strip("\"'"), number)
    return lines


def looks_misplaced(text: str) -> bool:
    """Whether a note with no front matter starts as if it were meant to have some."""
    return not front_matter(text).rest and bool(re.match(r"\s*+---[ \t]*+\n[\w-]++:\s", text))
