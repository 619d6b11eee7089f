"""A plan as nodes and edges: what is part of what, and what waits on what."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from dibs.core.problems import Problem
from dibs.formats import diagrams
from dibs.model.card import Card, Listing, standing
from dibs.model.columns import CLOSED
from dibs.model.relations import Relations
from dibs.workspace.planning.family import Progress, by_project


class GraphNode(NamedTuple):
    """A card or, with no `card`, a blocker that is free text or an id that isn't here."""

    #: The card's id. In a graph of several projects, its project and a slash come first.
    id: str
    title: str
    card: Card | None
    #: Counts all its children, in the graph or not.
    progress: Progress

    def to_json(self) -> dict[str, Any]:
        card = self.card
        return {
            "id": self.id,
            "title": self.title,
            "column": card and card.column,
            "stage": card and card.stage,
            "resolution": card and card.resolution,
            "progress": self.progress.to_json(),
        }


class GraphEdge(NamedTuple):
    """`source` comes first: it `blocks` the target, or is a `child` of it."""

    source: str
    target: str
    kind: Literal["blocks", "child"]

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


@dataclass(frozen=True)
class Graph:
    """Nodes are in board order. Hand-made circles are kept, so edges may go in one."""

    nodes: tuple[GraphNode, ...]
    edges: tuple[GraphEdge, ...]
    #: Files that couldn't be read, and so aren't drawn.
    problems: tuple[Problem, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "nodes": [node.to_json() for node in self.nodes],
            "edges": [edge.to_json() for edge in self.edges],
        }

    def to_mermaid(self) -> str:
        return diagrams.mermaid(*self._diagram())

    def to_dot(self) -> str:
        return diagrams.dot(*self._diagram())

    def _diagram(self) -> tuple[Iterator[diagrams.Node], Iterator[diagrams.Edge]]:
        edges = (
            diagrams.Edge(source, target, *(("part of", True) if kind == "child" else ("", False)))
            for source, target, kind in self.edges
        )
        return map(_drawn, self.nodes), edges


def _drawn(node: GraphNode) -> diagrams.Node:
    if node.card is None:
        return diagrams.Node(node.id, node.title)
    label = f"{node.id} {node.title} ({standing(node.card)})"
    return diagrams.Node(node.id, label, node.card.stage == CLOSED)


#: Names the nodes to draw from one board: ids, and blockers that are no card.
Choice = Callable[[Relations], Iterable[str]]
_NO_CHILDREN = Progress(0, 0)


def _open_work(relations: Relations) -> Iterable[str]:
    """The open cards, all that they need, and their parents."""
    cards = [card for card in relations.cards if card.stage != CLOSED]
    ids = {card.id for card in cards}
    leaning = (
        card for card in cards if card.blocked_by or card.blocked or relations.children(card)
    )
    others = {name for card in leaning for name in _needs(relations, card)} - ids
    parents = filter(None, map(relations.find, {card.ties.parent for card in cards}))
    return {*_reach(relations, others, _needs, ids), *(parent.id for parent in parents)}


def _around(card: Card) -> Choice:
    """A card, all that it needs, and all that needs it."""

    def choose(relations: Relations) -> Iterable[str]:
        # Its ancestors' blockers hold it back too.
        above = (name for each in relations.ancestors(card) for name in relations.blockers(each))
        below = _reach(relations, [card.id, *above], _needs)
        return below | _reach(relations, [card.id], _needed_by)

    return choose


def _just(cards: Sequence[Card]) -> Choice:
    """These cards, and what each of them still waits on."""

    def choose(relations: Relations) -> Iterable[str]:
        project = relations.cards[0].project if relations.cards else None
        own = [card for card in cards if card.project == project]
        return {name for card in own for name in (card.id, *relations.waiting_on(card))}

    return choose


def graph(listing: Listing, card: Card | None, cards: Iterable[Card] | None) -> Graph:
    """`listing` has every card of each board that is drawn."""
    choose = _around(card) if card else _open_work if cards is None else _just(list(cards))
    boards = by_project(listing)
    nodes: list[GraphNode] = []
    edges: list[GraphEdge] = []
    for project, cards in boards.items():
        relations, prefix = Relations(cards), f"{project}/" if len(boards) > 1 else ""
        chosen = set(choose(relations))
        others: dict[str, None] = {}
        for card in cards:
            if card.id not in chosen or relations.find(card.id) is not card:
                continue
            key, children = prefix + card.id, relations.children(card)
            progress = Progress.of(children) if children else _NO_CHILDREN
            nodes.append(GraphNode(key, card.title, card, progress))
            if (parent := relations.parent(card)) and parent.id in chosen:
                edges.append(GraphEdge(key, prefix + parent.id, "child"))
            for name in relations.blockers(card):
                if name in chosen:
                    edges.append(GraphEdge(prefix + name, key, "blocks"))
                    if not relations.find(name):
                        others[name] = None
        nodes += (GraphNode(prefix + name, name, None, _NO_CHILDREN) for name in others)
    return Graph(tuple(nodes), tuple(edges), tuple(listing.problems))


def _needs(relations: Relations, card: Card) -> list[str]:
    return relations.blockers(card) + [child.id for child in relations.children(card)]


def _needed_by(relations: Relations, card: Card) -> list[str]:
    return [each.id for each in (relations.parent(card), *relations.blocks(card)) if each]


def _reach(
    relations: Relations,
    starts: Iterable[str],
    step: Callable[[Relations, Card], list[str]],
    known: Iterable[str] = (),
) -> set[str]:
    """All that steps lead to from `starts`, with `known`, from which no step is taken."""
    waiting = list(starts)
    found = {*waiting, *known}
    while waiting:
        card = relations.find(waiting.pop())
        for name in step(relations, card) if card else ():
            if name not in found:
                found.add(name)
                waiting.append(name)
    return found
