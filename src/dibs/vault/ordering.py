"""The positions that put a task at a place in its column, changing as few others as possible."""

from collections.abc import Collection, Sequence
from itertools import pairwise

STEP = 1000.0

#: A task as its column sorts it: position, then id.
Rank = tuple[float, str]


def positions_for(
    column: Sequence[Rank], at: int, task: Rank, fixed: Collection[int] = ()
) -> list[tuple[int | None, float]]:
    """New positions that put `task` before `column[at]`, each with an index in `column`, or None
    for the task. Written in this order, they keep the others in order at every step.

    The indexes in `fixed` get one only if there is no other way.
    """

    def fits(position: float) -> bool:
        rank = (position, task[1])
        return (at == 0 or column[at - 1] < rank) and (at == len(column) or rank < column[at])

    def between(low: int, high: int) -> list[float] | None:
        below = column[low - 1][0] if low else None
        above = column[high][0] if high < len(column) else None
        return _spread(below, above, high - low + 1)

    if fits(task[0]):
        return []
    if alone := between(at, at):
        return [(None, alone[0])]
    for neighbour in column[max(at - 1, 0) : at + 1]:
        if fits(neighbour[0]):
            return [(None, neighbour[0])]
    room_above = min((index for index in fixed if index >= at), default=len(column)) - at
    room_below = at - 1 - max((index for index in fixed if index < at), default=-1)
    for count in range(1, len(column) + 1):
        if count <= room_above and (spread := between(at, at + count)):
            return list(zip([None, *range(at, at + count)], spread, strict=True))[::-1]
        if count <= room_below and (spread := between(at - count, at)):
            return list(zip([*range(at - count, at), None], spread, strict=True))
    everyone = [*range(at), None, *range(at, len(column))]
    return [(index, STEP * n) for n, index in enumerate(everyone, 1)]


def _spread(below: float | None, above: float | None, count: int) -> list[float] | None:
    """`count` rising positions strictly between two others, if there is room."""
    if below is not None:
        low, high = below, below + STEP * (count + 1) if above is None else above
    elif above is not None:
        low, high = above - STEP * (count + 1), above
        if above > count + 1:
            low = max(low, 0)
    else:
        low, high = 0, STEP * (count + 1)
    step = (high - low) / (count + 1)
    if not 1e-6 < step < 1e300:
        return None
    digits = 0 if step >= 4 else 3 if step >= 0.01 else 8
    # A position of 0 reads as the default, so it is never given.
    spread = [round(low + step * n, digits) or step / 4 for n in range(1, count + 1)]
    return spread if all(a < b for a, b in pairwise([low, *spread, high])) else None
