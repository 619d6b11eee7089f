"""Bytes to text and back.

Parsers and editors see clean text: no BOM, LF line ends and a last newline. `encode_like` gives
the result the original file's habits again.
"""

import re
from typing import TYPE_CHECKING

from dibs.core.errors import FileError, InvalidInputError
from dibs.core.later import Later
from dibs.core.paths import ShownPath

if TYPE_CHECKING:
    import difflib
    import unicodedata
else:
    difflib = Later("difflib")
    unicodedata = Later("unicodedata")

BOM = "\ufeff"
MAX_TITLE_LENGTH = 1000


def decode(data: bytes, path: ShownPath) -> str:
    """A file's clean text."""
    try:
        raw = data.decode()
    except UnicodeDecodeError as error:
        raise _not_utf8(path, data.count(b"\n", 0, error.start) + 1) from None
    if "\0" in raw:
        raise _not_utf8(path, line_at(raw, raw.index("\0")))
    return clean(raw)


def raw_text(data: bytes) -> str:
    """Any bytes as text that `raw_bytes` turns back into the same bytes."""
    return data.decode(errors="surrogateescape")


def raw_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _not_utf8(path: ShownPath, line: int) -> FileError:
    return FileError(path, "is not UTF-8 text", "save the file again with UTF-8 encoding", line)


def clean(raw: str) -> str:
    text = unix_line_ends(raw.removeprefix(BOM))
    return text if text.endswith("\n") or not text else text + "\n"


def unix_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def encode_like(original: bytes, text: str) -> bytes:
    """Clean `text` as bytes with the BOM, line ends and last newline of `original`."""
    return restyle(original.decode(), text).encode()


def restyle(original: str, text: str) -> str:
    """`encode_like`, for an original that is already a string."""
    bom = BOM if original.startswith(BOM) else ""
    original = original.removeprefix(BOM)
    if "\r" in original:
        text = _restore_line_ends(original, text)
    if original and original[-1] not in "\r\n":
        text = text.removesuffix("\n").removesuffix("\r")
    return bom + text


def _restore_line_ends(original: str, text: str) -> str:
    ends = re.findall(r"\r\n?|\n", original)
    usual = max(("\r\n", "\n", "\r"), key=ends.count)
    if ends.count(usual) == len(ends):
        return text.replace("\n", usual)

    old, new = clean(original).split("\n")[:-1], text.split("\n")[:-1]
    ends.append(usual)
    new_ends = [usual] * len(new)
    # Edits are local, so trimming what both share keeps the comparison small.
    head = _shared_length(old, new)
    tail = _shared_length(old[head:][::-1], new[head:][::-1])
    new_ends[:head] = ends[:head]
    new_ends[len(new) - tail :] = ends[len(old) - tail : len(old)]
    matcher = difflib.SequenceMatcher(
        None, old[head : len(old) - tail], new[head : len(new) - tail]
    )
    for _, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        for step in range(min(old_to - old_from, new_to - new_from)):
            new_ends[head + new_from + step] = ends[head + old_from + step]
    for number in range(1, len(new)):
        # A lone CR and then an empty LF line would read back as one CRLF.
        if not new[number] and new_ends[number - 1] + new_ends[number] == "\r\n":
            new_ends[number] = "\r"
    return "".join(line + end for line, end in zip(new, new_ends, strict=True))


def _shared_length(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((n for n, (a, b) in pairs if a != b), min(len(one), len(other)))


def line_at(text: str, offset: int) -> int:
    """The 1-based line that holds `offset`."""
    return text.count("\n", 0, offset) + 1


def trim_blank_lines(text: str) -> str:
    """`text` without blank lines at either end; its first and last lines keep their spaces."""
    start = len(text) - len(text.lstrip(" \t\n"))
    if start == len(text):
        return ""
    end = text.find("\n", len(text.rstrip(" \t\n")))
    return text[text.rfind("\n", 0, start) + 1 : end if end >= 0 else None]


def typed_text(text: str, what: str) -> str:
    """Text from a user, with LF line ends. Refuses what a text file can't hold."""
    if "\0" in text:
        raise InvalidInputError(f"the {what} holds a NUL character", "remove it and try again")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidInputError(
            f"the {what} is not valid UTF-8", "convert it to UTF-8 and try again"
        ) from None
    return unix_line_ends(text)


def typed_line(text: str, what: str) -> str:
    """A value from a user, on one line: its line breaks become spaces."""
    parts = (part.strip() for part in typed_text(text, what).split("\n"))
    return " ".join(part for part in parts if part)


def typed_title(text: str) -> str:
    title = typed_line(text, "title")
    if not title:
        raise InvalidInputError("the title is empty", "give a few words that say what it is about")
    if len(title) > MAX_TITLE_LENGTH:
        raise InvalidInputError(
            f"the title has {len(title):,} characters, and the limit is {MAX_TITLE_LENGTH:,}",
            "shorten it, and put the rest in the body",
        )
    return title


def fold(name: str) -> str:
    """A name without case, spaces, `-` or `_`, so that `In Progress` equals `in-progress`."""
    return "".join(name.split()).casefold().replace("-", "").replace("_", "")


def split_commas(text: str) -> list[str]:
    return [item for part in text.split(",") if (item := part.strip())]


def searchable(text: str) -> str:
    """`text` as a search compares it: in any case, with accents composed."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text).casefold()


def slugify(title: str) -> str:
    """The part of a ticket's or an RFD's file name that comes from its title."""
    if not title.isascii():
        decomposed = unicodedata.normalize("NFKD", title)
        title = "".join(char for char in decomposed if not unicodedata.combining(char))
    return re.sub(r"[^a-z0-9_]+", "-", title.lower()).strip("-")[:60].rstrip("-") or "untitled"
