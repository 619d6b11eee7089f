"""The three-way merge of a task: front matter key by key, and the body as text."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dibs.core.errors import DibsError
from dibs.core.text import fold
from dibs.formats.line_merge import merge_lines
from dibs.formats.markdown import front_matter
from dibs.formats.yaml import frontmatter
from dibs.formats.yaml.editor import Editor
from dibs.formats.yaml.nodes import key_name, parse
from dibs.formats.yaml.scalars import Raw, typed
from dibs.model.columns import CLOSED, USUAL_MEANINGS, Column, column_for, usual_column
from dibs.model.fields import ASSIGNEES, RESOLUTION, STATUS, Field
from dibs.model.merging import merge_items, winner
from dibs.model.records import Merged, Sides
from dibs.model.ties import COMPLETED, DUPLICATE, WONT_FIX, person, planning_field, ties_in
from dibs.vault import keys
from dibs.vault.dialect import Dialect
from dibs.vault.lists import as_written, change_list

_LISTS_OF_DAYS = ("complete_instances", "skipped_instances")

#: A key, or a line between keys with the number of equal lines above it.
Name = str | tuple[str, int]


class _Version(NamedTuple):
    opening: str
    #: The front matter's lines, cut into pieces that are each merged alone.
    pieces: dict[Name, str]
    closing: str
    rest: str
    values: dict[str, Raw]


def merge_tasks(
    sides: Sides, dialect: Dialect | None = None, columns: Sequence[Column] = ()
) -> Merged | None:
    """None if the front matter is one that only a text merge can handle.

    `columns` are those whose stage the project or the vault's settings state.
    """
    base, ours, theirs = map(_cut, (sides.base, sides.ours, sides.theirs))
    if not (base and ours and theirs):
        return None
    dialect = dialect or Dialect()
    ours, theirs = _with_completed_spelt_out(base, ours, theirs, dialect, columns)
    notes: list[str] = []
    merged = [
        _merge_piece(name, (base, ours, theirs), sides, notes, dialect, columns)
        for name in _order(base, ours, theirs)
    ]
    keys = "".join(text for text, _ in merged)
    rest, conflicted = merge_lines(sides.merge_text, base.rest, ours.rest, theirs.rest)
    conflicted = conflicted or any(conflict for _, conflict in merged)
    framed = theirs if (ours.opening, ours.closing) == (base.opening, base.closing) else ours
    if keys and not framed.opening:
        framed = theirs if framed is ours else ours
    text = framed.opening + keys + framed.closing + rest
    if not conflicted:
        frontmatter.read(text)  # one side may have removed an anchor that the other now uses
    return Merged(text, conflicted, notes)


def _cut(text: str) -> _Version | None:
    values, _ = frontmatter.read(text)
    start, end, rest = front_matter(text)
    root = parse(text[:end]) if rest else None
    if root and (root.is_flow or text[root.start - 1] != "\n"):
        return None
    pieces: dict[Name, str] = {}
    seen: Counter[str] = Counter()

    def add_lines_between(low: int, high: int) -> None:
        for line in text[low:high].split("\n")[:-1]:
            pieces[line, seen[line]] = line + "\n"
            seen[line] += 1

    position = start
    for key, value in root.entries() if root else ():
        first = text.rfind("\n", 0, key.start) + 1
        add_lines_between(position, first)
        position = text.find("\n", max(value.end, key.end)) + 1
        if value.style in ("|", ">") and str(value.raw).endswith("\n\n"):
            position = len(text[:end]) - len(text[position:end].lstrip("\n"))
        pieces[key_name(text, key)] = text[first:position]
    add_lines_between(position, end)
    return _Version(text[:start], pieces, text[end:rest], text[rest:], values)


def _with_completed_spelt_out(
    base: _Version, ours: _Version, theirs: _Version, dialect: Dialect, columns: Sequence[Column]
) -> tuple[_Version, _Version]:
    """`completed` is not written, so it would lose to the other side's `wont-fix` unseen."""

    def is_done(version: _Version) -> bool:
        status = next(filter(None, map(version.values.get, dialect.spellings(STATUS.name))), None)
        column = column_for(columns, keys.usable_item(STATUS.name, status) or "")
        return column.stage == CLOSED and not column.is_cancelled

    def spelt_out(side: _Version, other: _Version) -> _Version:
        for key, value in other.values.items():
            if planning_field(dialect.names.get(key, key)) is not RESOLUTION or side.values.get(
                key
            ):
                continue
            if ties_in({RESOLUTION.name: value}, str).resolution in (WONT_FIX, DUPLICATE):
                pieces = {**side.pieces, key: f"{key}: {COMPLETED}\n"}
                completed = side._replace(pieces=pieces, values={**side.values, key: COMPLETED})
                return completed if is_done(side) and not is_done(base) else side
        return side

    return spelt_out(ours, theirs), spelt_out(theirs, ours)


def _order(base: _Version, ours: _Version, theirs: _Version) -> list[Name]:
    """The order of the side that changed it, with the other's additions where it put them."""
    lead, other = ours.pieces, theirs.pieces
    if [n for n in lead if n in base.pieces] == [n for n in base.pieces if n in lead] and [
        n for n in other if n in base.pieces
    ] != [n for n in base.pieces if n in other]:
        lead, other = other, lead
    following: dict[Name | None, list[Name]] = {}
    previous = None
    for name in other:
        if name in lead:
            previous = name
        else:
            following.setdefault(previous, []).append(name)
    order = list(following.get(None, ()))
    for name in lead:
        order += (name, *following.get(name, ()))
    return order


