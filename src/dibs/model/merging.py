"""Three-way rules that every kind of record shares."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from dibs.formats import dates
from dibs.model.columns import STAGES, Column, find_column
from dibs.model.fields import Field
from dibs.model.records import Gist
from dibs.model.value_types import TIME

Item = TypeVar("Item")

_SAME_RECORD_SIMILARITY = 0.2


def winner(field: Field, ours: Any, theirs: Any, columns: Sequence[Column]) -> Any:
    """Which of two values, as their files have them, the field's rule keeps, or None for neither.

    The answer is the same whichever way the merge runs.
    """
    if field.merge in ("agree", "items"):
        return None
    try:
        mine, other = (_rank(field, value, columns) for value in (ours, theirs))
    except ValueError:  # it may be somebody's own words, which no rule may drop
        return None
    if mine == other:
        return None if field.merge == "furthest stage" else min(ours, theirs, key=str)
    return ours if (mine < other) == (field.merge == "lowest") else theirs


def _rank(field: Field, raw: Any, columns: Sequence[Column]) -> Any:
    value = field.type.read(raw)
    if field.merge == "furthest stage":
        column = find_column(columns, value)
        value = STAGES.index(column.stage) if column else None
    elif field.type.choices:
        value = field.type.choices.index(value)
    elif field.type.name == TIME.name:
        value = dates.moment(value)
    if value is None:
        raise ValueError(raw)
    return value


def merge_items(
    base: Sequence[Item],
    ours: Sequence[Item],
    theirs: Sequence[Item],
    key: Callable[[Item], Hashable] = lambda item: item,
) -> list[Item]:
    """Both sides' additions and removals, in our order and then theirs.

    An item that only they have spelled anew gets their spelling.
    """
    kept = set(map(key, ours)) & set(map(key, theirs))
    before = {key(item): item for item in base}
    removed = before.keys() - kept
    merged: dict[Hashable, Item] = {}
    for item in (*ours, *theirs):
        name = key(item)
        if name not in removed and merged.get(name) in (None, before.get(name)):
            merged[name] = item
    return list(merged.values())


def items_disagree(
    base: Sequence[Item],
    ours: Sequence[Item],
    theirs: Sequence[Item],
    key: Callable[[Item], Hashable],
) -> bool:
    """Whether one item was changed in two ways, or changed by one side and removed by the other."""
    before, mine, others = ({key(item): item for item in side} for side in (base, ours, theirs))
    return any(len({before.get(k), mine.get(k), others.get(k)}) == 3 for k in mine | others)


def same_title(one: Gist, other: Gist) -> bool:
    """Equal in their letters and digits."""
    return title_letters(one.title) == title_letters(other.title)


def same_record(one: Gist, other: Gist) -> bool:
    """Whether two versions that share an id are one record, rather than a clash."""
    if not same_title(one, other):
        return False
    ours, theirs = _trigrams(one.description), _trigrams(other.description)
    if not ours or not theirs:
        return True
    return len(ours & theirs) / len(ours | theirs) >= _SAME_RECORD_SIMILARITY


def title_letters(title: str) -> str:
    # Titles with no letters at all, such as two different emoji, must not be equal.
    return "".join(filter(str.isalnum, title.casefold())) or title


def _trigrams(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return {tuple(words[n : n + 3]) for n in range(max(len(words) - 2, 1))} if words else set()
