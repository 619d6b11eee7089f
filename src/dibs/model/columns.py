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
#: Closed, but not completed. Settings take it in place of a stage.
CANCELLED: Final = "cancelled"
_QUEUES = "todo open ready new next notstarted none"
_NOT_YET = "backlog draft idea ideas someday later icebox deferred waiting blocked onhold"
_ACTIVE = "inprogress doing active started ongoing wip review inreview testing needstesting"
_DONE = "done complete completed closed finished shipped released resolved fixed archive archived"
_GIVEN_UP = (
    "cancelled canceled scrapped dropped abandoned rejected wontfix wontdo won'tfix won'tdo"
    " won\u2019tfix won\u2019tdo"
)
#: What each usual status means, folded.
USUAL_MEANINGS = {
    **dict.fromkeys(f"{_QUEUES} {_NOT_YET}".split(), OPEN),
    **dict.fromkeys(_ACTIVE.split(), ACTIVE),
    **dict.fromkeys(_DONE.split(), CLOSED),
    **dict.fromkeys(_GIVEN_UP.split(), CANCELLED),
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
    #: Whether its cards were closed without being done.
    is_cancelled: bool = False


def plain_word(name: str) -> str:
    """A name folded, and less what only adorns it: `✅ Done`, `3. Done` and `[[Done]]` are one."""
    word = fold(name)
    if not word.isascii():
        word = "".join(c for c in word if c.isascii() or c.isalnum() or c == "\u2019")
    return word.strip("[]#").lstrip("0123456789.)")


def usual_column(name: str, title: str | None = None) -> Column:
    """A column with the stage that its name, or else its title, usually means."""
    if (word := plain_word(name)) not in USUAL_MEANINGS:
        word = plain_word(title or "")
    column = staged(Column(name, title or name, OPEN), USUAL_MEANINGS.get(word, OPEN))
    return column._replace(is_queue=word in _QUEUES.split())


def staged(column: Column, meaning: str) -> Column:
    """`column` with a stage, or `cancelled`, that somebody has stated for it."""
    stage: Stage = next((stage for stage in STAGES if stage == meaning), CLOSED)
    is_queue = stage == OPEN and plain_word(column.name) not in _NOT_YET.split()
    return column._replace(stage=stage, is_queue=is_queue, is_cancelled=meaning == CANCELLED)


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
