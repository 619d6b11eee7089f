"""How to put a task at a place in its column without changing any other note."""

from collections.abc import Sequence
from typing import NamedTuple

STEP = 1000.0


class Rank(NamedTuple):
    """A task as its column sorts it."""

    position: float
    #: Below 0 if `.board.json` lists it, and else 0.
    listed: int
    id: str


def placed(column: Sequence[Rank], at: int, task: Rank) -> tuple[float, list[str] | None]:
    """The position that puts `task` before `column[at]`.

    Where ties leave no room, the second value has the ids that `.board.json` must list.
    """
    below, above = column[at - 1] if at else None, column[at] if at < len(column) else None
    ties = [neighbour.position for neighbour in (below, above) if neighbour]
    room = _between(below and below.position, above and above.position)
    for position in (task.position, *([room] if room else []), *ties):
        rank = task._replace(position=position)
        if (not below or below < rank) and (not above or rank < above):
            return position, None
    order = [*column[:at], task._replace(position=ties[0], listed=-1), *column[at:]]
    ahead = {rank for rank in column[:at] if rank.position == ties[0]}
    return ties[0], [rank.id for rank in order if rank.listed or rank in ahead]


def _between(below: float | None, above: float | None) -> float | None:
    """A position strictly between two others, if there is room."""
    if below is not None:
        low, high = below, below + 2 * STEP if above is None else above
    elif above is not None:
        low, high = max(above - 2 * STEP, 0) if above > 2 else above - 2 * STEP, above
    else:
        low, high = 0, 2 * STEP
    step = (high - low) / 2
    if not 1e-6 < step < 1e300:
        return None
    digits = 0 if step >= 4 else 3 if step >= 0.01 else 8
    # A position of 0 reads as the default, so it is never given.
    middle = round(low + step, digits) or step / 4
    return middle if low < middle < high else None
