"""All the documents at once: as a table that a file can keep, and as a graph."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from dibs.core.config import find_config
from dibs.core.errors import DibsError, FileError, InvalidInputError, shell_word
from dibs.core.paths import DiskPath, TreePath, is_inside, relative, upwards
from dibs.core.problems import Problem
from dibs.core.text import line_at
from dibs.formats import diagrams
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.formats.markdown import Fences, Span
from dibs.model.plan import Plan, command_line
from dibs.rfds import planning
from dibs.rfds.document import relinking
from dibs.rfds.document.additions import address
from dibs.rfds.document.relations import FORWARD, REVERSE, SUPERSEDES
from dibs.rfds.layout import Layout, join
from dibs.rfds.store import RfdStore
from dibs.rfds.values import Results, Rfd

OPENING, CLOSING = "<!-- dibs rfd index -->", "<!-- /dibs rfd index -->"


def table(rfds: Sequence[Rfd], noun: str, path: TreePath) -> str:
    """Its links lead from the file at `path`."""
    rows = [(noun, "Title", "State"), ("---",) * 3]
    for rfd in rfds:
        title = f"[{_cell(rfd.title)}]({address(rfd.path, path)})"
        rows.append((_cell(rfd.number), title, _cell(rfd.state or "")))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _cell(text: str) -> str:
    return re.sub(r"[][\\|<]", r"\\\g<0>", text)


def index(store: RfdStore, file: DiskPath | None) -> str:
    """The table and, given a file, also put it between that file's markers."""
    if file is None:
        layout = store.layout()
        return _table_of(store, layout, join(layout.folder, "README.md"))
    if not is_inside(file, store.home.root):
        raise InvalidInputError(f"{file} is outside {store.home.root}", "name a file inside it")
    path = relative(file, store.home.root)

    def make(plan: Plan) -> None:
        plan.report["table"] = made = _table_of(store, store.layout(), path)
        text = planning.read_clean(plan, path)
        refuse_conflict_markers(text, path)
        if place := _between_markers(text, path):
            text = text if _is_same(place.of(text), made) else place.replaced(text, f"\n{made}\n")
        else:
            text += "\n" * bool(text) + f"{OPENING}\n\n{made}\n{CLOSING}\n"
        planning.write_clean(plan, path, text)

    command = command_line("rfd", "index", "--write", path)
    return str(planning.run(store.home, command, make).report["table"])


def _table_of(store: RfdStore, layout: Layout, path: TreePath) -> str:
    rfds = store.scan(brief=True)
    # An index that silently lacked a document would be believed.
    if error := next((p for p in rfds.problems if p.severity == "error"), None):
        raise FileError(error.path, error.message, error.hint, error.line, error.code)
    return table(rfds, layout.noun, path)


def _between_markers(text: str, path: TreePath) -> Span | None:
    fences = Fences(text)
    lines = re.finditer(rf"(?m)^({OPENING}|{CLOSING})[ \t]*+\n", text)
    markers = [marker for marker in lines if marker.start() not in fences]
    if not markers:
        return None
    if [marker[1] for marker in markers] != [OPENING, CLOSING]:
        raise FileError(
            path,
            "has markers for the index that don't make one pair",
            f"keep one line {OPENING}, and one line {CLOSING} below it",
            line_at(text, markers[0].start()),
        )
    return Span(markers[0].end(), markers[1].start())


def _is_same(kept: str, made: str) -> bool:
    """A formatter may have padded the cells."""

    def unpadded(text: str) -> str:
        return re.sub(r"-{3,}+", "---", "".join(text.split()))

    return unpadded(kept) == unpadded(made)


def _is_under_our_settings(store: RfdStore, file: DiskPath) -> bool:
    """A subfolder with settings of its own has its own documents, and its own index of them."""
    root = store.home.root
    try:
        nearest = find_config([f for f in upwards(os.path.dirname(file)) if is_inside(f, root)])
    except DibsError:  # they are not ours, which have been read
        return False
    return (nearest.folder if nearest else root) == store.config.folder


def stale_indexes(store: RfdStore, layout: Layout) -> Iterator[Problem]:
    for path in relinking.files_holding(store.home, [OPENING], ["*.md"]):
        if not _is_under_our_settings(store, layout.absolute(path)):
            continue
        try:
            text = layout.read(path)
            place = _between_markers(text, path)
        except FileNotFoundError:
            continue
        except FileError as error:
            yield Problem("stale-index", "warning", path, error.line, error.cause, error.hint)
            continue
        if place and not _is_same(place.of(text), table(store.scan(brief=True), layout.noun, path)):
            message = f"the index of {layout.noun}s is out of date"
            hint = f"write it again: dibs rfd index --write {shell_word(path)}"
            line = line_at(text, place.start - 1)
            yield Problem("stale-index", "warning", path, line, message, hint)


@dataclass(frozen=True)
class RfdGraph:
    """Each edge leads from the document that supersedes, amends, extends or requires another."""

    nodes: tuple[Rfd, ...]
    #: A source's number, a target's, and the relation.
    edges: tuple[tuple[str, str, str], ...]
    problems: tuple[Problem, ...]

    def to_json(self) -> dict[str, Any]:
        keys = ("source", "target", "relation")
        edges = [dict(zip(keys, edge, strict=True)) for edge in self.edges]
        return {"nodes": [rfd.to_json() for rfd in self.nodes], "edges": edges}

    def to_mermaid(self) -> str:
        return self._drawn("mermaid")

    def to_dot(self) -> str:
        return self._drawn("dot")

    def _drawn(self, format: str) -> str:
        superseded = {target for _, target, relation in self.edges if relation == SUPERSEDES}
        nodes = [
            diagrams.Node(rfd.number, f"{rfd.label}: {rfd.title}", rfd.number in superseded)
            for rfd in self.nodes
        ]
        return diagrams.draw(format, nodes, [diagrams.Edge(*edge) for edge in self.edges])


def graph(rfds: Results[Rfd]) -> RfdGraph:
    numbers = {rfd.number for rfd in rfds}
    edges = (
        (rfd.number, other, relation)
        if relation in FORWARD
        else (other, rfd.number, REVERSE[relation])
        for rfd in rfds
        for relation, other in rfd.links
        if other in numbers
    )
    return RfdGraph(tuple(rfds), tuple(dict.fromkeys(edges)), tuple(rfds.problems))
