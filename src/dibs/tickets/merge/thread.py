"""Merging two sides' comments: all are kept, and each reply stays on its target."""

from collections.abc import Iterator
from typing import NamedTuple

from dibs.model.records import Sides
from dibs.tickets.comments import is_redacted
from dibs.tickets.edit import with_fence_closed
from dibs.tickets.format import Ticket, parse
from dibs.tickets.merge.matching import Entry, Written, enter, match, with_comments_once_shared


class Thread(NamedTuple):
    blocks: list[str]
    conflicted: bool
    notes: list[str]


def merge_thread(sides: Sides, base: Ticket | None, ours: Ticket, theirs: Ticket) -> Thread:
    base = with_comments_once_shared(sides, base, ours, theirs)
    entries: list[Entry] = []
    for side, ticket in (("base", base), ("ours", ours), ("theirs", theirs)):
        if ticket:
            enter(entries, side, ticket)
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
            notes.append(f"comment #{n} is on only one side, and was kept")
    return Thread(blocks, conflicted, notes)


def _in_order(entries: list[Entry], sides: Sides) -> Iterator[Entry]:
    """Those that have landed keep their places, since others may cite them; then by date."""
    differing = any(len(entry.versions) < 3 for entry in entries)
    landed_text = sides.landed() if differing else None
    matched = match(entries, parse(landed_text).comments) if landed_text else {}
    landed = [matched[n] for n in sorted(matched)]
    # One that both sides removed is gone, unless a reply brings it back below.
    entries = [entry for entry in entries if entry.versions.keys() != {"base"}]
    if landed_text:
        settled = [entry for entry in landed if entry.versions.keys() != {"base"}]
    else:
        settled = [entry for entry in entries if "base" in entry.versions]
        if not differing:
            settled.sort(key=lambda entry: entry.changed(lambda w: w.comment.n).comment.n)

    def when(entry: Entry) -> tuple[str, int, str, str]:
        comment = entry.first.comment
        place = min(written.comment.n for written in entry.versions.values())
        return comment.date, place, comment.author, comment.body

    placed: set[Entry] = set()
    for entry in (*settled, *sorted(entries, key=when)):
        # A slow clock can date a reply before its target, which must still come first.
        chain: list[Entry] = []
        link: Entry | None = entry
        while link and link not in placed:
            placed.add(link)
            chain.append(link)
            link = link.target
        yield from reversed(chain)


def _merged_header(entry: Entry, positions: dict[Entry, int], sides: Sides) -> tuple[str, bool]:
    def header(written: Written) -> str:
        target = written.target and (entry.target or written.target)
        return (f"#{positions.get(target, 0)}" if target else "").join(written.header)

    headers = list(map(header, entry.versions.values()))
    if len(headers) == 3:
        return sides.merge_text(*headers)
    return header(entry.changed(lambda written: written.header)), False


def _merged_text(entry: Entry, sides: Sides) -> tuple[str, bool]:
    present = [written for side, written in entry.versions.items() if side != "base"]
    if redactions := [written.text for written in present if is_redacted(written.comment.body)]:
        return min(redactions), False
    if len(entry.versions) < 3:
        return (present or [entry.first])[0].text, False
    base, ours, theirs = (written.text for written in entry.versions.values())
    return sides.merge_text(base, ours, theirs)
