"""What a project's cards wait on, and are part of, once their links have been followed."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from dibs.core.paths import TreePath
from dibs.model.card import AnyCard, Card, copy_with
from dibs.vault.keys import Reference
from dibs.vault.targets import Targets
from dibs.vault.task import Task


class Links(NamedTuple):
    """The notes that one task names."""

    blockers: Sequence[Reference] = ()
    parent: Sequence[Reference] = ()

    @classmethod
    def of(cls, task: Task) -> "Links":
        return cls(task.references("blocked_by"), task.references("parent"))


class Waiting:
    """`card_at` gives the card of any note in the vault, as its own file has it."""

    def __init__(
        self,
        targets: Targets,
        card_at: Callable[[TreePath], Card | None],
        blocked_by_others: Mapping[TreePath, Sequence[str]],
    ) -> None:
        self.targets = targets
        self.blocked_by_others = blocked_by_others
        self._card_at = card_at
        self._found: dict[str, Card | None] = {}

    def find(self, name: str) -> Card | None:
        if name not in self._found:
            path = self.targets.path_named(name)
            self._found[name] = self._card_at(path) if path else None
        return self._found[name]

    def named(self, card: AnyCard, links: Links) -> AnyCard:
        """The card, calling its blockers and its parent by names that `find` knows."""
        names = map(self.targets.name_of, links.blockers)
        blocked_by = tuple(dict.fromkeys((*names, *self.blocked_by_others.get(card.path, ()))))
        ties = card.ties
        if ties.parent and len(links.parent) == 1:
            ties = ties._replace(parent=self.targets.name_of(links.parent[0]))
        if (blocked_by, ties) == (card.blocked_by, card.ties):
            return card
        return copy_with(card, blocked_by=blocked_by, ties=ties)
