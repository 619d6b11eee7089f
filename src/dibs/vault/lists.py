"""Adding to and removing from a note's lists, in whichever way they are written."""

from collections.abc import Sequence
from typing import Any

from dibs.core.errors import InvalidInputError
from dibs.formats import dates
from dibs.formats.yaml.editor import Editor
from dibs.formats.yaml.scalars import Raw, typed
from dibs.formats.yaml.spelling import Bare
from dibs.vault import keys


def change_list(editor: Editor, name: str, key: str, add: Sequence[Any], remove: set[str]) -> None:
    """Add and remove items of the field `name`. The others stay as typed, even unusable ones."""
    raw = editor.values.get(key)
    items = keys.items_of(name, raw)

    def unwanted(item: Raw) -> bool:
        return keys.identity(name, item) in remove

    unneeded = {keys.identity(name, i) for i in items if keys.usable_item(name, i)} | remove
    added = {keys.identity(name, item): item for item in add}
    new = [item for known_as, item in added.items() if known_as not in unneeded]
    if not new and not any(map(unwanted, items)):
        return
    if isinstance(raw, dict) and not keys.usable_item(name, raw):
        raise InvalidInputError(f"{key} is not a list in this note", "correct it in an editor")
    if not isinstance(raw, str | dict):
        editor.edit_list(key, unwanted, new)
    elif name == "tags" and isinstance(raw, str) and raw.strip():
        kept = [part for part in raw.split(",") if part.strip() and not unwanted(part.strip())]
        editor.set(key, ", ".join(filter(None, [",".join(kept).strip(), *new])) or [])
    else:
        editor.set(key, [as_written(item) for item in items if item and not unwanted(item)] + new)


def as_written(item: Raw) -> Any:
    if type(item) is str and dates.is_day(item):
        return Bare(item)
    return str(item) if isinstance(item, str) else typed(item)
