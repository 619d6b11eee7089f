"""Finding, among three versions of a thread, the comments that are one comment."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from dibs.formats.citations import TICKET_CITATION
from dibs.model.card import Comment
from dibs.tickets.comments import is_redacted
from dibs.tickets.format import Ticket, parse

Version = Literal["base", "ours", "theirs"]


class Written(NamedTuple):
    """A comment as one version of the ticket has it."""

    comment: Comment
    #: The rule and the fields, cut in two around the value of `Re`.
    header: tuple[str, str]
    text: str
    target: "Entry | None"


class Entry:
    """One comment, in each version that has it."""

    def __init__(self) -> None:
        self.versions: dict[Version, Written] = {}

    @property
    def first(self) -> Written:
        return next(iter(self.versions.values()))

    def changed(self, part: Callable[[Written], object]) -> Written:
        """Our version, unless only they changed this part."""
        base, ours, theirs = (self.versions.get(v) for v in ("base", "ours", "theirs"))
        if base and ours and theirs and part(ours) == part(base):
            return theirs
        return ours or theirs or self.first

    @property
    def was_removed(self) -> bool:
        return "base" in self.versions and len(self.versions) < 3

    @property
    def was_edited(self) -> bool:
        return len({(written.header, written.text) for written in self.versions.values()}) > 1

    @property
    def target(self) -> "Entry | None":
        return self.changed(lambda written: written.target).target


def entries_of(tickets: Mapping[Version, Ticket]) -> list[Entry]:
    """Every comment of any version, once. The base, if there is one, must come first."""
    entries: list[Entry] = []
    for version, ticket in tickets.items():
        _enter(entries, version, ticket)
    return entries


def new_numbers(before: str, after: str) -> dict[int, int]:
    """The number that each comment of one version of a ticket has in a later version."""
    entries = entries_of({"base": parse(before), "ours": parse(after)})
    both = (list(entry.versions.values()) for entry in entries if len(entry.versions) == 2)
    return {old.comment.n: new.comment.n for old, new in both}


def _enter(entries: list[Entry], version: Version, ticket: Ticket) -> None:
    comments = ticket.comments
    matched = match(entries, comments)
    own = [matched.get(comment.n) or Entry() for comment in comments]
    for comment, block, entry in zip(comments, ticket.blocks, own, strict=True):
        target = own[comment.re - 1] if comment.re and comment.re < comment.n else None
        # Two new comments with the same words are still two if they answer different ones.
        if entry.versions and "base" not in entry.versions and entry.first.target is not target:
            entry = own[comment.n - 1] = Entry()
        if not entry.versions:
            entries.append(entry)
        reply = next((field for field in block.fields if field.name == "re" and target), None)
        cut = (reply.value_start, reply.value_end) if reply else (block.text_start,) * 2
        header = (ticket.text[block.start : cut[0]], ticket.text[cut[1] : block.text_start])
        text = ticket.text[block.text_start : block.end].rstrip("\n")
        entry.versions[version] = Written(comment, header, text and f"{text}\n", target)


def match(entries: Sequence[Entry], comments: Sequence[Comment]) -> dict[int, Entry]:
    """The entry that each comment is a version of, among those with its author and date."""

    def same_words(entry: Entry, comment: Comment) -> bool:
        return any(written.comment.body == comment.body for written in entry.versions.values())

    def refreshed(entry: Entry, comment: Comment) -> bool:
        words = {re.sub(TICKET_CITATION, "", c.body) for c in (entry.first.comment, comment)}
        return "base" in entry.versions and len(words) == 1

    def redacted_in_place(entry: Entry, comment: Comment) -> bool:
        return redacted(entry, comment) and entry.first.comment.n == comment.n

    def edited(entry: Entry, _: Comment) -> bool:
        return "base" in entry.versions

    def redacted(entry: Entry, comment: Comment) -> bool:
        # After a squash the base lacks the comment, and only its author and date are left to go by.
        return is_redacted(comment.body) or is_redacted(entry.first.comment.body)

    free: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        free.setdefault((entry.first.comment.author, entry.first.comment.date), []).append(entry)
    matched: dict[int, Entry] = {}
    # Words first: one author can write twice in a second, on two branches.
    for is_version in (same_words, refreshed, redacted_in_place, edited, redacted):
        for comment in comments:
            group = free.get((comment.author, comment.date), []) if comment.n not in matched else []
            if found := next((entry for entry in group if is_version(entry, comment)), None):
                matched[comment.n] = found
                group.remove(found)
    # Last, a comment whose author or date somebody has corrected.
    left = {
        e.first.comment.body: e for group in free.values() for e in group if "base" in e.versions
    }
    for comment in comments:
        known = left.get(comment.body) if comment.n not in matched else None
        if known and known.first.comment.n == comment.n:
            matched[comment.n] = left.pop(comment.body)
    return matched
