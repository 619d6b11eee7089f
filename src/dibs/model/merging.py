"""Three-way rules that every kind of record shares."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from dibs.model.records import Gist

Item = TypeVar("Item")

_SAME_RECORD_SIMILARITY = 0.2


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
    return _letters(one.title) == _letters(other.title)


def same_record(one: Gist, other: Gist) -> bool:
    """Whether two versions that share an id are one record, rather than a clash."""
    if not same_title(one, other):
        return False
    ours, theirs = _trigrams(one.description), _trigrams(other.description)
    if not ours or not theirs:
        return True
    return len(ours & theirs) / len(ours | theirs) >= _SAME_RECORD_SIMILARITY


def _letters(title: str) -> str:
    # Titles with no letters at all, such as two different emoji, must not be equal.
    return "".join(filter(str.isalnum, title.casefold())) or title


def _trigrams(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.casefold())
    return {tuple(words[n : n + 3]) for n in range(max(len(words) - 2, 1))} if words else set()
