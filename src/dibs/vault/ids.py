"""Which text is a task's id, which can name a file, and how new ids are made."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING
from unicodedata import combining, normalize

from dibs.core.errors import InvalidInputError
from dibs.core.later import Later
from dibs.core.problems import Problem

if TYPE_CHECKING:
    import ulid
else:
    ulid = Later("ulid")

SUFFIX = ".md"
MAX_NAME_BYTES = 255

_DEVICES = {"con", "prn", "aux", "nul"} | {f"{p}{n}" for p in ("com", "lpt") for n in "123456789"}
_RESERVED_IDS = {"index", "readme", "log"}
_MAX_SLUG_LENGTH = 60
_SPELT_OUT = dict(
    zip("äöüßæœøłđ", ("ae", "oe", "ue", "ss", "ae", "oe", "o", "l", "d"), strict=True)
)
_RANDOM_BITS = 80


def is_id(text: str) -> bool:
    return text not in ("", ".", "..") and "/" not in text and "\\" not in text and "\0" not in text


def composed(text: str) -> str:
    """The form in which names are compared: macOS hands out accents as separate characters."""
    if text.isascii():
        return text
    return normalize("NFC", text)


def caseless(text: str) -> str:
    """The form in which two names are one file on macOS and Windows."""
    return composed(text).casefold()


def is_unicode(name: str) -> bool:
    """False for a name whose bytes are not UTF-8, which Python hands over as surrogates."""
    return name.isascii() or not re.search("[\ud800-\udfff]", name)


def name_fault(name: str, suffix: str = "") -> str | None:
    """Why no new file or folder may be called `name` + `suffix`, if there is a reason."""
    if not name:
        return "is empty"
    if not is_id(name):
        return "is . or .., or holds /, \\ or NUL"
    if not is_unicode(name):
        return "is not valid UTF-8"
    if name.startswith("."):
        return "starts with a dot, so it would be hidden"
    if name.partition(".")[0].rstrip().lower() in _DEVICES:
        return "is reserved: Windows has a device of that name"
    if len((name + suffix).encode()) > MAX_NAME_BYTES:
        return f"is too long for a file name: the limit is {MAX_NAME_BYTES - len(suffix)} bytes"
    return None


def id_fault(task_id: str) -> str | None:
    """Why a task's file can't be named after `task_id`, if there is a reason."""
    if task_id.lower() in _RESERVED_IDS:
        return "is reserved for a file that describes the folder"
    return name_fault(task_id, SUFFIX)


def refuse_name(what: str, name: str, fault: str | None) -> None:
    if fault:
        shown = name if len(name) <= 60 else name[:60] + "…"
        raise InvalidInputError(f"the {what} {shown!r} {fault}", f"choose another {what}")


def windows_warnings(path: str, new: str) -> tuple[Problem, ...]:
    """For a file at `path`, of which the part `new` has just been made."""
    if not re.search(r'[<>:"|?*\x00-\x1f]|[. ]/', new):
        return ()
    message = "Windows can't check out this name, so the repository won't clone there"
    hint = 'rename it without < > : " | ? *, and with no dot or space at the end of a folder'
    return (Problem("windows-name", "warning", path, None, message, hint),)


def slug_of(title: str) -> str:
    """The id that Jotter makes from a title."""
    spelt = "".join(_SPELT_OUT.get(char, char) for char in composed(title).lower())
    bare = "".join(char for char in normalize("NFKD", spelt) if not combining(char))
    first, *rest = re.findall("[a-z0-9]+", bare) or ["task"]
    slug: str = first[:_MAX_SLUG_LENGTH]
    for word in rest:
        if len(slug) + 1 + len(word) > _MAX_SLUG_LENGTH:
            break
        slug += "-" + word
    return slug


def free_slug(title: str, is_taken: Callable[[str], bool], random: Callable[[int], bytes]) -> str:
    """The title's slug, with four random characters added if it is reserved or taken."""
    candidate = slug = slug_of(title)
    while id_fault(candidate) or is_taken(candidate):
        candidate = f"{slug}-{random(2).hex()}"
    return candidate


def next_ulid(moment: datetime, last: str, random: Callable[[int], bytes]) -> str:
    """A ULID for `moment` that sorts after `last`, if that was made in the same millisecond."""
    millisecond = max(0, round(moment.timestamp() * 1_000_000) // 1000)
    try:
        previous = int(ulid.ULID.from_str(last))
    except ValueError:
        previous = -1
    if previous >> _RANDOM_BITS == millisecond:
        # A random step, so that two copies of one vault don't go on to the same ids.
        return str(ulid.ULID.from_int(previous + 1 + int.from_bytes(random(5))))
    # The top bit stays clear, which leaves room for any number of steps.
    return str(ulid.ULID.from_int(millisecond << _RANDOM_BITS | int.from_bytes(random(10)) >> 1))
