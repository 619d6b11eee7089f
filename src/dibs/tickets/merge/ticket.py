"""Merging two versions of one ticket, part by part, in the layout that ours has."""

from dibs.core.errors import FileError
from dibs.formats.line_merge import merge_lines
from dibs.model.records import Merged, Sides
from dibs.tickets import edit
from dibs.tickets.format import COMMENTS_HEADING, Ticket, parse
from dibs.tickets.merge.head import MergedHead
from dibs.tickets.merge.matching import Version
from dibs.tickets.merge.redactions import base_may_leak, with_redactions
from dibs.tickets.merge.thread import merge_thread
from dibs.tickets.scheme import USUAL, Scheme


def merge_ticket(sides: Sides, scheme: Scheme = USUAL) -> Merged:
    sides = with_redactions(sides)
    try:
        merged = _merge_by_part(sides, scheme)
    except FileError:
        merged = None
    return merged or _merge_by_line(sides)


def _merge_by_line(sides: Sides) -> Merged:
    merged = Merged(*sides.merge_text(sides.base, sides.ours, sides.theirs))
    if merged.conflicted and base_may_leak(sides):
        return Merged(*sides.merge_text("", sides.ours, sides.theirs))
    return merged


def _merge_by_part(sides: Sides, scheme: Scheme) -> Merged | None:
    ours, theirs = parse(sides.ours), parse(sides.theirs)
    base = parse(sides.base) if sides.base else None
    if not (ours.head.fields and theirs.head.fields):
        return None
    head = MergedHead(sides, base, ours, theirs, scheme)
    body, body_conflicted = merge_lines(sides.merge_text, *map(_description, (base, ours, theirs)))
    tickets: dict[Version, Ticket] = {"base": base} if base else {}
    thread = merge_thread(sides, {**tickets, "ours": ours, "theirs": theirs})
    text = head.text + body
    if thread.blocks:
        headings = (t.text[t.body_end : t.blocks[0].start] for t in (ours, theirs) if t.blocks)
        heading = next(headings, f"{COMMENTS_HEADING}\n\n")
        text = f"{head.text}{edit.with_fence_closed(body)}\n{heading}" + "\n".join(thread.blocks)
    conflicted = head.conflicted or body_conflicted or thread.conflicted
    # Two sound edits of one text can add up to a fence or a rule that neither side wrote.
    if not conflicted and len(parse(text).blocks) != len(thread.blocks):
        return None
    return Merged(text, conflicted, [*head.notes, *thread.notes], thread.moved)


def _description(ticket: Ticket | None) -> str:
    text = ticket.text[ticket.head.end : ticket.body_end].rstrip("\n") if ticket else ""
    return text and f"{text}\n"
