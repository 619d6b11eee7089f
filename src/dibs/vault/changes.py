"""A patch, checked and turned into edits of a note's text."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from dibs.core import clock
from dibs.core.errors import FileError, InvalidInputError
from dibs.core.text import fold, typed_line, typed_text, typed_title
from dibs.formats import dates
from dibs.formats.checklists import with_marks
from dibs.formats.markdown import first_title
from dibs.formats.yaml.editor import Editor
from dibs.formats.yaml.scalars import Quoted, Raw, typed
from dibs.formats.yaml.spelling import Bare, block, json_value
from dibs.model import value_types
from dibs.model.board import Patch
from dibs.vault import keys
from dibs.vault.blocker_edits import BlockerEdits
from dibs.vault.dialect import Dialect
from dibs.vault.ids import composed
from dibs.vault.lists import as_written, change_list
from dibs.vault.spellings import BEANS, BEANS_SEPARATOR, TK
from dibs.vault.task import due_keyword
from dibs.vault.usage import Usage

_MAX_KEY_LENGTH = 200
_CHECKBOX = {"true": True, "false": False}
# Not `007` or `1e3`, which would come back spelt another way.
_PLAIN_NUMBER = r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,9})?"
_DAY_OR_TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}[-+:.0-9Z]*+(?<!:))?"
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


def new_note(task_id: str, patch: Patch, position: float, usage: Usage) -> str:
    created = usage.key({}, "created_at")
    head = {
        "type": "task",
        "id": task_id,
        usage.key({}, "title"): typed_title(patch.title or ""),
        usage.key({}, "status"): patch.status,
        "position": short_number(position),
        created: _now_for(created, None),
    }
    if usage.program is TK:
        del head[usage.key({}, "title")]
        head[TK.keys["blocked_by"]] = []
    if marker := usage.program.marker:
        key, value = marker
        head |= {} if key in head and key != "type" else {key: _CHECKBOX.get(value, value)}
    editor = Editor(f"---\n{block(head)}---\n")
    given = {key: value for key, value in patch.fields.items() if value not in (None, [], ())}
    apply_patch(editor, patch._replace(fields=given), usage)
    return editor.text


def apply_patch(editor: Editor, patch: Patch, usage: Usage) -> None:
    """Make the edits. The caller has checked the status against the columns."""
    is_tks = not editor.values.keys().isdisjoint(TK.marks)
    in_heading = is_tks and not usage.dialect.key_in(editor.values, "title")
    old_title = first_title(editor.body) if in_heading else None
    if patch.title is not None and not in_heading:
        key = usage.key(editor.values, "title")
        _set_known(editor, key, typed_title(patch.title), value_types.line)
    if patch.status is not None:
        key = usage.key(editor.values, "status")
        # TaskNotes can keep a status as a checkbox.
        _set_word(editor, key, _CHECKBOX.get(patch.status, patch.status))
    for key, value in patch.fields.items():
        _set_field(editor, key, value, usage)
    if patch.add_tags or patch.remove_tags:
        unwanted = {composed(tag.strip().lstrip("#").lower()) for tag in _split(patch.remove_tags)}
        added = _checked_items("tags", _split(patch.add_tags))
        key = usage.key(editor.values, "tags")
        if is_tks and added and not editor.values.get(key):
            editor.set(key, [])  # tk reads a list from one line
        change_list(editor, "tags", key, added, unwanted)
    if patch.add_blockers or patch.remove_blockers:
        blockers = BlockerEdits(editor, usage)
        blockers.remove(patch.remove_blockers)
        blockers.add(patch.add_blockers)
    if patch.body is not None:
        editor.set_body(typed_text(patch.body, "body"))
    if patch.ticks:
        editor.set_body(with_marks(editor.body, patch.ticks))
    if patch.title is not None and in_heading:
        _set_heading(editor, typed_title(patch.title), old_title, usage)
    elif old_title and first_title(editor.body) != old_title and not editor.body.startswith("# "):
        _set_heading(editor, old_title, None, usage)


def _set_heading(editor: Editor, title: str, old: str | None, usage: Usage) -> None:
    """tk has no key for the title, and reads the heading that the text opens with."""
    body = editor.body
    first, _, rest = body.partition("\n")
    if not first.startswith("# ") or first_title(first) not in (old, title):
        rest = body and f"\n{body}"
    editor.set_body(f"# {title}\n{rest}")
    if first_title(editor.body) != title:  # a heading loses a closing ` #`
        editor.set(usage.key(editor.values, "title"), title)


def touch(editor: Editor, dialect: Dialect) -> None:
    """Refresh `updated_at`, but never add it: then any two edits would conflict in git."""
    for key in dialect.spellings("updated_at"):
        old = editor.values.get(key)
        if key in editor.values and (not old or keys.usable_item("updated_at", old)):
            editor.set(key, _now_for(key, old))


def _now_for(key: str, old: Raw) -> Any:
    """The present, for Jotter's keys in UTC, and for any other in the form of its old value."""
    if key in keys.KNOWN_KEYS:
        return _of_its_type(old, clock.stamp(clock.now()))
    now, was = clock.now().astimezone(), str(old or "")
    if dates.is_day(was):
        return Bare(now.date())
    if was and not datetime.fromisoformat(was).tzinfo:
        return Bare(now.replace(tzinfo=None).isoformat(timespec="seconds"))
    return Bare(clock.stamp(now) if was.endswith("Z") else now.isoformat(timespec="milliseconds"))


