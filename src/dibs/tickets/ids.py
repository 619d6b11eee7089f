"""Ticket ids, and the file names that hold them."""

import re

from dibs.core.text import slugify

ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
WIDTH = 7

_LOOK_ALIKES = str.maketrans("ilo", "110")
#: Turns a file's bytes into the characters of ids, as `typed_characters` does with text.
AS_ID = bytes.maketrans(f"{ALPHABET.upper()}ILOilo".encode(), f"{ALPHABET}110110".encode())
_PAGES = ("index.md", "board.md", "readme.md")


class TicketId(str):
    """An id in its written form, `T-02wt0kx`."""

    __slots__ = ()

    @property
    def bare(self) -> str:
        return self[2:]

    def file_name(self, title: str) -> str:
        return f"{self.bare}-{slugify(title)}.md"


def parse_id(text: str) -> TicketId | None:
    """The id that a user means by `T-02wt0kx`, `T02wt0kx`, `02WTOKX` or a ticket's path."""
    text = text.strip()
    if text.lower().endswith(".md"):
        return id_in_name(text.replace("\\", "/").rpartition("/")[2])
    bare = typed_characters(text)
    return TicketId(f"T-{bare}") if len(bare) == WIDTH and not bare.strip(ALPHABET) else None


def typed_characters(text: str) -> str:
    """What was typed, without its `T-` and with look-alike letters read as digits."""
    text = text.lower().translate(_LOOK_ALIKES)
    if text.startswith("t-"):
        return text[2:]
    return text if len(text) == WIDTH else text.removeprefix("t")


def id_in_name(name: str) -> TicketId | None:
    name = name.lower()
    bare = name[:WIDTH]
    if not name.endswith(".md") or bare.strip(ALPHABET):
        return None
    return TicketId("T-" + bare) if name[WIDTH] == "-" or len(name) == WIDTH + 3 else None


def could_be_ticket(name: str) -> bool:
    """Whether a file in the ticket folder should have an id."""
    name = name.lower()
    return name.endswith(".md") and name[0] != "." and name not in _PAGES


def counter_in_name(name: str) -> tuple[int, str] | None:
    """The number and slug of a counter-numbered ticket. A file named by its date is not one."""
    match = re.fullmatch(r"(?is)(?!\d{4}-\d\d-\d\d\b)([0-9]{4,6})-(.*)\.md", name)
    return (int(match[1]), match[2]) if match else None
