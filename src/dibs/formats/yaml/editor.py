"""Edits a note in place, and refuses any edit that would change more than was asked."""

from collections.abc import Callable, Sequence
from typing import Any

from dibs.core.errors import FileError
from dibs.core.text import BOM, clean, line_at
from dibs.formats.markdown import front_matter
from dibs.formats.yaml import frontmatter, splices
from dibs.formats.yaml.nodes import LIST, MAPPING, Node, key_name, parse
from dibs.formats.yaml.scalars import Raw, typed
from dibs.formats.yaml.splices import Splice

#: The keys and list indexes that lead to a list or mapping; empty for the front matter itself.
Route = Sequence[str | int]

# Each step parses the front matter again, so a list with more changes is written anew.
_MAX_LIST_STEPS = 50


class Editor:
    """Clean `text`, and its `values` and `body`, kept in step. Its errors have no path yet."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.values, self.body = frontmatter.read(text)

    def set(self, key: str, value: Any, route: Route = ()) -> None:
        expected = typed(self.values)
        holder = _follow(expected, route)
        if key in holder and repr(holder[key]) == repr(value):
            return
        holder[key] = value

        def plan(source: str, mapping: Node | None) -> Splice:
            if mapping and (at := _find(source, mapping, key)) is not None:
                key_node, old = mapping.children[at : at + 2]
                return splices.replace_value(source, mapping, key_node, old, value)
            return splices.add_entry(source, mapping, key, value, top=not route)

        self._apply(key, route, plan, expected)

    def remove(self, key: str) -> None:
        if key not in self.values:
            return
        expected = typed(self.values)
        del expected[key]

        def plan(source: str, mapping: Node | None) -> Splice | None:
            if mapping and (at := _find(source, mapping, key)) is not None:
                return splices.remove_children(source, mapping, at, at + 1)
            return None

        self._apply(key, (), plan, expected)

    def edit_list(self, key: str, drop: Callable[[Raw], bool], add: Sequence[Any] = ()) -> None:
        """Remove some of a list's items and append others. The rest keep their bytes."""
        old = self.values.get(key)
        items = old if isinstance(old, list) else []
        dropped = [at for at, item in enumerate(items) if drop(item)]
        if not dropped and not add:
            return
        node = self._node(self._source(), (key,))
        if (
            not (node and node.kind == LIST)
            or len(dropped) + len(add) > _MAX_LIST_STEPS
            or (len(dropped) == len(items) and not add)
            or (not items and isinstance(add[0], dict))
        ):
            kept = [item for item in items if not drop(item)]
            self.set(key, [str(i) if isinstance(i, str) else typed(i) for i in kept] + list(add))
            return
        for value in add:
            self._append(key, value)
        for at in reversed(dropped):
            self._remove_item(key, at)

    def set_body(self, body: str) -> None:
        body = frontmatter.without_blank_start(body if body.endswith("\n") else body + "\n")
        if body == self.body:
            return
        head = self.text[: len(self.text) - len(self.body)]
        if not front_matter(self.text).rest:
            # A body that starts like front matter must not become it.
            if body.startswith((BOM, "---")):
                head = frontmatter.EMPTY + head
        elif not body:
            head = clean(head.rstrip())
        elif not self.body and not head.endswith("\n\n"):
            head += "\n"
        self.replace_text(head + body)

    def replace_text(self, text: str) -> None:
        """Take a text that was edited some other way. Raises if its front matter is broken."""
        self.values, self.body = frontmatter.read(text)
        self.text = text

    def _append(self, key: str, value: Any) -> None:
        expected = typed(self.values)
        expected[key].append(value)
        self._apply(
            key,
            (key,),
            lambda s, items: splices.add_item(s, items, value) if items else None,
            expected,
        )

    def _remove_item(self, key: str, at: int) -> None:
        expected = typed(self.values)
        del expected[key][at]
        self._apply(
            key,
            (key,),
            lambda s, items: splices.remove_children(s, items, at, at) if items else None,
            expected,
        )

    def _apply(
        self,
        key: str,
        route: Route,
        plan: Callable[[str, Node | None], Splice | None],
        expected: dict[str, Any],
    ) -> None:
        text = self.text if front_matter(self.text).rest else frontmatter.EMPTY + self.text
        source = text[: front_matter(text).end]
        node = self._node(source, route)
        splice = (
            plan(source, node) if not route or (node and node.kind in (LIST, MAPPING)) else None
        )
        if splice:
            text = text[: splice.start] + splice.text + text[splice.end :]
            try:
                values, body = frontmatter.read(text)
            except FileError as error:
                if "limit" in error.cause:
                    raise
            else:
                if body == self.body and typed(values) == expected:
                    self.text, self.values = text, values
                    return
        raise FileError(
            "",
            f"{key} can't be changed without changing something else, so nothing was written",
            "change it in an editor; an alias (*name) may share its value",
            line_at(source, splice.start) if splice else None,
            code="uneditable",
        )

    def _source(self) -> str:
        return self.text[: front_matter(self.text).end]

    @staticmethod
    def _node(source: str, route: Route) -> Node | None:
        node = parse(source) if source else None
        for step in route:
            if node and isinstance(step, int):
                node = node.children[step] if node.kind == LIST else None
            elif node and isinstance(step, str):
                at = _find(source, node, step)
                node = None if at is None else node.children[at + 1]
        return node


def _find(source: str, mapping: Node, key: str) -> int | None:
    """Where `key` is among a mapping's children."""
    names = (key_name(source, node) for node in mapping.children[::2])
    return next((2 * at for at, name in enumerate(names) if name == key), None)


def _follow(values: Any, route: Route) -> Any:
    for step in route:
        values = values[step]
    return values
