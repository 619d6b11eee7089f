"""Reads a USD text layer, keeping where each part is so that it can be edited in place.

It reads prims, attributes and metadata. Whatever would make USD see other content than is written
there (references, variants, time samples) is refused by name.
"""

import re
from typing import Any, NamedTuple

from dibs.core.paths import ShownPath
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.formats.usda.tokens import Tokens

_MAX_DEPTH = 40
_SPECIFIERS = ("def", "over", "class")
_QUALIFIERS = ("custom", "uniform", "varying", "config")
_LIST_EDITS = ("add", "append", "delete", "prepend", "reorder")
_COMPOSITION = ("references", "payload", "inherits", "specializes", "variants", "variantSets")
_PYTHON_TYPES = {"string": str, "token": str, "int": int, "uint": int, "int64": int, "uint64": int}
# Nearly all of a large register is rows of this shape; one match reads each.
_USUAL_ROW = re.compile(
    r'\n[ \t\n]*+(def "(S[0-9]++)"[ \n]*+\{\n *+(custom string slug = ("[^"\\\n]*+"))\n *+\})(?=\n)'
)


class Value(NamedTuple):
    """`data` is text, a number, None, a list of Values, or a dictionary of Entries."""

    data: Any
    start: int
    end: int


class Attribute(NamedTuple):
    """An attribute, or an item of metadata."""

    type: str
    value: Value
    start: int
    end: int


class Prim(NamedTuple):
    """`end` is just past the closing brace."""

    name: str
    specifier: str
    attributes: dict[str, Attribute]
    children: list["Prim"]
    start: int
    end: int

    def child(self, name: str) -> "Prim | None":
        return next((child for child in self.children if child.name == name), None)


class Layer(NamedTuple):
    metadata: dict[str, Attribute]
    prims: list[Prim]

    @property
    def custom(self) -> dict[str, Attribute]:
        """`customLayerData`."""
        entry = self.metadata.get("customLayerData")
        return entry.value.data if entry and isinstance(entry.value.data, dict) else {}


def parse(text: str, path: ShownPath, *, repeats_allowed: bool = False) -> Layer:
    """Read clean text. With `repeats_allowed`, two siblings may have one name."""
    refuse_conflict_markers(text, path)
    return _Parser(text, path, repeats_allowed).layer()


