"""`dibs graph`."""

from collections.abc import Iterator
from typing import NamedTuple

import click

from dibs import Graph, GraphNode, Workspace
from dibs.cli.options import board_options, complete_id, examples
from dibs.cli.output import Output, paint
from dibs.cli.plain import safe, safe_line
from dibs.formats.diagrams import FORMATS
from dibs.model.card import standing
from dibs.model.columns import ACTIVE, CLOSED, OPEN

#: Deeper rows give their depth as a number, or a long chain would be mostly margin.
_DEEPEST = 10
_COLOURS = {OPEN: "blue", ACTIVE: "yellow", CLOSED: "green"}


@click.command(epilog=examples("dibs graph T-02wt0kx", "dibs graph --format dot | dot -Tsvg"))
@click.argument("id", required=False, shell_complete=complete_id)
@click.option("--format", type=click.Choice(FORMATS), help="Print a diagram's source instead.")
@board_options
def graph(workspace: Workspace, out: Output, id: str | None, format: str | None) -> None:
    """Draw what is part of what, and what waits on what."""
    if format and out.as_json:
        raise click.UsageError("give --format or --json, not both")
    found = workspace.graph(id)
    if out.as_json:
        out.json(found.to_json())
    elif format:
        out.write(safe((found.to_dot() if format == "dot" else found.to_mermaid()).rstrip()))
    elif found.nodes:
        focus = id and workspace.show(id).id
        out.write("\n".join(_Tree(found, focus, out.is_terminal).lines()))
    elif out.is_terminal:
        out.write(paint("No card is open.", "dim"))
    out.problems(found.problems)


class _Row(NamedTuple):
    node: GraphNode
    is_blocker: bool = False
    depth: int = 0
    #: What stands before this row, and before those under it.
    margin: str = ""
    margin_below: str = ""


class _Tree:
    """Each card is opened once: under its parent or else under the first card that waits on it."""

    def __init__(self, graph: Graph, focus: str | None, is_terminal: bool) -> None:
        self._focus = focus
        self._nodes = {node.id: node for node in graph.nodes}
        self._paint = paint if is_terminal else lambda text, _: text
        self._under: dict[str, list[tuple[str, bool]]] = {}
        for source, target, kind in sorted(graph.edges, key=lambda edge: edge.kind != "blocks"):
            self._under.setdefault(target, []).append((source, kind == "blocks"))
        self._needed = {edge.source for edge in graph.edges}
        self._children = {edge.source for edge in graph.edges if edge.kind == "child"}
        self._opened: set[str] = set()

    def lines(self) -> Iterator[str]:
        # Plans come before loose cards. What is left after them is on a circle, and has no top.
        def turn(key: str) -> tuple[bool, bool, bool]:
            return key in self._needed, key in self._children, key not in self._under

        for key in sorted(self._nodes, key=turn):
            if key not in self._opened:
                yield from self._branch(self._nodes[key])

    def _branch(self, top: GraphNode) -> Iterator[str]:
        stack = [_Row(top)]
        while stack:
            row = stack.pop()
            key = row.node.id
            under = self._under.get(key, ())
            if row.is_blocker and key in self._children:
                yield self._line(row)
            elif key in self._opened:
                yield self._line(row) + (self._paint("  (see above)", "dim") if under else "")
            else:
                self._opened.add(key)
                yield self._line(row) + " ◀" * (key == self._focus)
                for n, (source, is_blocker) in enumerate(reversed(under)):
                    stack.append(self._below(row, source, is_blocker, is_last=n == 0))

    def _below(self, row: _Row, key: str, is_blocker: bool, *, is_last: bool) -> _Row:
        above, depth = row.margin_below, row.depth + 1
        margin = above + ("└─ " if is_last else "├─ ")
        if depth < _DEEPEST:
            below = above + ("   " if is_last else "│  ")
            return _Row(self._nodes[key], is_blocker, depth, margin, below)
        return _Row(self._nodes[key], is_blocker, depth, f"{margin}({depth}) ", above)

    def _line(self, row: _Row) -> str:
        node, card, paint = row.node, row.node.card, self._paint
        start = paint(row.margin, "dim") if row.margin else ""
        if row.is_blocker:
            is_over = card and card.stage == CLOSED
            start += paint("waited on ", "dim") if is_over else paint("waits on ", "red")
        if card is None:
            return start + safe_line(node.title)
        facts = [paint(safe_line(standing(card)), _COLOURS[card.stage])]
        if not row.is_blocker and node.progress.total:
            facts.append(f"{node.progress.done}/{node.progress.total} closed")
        if card.stage != CLOSED:
            facts += [paint(f"!{card.priority}", "magenta")] if card.priority else ()
            facts += map(safe_line, card.assignees)
        name = paint(safe_line(node.id), "cyan")
        return f"{start}{name} {safe_line(node.title)} [{', '.join(facts)}]"
