"""Cards that wait for each other, so that none of them can ever be finished."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from dibs.core.errors import shell_word
from dibs.model.card import Card
from dibs.model.columns import CLOSED
from dibs.model.relations import Relations

Node = TypeVar("Node", bound=Hashable)

_MOST_NAMED = 8
#: A card's id, and whether its end is meant rather than its start.
_Moment = tuple[str, bool]


def cycles(starts: Iterable[Node], after: Callable[[Node], Iterable[Node]]) -> Iterator[list[Node]]:
    """Cycles that share no node. A loop, since chains can be longer than Python's stack."""
    visited: set[Node] = set()
    for start in starts:
        trail: dict[Node, Iterator[Node]] = {}
        if start not in visited:
            trail[start] = iter(after(start))
        # A list too, since a dict that shrinks at its end is slow to find its last key.
        stack = list(trail)
        while stack:
            visited.add(stack[-1])
            node = next(trail[stack[-1]], None)
            if node is None:
                del trail[stack.pop()]
            elif node in trail:
                at = stack.index(node)
                yield stack[at:]
                while len(stack) > at:
                    del trail[stack.pop()]
            elif node not in visited:
                trail[node] = iter(after(node))
                stack.append(node)


class Waits:
    """A card starts after its blockers end and its parent starts, and ends after its children."""

    def __init__(self, relations: Relations) -> None:
        self._relations = relations

    def circles(self) -> Iterator[list[str]]:
        """The ids on each of some circles. If there is any circle, there is one here."""
        waiting = (c for c in self._relations.cards if c.blocked_by and c.stage != CLOSED)
        return map(_ids, cycles(((card.id, False) for card in waiting), self._before))

    def lead_to_a_circle(self, card_ids: Iterable[str]) -> bool:
        """One walk for all of them, where `circle_through` takes one for each."""
        return any(cycles(((card_id, True) for card_id in card_ids), self._before))

    def circle_through(self, card_id: str) -> list[str]:
        """The ids on a shortest circle that a card is on, starting with its own, or none."""
        return self._way_back((card_id, False)) or self._way_back((card_id, True))

    def _way_back(self, start: _Moment) -> list[str]:
        came_from: dict[_Moment, _Moment] = {}
        queue = deque([start])
        while queue and start not in came_from:
            moment = queue.popleft()
            for earlier in self._before(moment):
                if earlier not in came_from:
                    came_from[earlier] = moment
                    queue.append(earlier)
        way = [came_from[start]] if start in came_from else []
        while way and way[-1] != start:
            way.append(came_from[way[-1]])
        return _ids(reversed(way))

    def _before(self, moment: _Moment) -> list[_Moment]:
        relations, (card_id, is_end) = self._relations, moment
        card = relations.find(card_id)
        if card is None or card.stage == CLOSED:
            return []
        if is_end:
            return [(card_id, False), *((child.id, True) for child in relations.children(card))]
        parent: Card | None = relations.parent(card)
        above = [(parent.id, False)] if parent else []
        return [*((name, True) for name in relations.blockers(card)), *above]


def _ids(moments: Iterable[_Moment]) -> list[str]:
    return list(dict.fromkeys(card_id for card_id, _ in moments))


def spelt_out(circle: list[str]) -> str:
    """`a -> b -> a`, without the middle of a long one."""
    if circle[_MOST_NAMED:]:
        circle = [*circle[:3], f"({len(circle) - 5:,} more)", *circle[-2:]]
    return " -> ".join([*circle, circle[0]])


def freeing_hint(card_id: str) -> str:
    return f"see why, then use --unblock or --parent none: dibs graph {shell_word(card_id)}"
