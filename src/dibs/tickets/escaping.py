"""Keeps a description or a comment from being read as structure, in ways that can be undone."""

import re

from dibs.core.text import trim_blank_lines
from dibs.formats.conflicts import MARKER
from dibs.formats.markdown import Fences
from dibs.tickets.field_lines import BLANK_LINES, FIELD_START, starts_like_field

#: Stands between the fields and text that would be taken for more of them.
TEXT_FOLLOWS = "<!-- text -->"
#: Follows a closing fence that dibs added, because the text left its code open.
FENCE_CLOSED = "<!-- fence closed -->"

#: What a comment's start looks like once a formatter or a hand has changed its rule.
ALMOST_A_COMMENT = (
    rf"(?:-{{3,}}+|\*{{3,}}+|_{{3,}}+)[ \t]*+\n{BLANK_LINES} {{0,3}}[-*+] \*\*(?i:from)[*:]"
)

# Lines that mean something outside fenced code. Each gains a backslash, as does one that has some.
_MEANINGFUL = (
    rf"(?=\\*+(?:-{{5,}}+[ \t]*+\n[ \t]*+\n{BLANK_LINES}{FIELD_START}"
    rf"|{ALMOST_A_COMMENT}"
    rf"|{MARKER}|{FENCE_CLOSED}$))"
)
_PUNCTUATION = r"[!-/:-@\[-`{-~]"


def escape(text: str) -> str:
    """Trimmed `text` as the file holds it."""
    fences = Fences(text)
    if "**" in text or "<" in text or ">>>>>>>" in text:
        text = re.sub(f"(?m)^{_MEANINGFUL}", lambda at: "" if at.start() in fences else "\\", text)
    if fences.left_open:
        text += f"\n{closing(fences)}"
    return f"{TEXT_FOLLOWS}\n{text}" if needs_separator(text) else text


def unescape(stored: str) -> str:
    """The text that a part of the file stands for."""
    text = trim_blank_lines(stored)
    if text.startswith(f"{TEXT_FOLLOWS}\n"):
        text = trim_blank_lines(text.removeprefix(TEXT_FOLLOWS))
    if text.endswith(f"\n{FENCE_CLOSED}"):
        rest, _, fence = text.removesuffix(f"\n{FENCE_CLOSED}").rpartition("\n")
        if fence and Fences(rest).left_open == fence:
            text = trim_blank_lines(rest)
    if "\n\\" not in text and not text.startswith("\\"):
        return text
    fences = Fences(text)
    return re.sub(rf"(?m)^\\{_MEANINGFUL}", lambda at: "\\" if at.start() in fences else "", text)


def escape_label(label: str) -> str:
    return re.sub(rf"\\(?={_PUNCTUATION})", r"\\\\", label) if "\\" in label else label


def unescape_label(stored: str) -> str:
    """Markdown formatters write `net_io` as `net\\_io`."""
    return re.sub(rf"\\({_PUNCTUATION})", r"\1", stored) if "\\" in stored else stored


def needs_separator(stored: str) -> bool:
    return stored.startswith(TEXT_FOLLOWS) or ("**" in stored and starts_like_field(stored))


def closing(fences: Fences) -> str:
    return f"{fences.left_open}\n{FENCE_CLOSED}"