def short_number(value: float) -> float:
    return int(value) if value == int(value) and abs(value) < 1e15 else value


def _set_field(editor: Editor, given: str, value: Any, usage: Usage) -> None:
    name = typed_line(given, "key")
    if not name or len(name) > _MAX_KEY_LENGTH:
        raise InvalidInputError(
            f"a key must have 1 to {_MAX_KEY_LENGTH} characters", "name it like this: owner=sam"
        )
    if name in keys.KNOWN_KEYS or name not in editor.values:
        name = _BY_FOLDED_NAME.get(fold(name), name)
    field = usage.dialect.by_name.get(name)
    value = field.spelt_out(value) if field else value
    if name in _FIXED:
        if value != usage.dialect.raw(editor.values, name):
            raise InvalidInputError(f"a task's {name} can't be changed", _FIXED[name])
        return
    if value is None or (value == "" and name in keys.KNOWN_KEYS):
        _unset(editor, name, usage.dialect)
        return
    if name == "blocked_by" or usage.dialect.names.get(name) == "blocked_by":
        BlockerEdits(editor, usage).replace(_checked_links("blocked_by", value))
        return
    key = usage.key(editor.values, name)
    if name == "parent" and BEANS_SEPARATOR in str(value) and usage.program is BEANS:
        editor.set(key, str(value).partition(BEANS_SEPARATOR)[0])
    elif field and field.many and name != "blocking":
        _set_list(editor, name, key, _checked_items(name, value))
    elif field and field.note and field.note.is_native:
        usable = _checked(name, field.type.read, value)
        if usable is None:
            _unset(editor, name, usage.dialect)
        elif name == "priority":
            _set_priority(editor, key, usable, str(value).strip().lower(), usage)
        elif _was_period(editor, key, usage.dialect) and dates.is_day(usable):
            editor.remove(key)
            own = usage.dialect.chosen.get(name) or usage.dialect.tasknotes.keys[name]
            _set_borrowed_day(editor, name, own, usable, str(value))
        elif key not in keys.KNOWN_KEYS and name in ("due_date", "planned_date"):
            _set_borrowed_day(editor, name, key, usable, str(value))
        else:
            written = short_number(usable) if isinstance(usable, float) else usable
            if name in ("due_date", "planned_date") and type(editor.values.get(key)) is str:
                written = _of_its_type(editor.values[key], written)
            _set_known(editor, key, written, field.type.read)
    else:
        editor.set(key, _of_its_type(editor.values.get(key), json_value(value, key)))


def _set_word(editor: Editor, key: str, value: Any) -> None:
    editor.set(key, [value] if isinstance(editor.values.get(key), list) else value)


def _set_priority(editor: Editor, key: str, level: str, given: str, usage: Usage) -> None:
    """Our word for a priority is written as the project's. Any other is written as given."""
    old = editor.values.get(key)
    with suppress(ValueError):
        if given == level == usage.dialect.priority(old):
            return
    word = usage.priority(level) if given == level else given
    _set_word(editor, key, int(word) if word.isdecimal() and not isinstance(old, Quoted) else word)


def stamp_completion(editor: Editor, usage: Usage, *, is_completed: bool) -> None:
    """Keep the day of completion, in a project that has a key for it."""
    name = "completed_date"
    key, old = usage.key(editor.values, name), usage.dialect.raw(editor.values, name)
    if not is_completed:
        if old and _reads_as(name, old):
            editor.remove(key)
    elif key in editor.values:
        if not old or _reads_as(name, old):
            editor.set(key, Bare(clock.today()))
    elif usage.shown_key(name) or usage.dialect.marks_tasknotes(editor.values):
        editor.set(key, Bare(clock.today()))


