"""A patch, checked and turned into edits of a note's text."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from dibs.core.clock import stamp
from dibs.core.errors import FileError, InvalidInputError
from dibs.core.text import fold, typed_line, typed_text, typed_title
from dibs.formats.yaml.editor import Editor
from dibs.formats.yaml.scalars import Raw
from dibs.formats.yaml.spelling import block, json_value
from dibs.model import value_types
from dibs.model.board import Patch
from dibs.vault import keys
from dibs.vault.ids import composed
from dibs.vault.task import due_keyword

_MAX_KEY_LENGTH = 200
_BY_FOLDED_NAME = {
    **{fold(key): field.name for key, field in keys.BY_KEY.items()},
    **{fold(name): name for name in (*keys.BY_NAME, "project_id", "type")},
}
_FIXED = {
    "id": "an id is final; to repair a clash: dibs refresh PATH",
    "type": "change it in an editor, if you must",
    "project_id": "move the task instead: dibs edit ID --to-project NAME",
}


def lift_fields(patch: Patch) -> Patch:
    """`patch` with a status or title among its fields moved up, where it gets checked."""
    rest = dict(patch.fields)
    for key, value in patch.fields.items():
        name = key if key in ("title", "status") else _BY_FOLDED_NAME.get(fold(key))
        if name in ("title", "status") and value is not None:
            text = _checked(name, value_types.line, rest.pop(key))
            patch = patch._replace(title=text) if name == "title" else patch._replace(status=text)
    return patch._replace(fields=rest)


def new_note(task_id: str, patch: Patch, position: float, now: datetime) -> str:
    head = {
        "type": "task",
        "id": task_id,
        "title": typed_title(patch.title or ""),
        "status": patch.status,
        "position": short_number(position),
        "created_at": stamp(now),
    }
    editor = Editor(f"---\n{block(head)}---\n")
    given = {key: value for key, value in patch.fields.items() if value not in (None, [], ())}
    apply_patch(editor, patch._replace(fields=given))
    return editor.text


def apply_patch(editor: Editor, patch: Patch) -> None:
    """Make the edits. The caller has checked the status against the columns."""
    if patch.title is not None:
        _set_known(editor, "title", typed_title(patch.title), value_types.line)
    if patch.status is not None:
        listed = isinstance(editor.values.get("status"), list)
        editor.set(spelling_in(editor, "status"), [patch.status] if listed else patch.status)
    for key, value in patch.fields.items():
        _set_field(editor, key, value)
    if patch.add_tags or patch.remove_tags:
        unwanted = {composed(tag.strip().lstrip("#").lower()) for tag in _split(patch.remove_tags)}
        change_list(editor, "tags", _checked_items("tags", _split(patch.add_tags)), unwanted)
    if patch.body is not None:
        editor.set_body(typed_text(patch.body, "body"))


def touch(editor: Editor, now: datetime) -> None:
    """Refresh `updated_at`, but never add it: then any two edits would conflict in git."""
    for key in keys.spellings("updated_at"):
        if key in editor.values:
            editor.set(key, stamp(now))


def spelling_in(editor: Editor, key: str) -> str:
    """The name under which the note has `key`, which may be an older one."""
    names = keys.spellings(key)
    present = [name for name in names if name in editor.values]
    return next((name for name in present if editor.values[name]), (*present, *names)[0])


def short_number(value: float) -> float:
    return int(value) if value == int(value) and abs(value) < 1e15 else value


def change_list(editor: Editor, key: str, add: Sequence[str], remove: set[str]) -> None:
    """Add and remove items. The others stay as they were typed, even those that can't be used."""
    raw = editor.values.get(key)
    items = keys.items_of(key, raw)

    def unwanted(item: Raw) -> bool:
        return (keys.usable_item(key, item) or str(item).lower()) in remove

    present = {keys.usable_item(key, item) for item in items}
    new = [item for item in dict.fromkeys(add) if item not in present and item not in remove]
    if not new and not any(map(unwanted, items)):
        return
    if isinstance(raw, dict):
        raise InvalidInputError(f"{key} is not a list in this note", "correct it in an editor")
    if not isinstance(raw, str):
        editor.edit_list(key, unwanted, new)
    elif key == "tags" and raw.strip():
        kept = [part for part in raw.split(",") if part.strip() and not unwanted(part.strip())]
        editor.set(key, ", ".join(filter(None, [",".join(kept).strip(), *new])) or [])
    else:
        editor.set(key, [str(item) for item in items if item and not unwanted(item)] + new)


