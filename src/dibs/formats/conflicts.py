"""The markers that a merge leaves in a text."""

import re
from collections.abc import Iterator

from dibs.core.errors import FileError
from dibs.core.paths import ShownPath
from dibs.core.text import line_at
from dibs.formats.markdown import Fences

#: The start of a line that opens or closes a conflict. git's settings can make it longer.
MARKER = r"(?:<{7,}+|>{7,}+)(?= |\r?$)"

_OUTSIDE, _EDGE, _OURS, _OTHER = range(4)


def may_hold_conflict(text: str) -> bool:
    # Looking for one character is many times as fast, and most texts have none.
    return "<" in text and "<<<<<<<" in text


def first_opening(text: str) -> int | None:
    """The offset of the first marker that opens a conflict, even one in fenced code."""
    return next((marker.start() for marker in _markers(text) if marker[0][0] == "<"), None)


def find_conflict(text: str) -> int | None:
    """Where the first conflict in clean text opens. One quoted in fenced code is only text."""
    if not may_hold_conflict(text):
        return None
    fences = Fences(text)
    opened = None
    for marker in _markers(text):
        if marker[0][0] == "<":
            if opened is None or opened in fences:
                opened = marker.start()
        elif opened is not None and not (opened in fences and marker.start() in fences):
            return opened
        else:
            opened = None
    return None if opened is None or opened in fences else opened


def refuse_conflict_markers(text: str, path: ShownPath) -> None:
    if may_hold_conflict(text) and (opened := find_conflict(text)) is not None:
        raise conflict_markers(path, line_at(text, opened))


def conflict_markers(path: ShownPath, line: int) -> FileError:
    hint = "edit the file to keep the right lines, and remove the markers"
    return FileError(path, "has conflict markers from a merge", hint, line, code="conflict-markers")


def our_side(text: str) -> str:
    """Clean text in the middle of a merge, as this side had it."""
    if not may_hold_conflict(text):
        return text
    kept = (line for line, place in _placed_lines(text) if place in (_OUTSIDE, _OURS))
    return "\n".join(kept).rstrip("\n") + "\n"


def conflict_lines(text: str) -> list[str]:
    """The lines of every conflict, with their markers."""
    return [line for line, place in _placed_lines(text) if place != _OUTSIDE]


def _markers(text: str) -> Iterator[re.Match[str]]:
    return re.finditer(f"(?m)^{MARKER}", text)


def _placed_lines(text: str) -> Iterator[tuple[str, int]]:
    """A conflict's markers all have one length, which tells them from a heading's underline."""
    place, size = _OUTSIDE, 0
    for line in text.split("\n"):
        signs = line.rstrip("\r").partition(" ")[0]
        if place == _OUTSIDE and line.startswith("<") and re.match(MARKER, line):
            place, size = _OURS, len(signs)
        elif place != _OUTSIDE and signs in ("|" * size, "=" * size):
            place = _OTHER
        elif place != _OUTSIDE and signs == ">" * size:
            place = _OUTSIDE
        else:
            yield line, place
            continue
        yield line, _EDGE
