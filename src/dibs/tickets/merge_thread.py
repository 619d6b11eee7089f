"""Merging two sides' comments: all are kept, and each reply stays on its target."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from dibs.core.cards import Comment
from dibs.core.citations import TICKET_CITATION
from dibs.core.errors import FileError
from dibs.core.records import Sides
from dibs.tickets.comments import is_redacted
from dibs.tickets.edit import append_comments, with_fence_closed
from dibs.tickets.format import Ticket, parse


class _Written(NamedTuple):
    """A comment as one version of the ticket has it."""

    comment: Comment
    #: The rule and the fields, cut in two around the value of `Re`.
    header: tuple[str, str]
    text: str
    target: "_Entry | None"


class _Entry:
    """One comment, in each version that has it."""

    def __init__(self) -> None:
        self.versions: dict[str, _Written] = {}

    @property
    def first(self) -> _Written:
        return next(iter(self.versions.values()))

    def changed(self, part: Callable[[_Written], object]) -> _Written:
        """Our version, unless only they changed this part."""
        base, ours, theirs = map(self.versions.get, ("base", "ours", "theirs"))
        if base and ours and theirs and part(ours) == part(base):
            return theirs
        return ours or theirs or self.first

    @property
    def was_removed(self) -> bool:
        return "base" in self.versions and len(self.versions) < 3

    @property
    def target(self) -> "_Entry | None":
        return self.changed(lambda written: written.target).target


class Thread(NamedTuple):
    blocks: list[str]
    conflicted: bool
    notes: list[str]


def merge_thread(sides: Sides, base: Ticket | None, ours: Ticket, theirs: Ticket) -> Thread:
    base = _with_comments_once_shared(sides, base, ours, theirs)
    entries: list[_Entry] = []
    for side, ticket in (("base", base), ("ours", ours), ("theirs", theirs)):
        if ticket:
            _enter(entries, side, ticket)
    positions = {entry: n for n, entry in enumerate(_in_order(entries, sides), 1)}
    blocks: list[str] = []
    notes: list[str] = []
    conflicted = False
    for entry, n in positions.items():
        text, clashed = _merged_text(entry, sides)
        conflicted |= clashed
        header, header_clashed = _merged_header(entry, positions, sides)
        conflicted |= header_clashed
        blocks.append(header + with_fence_closed(text))
        was = {w.comment.n for side, w in entry.versions.items() if side != "base"} - {n}
        notes += (
            f"comment #{old} by {entry.first.comment.author} is now #{n}" for old in sorted(was)
        )
        if entry.was_removed:
            notes.append(
                f"comment #{n} was kept, though one side removed it; to remove it, redact it"
            )
    return Thread(blocks, conflicted, notes)


def _with_comments_once_shared(
    sides: Sides, base: Ticket | None, ours: Ticket, theirs: Ticket
) -> Ticket | None:
    """`base` with the comments that one side has, and the other had too before changing them.

    After a squash or a rebase, only history tells those from two comments written in one second.
    """

    def said(ticket: Ticket | None) -> set[tuple[str, str, str]]:
        return {(c.author, c.date, c.body) for c in ticket.comments} if ticket else set()

    known, mine, others = said(base), said(ours), said(theirs)
    only = mine - others - known, others - mine - known
    if {key[:2] for key in only[0]}.isdisjoint(key[:2] for key in only[1]):
        return base
    shared = set()
    for own, texts in zip(only, reversed(sides.earlier()), strict=True):
        for text in texts:
            with suppress(FileError):
                shared |= own & said(parse(text))
    if not shared:
        return base
    comments = (Comment(0, author, date, None, body) for author, date, body in sorted(shared))
    return parse(append_comments(base.text if base else ours.text[: ours.head.end], comments))


def _enter(entries: list[_Entry], side: str, ticket: Ticket) -> None:
    comments = ticket.comments
    matched = _match(entries, comments)
    own = [matched.get(comment.n) or _Entry() for comment in comments]
    for comment, block, entry in zip(comments, ticket.blocks, own, strict=True):
        target = own[comment.re - 1] if comment.re and comment.re < comment.n else None
        # Two new comments with the same words are still two if they answer different ones.
        if entry.versions and "base" not in entry.versions and entry.first.target is not target:
            entry = own[comment.n - 1] = _Entry()
        if not entry.versions:
            entries.append(entry)
        reply = next((field for field in block.fields if field.name == "re" and target), None)
        cut = (reply.value_start, reply.value_end) if reply else (block.text_start,) * 2
        header = (ticket.text[block.start : cut[0]], ticket.text[cut[1] : block.text_start])
        text = ticket.text[block.text_start : block.end].rstrip("\n")
        entry.versions[side] = _Written(comment, header, text and f"{text}\n", target)


def _match(entries: Sequence[_Entry], comments: Sequence[Comment]) -> dict[int, _Entry]:
    """The entry that each comment is a version of, among those with its author and date."""

    def same_words(entry: _Entry, comment: Comment) -> bool:
        return any(written.comment.body == comment.body for written in entry.versions.values())

    def redacted(entry: _Entry, comment: Comment) -> bool:
        return is_redacted(comment.body) or is_redacted(entry.first.comment.body)

    def refreshed(entry: _Entry, comment: Comment) -> bool:
        words = {re.sub(TICKET_CITATION, "", c.body) for c in (entry.first.comment, comment)}
        return "base" in entry.versions and len(words) == 1

    def edited(entry: _Entry, _: Comment) -> bool:
        return "base" in entry.versions

    free: dict[tuple[str, str], list[_Entry]] = {}
    for entry in entries:
        free.setdefault((entry.first.comment.author, entry.first.comment.date), []).append(entry)
    matched: dict[int, _Entry] = {}
    # Words first: one author can write twice in a second, on two branches.
    for is_version in (same_words, refreshed, redacted, edited):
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


def _in_order(entries: list[_Entry], sides: Sides) -> Iterator[_Entry]:
    """Those that have landed keep their places, since others may cite them; then by date."""
    differing = any(len(entry.versions) < 3 for entry in entries)
    landed_text = sides.landed() if differing else None
    matched = _match(entries, parse(landed_text).comments) if landed_text else {}
    landed = [matched[n] for n in sorted(matched)]
    has_landed = set(landed)
    entries = [entry for entry in entries if not _may_go(entry, entry in has_landed)]
    if landed_text:
        settled = [entry for entry in landed if entry.versions.keys() != {"base"}]
    else:
        settled = [entry for entry in entries if "base" in entry.versions]
        if not differing:
            settled.sort(key=lambda entry: entry.changed(lambda w: w.comment.n).comment.n)

    def when(entry: _Entry) -> tuple[str, int, str, str]:
        comment = entry.first.comment
        place = min(written.comment.n for written in entry.versions.values())
        return comment.date, place, comment.author, comment.body

    placed: set[_Entry] = set()
    for entry in (*settled, *sorted(entries, key=when)):
        # A slow clock can date a reply before its target, which must still come first.
        chain: list[_Entry] = []
        link: _Entry | None = entry
        while link and link not in placed:
            placed.add(link)
            chain.append(link)
            link = link.target
        yield from reversed(chain)


def _may_go(entry: _Entry, has_landed: bool) -> bool:
    """A comment can be dropped from history until it lands. A reply to it still keeps it."""
    untouched = len({written.text for written in entry.versions.values()}) == 1
    return entry.was_removed and untouched and (len(entry.versions) == 1 or not has_landed)


def _merged_header(entry: _Entry, positions: dict[_Entry, int], sides: Sides) -> tuple[str, bool]:
    def header(written: _Written) -> str:
        target = written.target and (entry.target or written.target)
        return (f"#{positions.get(target, 0)}" if target else "").join(written.header)

    headers = list(map(header, entry.versions.values()))
    if len(headers) == 3:
        return sides.merge_text(*headers)
    return header(entry.changed(lambda written: written.header)), False


def _merged_text(entry: _Entry, sides: Sides) -> tuple[str, bool]:
    present = [written for side, written in entry.versions.items() if side != "base"]
    if redactions := [written.text for written in present if is_redacted(written.comment.body)]:
        return min(redactions), False
    if len(entry.versions) < 3:
        return (present or [entry.first])[0].text, False
    base, ours, theirs = (written.text for written in entry.versions.values())
    return sides.merge_text(base, ours, theirs)
