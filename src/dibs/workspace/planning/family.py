"""A card's parent, children and dependants, and a list nested by parent."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from dibs.model.board import Board
from dibs.model.card import Card, Relative
from dibs.model.columns import CLOSED
from dibs.model.relations import Relations
from dibs.workspace.planning.finder import Finder


class Progress(NamedTuple):
    """How many of a card's children are closed, for whatever reason."""

    done: int
    total: int

    @classmethod
    def of(cls, children: Sequence[Card | Relative]) -> "Progress":
        return cls(sum(child.stage == CLOSED for child in children), len(children))

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


@dataclass(frozen=True)
class Related:
    """The cards around one card. Its own `blockers` are on the card."""

    parent: Relative | None
    children: tuple[Relative, ...]
    #: Those that come after it, or after a duplicate of it.
    blocks: tuple[Relative, ...]

    @property
    def progress(self) -> Progress:
        return Progress.of(self.children)

    def to_json(self) -> dict[str, Any]:
        return {
            "children": [each.to_json() for each in self.children],
            "blocks": [each.to_json() for each in self.blocks],
            "progress": self.progress.to_json(),
        }


class TreeRow(NamedTuple):
    """A card in a nested list. One with no parent in that list is at depth 0."""

    card: Card
    depth: int

    def to_json(self) -> dict[str, Any]:
        return {**self.card.to_json(), "depth": self.depth}


def related(board: Board, card: Card) -> Related:
    near = Relations([*board.naming([card]), card])
    # What waits on one of its duplicates doesn't name the card.
    if any(near.original(other.id) == card.id for other in near.cards if other.duplicate_of):
        near = Relations(board.scan())
    parent = Finder(board)(card.parent)
    return Related(
        Relative.of(parent) if parent else None,
        tuple(map(Relative.of, near.children(card))),
        tuple(map(Relative.of, near.blocks(card))),
    )


def by_project(cards: Iterable[Card]) -> dict[str, list[Card]]:
    projects: dict[str, list[Card]] = {}
    for project, run in groupby(cards, lambda card: card.project):
        projects.setdefault(project, []).extend(run)
    return projects


def nested(cards: Iterable[Card]) -> Iterator[TreeRow]:
    """Each card once, followed by its children. Siblings keep their order."""
    for relations in map(Relations, by_project(cards).values()):
        seen: set[str] = set()
        tops = [card for card in relations.cards if not relations.parent(card)]
        # Parents that go in a circle have no top, so the circle is cut where it is first met.
        for top in (*tops, *relations.cards):
            stack = [TreeRow(top, 0)] if top.path not in seen else []
            while stack:
                row = stack.pop()
                if row.card.path not in seen:
                    seen.add(row.card.path)
                    yield row
                    if children := relations.children(row.card):
                        stack += [TreeRow(child, row.depth + 1) for child in reversed(children)]
