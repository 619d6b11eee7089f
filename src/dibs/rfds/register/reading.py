"""A site's register: every serial that it has ever issued, read from a USD layer."""

from collections.abc import Iterator
from typing import NamedTuple

from dibs.core.errors import FileError, shell_word
from dibs.core.paths import ShownPath
from dibs.core.problems import DUPLICATE_ID
from dibs.formats.citations import LineFinder
from dibs.formats.usda import layer as usda
from dibs.formats.usda.layer import Attribute, Prim, Value
from dibs.formats.usda.tokens import CORRECT_IT
from dibs.rfds import numbers

ALLOCATED, DELETED, UNUSED = "allocated", "deleted", "unused"
SCOPES = {ALLOCATED: "Allocated", DELETED: "Deleted", UNUSED: "Unused"}
FROZEN_KEY = "decommissioned"
_MERGE_AGAIN = "during the merge, have it done again by row: dibs init && git checkout -m"


class Row(NamedTuple):
    """A serial, and its place: `position` counts within `table`."""

    serial: int
    state: str
    slug: str | None
    recorded_in: int | None
    table: "Table"
    position: int
    start: int


class Table:
    """A relation. `arrays` has its columns if it is in array form, and is empty otherwise."""

    def __init__(self, state: str, prim: Prim, arrays: dict[str, Attribute]) -> None:
        self.state = state
        self.prim = prim
        self.arrays = arrays
        self.rows: list[Row] = []

    def cells(self, row: Row) -> dict[str, tuple[str, Value]]:
        """The type and value of all that a row holds besides its serial."""
        if not self.arrays:
            attributes = self.prim.children[row.position].attributes
            return {name: (entry.type, entry.value) for name, entry in attributes.items()}
        return {
            name: (array.type.removesuffix("[]"), array.value.data[row.position])
            for name, array in self.arrays.items()
            if name != "serial"
        }


def read_register(text: str, path: ShownPath) -> "Register":
    """A register with no fault in it."""
    register = Register(text, path)
    if register.faults:
        raise register.faults[0]
    return register


def _parse(text: str, path: ShownPath) -> usda.Layer:
    try:
        return usda.parse(text, path, repeats_allowed=True)
    except FileError as error:
        # Rows look alike, so git's markers cut through them, and keeping both sides breaks them.
        if error.code == "conflict-markers":
            error.hint = f"{_MERGE_AGAIN} {shell_word(path)}"
        raise


