"""Merging a ticket's title and fields, each field by the rule that it is declared with."""

from collections.abc import Sequence

from dibs.core.text import fold, split_commas
from dibs.formats.line_merge import merge_lines
from dibs.model.fields import BLOCKED_BY, RESOLUTION, TAGS, Field
from dibs.model.merging import items_disagree, merge_items, winner
from dibs.model.records import Sides
from dibs.model.ties import COMPLETED, planning_field
from dibs.tickets import edit
from dibs.tickets.field_lines import FieldLine, field_line
from dibs.tickets.format import Ticket, parse_head
from dibs.tickets.patching import with_tags
from dibs.tickets.reading import card, values_of
from dibs.tickets.scheme import Scheme
from dibs.tickets.values import blocker_id, blocker_parts, field_under


class MergedHead:
    """All above the description, merged: `text`, `conflicted` and `notes`."""

    def __init__(
        self, sides: Sides, base: Ticket | None, ours: Ticket, theirs: Ticket, scheme: Scheme
    ) -> None:
        self._sides = sides
        self._scheme = scheme
        self._versions = (base, ours, theirs)
        self.conflicted = False
        self.notes: list[str] = []
        self._text = ours.text[: ours.head.end]
        self._conflicts: dict[str, str] = {}
        lines = (line for ticket in (theirs, ours) for line in ticket.head.fields)
        for name, key in {_name_of(line): line.key for line in lines}.items():
            self._merge_field(name, key)
        self._dispute_resolution()
        self.text = self._merged_title() + self._fields_with_conflicts()

    def _merge_field(self, name: str, key: str) -> None:
        field = field_under(key) or planning_field(key)
        if field is TAGS:  # a ticket has a line for each
            base, ours, theirs = (values_of(t.head).tags if t else [] for t in self._versions)
            self._text = with_tags(self._text, merge_items(base, ours, theirs, str.casefold))
            return
        lines = [_lines_of(t.head.fields, name) if t else [] for t in self._versions]
        base, ours, theirs = ([line.value for line in side] for side in lines)
        values = self._settled(field, base, ours, theirs)
        if values is None:
            base_lines, our_lines, their_lines = (
                "".join(ticket.text[line.start : line.end] for line in side if ticket)
                for ticket, side in zip(self._versions, lines, strict=True)
            )
            self._conflicts[name] = self._merged_lines(base_lines, our_lines, their_lines)
            values = ours or theirs
        if values != ours:
            self._set(name, key, values)

    def _dispute_resolution(self) -> None:
        """`completed` is not written, so it would lose to the other side's `wont-fix` unseen."""
        name = RESOLUTION.name
        if name in self._conflicts or not _lines_of(parse_head(self._text).fields, name):
            return
        base, ours, theirs = (
            card("", "", "", values_of(each.head), self._scheme).resolution if each else None
            for each in self._versions
        )
        if not base and ours and theirs and ours != theirs and COMPLETED in (ours, theirs):
            lines = (field_line(RESOLUTION.label, side) for side in (ours, theirs))
            self._conflicts[name] = self._merged_lines("", *lines)

    def _settled(
        self, field: Field | None, base: list[str], ours: list[str], theirs: list[str]
    ) -> list[str] | None:
        """The merged values of a key's lines, or None for a conflict."""
        if field and field.merge == "items":
            items = _merged_items(field, base, ours, theirs)
            if items is not None:
                return items
        was, mine, other = (
            _meaning(field, values, self._scheme) for values in (base, ours, theirs)
        )
        if other in (was, mine):
            return ours
        if mine == was:
            return theirs
        if not field or len(ours) != 1 or len(theirs) != 1:
            return None
        if (won := winner(field, ours[0], theirs[0], self._scheme.columns)) is None:
            return None
        rule = "later stage" if field.merge == "furthest stage" else field.merge
        self.notes.append(
            f"both sides changed the {field.label.lower()}, and the {rule} won: {won}"
        )
        return [won]

    def _set(self, name: str, key: str, values: list[str]) -> None:
        present = _lines_of(parse_head(self._text).fields, name)
        text = edit.remove_fields(self._text, [line for line in present if line.name != fold(key)])
        self._text = edit.set_field(text, key, values[0] if values else None)
        for value in values[1:]:
            self._text = edit.add_field(self._text, key, value)

    def _merged_title(self) -> str:
        """The title's line and what is above it, such as front matter."""
        parts = [_split_top(ticket.text) if ticket else ("", "") for ticket in self._versions]
        return "".join(self._merged_lines(*versions) for versions in zip(*parts, strict=True))

    def _fields_with_conflicts(self) -> str:
        text = self._text
        fields = parse_head(text).fields
        firsts = {_name_of(line): line for line in reversed(fields)}
        for line in reversed(fields):
            if (name := _name_of(line)) in self._conflicts:
                marked = self._conflicts[name] if line is firsts[name] else ""
                text = text[: line.start] + marked + text[line.end :]
        return text[sum(map(len, _split_top(self._text))) :]

    def _merged_lines(self, base: str, ours: str, theirs: str) -> str:
        text, conflicted = merge_lines(self._sides.merge_text, base, ours, theirs)
        self.conflicted |= conflicted
        return text


def _name_of(line: FieldLine) -> str:
    """The same for every spelling of a declared field's key."""
    field = field_under(line.key) or planning_field(line.key)
    return field.name if field else line.name


def _lines_of(lines: Sequence[FieldLine], name: str) -> list[FieldLine]:
    return [line for line in lines if _name_of(line) == name]


def _meaning(field: Field | None, values: list[str], scheme: Scheme) -> list[object]:
    """Spelling a column's name another way is no move."""
    names_columns = field and field.merge == "furthest stage"
    return [(names_columns and scheme.column_named(value)) or value for value in values]


def _merged_items(field: Field, *sides: list[str]) -> list[str] | None:
    """Each item as it was typed, so that a note beside an id stays. None if one is disputed."""
    split = blocker_parts if field is BLOCKED_BY else split_commas

    def identity(item: str) -> str:
        return (blocker_id(item) or item) if field is BLOCKED_BY else item.casefold()

    base, ours, theirs = ([item for value in side for item in split(value)] for side in sides)
    if items_disagree(base, ours, theirs, identity):
        return None
    merged = merge_items(base, ours, theirs, identity)
    return sides[1] if merged == ours else [", ".join(merged)] if merged else []


def _split_top(text: str) -> tuple[str, str]:
    """What is above the title, and the title's lines."""
    head = parse_head(text)
    start = text.rfind("\n", 0, head.title_start) + 1
    end = head.fields[0].start if head.fields else head.end
    return text[:start], text[start:end].rstrip("\n") + "\n"
