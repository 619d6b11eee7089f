"""Merges registers by row.

All three versions are first given the merged rows, so that git's text merge is left only what is
not a row: metadata, notes and comments. The result is read back before it is trusted.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from dibs.core.errors import FileError
from dibs.model.records import Merged, Sides
from dibs.rfds.register import edit
from dibs.rfds.register.edit import Cell
from dibs.rfds.register.reading import Register, read_register

Value = TypeVar("Value")


class Content(NamedTuple):
    """A row without its place."""

    state: str
    cells: dict[str, Cell]


Contents = Mapping[int, Content | None]


def contents(register: Register) -> dict[int, Content]:
    rows = register.rows.items()
    return {serial: Content(row.state, edit.cells_of(register, row)) for serial, row in rows}


def merge(path: str, sides: Sides) -> Merged | None:
    ours, theirs = read_register(sides.ours, path), read_register(sides.theirs, path)
    if ours.arc != theirs.arc:
        return None
    base = read_register(sides.base, path) if sides.base else _emptied(ours)
    before, mine, yours = contents(base), contents(ours), contents(theirs)
    agreed: dict[int, Content | None] = {}
    notes = []
    for serial in sorted({*before, *mine, *yours}):
        try:
            agreed[serial] = merge_row(before.get(serial), mine.get(serial), yours.get(serial))
        except ConflictError:
            notes.append(_way_out(serial, ours, theirs, is_new=serial not in before))
    base, ours, theirs = (with_rows(side, agreed) for side in (base, ours, theirs))
    text, conflicted = sides.merge_text(base.text, ours.text, theirs.text)
    kept, other = conflict_sides(text) or (text, text)
    if notes:
        is_sound = _reads_as(kept, path, ours, ours) and _reads_as(other, path, theirs, theirs)
    else:
        is_sound = conflicted or _reads_as(text, path, ours, theirs)
    if not is_sound:
        # Clean lines can still hold a serial twice. With no base, git shows all that differs.
        text, conflicted = sides.merge_text("", ours.text, theirs.text)
    return Merged(text, conflicted, notes)


def with_rows(register: Register, wanted: Contents) -> Register:
    """Make these rows so, with None for no row, and leave the others."""
    present = contents(register)
    for serial, content in wanted.items():
        now = present.get(serial)
        if content == now:
            continue
        if content is None:
            register = edit.remove_row(register, register.rows[serial])
        elif now is None:
            register = edit.add_row(register, content.state, serial, content.cells)
        else:
            if now.state != content.state:
                register = edit.move_row(register, register.rows[serial], content.state, serial, {})
            for name in {**now.cells, **content.cells}:
                if (cell := content.cells.get(name)) != now.cells.get(name):
                    register = edit.set_cell(register, register.rows[serial], name, cell)
    return register


def conflict_sides(text: str) -> tuple[str, str] | None:
    """Our and their versions of a file with conflict markers; None if it has none."""
    ours: list[str] = []
    theirs: list[str] = []
    within = ""
    for line in text.split("\n"):
        marker = re.match(r"([<|=>])\1{6,}+(?: |$)", line)
        if marker and (within or marker[1] == "<"):
            within = "" if marker[1] == ">" else marker[1]
            continue
        if within in ("", "<"):
            ours.append(line)
        if within in ("", "="):
            theirs.append(line)
    return None if len(ours) == text.count("\n") + 1 else ("\n".join(ours), "\n".join(theirs))


class ConflictError(Exception):
    """Both sides changed one row, or one value, in different ways."""


def merge_row(base: Content | None, ours: Content | None, theirs: Content | None) -> Content | None:
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    if ours is None or theirs is None:  # changed on one side and removed on the other
        return ours or theirs
    before = base.cells if base else {}
    state = _pick(base and base.state, ours.state, theirs.state)
    if ours.state != theirs.state and _changed(
        base, ours if state == theirs.state else theirs, "slug"
    ):
        raise ConflictError
    names = {**ours.cells, **theirs.cells}
    cells = {n: _pick(before.get(n), ours.cells.get(n), theirs.cells.get(n)) for n in names}
    return Content(state, {name: cell for name, cell in cells.items() if cell})


def _changed(base: Content | None, side: Content, name: str) -> bool:
    return base is None or base.cells.get(name) != side.cells.get(name)


def _pick(base: Value | None, ours: Value, theirs: Value) -> Value:
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    raise ConflictError


def _emptied(register: Register) -> Register:
    """Stands for the base of a register that both sides added."""
    return with_rows(register, dict.fromkeys(register.rows))


def _reads_as(text: str, path: str, ours: Register, theirs: Register) -> bool:
    """A table of arrays may lack a column, so the rows need only agree with one side's."""
    try:
        merged = contents(read_register(text, path))
    except FileError:
        return False
    mine, yours = contents(ours), contents(theirs)
    return merged.keys() == mine.keys() and all(
        content in (mine[serial], yours[serial]) for serial, content in merged.items()
    )


def _way_out(serial: int, ours: Register, theirs: Register, *, is_new: bool) -> str:
    mine, yours = ours.rows[serial], theirs.rows[serial]
    both = " and ".join(
        (row.slug or row.state)
        if mine.state == yours.state
        else f"{row.state} {row.slug or ''}".strip()
        for row in (mine, yours)
    )
    if is_new and mine.slug != yours.slug:
        return f"RFD {serial} names two documents, {both}; renumber this branch's: dibs refresh"
    return f"both sides changed the row of RFD {serial} ({both}); keep the right one"
