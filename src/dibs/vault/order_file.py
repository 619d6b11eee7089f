"""A project's `.board.json`: for each column, the order of tasks whose positions tie.

Listed tasks come first among their ties, and the others follow by id.
"""

import json
from collections.abc import Mapping, Sequence

from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.paths import TreePath
from dibs.core.text import decode, encode_like, fold
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.model.merging import merge_items
from dibs.model.records import Merged, Sides
from dibs.vault.ids import composed
from dibs.vault.layout import VaultTree

Order = dict[str, list[str]]

_HINT = "correct it, or delete it: it holds only the order of cards"


class OrderFile:
    """As it was when this was made. Raises a FileError if it is broken."""

    def __init__(self, tree: VaultTree, path: TreePath) -> None:
        self._file = tree.absolute(path)
        self._data = files.read_if_present(self._file, tree.root)
        self._order = _parse(decode(self._data or b"", path), path)

    def places(self) -> dict[tuple[str, str], int]:
        """Each listed task's place, by its column's folded name and its id. All are below 0."""
        return {
            (fold(column), composed(task_id)): at - len(listed)
            for column, listed in self._order.items()
            for at, task_id in enumerate(listed)
        }

    def save(self, column: str, listed: Sequence[str]) -> None:
        """Give a column its list, and take those tasks off the others. The caller has the lock."""
        key = next((key for key in self._order if fold(key) == fold(column)), column)
        moved = set(listed)
        order = {k: [i for i in ids if i not in moved] for k, ids in self._order.items()}
        text = _render(order | {key: list(listed)})
        files.replace(self._file, encode_like(self._data or b"", text), seen=self._data)


def merge_orders(sides: Sides) -> Merged | None:
    """It never conflicts: at worst a card is in another place. None if a side is broken."""
    try:
        base, ours, theirs = (_parse(text, "") for text in (sides.base, sides.ours, sides.theirs))
    except FileError:
        return None
    merged = {}
    for key in ours | theirs:
        was, one, other = (side.get(key, []) for side in (base, ours, theirs))
        merged[key] = other if one == was else merge_items(was, one, other)
    return Merged(_render(merged), False, [])


def _parse(text: str, path: str) -> Order:
    refuse_conflict_markers(text, path)
    try:
        order = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        cause = f"is not valid JSON: {getattr(error, 'msg', 'it is nested too deeply')}"
        raise FileError(path, cause, _HINT, getattr(error, "lineno", None)) from None
    if not isinstance(order, dict) or not all(map(_is_list_of_ids, order.values())):
        raise FileError(path, "is not an object with a list of ids for each column", _HINT)
    return order


def _is_list_of_ids(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _render(order: Mapping[str, list[str]]) -> str:
    return json.dumps({key: ids for key, ids in order.items() if ids}, indent=2) + "\n"
