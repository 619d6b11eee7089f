"""Carrying a redaction into every version of a ticket, before anything is merged or marked."""

from contextlib import suppress

from dibs.core.errors import FileError
from dibs.model.records import Sides
from dibs.tickets.comments import is_redacted
from dibs.tickets.edit import set_comment_text
from dibs.tickets.format import Ticket, parse
from dibs.tickets.merge.matching import Version, entries_of


def with_redactions(sides: Sides) -> Sides:
    """`sides` without the text of any comment that ours or theirs has redacted.

    The base loses it too, since git's `diff3` style shows the base between the markers.
    """
    texts: dict[Version, str] = {"base": sides.base, "ours": sides.ours, "theirs": sides.theirs}
    tickets: dict[Version, Ticket] = {}
    for version, text in texts.items():
        with suppress(FileError):
            tickets[version] = parse(text)
    for entry in entries_of(tickets):
        bodies = {version: written.comment.body for version, written in entry.versions.items()}
        before = bodies.pop("base", None)
        if redactions := set(filter(is_redacted, bodies.values())):
            marker = min(redactions - {before} or redactions)
            for version, written in entry.versions.items():
                if written.comment.body != marker:
                    texts[version] = set_comment_text(texts[version], written.comment.n, marker)
    return sides._replace(base=texts["base"], ours=texts["ours"], theirs=texts["theirs"])


def base_may_leak(sides: Sides) -> bool:
    """Whether there is a redaction that can't be carried into the base, since that can't be read.

    After a criss-cross merge git makes up a base, which may hold conflict markers.
    """
    try:
        parse(sides.base)
    except FileError:
        return any(map(is_redacted, (sides.ours + sides.theirs).splitlines()))
    return False
