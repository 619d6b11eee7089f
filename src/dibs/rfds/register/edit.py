"""Changes to a register. Each returns the register that the edited text reads as."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dibs.formats.usda import edit
from dibs.formats.usda.edit import INDENT
from dibs.formats.usda.tokens import COMMENT, quote
from dibs.rfds import numbers
from dibs.rfds.register.reading import (
    ALLOCATED,
    DELETED,
    FROZEN_KEY,
    SCOPES,
    UNUSED,
    Register,
    Row,
    Table,
)

_RELATIONS = {
    ALLOCATED: ("Rfd", "spine", ["serial int16 PK", "slug string"]),
    DELETED: ("Retired", "satellite", ["serial int16 PK", "recorded_in int16 FK"]),
    UNUSED: ("NeverWritten", "satellite", ["serial int16 PK"]),
}


class Cell(NamedTuple):
    """A row's value, as USD writes it."""

    type: str
    source: str


Cells = Mapping[str, Cell]


def text_cell(text: str) -> Cell:
    return Cell("string", quote(text))


def number_cell(number: int) -> Cell:
    return Cell("int", str(number))


def cells_of(register: Register, row: Row) -> dict[str, Cell]:
    """A row's values, spelt the same however the file quotes them."""
    return {
        name: Cell(
            type_name,
            quote(value.data)
            if type_name in ("string", "token") and value.data is not None
            else register.text[value.start : value.end] or "None",
        )
        for name, (type_name, value) in row.table.cells(row).items()
    }


def new_register(
    site: int, name: str, pen: str, slugs: Mapping[int, str] = {}, deleted: Iterable[int] = ()
) -> str:
    settings = {
        "arc": numbers.site_arc(pen, site),
        "category": numbers.DOCUMENTS_CATEGORY,
        "categoryName": "documents",
        "pen": pen,
        "site": str(site),
        "siteName": name,
    }
    rows = (_row(serial, {"slug": text_cell(slugs[serial])}) for serial in sorted(slugs))
    scopes = _scope(ALLOCATED, [line for row in rows for line in row])
    if retired := [line for serial in sorted(deleted) for line in _row(serial, {})]:
        scopes += ["", *_scope(DELETED, retired)]
    lines = [
        "#usda 1.0",
        "(",
        "    customLayerData = {",
        *(f"        string {key} = {quote(value)}" for key, value in settings.items()),
        "    }",
        '    defaultPrim = "Serials"',
        ")",
        "",
        *_prim('Scope "Serials"', _prim(f'Scope "{_prim_name(name, site)}"', scopes)),
    ]
    return edit.indented(lines, "")


def add_row(register: Register, state: str, serial: int, cells: Cells) -> Register:
    """Add a row in its table's own form: at the end, but before any higher serials there."""
    table = _table_for(register, state)
    if table is None:
        return add_row(_add_table(register, state), state, serial, cells)
    position = len(table.rows)
    while position and table.rows[position - 1].serial > serial:
        position -= 1
    text = register.text
    if table.arrays:
        for name, array in reversed(table.arrays.items()):
            blank = '""' if array.type in ("string[]", "token[]") else "0"
            source = cells[name].source if name in cells else blank
            source = str(serial) if name == "serial" else source
            text = edit.insert_item(text, array.value, position, source)
    elif not table.rows:
        text = edit.append_inside(text, table.prim.end, _row(serial, cells))
    else:
        follows = table.rows[position].start if position < len(table.rows) else table.prim.end - 1
        block = edit.indented(_row(serial, cells), edit.indent_at(text, table.rows[-1].start))
        text = edit.insert_before(text, follows, block)
    return Register(text, register.path)


def remove_row(register: Register, row: Row) -> Register:
    text = register.text
    if row.table.arrays:
        for array in reversed(row.table.arrays.values()):
            text = edit.remove_item(text, array.value, row.position)
    else:
        prim = row.table.prim.children[row.position]
        text = edit.remove(text, prim.start, prim.end)
    return Register(text, register.path)


def move_row(register: Register, row: Row, state: str, serial: int, changes: Cells) -> Register:
    """Give a row another table or serial. Its other values, and its comments, go with it."""
    comments = [] if row.table.arrays else _comments_inside(register.text, row)
    cells = {**cells_of(register, row), **changes}
    register = add_row(remove_row(register, row), state, serial, cells)
    if not comments:
        return register
    moved = register.rows[serial]
    prim = moved.table.prim if moved.table.arrays else moved.table.prim.children[moved.position]
    return Register(edit.append_inside(register.text, prim.end, comments), register.path)


