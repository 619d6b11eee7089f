"""Gives a renumbered RFD its new row, whatever a merge has made of the register."""

import re
from collections.abc import Callable

from dibs.core.errors import FileError
from dibs.formats.usda.tokens import COMMENT
from dibs.rfds.layout import Entry
from dibs.rfds.register import edit
from dibs.rfds.register import merge as register_merge
from dibs.rfds.register.merge import contents, with_rows
from dibs.rfds.register.reading import ALLOCATED, Register


def read_both_sides(
    text: str, path: str, base: Callable[[str], Register | None], kept: Entry | None = None
) -> Register:
    """A register with the rows of both sides of its conflicts: a clash is then a repeated serial.

    `base` fetches the register as it was before the two sides parted, if that is known.
    `kept` is an RFD whose slug is decided, whatever the sides call it.
    """
    sides = register_merge.conflict_sides(text)
    if sides is None:
        return with_slug(Register(text, path), kept)
    ours, theirs = (with_slug(Register(side, path), kept) for side in sides)
    known = base(path)
    before, mine, yours = contents(known) if known else {}, contents(ours), contents(theirs)
    agreed, clashing = {}, []
    for serial in sorted({*mine, *yours}):
        try:
            agreed[serial] = register_merge.merge_row(
                before.get(serial), mine.get(serial), yours.get(serial)
            )
        except register_merge.ConflictError:
            if serial in before:
                raise _beyond_rows(path, f"both sides changed the row of RFD {serial}") from None
            clashing.append(serial)
    # Either side's text will do, so long as it has every note and comment that the other has.
    for side, other, others_rows in ((ours, theirs, yours), (theirs, ours, mine)):
        merged = with_rows(side, agreed)
        for serial in clashing:
            merged = edit.add_row(
                merged, others_rows[serial].state, serial, others_rows[serial].cells
            )
        if _lines_besides_rows(other) <= _lines_besides_rows(merged):
            return merged
    raise _beyond_rows(path, "the two sides differ in more than rows")


def renumbered(register: Register, old: Entry, new: int, winner: Entry | None) -> Register:
    """Move `old`'s row to `new`. `winner` is the document that keeps the number, if it is here."""
    rows = [row for table in register.tables for row in table.rows if row.serial == old.number]
    allocated = [row for row in rows if row.state == ALLOCATED]
    own = [row for row in allocated if row.slug == old.slug]
    if not own and not winner and len(rows) == 1:
        own = allocated
    slug = {"slug": edit.text_cell(old.slug)}
    if own:
        register = edit.move_row(register, own[-1], ALLOCATED, new, slug)
    else:
        register = edit.add_row(register, ALLOCATED, new, slug)
    if winner and old.number not in register.rows:
        cells = {"slug": edit.text_cell(winner.slug)}
        register = edit.add_row(register, ALLOCATED, old.number, cells)
    return register


def with_records_moved(register: Register, old: int, new: int, other: Register | None) -> Register:
    """Let `recorded_in` follow, except in the rows of `other`, which knows only the winner."""
    for serial in [serial for serial, row in register.rows.items() if row.recorded_in == old]:
        if not (other and serial in other.rows and other.rows[serial].recorded_in == old):
            row = register.rows[serial]
            is_text = row.table.cells(row)["recorded_in"][0] in ("string", "token")
            cell = edit.text_cell(str(new)) if is_text else edit.number_cell(new)
            register = edit.set_cell(register, row, "recorded_in", cell)
    return register


def without_second_number(register: Register, old: Entry, kept: int) -> Register:
    """Drop the row that an RFD had under another number, now that it stands only under `kept`."""
    rows = [row for table in register.tables for row in table.rows if row.serial == old.number]
    own = [row for row in rows if (row.state, row.slug) == (ALLOCATED, old.slug)]
    if not own:
        return register
    register = edit.remove_row(register, own[-1])
    # Where another RFD has the number too, `recorded_in` may mean that one.
    return register if rows[1:] else with_records_moved(register, old.number, kept, None)


def with_slug(register: Register, kept: Entry | None) -> Register:
    """Leave an allocated serial one row, with the slug of its folder."""
    while kept:
        rows = [
            r
            for t in register.tables
            for r in t.rows
            if (r.serial, r.state) == (kept.number, ALLOCATED)
        ]
        if len(rows) < 2:
            slug = edit.text_cell(kept.slug)
            return edit.set_cell(register, rows[0], "slug", slug) if rows else register
        register = edit.remove_row(register, min(rows, key=lambda row: row.slug == kept.slug))
    return register


def _lines_besides_rows(register: Register) -> set[str]:
    text, spans = register.text, []
    for table in register.tables:
        spans += [(array.value.start, array.value.end) for array in table.arrays.values()]
        spans += [(prim.start, prim.end) for prim in table.prim.children]
    parts, position = [], 0
    for start, end in sorted(spans):
        parts += [text[position:start], *re.findall(COMMENT, _unquoted(text[start:end]))]
        position = end
    return {line.strip() for part in (*parts, text[position:]) for line in part.split("\n")}


def _unquoted(source: str) -> str:
    return re.sub(r'"(?>(?:[^"\\\n]++|\\.)*)"', "", source)


def _beyond_rows(path: str, cause: str) -> FileError:
    return FileError(
        path,
        f"has a conflict that renumbering can't settle: {cause}",
        "settle it by hand, keeping the rows of both sides; then run: dibs refresh",
        code="conflict-markers",
    )
