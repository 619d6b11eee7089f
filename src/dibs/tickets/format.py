"""Reading a ticket's clean text into its parts, each with its place."""

import re
from typing import NamedTuple

from dibs.core.errors import FileError
from dibs.core.text import fold, line_at
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.formats.markdown import Fences, front_matter, title_at, visible_from
from dibs.model.card import Comment
from dibs.model.fields import FIELDS
from dibs.tickets.escaping import ALMOST_A_COMMENT, unescape
from dibs.tickets.field_lines import FieldLine, first_value, read_fields

#: The keys that the format defines, by their folded names, in the order that dibs writes them.
KEYS = {
    fold(key): key
    for field in FIELDS
    if field.ticket and field.ticket.is_native
    for key in reversed(field.ticket.spellings)
}
REQUIRED_KEYS = {name: KEYS[name] for name in ("status", "authors", "date")}
COMMENT_KEYS = ("from", "date", "re")
COMMENTS_HEADING = "## Comments"
UNHIDE_HINT = "put five dashes and a blank line above it, and close any code fence before it"


class Head(NamedTuple):
    title: str
    title_start: int
    fields: list[FieldLine]
    #: Where the fields end or, if there are none, the title's line.
    end: int


class Block(NamedTuple):
    """A comment's place: its rule starts at `start`, and its text runs to `end`."""

    start: int
    fields: list[FieldLine]
    end: int

    @property
    def text_start(self) -> int:
        return self.fields[-1].end


class Ticket(NamedTuple):
    text: str
    head: Head
    #: Where the description ends: at `## Comments`, the first comment, or the end.
    body_end: int
    blocks: list[Block]

    @property
    def body(self) -> str:
        return unescape(self.text[self.head.end : self.body_end])

    @property
    def comments(self) -> tuple[Comment, ...]:
        return tuple(
            Comment(
                n,
                first_value(block.fields, "from") or "",
                first_value(block.fields, "date") or "",
                reply_number(first_value(block.fields, "re")),
                unescape(self.text[block.text_start : block.end]),
            )
            for n, block in enumerate(self.blocks, 1)
        )


def parse(text: str, path: str = "") -> Ticket:
    head = parse_head(text, path)
    blocks = _find_comments(text, head.end)
    if not blocks:
        return Ticket(text, head, len(text), blocks)
    end = blocks[0].start
    last_line = text.rfind("\n", 0, len(text[:end].rstrip())) + 1
    decorated = last_line >= head.end and is_comments_heading(text[last_line:end])
    return Ticket(text, head, last_line if decorated else end, blocks)


def parse_head(text: str, path: str = "") -> Head:
    refuse_conflict_markers(text, path)
    if text.startswith("# ") and (title := text[2 : (end := text.index("\n") + 1)].strip()):
        start = text.index(title, 2)
    else:
        title, start, end = _find_unusual_title(text, path)
    fields = read_fields(text, end, KEYS)
    return Head(title, start, fields, fields[-1].end if fields else end)


def _find_unusual_title(text: str, path: str) -> tuple[str, int, int]:
    top = text.rfind("\n", 0, len(text) - len(text.lstrip(" \t\n"))) + 1
    position = visible_from(text, front_matter(text, top).rest)
    heading = title_at(text, position)
    if not heading or heading.level != 1:
        raise FileError(
            path,
            "has no title" if text.strip() else "is empty",
            "start the file with a line like this: # What it is about",
            line_at(text, position),
        )
    return heading.words.of(text), heading.words.start, heading.line.end + 1


def _find_comments(text: str, start: int) -> list[Block]:
    if text.find("\n-----", start - 1) < 0:
        return []
    fences = Fences(text[start:])
    found = [
        (rule.start() + 1, fields)
        for rule in re.compile(r"\n-----++[ \t]*+(?=(\n[ \t]*+\n))").finditer(text, start - 1)
        if rule.end() - start not in fences
        and (fields := comment_fields(text, rule.end(1))) is not None
    ]
    ends = [begins for begins, _ in found[1:]] + [len(text)]
    return [Block(begins, fields, end) for (begins, fields), end in zip(found, ends, strict=False)]


def comment_fields(text: str, position: int) -> list[FieldLine] | None:
    """The field block at `position`, if it is a comment's."""
    fields = read_fields(text, position, COMMENT_KEYS)
    return fields if {"from", "date"} <= {field.name for field in fields} else None


def hidden_comment(ticket: Ticket) -> int | None:
    """Where the text has what was a comment, until its rule changed or code was left open."""
    start = ticket.head.end
    text = ticket.text[start:]
    fences = Fences(text)
    begins = {block.start - start for block in ticket.blocks}
    for rule in re.finditer(f"(?m)^{ALMOST_A_COMMENT}", text):
        at = rule.start()
        quoted = at in fences and not (fences.left_open and at > fences.opened_at)
        if at not in begins and not quoted and comment_fields(text, text.index("\n", at) + 1):
            return start + at
    return None


def is_comments_heading(line: str) -> bool:
    return line.rstrip().lower() == COMMENTS_HEADING.lower()


def reply_number(value: str | None) -> int | None:
    """The 1 of `#1`, `\\#1`, `1` or `T0042#1`."""
    digits = (value or "").rpartition("#")[2].strip()
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else None
