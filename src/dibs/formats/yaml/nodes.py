"""Front matter as a tree that knows where each value stands in the text.

The tree is built from the parser's events, since PyYAML's own forgets where an alias stood and
has no limit on depth.
"""

from collections.abc import Callable, Iterator
from typing import Any

import yaml

from dibs.core.errors import FileError
from dibs.core.text import line_at
from dibs.formats.yaml.scalars import MAX_DEPTH, NULLS, Quoted, Raw

SCALAR, LIST, MAPPING, ALIAS = "scalar", "list", "mapping", "alias"

# What aliases may add to the front matter, in characters and values.
_MAX_ALIASED = 200_000
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Node:
    """A value and its span, which takes in its anchor and tag but no trailing comment."""

    __slots__ = ("anchor", "children", "depth", "end", "kind", "raw", "size", "start", "style")

    def __init__(self, kind: str, event: Any) -> None:
        self.kind = kind
        self.start: int = event.start_mark.index
        self.end: int = event.end_mark.index
        self.anchor: str | None = None if kind == ALIAS else event.anchor
        #: A scalar's quote, `|` or `>`; `[` for a list or mapping in brackets; else empty.
        self.style = ""
        #: A list's items, or a mapping's keys and values in turn.
        self.children: list[Node] = []
        self.raw: Raw = None
        self.size = self.depth = 1

    @property
    def is_flow(self) -> bool:
        return self.style == "["

    @property
    def is_block(self) -> bool:
        return self.kind in (LIST, MAPPING) and not self.is_flow

    def entries(self) -> Iterator[tuple["Node", "Node"]]:
        return zip(self.children[::2], self.children[1::2], strict=True)


def parse(source: str) -> Node | None:
    """The mapping in `source`, a file's text up to its closing `---`; None if it is empty."""
    try:
        root = _Builder(source).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(source, error) from None
    except yaml.YAMLError as error:
        offset = max(0, source.find(chr(max(0, getattr(error, "character", 0)))))
        raise _broken(source, offset, "it holds a control character") from None
    if root.kind == SCALAR and root.raw is None:
        return None
    if root.kind != MAPPING:
        raise FileError(
            "",
            "has front matter that is not `key: value` lines",
            "correct it; if the first line is meant as a rule, put an empty line above it",
            line_at(source, root.start),
        )
    return root


def key_name(source: str, key: Node) -> str:
    """A key as typed. One that is not text, as in a template's `{{date}}`, goes by its source."""
    return str(key.raw) if isinstance(key.raw, str) else source[key.start : key.end]


class _Builder:
    def __init__(self, source: str) -> None:
        self._source = source
        self._next: Callable[[], Any] = _Loader(source).get_event
        self._anchors: dict[str, Node] = {}
        self._aliased = 0

    def document(self) -> Node:
        self._next(), self._next()  # the stream's start, and the document's
        root = self._node(self._next(), 1)
        self._next()
        if not isinstance(self._next(), yaml.StreamEndEvent):
            raise _broken(self._source, root.end, "a second document follows")
        return root

    def _node(self, event: Any, level: int) -> Node:
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event)
        elif isinstance(event, yaml.AliasEvent):
            node = self._alias(event)
        elif level <= MAX_DEPTH:
            node = self._collection(event, level)
        else:
            raise _too_deep(self._source, event.start_mark.index)
        if level + node.depth > MAX_DEPTH + 2:
            raise _too_deep(self._source, event.start_mark.index)
        if node.anchor:
            self._anchors[node.anchor] = node
        return node

    def _scalar(self, event: Any) -> Node:
        node = Node(SCALAR, event)
        node.style = event.style or ""
        node.size += len(event.value)
        if node.style or event.tag in ("!", "tag:yaml.org,2002:str"):
            node.raw = Quoted(event.value)
        elif event.value not in NULLS:
            node.raw = event.value
        if node.style in ("|", ">"):
            node.end = node.start + len(self._source[node.start : node.end].rstrip(" \n"))
        return node

    def _alias(self, event: Any) -> Node:
        node = Node(ALIAS, event)
        target = self._anchors.get(event.anchor)
        if target is None:
            raise _broken(self._source, node.start, f"*{event.anchor} names no earlier value")
        node.raw, node.size, node.depth = target.raw, target.size, target.depth
        self._aliased += target.size
        if self._aliased > _MAX_ALIASED:
            raise FileError(
                "",
                f"has aliases that expand beyond the limit of {_MAX_ALIASED:,} characters",
                "write the values out, or remove them",
                line_at(self._source, node.start),
            )
        return node

    def _collection(self, event: Any, level: int) -> Node:
        node = Node(LIST if isinstance(event, yaml.SequenceStartEvent) else MAPPING, event)
        node.style = "[" if event.flow_style else ""
        while not isinstance(inner := self._next(), yaml.CollectionEndEvent):
            child = self._node(inner, level + 1)
            node.children.append(child)
            node.size += child.size
            node.depth = max(node.depth, child.depth + 1)
        closing: Any = inner
        node.end = closing.end_mark.index if node.is_flow else node.children[-1].end
        node.raw = [c.raw for c in node.children] if node.kind == LIST else self._mapping(node)
        return node

    def _mapping(self, node: Node) -> dict[str, Raw]:
        values: dict[str, Raw] = {}
        inherited: dict[str, Raw] = {}
        for key, value in node.entries():
            name = key_name(self._source, key)
            sources = value.raw if isinstance(value.raw, list) else [value.raw]
            if name == "<<" and not key.style and all(isinstance(s, dict) for s in sources):
                for source in reversed(sources):
                    inherited.update(source if isinstance(source, dict) else {})
            elif name in values:
                raise _broken(self._source, key.start, f"the key {name[:60]!r} is given twice")
            else:
                values[name] = value.raw
        return {**inherited, **values} if inherited else values


def _too_deep(source: str, offset: int) -> FileError:
    cause = f"has front matter nested beyond the limit of {MAX_DEPTH} levels"
    return FileError("", cause, "flatten it", line_at(source, offset))


def _syntax_error(source: str, error: yaml.MarkedYAMLError) -> FileError:
    # An open bracket or quote is noticed further down, so the place to look is where it opened.
    opened = any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
    mark: Any = (error.context_mark if opened else None) or error.problem_mark
    offset = mark.index if mark else 0
    if "nesting depth" in (error.problem or ""):  # the parser looks ahead, and may stop first
        return _too_deep(source, offset)
    return _broken(source, offset, error.problem or "it can't be parsed")


def _broken(source: str, offset: int, cause: str) -> FileError:
    return FileError(
        "",
        f"has front matter that is not valid YAML: {cause}",
        "correct that line; text that holds `: ` or starts with a sign such as @ needs quotes",
        line_at(source, min(offset, len(source) - 1)),
    )