def _merge_piece(
    name: Name,
    versions: tuple[_Version, ...],
    sides: Sides,
    notes: list[str],
    dialect: Dialect,
    columns: Sequence[Column],
) -> tuple[str, bool]:
    base, ours, theirs = (version.pieces.get(name, "") for version in versions)
    if isinstance(name, str) and base != ours != theirs != base:
        texts, values = (base, ours, theirs), [version.values.get(name) for version in versions]
        field = dialect.fields.get(name)
        try:
            settled = _settle(name, field, texts, values, dialect)
        except (ValueError, DibsError):
            settled = None
        won = _winning_lines(field, texts, values, columns) if field and settled is None else None
        lines = won or settled
        if lines is not None and _comments(ours + theirs) - _comments(base) <= _comments(lines):
            # Every edit sets a time, so that is no news.
            if won and field and field.merge != "latest":
                notes.append(f"both sides changed the {name}; kept {won.strip()}")
            return lines, False
    return sides.merge_text(base, ours, theirs)


def _settle(
    key: str, field: Field | None, texts: tuple[str, str, str], values: list[Raw], dialect: Dialect
) -> str | None:
    """The lines for a key that both sides changed, if they can have both changes."""
    _, ours, theirs = texts
    was, our_value, their_value = values
    # Start from the side whose comments would otherwise be lost.
    if not ours or _comments(theirs) - _comments(texts[0]):
        ours, theirs, our_value, their_value = theirs, ours, their_value, our_value
    name = dialect.names.get(key, key)
    if (field and field.merge == "items") or name in _LISTS_OF_DAYS:
        return _merge_lists(name, key, ours, was, our_value, their_value)
    if not theirs:
        return None
    if ours and planning_field(key) is ASSIGNEES:
        return _merge_owners(key, ours, was, our_value, their_value)
    if typed(their_value) in (typed(our_value), *([typed(was)] if texts[0] else [])):
        return ours
    if texts[0] and typed(our_value) == typed(was):
        if not _comments(ours) - _comments(theirs):
            return theirs
        if isinstance(their_value, str) and key in keys.KNOWN_KEYS:
            editor = Editor(f"---\n{ours}---\n")
            editor.set(key, str(their_value))
            return _keys_of(editor)
    return None


def _winning_lines(
    field: Field, texts: tuple[str, str, str], values: list[Raw], columns: Sequence[Column]
) -> str | None:
    """One side's lines for a key that was set two ways, if its field lets a value win."""
    if field.merge in ("agree", "items"):
        return None
    (_, ours, theirs), (_, our_value, their_value) = texts, values
    if not (ours and theirs):
        return None if field.merge == "furthest stage" else ours or theirs
    # A word that is neither usual nor stated has no known stage, so it is never overruled.
    words = filter(None, (keys.usable_item("status", value) for value in values))
    usual = (usual_column(word) for word in words if fold(word) in USUAL_MEANINGS)
    won = winner(field, our_value, their_value, [*columns, *usual])
    return None if won is None else ours if won is our_value else theirs


def _merge_lists(name: str, key: str, lines: str, *values: Raw) -> str | None:
    base, ours, theirs = ([i for i in keys.items_of(name, value) if i] for value in values)
    if not all(isinstance(i, str) or keys.usable_item(name, i) for i in (*base, *ours, *theirs)):
        return None

    def identity(item: Raw) -> str:
        return keys.identity(name, item)

    # An entry with a `uid` says more than whom it names, and no change to that may be lost.
    was, mine, others = ({identity(item): item for item in side} for side in (base, ours, theirs))
    for known_as in was | others:
        held = [side.get(known_as) for side in (was, mine, others)]
        if any(isinstance(each, dict) for each in held) and not _ours_will_do(*held):
            return None
    merged = merge_items(base, ours, theirs, identity)
    editor = Editor(f"---\n{lines}---\n")
    added = [as_written(item) for item in merged if identity(item) not in mine]
    change_list(editor, name, key, added, mine.keys() - set(map(identity, merged)))
    return _keys_of(editor)


def _merge_owners(key: str, lines: str, *values: Raw) -> str | None:
    if not all(isinstance(i, str) for value in values for i in keys.items_of(key, value)):
        return None
    base, ours, theirs = (ties_in({key: value}, str).assignees for value in values)
    merged = merge_items(base, ours, theirs, person)
    if merged == list(ours):
        return lines
    editor = Editor(f"---\n{lines}---\n")
    editor.set(key, merged if merged[1:] or isinstance(values[1], list) else "".join(merged))
    return _keys_of(editor)


def _ours_will_do(base: Raw, ours: Raw, theirs: Raw) -> bool:
    """Whether the other side left an item alone, or only added or removed it."""
    return theirs in (base, ours) or (ours == base and None in (base, theirs))


def _keys_of(editor: Editor) -> str:
    start, end, _ = front_matter(editor.text)
    return editor.text[start:end]


def _comments(lines: str) -> set[str]:
    """What may be comments. Taking too much for one only makes a conflict of it."""
    return set(re.findall(r"(?<=\s)#.*", lines))
