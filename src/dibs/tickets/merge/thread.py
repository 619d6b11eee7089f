"""Merging two sides' comments: all new ones are kept, and each reply stays on its target."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dibs.formats.line_merge import merge_lines
from dibs.model.records import MovedComment, Sides
from dibs.tickets.edit import with_fence_closed
from dibs.tickets.format import Ticket, parse
from dibs.tickets.merge.matching import Entry, Version, Written, entries_of, match

# Stands for the base, so that git marks a conflict even if the comment itself is unchanged.
_REMOVED_AND_NEEDED = "One side removed this comment, and the other changed or answered it.\n"


class Thread(NamedTuple):
    blocks: list[str]
    conflicted: bool
    notes: list[str]
    moved: list[MovedComment]


def merge_thread(sides: Sides, tickets: Mapping[Version, Ticket]) -> Thread:
    entries = entries_of(tickets)
    positions = {entry: n for n, entry in enumerate(_in_order(entries, sides), 1)}
    blocks = [_merged_block(entry, positions, sides) for entry in positions]
    notes = [
        f"comment #{entry.first.comment.n} by {entry.first.comment.author} was removed by one side"
        for entry in entries
        if entry not in positions and len(entry.versions) > 1
    ]
    moved: list[MovedComment] = []
    for entry, n in positions.items():
        own = [
            MovedComment(side, written.comment.n, n)
            for side, written in entry.versions.items()
            if side != "base" and written.comment.n != n
        ]
        author = entry.first.comment.author
        notes += (f"comment #{old} by {author} is now #{n}" for old in sorted({m.old for m in own}))
        moved += own
    return Thread([text for text, _ in blocks], any(bad for _, bad in blocks), notes, moved)


def _in_order(entries: list[Entry], sides: Sides) -> Iterator[Entry]:
    """Those that have landed keep their places, since others may cite them; then by date."""
    differing = any(len(entry.versions) < 3 for entry in entries)
    landed_text = sides.landed() if differing else None
    if landed_text:
        matched = match(entries, parse(landed_text).comments)
        settled = [matched[n] for n in sorted(matched)]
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
        if entry.was_removed and not entry.was_edited:
            continue
        # A slow clock can date a reply before its target, which must still come first.
        chain: list[Entry] = []
        link: Entry | None = entry
        while link and link not in placed:
            placed.add(link)
            chain.append(link)
            link = link.target
        yield from reversed(chain)


def _merged_block(entry: Entry, positions: dict[Entry, int], sides: Sides) -> tuple[str, bool]:
    def header(written: Written) -> str:
        target = written.target and (entry.target or written.target)
        return (f"#{positions.get(target, 0)}" if target else "").join(written.header)

    versions = [entry.versions.get(version) for version in ("base", "ours", "theirs")]
    headers = [header(written) if written else "" for written in versions]
    texts = [written.text if written else "" for written in versions]
    if entry.was_removed:
        return sides.merge_text(_REMOVED_AND_NEEDED, headers[1] + texts[1], headers[2] + texts[2])
    top, top_conflicted = merge_lines(sides.merge_text, *headers)
    if not versions[0]:
        # Both sides have a new comment only if its words are the same.
        return top + with_fence_closed(texts[1] or texts[2]), top_conflicted
    text, text_conflicted = merge_lines(sides.merge_text, *texts)
    return top + with_fence_closed(text), top_conflicted or text_conflicted
