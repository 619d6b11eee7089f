"""Finding and rewriting the places where text names a record."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

#: `T-02wt0kx`, or `T-02wt0kx#2`. The literal comes first, since that makes the search fast.
TICKET_CITATION = (
    r"T-(?<![A-Za-z0-9]T-)([0-9a-hjkmnp-tv-zA-HJKMNP-TV-Z]{7})(?![A-Za-z0-9])(?:#(\d{1,9}))?"
)


class Citation(NamedTuple):
    """A span of text that names a record, and what it becomes when the record's id changes."""

    start: int
    end: int
    replacement: str
    #: The text also gives the file's name, so it can mean no other record with that id.
    exact: bool = False


def ticket_citations(text: str) -> Iterator[tuple[str, int | None, int]]:
    """Each cited ticket's id, the number of the comment if one is cited, and the offset."""
    for match in re.finditer(TICKET_CITATION, text):
        yield f"T-{match[1].lower()}", int(match[2]) if match[2] else None, match.start()


def rewrite(text: str, citations: Iterable[Citation]) -> str:
    """Replace all the spans at once, so that one new id is never taken for another old one."""
    parts: list[str] = []
    position = 0
    for citation in sorted(citations):
        if citation.start >= position:
            parts += (text[position : citation.start], citation.replacement)
            position = citation.end
    return "".join(parts) + text[position:]


class LineFinder:
    """The line numbers of many offsets in one text, without counting from the top each time."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offset = 0
        self._line = 1

    def line_at(self, offset: int) -> int:
        if offset >= self._offset:
            self._line += self._text.count("\n", self._offset, offset)
        else:
            self._line -= self._text.count("\n", offset, self._offset)
        self._offset = offset
        return self._line