def set_cell(register: Register, row: Row, name: str, cell: Cell | None) -> Register:
    """Set or remove one value. A table of arrays keeps the columns that it has."""
    text, table = register.text, row.table
    present = table.cells(row).get(name)
    if present and cell and present[1].end > present[1].start:
        return Register(edit.replace(text, present[1], cell.source), register.path)
    if table.arrays:
        return register
    prim = table.prim.children[row.position]
    if cell:
        text = edit.append_inside(text, prim.end, [_attribute(name, cell)])
    if present:
        text = edit.remove(text, prim.attributes[name].start, prim.attributes[name].end)
    return Register(text, register.path)


def freeze(register: Register, note: str) -> Register:
    if register.frozen:
        return register
    end = register.layer.metadata["customLayerData"].end
    line = f"string {FROZEN_KEY} = {quote(note)}"
    return Register(edit.append_inside(register.text, end, [line]), register.path)


def unfreeze(register: Register) -> Register:
    entry = register.layer.custom.get(FROZEN_KEY)
    if entry is None:
        return register
    return Register(edit.remove(register.text, entry.start, entry.end), register.path)


def upgrade(register: Register) -> Register:
    """Turn every table of arrays into rows. A comment follows the row that it stood beside."""
    while table := next((table for table in register.tables if table.arrays), None):
        text = register.text
        comments = _comments_between_items(text, table)
        lines = comments.get(-1, [])
        for row in table.rows:
            cells = cells_of(register, row)
            if row.recorded_in is None:
                cells.pop("recorded_in", None)
            lines += _row(row.serial, cells) + comments.get(row.position, [])
        if lines:
            text = edit.append_inside(text, table.prim.end, ["", *lines])
        for array in reversed(table.arrays.values()):
            text = edit.remove(text, array.start, array.end)
        register = Register(text, register.path)
    return register


def _comments_between_items(text: str, table: Table) -> dict[int, list[str]]:
    comments: dict[int, list[str]] = {}
    for array in table.arrays.values():
        items = array.value.data
        starts = [array.value.start, *(item.end for item in items)]
        ends = [*(item.start for item in items), array.value.end]
        for position, (start, end) in enumerate(zip(starts, ends, strict=True), -1):
            comments.setdefault(position, []).extend(re.findall(COMMENT, text[start:end]))
        if metadata := text[array.value.end : array.end].strip():
            comments[-1] += [f"# {line}" for line in metadata.split("\n")]
    return comments


def _comments_inside(text: str, row: Row) -> list[str]:
    """A row's comments and, as comments too, its doc strings."""
    prim = row.table.prim.children[row.position]
    starts = [prim.start, *(entry.value.end for entry in prim.attributes.values())]
    ends = [*(entry.start for entry in prim.attributes.values()), prim.end]
    gaps = "\n".join(text[start:end] for start, end in zip(starts, ends, strict=True))
    lines = (line.strip(" \t{}();") for line in gaps.partition(prim.name)[2][1:].split("\n"))
    return [line if line.startswith(("#", "//")) else f"# {line}" for line in lines if line]


def _table_for(register: Register, state: str) -> Table | None:
    tables = [table for table in register.tables if table.state == state]
    usual = (table for table in tables if table.prim.name == _RELATIONS[state][0])
    return next(usual, tables[0] if tables and state != DELETED else None)


def _add_table(register: Register, state: str) -> Register:
    scope = register.scope.child(SCOPES[state])
    lines = _relation(state, []) if scope else _scope(state, [])
    text = edit.append_inside(register.text, (scope or register.scope).end, ["", *lines])
    return Register(text, register.path)


def _prim_name(name: str, site: int) -> str:
    words = "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", name))
    return words if words.isidentifier() else f"Site{words or site}"


def _prim(head: str, body: list[str]) -> list[str]:
    return [f"def {head}", "{", *(line and INDENT + line for line in body), "}"]


def _attribute(name: str, cell: Cell) -> str:
    return f"custom {cell.type} {name} = {cell.source}"


def _row(serial: int, cells: Cells) -> list[str]:
    return _prim(f'"S{serial}"', [_attribute(name, cell) for name, cell in cells.items()])


def _relation(state: str, rows: list[str]) -> list[str]:
    name, kind, columns = _RELATIONS[state]
    head = [
        f"custom string[] columns = [{', '.join(map(quote, columns))}]",
        f'custom uniform token kind = "{kind}"',
        'custom string primaryKey = "serial"',
        "",
    ]
    return _prim(f'"{name}"', head + rows)


def _scope(state: str, rows: list[str]) -> list[str]:
    return _prim(f'Scope "{SCOPES[state]}"', _relation(state, rows))
