"""The columns and kinds that a folder's tickets may have: the format's, and a team's own."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from dibs.core.errors import InvalidInputError
from dibs.core.text import fold, typed_line
from dibs.model.columns import (
    CANCELLED,
    CLOSED,
    DONE,
    IN_PROGRESS,
    STAGES,
    TODO,
    Column,
    staged,
    usual_column,
)
from dibs.model.ties import DUPLICATE, WONT_FIX, resolution_named

_COLUMNS = (
    usual_column(TODO, "Todo"),
    usual_column(IN_PROGRESS, "In Progress"),
    usual_column(DONE, "Done"),
)
KINDS = ("bug", "feature", "chore")


class Scheme:
    """From the `[tickets]` table. Each own column stands after the built-in one of its stage."""

    def __init__(self, settings: Mapping[str, Any] = {}) -> None:
        own = [_own_column(**each) for each in settings.get("columns", ())]
        self.columns = sorted([*_COLUMNS, *own], key=lambda column: STAGES.index(column.stage))
        own_kinds = (typed_line(kind, "kind").lower() for kind in settings.get("kinds", ()))
        self.kinds = tuple(dict.fromkeys(filter(None, (*KINDS, *own_kinds))))
        by_name: dict[str, Column] = {}
        for column in [*_COLUMNS, *own]:
            if by_name.setdefault(fold(column.name), column) is not column:
                raise InvalidInputError(
                    f"the settings add the column {column.title!r}, and there is one of that name",
                    "rename it, or take it out of `columns` under [tickets]",
                )
        self.column_named = lru_cache(256)(lambda status: by_name.get(fold(status or "")))

    def column_for(self, status: str | None) -> Column:
        """A ticket whose status can't be read stands in the first."""
        return self.column_named(status) or self.columns[0]

    def expected(self, key: str, value: str) -> str | None:
        """What a status or a kind should be, if `value` isn't that."""
        if key == "status" and not self.column_named(value):
            return _either([column.title for column in self.columns])
        if key == "kind" and value.lower() not in self.kinds:
            return _either([kind.title() for kind in self.kinds])
        return None


def _own_column(name: str = "", stage: str = "") -> Column:
    title = typed_line(name, "column's name")
    if not fold(title) or not stage or "," in title:
        raise InvalidInputError(
            f"the settings have the column {name!r}, which needs a stage and a name with no comma",
            'under [tickets], write it as {name = "In Review", stage = "active"}',
        )
    column = usual_column("-".join(title.lower().split()), title)
    is_given_up = column.is_cancelled or resolution_named(title) in (WONT_FIX, DUPLICATE)
    return staged(column, CANCELLED if stage == CLOSED and is_given_up else stage)


def _either(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}"


#: What jp has, and a folder with no settings.
USUAL = Scheme()
