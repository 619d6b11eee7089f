"""`dibs graph`."""

from collections.abc import Iterator
from operator import attrgetter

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


class _Tree:
    """Each card is opened once: under its parent or else under the first card that waits on it."""

    def __init__(self, graph: Graph, focus: str | None, is_terminal: bool) -> None:
        self._focus = focus
        self._paint = paint if is_terminal else lambda text, _: text
        self._labels = {node.id: self._label(node) for node in graph.nodes}
        closed = {node.id for node in graph.nodes if node.card and node.card.stage == CLOSED}
        waits, waited = self._paint("waits on ", "red"), self._paint("waited on ", "dim")
        #: What stands under each card, blockers first: its id, and the words before a blocker's.
        self._under: dict[str, list[tuple[str, str]]] = {}
        for source, target, kind in sorted(graph.edges, key=attrgetter("kind")):
            words = "" if kind == "child" else waited if source in closed else waits
            self._under.setdefault(target, []).append((source, words))
        self._needed = {edge.source for edge in graph.edges}
        self._children = {edge.source for edge in graph.edges if edge.kind == "child"}
        self._opened: set[str] = set()

    def lines(self) -> Iterator[str]:
        # Plans come before loose cards. What is left after them is on a circle, and has no top.
        tops = [key for key in self._labels if key not in self._needed]
        tops.sort(key=lambda key: key not in self._under)
        for key in (*tops, *sorted(self._labels, key=self._children.__contains__)):
            if key not in self._opened:
                yield from self._branch(key)

    def _branch(self, top: str) -> Iterator[str]:
        # A card, the words and the margin before it, the margin for those under it, and its depth.
        stack = [(top, "", "", "", 0)]
        while stack:
            key, words, margin, below, depth = stack.pop()
            line = margin + words + self._labels[key]
            under = self._under.get(key, ())
            if words and key in self._children:
                yield line
            elif key in self._opened:
                yield line + self._paint("  (see above)", "dim") * bool(under)
            else:
                self._opened.add(key)
                yield line + " ◀" * (key == self._focus)
                fork, stem = "└─ ", "   "
                for source, words in reversed(under):
                    if depth < _DEEPEST:
                        stack.append((source, words, below + fork, below + stem, depth + 1))
                    else:
                        stack.append(
                            (source, words, f"{below}{fork}({depth + 1}) ", below, depth + 1)
                        )
                    fork, stem = "├─ ", "│  "

    def _label(self, node: GraphNode) -> str:
        card, paint = node.card, self._paint
        if card is None:
            return safe_line(node.title)
        facts = paint(safe_line(standing(card)), _COLOURS[card.stage])
        if node.progress.total:
            facts += f", {node.progress.done}/{node.progress.total} closed"
        if card.stage != CLOSED and card.priority:
            facts += ", " + paint(f"!{card.priority}", "magenta")
        if card.stage != CLOSED and card.ties.assignees:
            facts += ", " + safe_line(", ".join(card.assignees))
        return f"{paint(safe_line(node.id), 'cyan')} {safe_line(node.title)} [{facts}]"