def _set_field(editor: Editor, given: str, value: Any) -> None:
    key = typed_line(given, "key")
    if not key or len(key) > _MAX_KEY_LENGTH:
        raise InvalidInputError(
            f"a key must have 1 to {_MAX_KEY_LENGTH} characters", "name it like this: owner=sam"
        )
    if key in keys.KNOWN_KEYS or key not in editor.values:
        key = _BY_FOLDED_NAME.get(fold(key), key)
    field = keys.BY_NAME.get(key)
    value = field.spelt_out(value) if field else value
    if key in _FIXED:
        if value != editor.values.get(spelling_in(editor, key)):
            raise InvalidInputError(f"a task's {key} can't be changed", _FIXED[key])
    elif value is None or (value == "" and key in keys.KNOWN_KEYS):
        _unset(editor, key)
    elif field and field.many:
        _set_list(editor, key, _checked_items(key, value))
    elif field and field.note and field.note.is_native:
        usable = _checked(key, field.type.read, value)
        if usable is None:
            _unset(editor, key)
        else:
            written = short_number(usable) if isinstance(usable, float) else usable
            _set_known(editor, key, written, field.type.read)
    else:
        editor.set(spelling_in(editor, key), json_value(value, key))


def _set_known(editor: Editor, key: str, value: Any, reader: Callable[[Raw], Any]) -> None:
    name = spelling_in(editor, key)
    try:
        if reader(editor.values.get(name)) == value:
            return
    except ValueError:
        pass
    editor.set(name, value)


def _unset(editor: Editor, key: str) -> None:
    names = [key]
    if key == "planned_date":  # these would stand in for it
        names += ["postponed_until", *(["due_date"] if due_keyword(editor.values) else [])]
    for name in names:
        for spelling in keys.spellings(name):
            editor.remove(spelling)


def _set_list(editor: Editor, key: str, wanted: list[str]) -> None:
    def current() -> list[str]:
        items = keys.items_of(key, editor.values.get(key))
        return list(dict.fromkeys(filter(None, (keys.usable_item(key, i) for i in items))))

    change_list(editor, key, wanted, set(current()) - set(wanted))
    if key != "reminders" and current() != wanted:
        items = keys.items_of(key, editor.values[key])
        odd = [str(i) for i in items if isinstance(i, str) and not keys.usable_item(key, i)]
        editor.set(key, wanted + odd)


def _split(tags: Sequence[str]) -> list[str]:
    return [part for tag in tags for part in tag.split(",")]


def _checked_items(key: str, value: Any) -> list[str]:
    items = keys.items_of(key, _as_typed(json_value(value, key)))
    read = keys.BY_NAME[key].type.read
    return list(dict.fromkeys(_checked(key, read, item) for item in items if item))


def _checked(key: str, reader: Callable[[Raw], Any], value: Any) -> Any:
    value = json_value(value, key)
    try:
        if key == "repeat" and isinstance(value, str):
            return reader(Editor(f"---\nrule: {value_types.line(value)}\n---\n").values["rule"])
        return reader(_as_typed(value))
    except (ValueError, FileError):
        raise keys.BY_NAME[key].refusal(value) from None


def _as_typed(value: Any) -> Raw:
    """A JSON value as a file would have it, so that one reader serves for both."""
    if isinstance(value, list):
        return [_as_typed(item) for item in value]
    if isinstance(value, dict):
        return {key: _as_typed(item) for key, item in value.items()}
    return None if value is None else str(value)
