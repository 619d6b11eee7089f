"""Merging two versions of one ticket, part by part, in the layout that ours has."""

from dibs.core.errors import FileError
from dibs.formats.line_merge import merge_lines
from dibs.model.merging import items_disagree, merge_items
from dibs.model.records import Merged, Sides
from dibs.tickets import edit
from dibs.tickets.field_lines import REPEATABLE
from dibs.tickets.format import COMMENTS_HEADING, Ticket, parse, parse_head
from dibs.tickets.merge.matching import Version
from dibs.tickets.merge.redactions import with_redactions
from dibs.tickets.merge.thread import merge_thread
from dibs.tickets.patching import with_tags
from dibs.tickets.reading import values_of
from dibs.tickets.values import COLUMNS, Values, blocker_id, blocker_parts, column_of

_STAGES = [column.name for column in COLUMNS]


def merge_ticket(sides: Sides) -> Merged:
    sides = with_redactions(sides)
    try:
        merged = _merge_by_part(sides)
    except FileError:
        merged = None
    return merged or Merged(*sides.merge_text(sides.base, sides.ours, sides.theirs))


def _merge_by_part(sides: Sides) -> Merged | None:
    ours, theirs = parse(sides.ours), parse(sides.theirs)
    base = parse(sides.base) if sides.base else None
    if not (ours.head.fields and theirs.head.fields):
        return None
    head = _Head(sides, base, ours, theirs)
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


class _Head:
    """All above the description, merged: `text`, `conflicted` and `notes`."""

    def __init__(self, sides: Sides, base: Ticket | None, ours: Ticket, theirs: Ticket) -> None:
        self._sides = sides
        self._versions = (base, ours, theirs)
        self.conflicted = False
        self.notes: list[str] = []
        self._text = ours.text[: ours.head.end]
        self._conflicts: dict[str, str] = {}
        self._merge_lists()
        for name, key in {f.name: f.key for t in (theirs, ours) for f in t.head.fields}.items():
            if name not in REPEATABLE:
                self._merge_field(name, key)
        self.text = self._merged_title() + self._fields_with_conflicts()

    def _merge_lists(self) -> None:
        base, ours, theirs = (values_of(t.head) if t else Values(()) for t in self._versions)
        tags = merge_items(base.tags, ours.tags, theirs.tags, str.casefold)
        self._text = with_tags(self._text, tags)
        # As they were typed, so that a note beside an id stays.
        typed = [
            [
                part
                for f in t.head.fields
                if f.name == "blockedby"
                for part in blocker_parts(f.value)
            ]
            if t
            else []
            for t in self._versions
        ]
        if items_disagree(typed[0], typed[1], typed[2], _blocker):
            self._merge_field("blockedby", "Blocked by")
        elif (blockers := merge_items(typed[0], typed[1], typed[2], _blocker)) != typed[1]:
            self._text = edit.set_field(self._text, "Blocked by", ", ".join(blockers) or None)

    def _merge_field(self, name: str, key: str) -> None:
        fields = [[f for f in t.head.fields if f.name == name] if t else [] for t in self._versions]
        base, ours, theirs = ([field.value for field in side] for side in fields)
        if name == "status" and (later := self._later_status(base, ours, theirs)):
            values = later
        elif theirs in (base, ours):
            values = ours
        elif ours == base:
            values = theirs
        else:
            base_lines, our_lines, their_lines = (
                "".join(ticket.text[field.start : field.end] for field in side if ticket)
                for ticket, side in zip(self._versions, fields, strict=True)
            )
            self._conflicts[name] = self._merged_lines(base_lines, our_lines, their_lines)
            values = ours or theirs
        if values != ours:
            self._text = edit.set_field(self._text, key, values[0] if values else None)
            for value in values[1:]:
                self._text = edit.add_field(self._text, key, value)

    def _later_status(self, *sides: list[str]) -> list[str] | None:
        base, ours, theirs = (column_of(side[0]) if side else None for side in sides)
        if not ours or not theirs:
            return None
        if theirs in (base, ours) or ours == base:
            return sides[1] if theirs in (base, ours) else sides[2]
        later = sides[1] if _STAGES.index(ours) > _STAGES.index(theirs) else sides[2]
        self.notes.append(f"both sides changed the status, and the later stage won: {later[0]}")
        return later

    def _merged_title(self) -> str:
        """The title's line and what is above it, such as front matter."""
        parts = [_split_top(ticket.text) if ticket else ("", "") for ticket in self._versions]
        return "".join(self._merged_lines(*versions) for versions in zip(*parts, strict=True))

    def _fields_with_conflicts(self) -> str:
        text = self._text
        fields = parse_head(text).fields
        firsts = {field.name: field for field in reversed(fields)}
        for field in reversed(fields):
            if field.name in self._conflicts:
                lines = self._conflicts[field.name] if field is firsts[field.name] else ""
                text = text[: field.start] + lines + text[field.end :]
        return text[sum(map(len, _split_top(self._text))) :]

    def _merged_lines(self, base: str, ours: str, theirs: str) -> str:
        text, conflicted = merge_lines(self._sides.merge_text, base, ours, theirs)
        self.conflicted |= conflicted
        return text


def _blocker(part: str) -> str:
    return blocker_id(part) or part


def _split_top(text: str) -> tuple[str, str]:
    """What is above the title, and the title's lines."""
    head = parse_head(text)
    start = text.rfind("\n", 0, head.title_start) + 1
    end = head.fields[0].start if head.fields else head.end
    return text[:start], text[start:end].rstrip("\n") + "\n"