class Register:
    """Raises if the tables can't be made out. What is wrong with single rows goes in `faults`."""

    def __init__(self, text: str, path: ShownPath) -> None:
        self.text = text
        self.path = path
        self.faults: list[FileError] = []
        self.line_at = LineFinder(text).line_at
        self.layer = _parse(text, path)
        if (sublayers := self.layer.metadata.get("subLayers")) and sublayers.value.data:
            raise self._error("has subLayers, but a register holds one site alone", sublayers.start)
        self.scope = self._site_scope()
        self.site = self._site()
        self.name = self._setting("siteName") or self.scope.name
        self.arc = self._arc()
        self.frozen = FROZEN_KEY in self.layer.custom
        self.tables = [
            self._table(state, relation)
            for state, name in SCOPES.items()
            if (scope := self.scope.child(name))
            for relation in self._relations(scope)
        ]
        if not any(table.state == ALLOCATED for table in self.tables):
            raise self._error("has no relation of serials under Allocated", self.scope.start)
        self.rows: dict[int, Row] = {}
        self._index_rows()

    @property
    def highest(self) -> int | None:
        return max(self.rows, default=None)

    def _setting(self, key: str) -> str:
        entry = self.layer.custom.get(key)
        return str(entry.value.data) if entry and type(entry.value.data) in (str, int) else ""

    def _setting_error(self, key: str, cause: str) -> FileError:
        entry = self.layer.custom.get(key) or self.layer.metadata.get("customLayerData")
        return self._error(cause, entry.start if entry else 0)

    def _site(self) -> int:
        if self._setting("site") not in map(str, numbers.SITES):
            raise self._setting_error("site", "needs a site from 1 to 9 in customLayerData")
        return int(self._setting("site"))

    def _arc(self) -> str:
        category = self._setting("category") or numbers.DOCUMENTS_CATEGORY
        pen = self._setting("pen")
        pen = f"{numbers.ENTERPRISES}.{pen}" if pen.isdigit() else pen
        implied = numbers.site_arc(pen, self.site, category)
        arc = self._setting("arc") or implied
        if not numbers.is_oid(arc):
            raise self._setting_error("arc", "needs an arc, an OID, in customLayerData")
        if not arc.endswith(f".{self.site}") or (pen and arc != implied):
            expected = implied if pen else f"one that ends in .{self.site}"
            cause = f"has the arc {arc}, but its pen, category and site make {expected}"
            raise self._setting_error("arc", cause)
        return arc

    def _site_scope(self) -> Prim:
        root = next((prim for prim in self.layer.prims if prim.name == "Serials"), None)
        sites = [
            site
            for site in (root.children if root else [])
            if any(scope.name in SCOPES.values() for scope in site.children)
        ]
        if not sites:
            cause = "has no Allocated scope under /Serials/<Site>"
            raise self._error(cause, root.start if root else len(self.text.rstrip()))
        if len(sites) > 1:
            raise self._error("holds a second site, but a register has one", sites[1].start)
        return sites[0]

    def _relations(self, parent: Prim) -> Iterator[Prim]:
        if "serial" in parent.attributes or parent.name[1:].isdigit():
            raise self._error("has serials outside a relation: `columns` is missing", parent.start)
        for prim in parent.children:
            if "columns" not in prim.attributes:
                yield from self._relations(prim)
            elif "serial" in (*self._columns(prim), *prim.attributes) or prim.children:
                yield prim

    def _columns(self, relation: Prim) -> list[str]:
        columns = relation.attributes["columns"]
        if columns.type not in ("string[]", "token[]") or columns.value.data is None:
            raise self._error("needs `columns` to be an array of strings", columns.start)
        return [column.data.strip().partition(" ")[0] for column in columns.value.data]

    def _table(self, state: str, relation: Prim) -> Table:
        columns = self._columns(relation)
        arrays = {
            name: entry
            for name, entry in relation.attributes.items()
            if name in (*columns, "serial", "slug", "recorded_in")
        }
        table = Table(state, relation, arrays)
        if arrays:
            self._read_arrays(table, columns)
            return table
        for prim in relation.children:
            digits = prim.name[1:]
            if prim.name[0] != "S" or not numbers.is_decimal(digits) or digits[0] == "0":
                cause = f"has a row named {prim.name[:40]}: a row is S and four decimal digits"
                raise self._error(cause, prim.start, "bad-number")
            if prim.specifier != "def" or prim.children:
                cause = f"has a row, {prim.name}, that is not a `def` with attributes alone"
                raise self._error(cause, prim.start)
            slug, recorded_in = prim.attributes.get("slug"), prim.attributes.get("recorded_in")
            cells = slug and slug.value.data, recorded_in and recorded_in.value.data
            self._add_row(table, int(digits), *cells, prim.start)
        return table

    def _read_arrays(self, table: Table, columns: list[str]) -> None:
        relation, arrays = table.prim, table.arrays
        if relation.children:
            raise self._error("has both arrays and rows in one table", relation.children[0].start)
        for name in ("serial", *columns, *arrays):
            if name not in arrays or not isinstance(arrays[name].value.data, list):
                raise self._error(f"has no array for the column {name[:40]}", relation.start)
        serials = arrays["serial"].value.data
        for name, array in arrays.items():
            if len(array.value.data) != len(serials):
                counts = f"{len(array.value.data)} values of {name} for {len(serials)} serials"
                raise self._error(f"is ragged: it has {counts}", array.start)
        for position, serial in enumerate(serials):
            if type(serial.data) is not int:
                raise self._error("has a serial that is not a number", serial.start, "bad-number")
            slug, recorded_in = (
                arrays[name].value.data[position].data if name in arrays else None
                for name in ("slug", "recorded_in")
            )
            self._add_row(table, serial.data, slug, recorded_in, serial.start)

    def _add_row(
        self, table: Table, serial: int, slug: object, recorded_in: object, start: int
    ) -> None:
        if isinstance(recorded_in, str) and numbers.is_decimal(recorded_in):
            recorded_in = int(recorded_in)
        if (slug and not isinstance(slug, str)) or (recorded_in and type(recorded_in) is not int):
            raise self._error(f"needs text for {serial}'s slug, a number for recorded_in", start)
        # An array can't leave a cell out, so "" and 0 stand for nothing.
        cells = (slug or None, recorded_in or None, table, len(table.rows), start)
        table.rows.append(tuple.__new__(Row, (serial, table.state, *cells)))

    def _index_rows(self) -> None:
        own = numbers.numbers_of(self.site)
        for table in self.tables:
            for row in table.rows:
                if row.serial in self.rows:
                    self.faults.append(self._repeated(self.rows[row.serial], row))
                    continue
                if row.serial not in own:
                    self.faults.append(self._foreign(row))
                    continue
                if row.state == ALLOCATED and not row.slug:
                    self.faults.append(self._error(f"has no slug for {row.serial}", row.start))
                self.rows[row.serial] = row

    def _repeated(self, first: Row, second: Row) -> FileError:
        places = " and ".join(
            f"{SCOPES[row.state]}/{row.table.prim.name}" + (f" ({row.slug})" if row.slug else "")
            for row in (first, second)
        )
        return FileError(
            self.path,
            f"holds the serial {first.serial} twice: in {places}",
            "if they are one RFD, remove a row; if they are two, renumber one: dibs refresh",
            self.line_at(second.start),
            DUPLICATE_ID,
        )

    def _foreign(self, row: Row) -> FileError:
        if not numbers.is_site_number(str(row.serial)):
            cause = f"holds the serial {row.serial}, which is not four decimal digits"
            return self._error(cause, row.start, "bad-number")
        owner = numbers.site_of(row.serial)
        cause = f"is site {self.site}'s register, and the serial {row.serial} is site {owner}'s"
        return self._error(cause, row.start, "foreign-serial")

    def _error(self, cause: str, offset: int, code: str = "bad-register") -> FileError:
        return FileError(self.path, cause, CORRECT_IT, self.line_at(offset), code)