def _of_its_type(old: Raw, value: Any) -> Any:
    """Text that replaces a checkbox, a number, a day or a list becomes one too, if it can be."""
    if not isinstance(value, str) or not value:
        return value
    if isinstance(old, list):
        return [part.strip() for part in re.findall(keys.LIST_ITEM, value) if part.strip()]
    if type(old) is not str:  # in quotes, it is text
        return value
    was, new = typed(old), typed(value)
    if isinstance(was, bool) or isinstance(new, bool):
        return new if type(was) is type(new) else value
    if isinstance(was, int | float) and isinstance(new, int | float):
        return new if re.fullmatch(_PLAIN_NUMBER, value) else value
    return Bare(value) if all(re.fullmatch(_DAY_OR_TIME, each) for each in (old, value)) else value


def _was_period(editor: Editor, key: str, dialect: Dialect) -> bool:
    """Whether a TaskNotes note has Jotter's key only because its own can't hold a week."""
    plan = key == "planned_date" and keys.usable_item(key, editor.values.get(key))
    return bool(plan and not dates.is_day(plan) and dialect.marks_tasknotes(editor.values))


def _set_borrowed_day(editor: Editor, name: str, key: str, day: str, given: str) -> None:
    """TaskNotes' dates may have a time of day, which stays unless another is given."""
    if not dates.is_day(day):  # only Jotter's key can hold a week or a month
        editor.remove(key)
        editor.set(name, day)
        return
    old = str(editor.values.get(key))
    times = (text[len(day) :] for text in (given, old) if re.fullmatch(_DAY_OR_TIME, text))
    editor.set(key, Bare(day + next(filter(None, times), "")))


def _set_known(editor: Editor, key: str, value: Any, reader: Callable[[Raw], Any]) -> None:
    try:
        if reader(editor.values.get(key)) == value:
            return
    except ValueError:
        pass
    editor.set(key, value)


def _unset(editor: Editor, name: str, dialect: Dialect) -> None:
    unwanted = [*dialect.spellings(name)]
    if name == "planned_date":  # these would stand in for it
        unwanted += keys.spellings("postponed_until")
        unwanted += keys.spellings("due_date") if due_keyword(editor.values) else ()
    for key in unwanted:
        # Another program's key is this field's only while its value reads as one.
        raw = editor.values.get(key)
        if (
            key in keys.KNOWN_KEYS
            or key in (name, dialect.chosen.get(name))
            or not raw
            or _reads_as(name, raw)
        ):
            editor.remove(key)


def _reads_as(name: str, raw: Raw) -> bool:
    field = keys.BY_NAME.get(name)
    return not field or field.many or keys.usable_item(name, raw) is not None


def _set_list(editor: Editor, name: str, key: str, wanted: list[str]) -> None:
    def current() -> list[str]:
        items = keys.items_of(name, editor.values.get(key))
        return list(dict.fromkeys(filter(None, (keys.usable_item(name, i) for i in items))))

    change_list(editor, name, key, wanted, set(current()) - set(wanted))
    if name != "reminders" and current() != wanted:
        items = keys.items_of(name, editor.values[key])
        as_typed = {keys.usable_item(name, item): as_written(item) for item in items}
        odd = [as_written(item) for item in items if item and not keys.usable_item(name, item)]
        editor.set(key, [as_typed.get(each, each) for each in wanted] + odd)


def _split(tags: Sequence[str]) -> list[str]:
    return [part for tag in tags for part in tag.split(",")]


def _checked_items(key: str, value: Any) -> list[str]:
    items = keys.items_of(key, _as_typed(json_value(value, key)))
    read = keys.BY_NAME[key].type.read
    return list(dict.fromkeys(_checked(key, read, item) for item in items if item))


def _checked_links(name: str, value: Any) -> list[str]:
    """Ids and links as they were given, so that a link stays one."""
    items = [item for item in keys.items_of(name, _as_typed(json_value(value, name))) if item]
    names = [_checked(name, keys.blocker, item) for item in items]
    uids = (item.get("uid") if isinstance(item, dict) else item for item in items)
    return [
        value_types.line(uid) if isinstance(uid, str) else f"[[{plain}]]"
        for uid, plain in zip(uids, names, strict=True)
    ]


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
