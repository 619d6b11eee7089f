"""A board's columns, and the stage of work that each stands for."""

from collections.abc import Iterable, Sequence
from typing import Final, Literal, NamedTuple

from dibs.core.errors import InvalidInputError
from dibs.core.text import fold

Stage = Literal["open", "active", "closed"]
OPEN: Final = "open"
ACTIVE: Final = "active"
CLOSED: Final = "closed"
#: In the order that work goes through them.
STAGES: tuple[Stage, ...] = (OPEN, ACTIVE, CLOSED)

TODO, IN_PROGRESS, DONE = "todo", "in-progress", "done"
_MAIN_COLUMNS = {OPEN: TODO, ACTIVE: IN_PROGRESS, CLOSED: DONE}
_USUAL_STAGES: dict[str, Stage] = {
    "backlog": OPEN,
    "todo": OPEN,
    "inprogress": ACTIVE,
    "done": CLOSED,
    "archive": CLOSED,
}


class Column(NamedTuple):
    name: str
    title: str
    stage: Stage
    #: Whether `next` takes work from it. A backlog is open too, but is not to be started yet.
    is_queue: bool = False
    limit: int | None = None
    color: str | None = None
    subtitle: str = ""


def usual_column(name: str, title: str | None = None) -> Column:
    """A column with the stage that its name, or else its title, usually means."""
    word = fold(name) if fold(name) in _USUAL_STAGES else fold(title or "")
    return Column(name, title or name, _USUAL_STAGES.get(word, OPEN), is_queue=word == TODO)


def find_column(columns: Sequence[Column], status: str) -> Column | None:
    """The column that `status` names, by name or title, ignoring case, spaces, `-` and `_`."""
    wanted = fold(status)
    by_name = (column for column in columns if fold(column.name) == wanted)
    by_title = (column for column in columns if fold(column.title) == wanted)
    return next(by_name, None) or next(by_title, None)


def column_for(columns: Sequence[Column], status: str) -> Column:
    """The column that a status stands in: a declared one, or else one of its own."""
    return find_column(columns, status) or usual_column(status)


def with_undeclared(columns: Sequence[Column], names: Iterable[str]) -> list[Column]:
    """The declared columns, then those of `names` that tasks have made for themselves."""
    declared = {column.name for column in columns}
    return [*columns, *(usual_column(n) for n in dict.fromkeys(names) if n not in declared)]


def require_column(columns: Sequence[Column], status: str) -> Column:
    column = find_column(columns, status)
    if column is None:
        names = ", ".join(dict.fromkeys(column.name for column in columns))
        raise InvalidInputError(f"there is no column {status!r}", f"use one of: {names}")
    return column


def main_column(columns: Sequence[Column], stage: Stage) -> Column:
    """Where `reopen`, `start` or `close` puts a card."""
    usual = _MAIN_COLUMNS[stage]
    of_stage = (column for column in columns if column.stage == stage)
    return find_column(columns, usual) or next(of_stage, None) or require_column(columns, usual)
