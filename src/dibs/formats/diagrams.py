"""Nodes and edges as Mermaid or Graphviz's dot. Every label stays text, whatever it holds."""

import re
from collections.abc import Iterable
from typing import NamedTuple

FORMATS = ("mermaid", "dot")


class Node(NamedTuple):
    id: str
    label: str
    #: Drawn faintly, as what is closed or superseded is.
    faint: bool = False


class Edge(NamedTuple):
    """An arrow between the ids of two nodes."""

    source: str
    target: str
    label: str = ""
    dashed: bool = False


def draw(format: str, nodes: Iterable[Node], edges: Iterable[Edge]) -> str:
    """`format` is one of `FORMATS`."""
    return {"mermaid": mermaid, "dot": dot}[format](nodes, edges)


def mermaid(nodes: Iterable[Node], edges: Iterable[Edge]) -> str:
    # An id may be a word of Mermaid's own, such as `end`, so nodes are numbered instead.
    by_id = {node.id: node for node in nodes}
    names = {key: f"n{number}" for number, key in enumerate(by_id, 1)}
    lines = [f"{names[key]}[{_mermaid_text(node.label)}]" for key, node in by_id.items()]
    for edge in edges:
        label = f"|{_mermaid_text(edge.label)}|" if edge.label else ""
        arrow = "-.->" if edge.dashed else "-->"
        lines.append(f"{names[edge.source]} {arrow}{label} {names[edge.target]}")
    if faint := ",".join(names[key] for key, node in by_id.items() if node.faint):
        lines += ["classDef faint opacity:0.5", f"class {faint} faint"]
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def dot(nodes: Iterable[Node], edges: Iterable[Edge]) -> str:
    lines = ["rankdir=LR", "node [shape=box]"]
    for node in nodes:
        style = ", color=gray, fontcolor=gray" if node.faint else ""
        lines.append(f"{_dot_text(node.id)} [label={_dot_text(node.label)}{style}]")
    for edge in edges:
        given = [f"label={_dot_text(edge.label)}"] * bool(edge.label)
        given += ["style=dashed"] * edge.dashed
        style = f" [{', '.join(given)}]" if given else ""
        lines.append(f"{_dot_text(edge.source)} -> {_dot_text(edge.target)}{style}")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _mermaid_text(text: str) -> str:
    """Inside quotes, Mermaid still reads HTML, Markdown, icons, maths and directives."""
    plain = re.sub(r"""["#$%&*:;<>\[\\\]_`|~]""", lambda sign: f"#{ord(sign[0])};", _line(text))
    return f'"{plain or " "}"'


def _dot_text(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", _line(text)).replace("&", "&amp;") + '"'


def _line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)
