"""The composing layer, `pen-<PEN>.usda`: the list of one owner's sites. It holds no serial."""

from typing import NamedTuple

from dibs.core.errors import FileError
from dibs.core.paths import ShownPath
from dibs.core.text import line_at
from dibs.formats.usda import edit
from dibs.formats.usda import layer as usda
from dibs.formats.usda.layer import Attribute, Prim, Value
from dibs.formats.usda.tokens import CORRECT_IT, quote
from dibs.rfds import numbers
from dibs.rfds.register.reading import FROZEN_KEY


class SiteRow(NamedTuple):
    site: int
    owner: str
    repository: str
    arc: str
    frozen: bool = False

    def __str__(self) -> str:
        words = ("-".join(word.split()) for word in (self.owner, self.repository))
        return " ".join([str(self.site), *words, self.arc, *[FROZEN_KEY] * self.frozen])


def is_pen_layer_name(name: str) -> bool:
    return name.startswith("pen-") and name.endswith(".usda") and name[4:-5].isdigit()


class PenLayer:
    def __init__(self, text: str, path: ShownPath) -> None:
        self.text = text
        self.path = path
        self.layer = usda.parse(text, path)
        custom = self.layer.custom
        if "sites" not in custom and "subLayers" not in self.layer.metadata:
            raise self._error("is not a composing layer: it has no subLayers and no sites", 0)
        self._refuse_serials(self.layer.prims)
        self.pen = str(custom["pen"].value.data) if "pen" in custom else ""
        self.sublayers = [item.data for item in self._texts(self.layer.metadata.get("subLayers"))]
        self.reserved = {
            self._digit(row) for row in self._texts(custom.get("sitesWithoutRegister"))
        }
        self.sites: dict[int, SiteRow] = {}
        for item in self._texts(custom.get("sites")):
            row = self._site_row(item)
            if any(row.site == other.site or row.arc == other.arc for other in self.sites.values()):
                cause = f"gives site {row.site}, or its arc, to two owners"
                raise self._error(cause, item.start, "duplicate-site")
            self.sites[row.site] = row

    def with_site(self, row: SiteRow, sublayer: str) -> str:
        """The text with one more site, and the register that it keeps at `sublayer`."""
        text = self.text
        if row.site not in self.sites:
            text = self._with_row(quote(str(row)))
        if sublayer in self.sublayers:
            return text
        metadata = usda.parse(text, self.path).metadata
        if array := metadata.get("subLayers"):
            return _appended(text, array, _asset(sublayer))
        block = edit.indented([f"subLayers = [{_asset(sublayer)}]"], edit.INDENT)
        return edit.insert_before(text, metadata["customLayerData"].start, block)

    def with_frozen(self, site: int, frozen: bool) -> str:
        if site not in self.sites or self.sites[site].frozen == frozen:
            return self.text
        item = next(
            row for row in self.layer.custom["sites"].value.data if self._digit(row) == site
        )
        words = item.data.rstrip().removesuffix(FROZEN_KEY).rstrip()
        return edit.replace(self.text, item, quote(f"{words} {FROZEN_KEY}" if frozen else words))

    def _with_row(self, source: str) -> str:
        if array := self.layer.custom.get("sites"):
            return _appended(self.text, array, source)
        line = f"string[] sites = [{source}]"
        if custom := self.layer.metadata.get("customLayerData"):
            return edit.append_inside(self.text, custom.end, [line])
        block = edit.indented(["customLayerData = {", edit.INDENT + line, "}"], edit.INDENT)
        return edit.insert_before(self.text, self.layer.metadata["subLayers"].start, block)

    def _texts(self, entry: Attribute | None) -> list[Value]:
        if entry is None:
            return []
        items = entry.value.data
        if not isinstance(items, list) or not all(isinstance(item.data, str) for item in items):
            raise self._error("needs a list of text here", entry.start)
        return items

    def _digit(self, row: Value) -> int:
        digit = row.data.strip().partition(" ")[0]
        if digit not in map(str, numbers.SITES):
            raise self._error("has a site's row that doesn't start with its digit", row.start)
        return int(digit)

    def _site_row(self, item: Value) -> SiteRow:
        words = item.data.split()
        if len(words) < 4 or not numbers.is_oid(words[3]):
            cause = "has a site's row that is not `<digit> <owner> <repository> <arc>`"
            raise self._error(cause, item.start)
        return SiteRow(self._digit(item), words[1], words[2], words[3], words[-1] == FROZEN_KEY)

    def _refuse_serials(self, prims: list[Prim]) -> None:
        for prim in prims:
            if "serial" in prim.attributes or (prim.name[0] == "S" and prim.name[1:].isdigit()):
                raise self._error("holds a serial, which only a site's register may", prim.start)
            self._refuse_serials(prim.children)

    def _error(self, cause: str, offset: int, code: str = "bad-register") -> FileError:
        return FileError(self.path, cause, CORRECT_IT, line_at(self.text, offset), code)


def _appended(text: str, array: Attribute, source: str) -> str:
    return edit.insert_item(text, array.value, len(array.value.data), source, spread=True)


def _asset(path: ShownPath) -> str:
    return f"@@@{path}@@@" if "@" in path else f"@{path}@"


def new_pen_layer(pen: str) -> str:
    lines = [
        "#usda 1.0",
        "(",
        "    customLayerData = {",
        f'        string category = "{numbers.DOCUMENTS_CATEGORY}"',
        '        string categoryName = "documents"',
        f"        string pen = {quote(pen)}",
        "        string[] sites = []",
        "    }",
        '    defaultPrim = "Serials"',
        "    subLayers = []",
        ")",
        "",
        'over "Serials"',
        "{",
        "}",
    ]
    return edit.indented(lines, "")