class _Parser(Tokens):
    def __init__(self, text: str, path: ShownPath, repeats_allowed: bool) -> None:
        super().__init__(text, path)
        self._repeats_allowed = repeats_allowed

    def layer(self) -> Layer:
        if not self.text.startswith("#usda 1."):
            raise self.error("is not a USD text layer: it doesn't start with `#usda 1.0`", 0)
        metadata = self._metadata(0)
        prims = []
        while self.kind != "end":
            prims.append(self._prim(0))
        self._refuse_repeats(prims)
        return Layer(metadata, prims)

    def _prim(self, depth: int) -> Prim:
        start = self.start
        self._limit(depth)
        if self.source not in _SPECIFIERS:
            raise self.unexpected("`def`")
        specifier = self.advance()
        while self.kind in ("word", ".") and not self.starts_line:
            self.advance()
        if self.starts_line:
            raise self.unexpected("a name in quotes", same_line=True)
        name = self.string("a name in quotes")
        if not name.isidentifier():
            raise self.error(f"has a prim named {name[:40]!r}, which USD doesn't allow", start)
        active = self._metadata(depth).get("active")
        if active and active.value.data not in ("true", 1):
            raise self.unsupported("an inactive prim", active.start)
        self.expect("{")
        attributes: dict[str, Attribute] = {}
        children: list[Prim] = []
        while self.kind != "}":
            if self.source not in _SPECIFIERS:
                self._property(attributes, depth)
            elif not self._usual_rows(children):
                children.append(self._prim(depth + 1))
                if not self.starts_line:
                    raise self.unexpected("a new line")
        self.advance()
        self._refuse_repeats(children)
        return Prim(name, specifier, attributes, children, start, self.previous_end)

    def _usual_rows(self, children: list[Prim]) -> bool:
        position = first = self.previous_end
        text, new = self.text, tuple.__new__
        while row := _USUAL_ROW.match(text, position):
            slug = new(Value, (row[4][1:-1], *row.span(4)))
            attributes = {"slug": new(Attribute, ("string", slug, *row.span(3)))}
            children.append(new(Prim, (row[2], "def", attributes, [], *row.span(1))))
            position = row.end()
        if position != first:
            self.skip_to(position)
        return position != first

    def _property(self, attributes: dict[str, Attribute], depth: int) -> None:
        start = self.start
        if self.source in ("variantSet", *_LIST_EDITS):
            raise self.unsupported(f"`{self.source}`", start)
        while self.source in _QUALIFIERS:
            self.advance()
        type_name = self._type("an attribute, `def` or `}`")
        name = self.expect("word", "the attribute's name", same_line=True)
        if self.accept("."):
            raise self.unsupported(f"`.{self.source[:40]}`", start)
        value = Value(None, self.previous_end, self.previous_end)
        if self.kind == "=":
            value = self._assigned(type_name, depth)
        if not self.starts_line:
            self._metadata(depth)
        if type_name != "rel":
            self._put(attributes, name, Attribute(type_name, value, start, self.previous_end))
        self._end_statement("")

    def _metadata(self, depth: int) -> dict[str, Attribute]:
        entries: dict[str, Attribute] = {}
        if not self.accept("("):
            return entries
        while not self.accept(")"):
            start = self.start
            if not self.accept("string"):
                if self.source in _LIST_EDITS:
                    self.advance()
                name = self.expect("word", "a name or `)`")
                if name in (*_COMPOSITION, "relocates"):
                    raise self.unsupported(f"`{name}`", start)
                value = self._assigned("", depth + 1)
                self._put(entries, name, Attribute("", value, start, value.end))
            self._end_statement(")")
        return entries

    def _type(self, what: str) -> str:
        name = self.expect("word", what)
        return name + "[" + self.expect("]") if self.accept("[") else name

    def _assigned(self, type_name: str, depth: int) -> Value:
        self.expect("=", same_line=True)
        if self.starts_line:
            raise self.unexpected("a value", same_line=True)
        value = self._value(depth)
        wanted = _PYTHON_TYPES.get(type_name.removesuffix("[]"))
        if wanted and value.data is not None:
            is_array = self.text[value.start] == "["
            if is_array != type_name.endswith("[]"):
                raise self.error(f"has a value that is not of type {type_name}", value.start)
            for item in value.data if is_array else [value]:
                quoted = self.text[item.start] in "\"'"
                if type(item.data) is not wanted or quoted != (wanted is str):
                    raise self.error(f"has a value that is not of type {type_name}", item.start)
        return value

    def _value(self, depth: int) -> Value:
        start = self.start
        self._limit(depth)
        data: Any
        if self.kind == "string":
            data = self.string("")
        elif self.kind == "number":
            source = self.advance()
            data = (
                int(source) if source.lstrip("-").isdigit() and len(source) < 21 else float(source)
            )
        elif self.kind == "asset":
            source = self.advance()
            data = source[3:-3] if source.startswith("@@@") else source[1:-1]
            if self.kind == "(" and not self.starts_line:  # a sublayer's time offset
                self._metadata(depth)
        elif self.kind in ("word", "path"):
            source = self.advance()
            data = None if source == "None" else source
        elif self.kind in ("[", "("):
            data = self._items("]" if self.advance() == "[" else ")", depth + 1)
        elif self.accept("{"):
            data = self._dictionary(depth + 1)
        else:
            raise self.unexpected("a value")
        return Value(data, start, self.previous_end)

    def _items(self, closer: str, depth: int) -> list[Value]:
        items = []
        if self.kind == closer and self.starts_line:
            raise self.error("has an empty list over two lines, where USD needs `[]`", self.start)
        while not self.accept(closer):
            items.append(self._value(depth))
            if self.kind != closer:
                self.expect(",", f"`,` or `{closer}`", same_line=True)
        return items

    def _dictionary(self, depth: int) -> dict[str, Attribute]:
        entries: dict[str, Attribute] = {}
        while not self.accept("}"):
            start = self.start
            type_name = self._type("a type or `}`")
            name = self.advance() if self.kind == "word" else self.string("a key")
            value = self._assigned(type_name, depth)
            self._put(entries, name, Attribute(type_name, value, start, value.end))
            self._end_statement("}")
        return entries

    def _end_statement(self, closer: str) -> None:
        if not (self.accept(";") or self.starts_line or self.kind == closer):
            raise self.unexpected("a new line")

    def _put(self, entries: dict[str, Attribute], name: str, entry: Attribute) -> None:
        # USD would keep the last without a word, and so drop a row or a whole column.
        if name in entries:
            raise self.error(f"sets {name[:40]} twice", entry.start)
        entries[name] = entry

    def _refuse_repeats(self, prims: list[Prim]) -> None:
        seen = set()
        for prim in prims:
            if prim.name in seen and not (self._repeats_allowed and prim.name[1:].isdigit()):
                raise self.error(f"has two prims named {prim.name[:40]}", prim.start)
            seen.add(prim.name)

    def _limit(self, depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise self.error(f"is nested more than {_MAX_DEPTH} deep", self.start)
