"""What other lines of work say of a card."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from dibs.core.paths import DiskPath
from dibs.model.columns import ACTIVE, CLOSED, Column

#: The column that boards give to cards that are closed on a line of work, and not on the base.
AWAITING_MERGE = Column("awaiting-merge", "Awaiting merge", ACTIVE)


class Elsewhere(NamedTuple):
    """What one line of work has done to a card. `author` and `time` are of its latest change."""

    #: None for a detached worktree.
    branch: str | None
    worktree: DiskPath | None
    change: Literal["added", "changed", "deleted"]
    #: The card's column on that line; None if it is deleted there.
    column: str | None
    author: str
    time: str

    @property
    def place(self) -> str:
        return self.branch or str(self.worktree)

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


class OnLines(NamedTuple):
    """What a card that was read with `all_branches` has beside its fields."""

    elsewhere: tuple[Elsewhere, ...] = ()
    awaiting_merge: bool = False
    #: Whether this worktree has a file for it.
    is_here: bool = True

    def values(self, key: str) -> tuple[str, ...]:
        """For filters and lanes. `key` is folded."""
        if key == "awaitingmerge":
            return (str(self.awaiting_merge).lower(),)
        return tuple(each.place for each in self.elsewhere) if key == "elsewhere" else ()

    def to_json(self) -> dict[str, Any]:
        elsewhere = [each.to_json() for each in self.elsewhere]
        return {"elsewhere": elsewhere, "awaiting_merge": self.awaiting_merge}


def with_awaiting_merge(columns: Sequence[Column]) -> list[Column]:
    """It stands before the first closed column, unless the team has one of that name."""
    if any(column.name == AWAITING_MERGE.name for column in columns):
        return list(columns)
    at = next((n for n, column in enumerate(columns) if column.stage == CLOSED), len(columns))
    return [*columns[:at], AWAITING_MERGE, *columns[at:]]
