"""Changes to a project's `index.md`, checked and made in place."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from dibs.core.errors import DuplicateIdError, InvalidInputError, NotFoundError
from dibs.core.text import fold, typed_line, typed_text, typed_title
from dibs.formats.yaml.editor import Editor
from dibs.formats.yaml.spelling import json_value
from dibs.model.columns import CANCELLED, STAGES, find_column
from dibs.vault.changes import short_number
from dibs.vault.manifest import NAMES, Bucket, Manifest
from dibs.vault.ordering import STEP

_BUCKET_DEFAULTS = Bucket._field_defaults


def update_project(editor: Editor, changes: Mapping[str, Any]) -> None:
    """Set `title`, `description`, `done_clean_period` or `archived`. None clears one."""
    for key, given in changes.items():
        _require_key(key, [name for name in NAMES if name != "created_at"])
        value = None if given is None else _checked(key, given)
        if value is None or value == "" or value is False:
            for name in NAMES[key]:
                if editor.values.get(name) not in (None, "", "false"):
                    editor.remove(name)
        else:
            editor.set(next((name for name in NAMES[key] if name in editor.values), key), value)


def add_bucket(editor: Editor, values: Mapping[str, Any]) -> str:
    """Add a bucket, last unless it has a position. Returns its name."""
    given = {key: _bucket_value(key, value) for key, value in values.items() if value is not None}
    title = given.get("title") or typed_title(given.get("name", ""))
    name = given.get("name") or "-".join(re.findall(r"[^\W_]+", title.lower())) or "column"
    manifest = _declare_buckets(editor)
    if any(fold(bucket.name) == fold(name) for bucket in manifest.buckets):
        raise DuplicateIdError(f"there is already a column {name!r}", "choose another name")
    position = short_number(manifest.buckets[-1].position + STEP)
    entry = {"name": name, "title": title, "position": position}
    entry |= {key: value for key, value in given.items() if value or key == "position"}
    editor.edit_list("buckets", lambda _: False, [entry])
    if entry.get("is_default"):
        _keep_one_default(editor, name)
    return name


def update_bucket(editor: Editor, name: str, changes: Mapping[str, Any]) -> None:
    """Change any of a bucket's keys but its name, which the tasks in it hold. None clears one."""
    bucket = find_bucket(Manifest(editor.values, ""), name)
    for key, given in changes.items():
        if key == "stage":
            _set_stage(editor, bucket.name, given)
            continue
        _require_key(key, Bucket._fields)
        value = _BUCKET_DEFAULTS.get(key) if given is None else _bucket_value(key, given)
        if value == getattr(bucket, key) or (
            given is None and key in ("name", "title", "position")
        ):
            continue
        if key == "name":
            raise InvalidInputError("a column's name can't be changed", "change its title instead")
        place = _declare_buckets(editor).places[bucket.name]
        editor.set(key, value, ("buckets", place))
        if key == "is_default" and value:
            _keep_one_default(editor, bucket.name)


def _set_stage(editor: Editor, name: str, stage: object) -> None:
    if stage not in (*STAGES, CANCELLED):
        raise InvalidInputError(f"stage can't be {stage!r:.80}", f"give {', '.join(STAGES)}")
    editor.set("stage", str(stage), ("buckets", _declare_buckets(editor).places[name]))


def delete_bucket(editor: Editor, name: str) -> None:
    manifest = _declare_buckets(editor)
    if len(manifest.buckets) == 1:
        raise InvalidInputError(f"{name} is the only column", "add another one first")
    items = editor.values["buckets"]
    assert isinstance(items, list)
    doomed = items[manifest.places[name]]
    editor.edit_list("buckets", lambda item: item is doomed)
    # A bucket without a position takes it from its place in the list, which may have moved up.
    after = Manifest(editor.values, "")
    kept = [bucket for bucket in manifest.buckets if bucket.name != name]
    if [bucket.name for bucket in after.buckets] != [bucket.name for bucket in kept]:
        for bucket in kept:
            update_bucket(editor, bucket.name, {"position": bucket.position})


def find_bucket(manifest: Manifest, name: str) -> Bucket:
    column = find_column(manifest.columns, name)
    if column is None:
        names = ", ".join(bucket.name for bucket in manifest.buckets)
        raise NotFoundError(f"there is no column {name!r}", f"use one of: {names}")
    return manifest.buckets[manifest.columns.index(column)]


def bucket_entries(manifest: Manifest) -> list[dict[str, Any]]:
    """The buckets as a file lists them, without the values that go without saying."""
    return [
        {
            key: short_number(value) if key == "position" else value
            for key, value in bucket._asdict().items()
            if key == "position" or value != _BUCKET_DEFAULTS.get(key)
        }
        for bucket in manifest.buckets
    ]


def _declare_buckets(editor: Editor) -> Manifest:
    """Write out buckets that are only implied, or only named, so that one can be changed."""
    manifest = Manifest(editor.values, "")
    items = editor.values.get("buckets") or []
    declared = [items[at] for at in manifest.places.values()] if isinstance(items, list) else []
    if declared and all(isinstance(item, dict) for item in declared):
        return manifest
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise InvalidInputError(
            "buckets in index.md is not a list of columns", "see what is wrong: dibs check"
        )
    editor.set("buckets", bucket_entries(manifest))
    return Manifest(editor.values, "")


def _keep_one_default(editor: Editor, name: str) -> None:
    manifest = Manifest(editor.values, "")
    for bucket in manifest.buckets:
        if bucket.is_default and bucket.name != name:
            editor.set("is_default", False, ("buckets", manifest.places[bucket.name]))


def _require_key(key: str, known: Sequence[str]) -> None:
    if key not in known:
        raise InvalidInputError(f"{key!r} can't be set here", f"use one of: {', '.join(known)}")


def _bucket_value(key: str, value: Any) -> Any:
    _require_key(key, Bucket._fields)
    return _checked(key, value)


def _checked(key: str, value: Any) -> Any:
    value = json_value(value, key)
    if key in ("archived", "is_default"):
        expected, usable = "true or false", isinstance(value, bool)
    elif key in ("done_clean_period", "max_tasks"):
        expected, usable = "a whole number, 0 or more", type(value) is int and value >= 0
    elif key == "position":
        expected, usable = "a number", type(value) in (int, float)
    else:
        expected, usable = "text", isinstance(value, str)
    if not usable:
        raise InvalidInputError(f"{key} can't be {value!r:.80}", f"give {expected}")
    if key == "position":
        return short_number(value)
    if key == "title":
        return typed_title(value)
    if key == "description":
        return typed_text(value, key).strip()
    return typed_line(value, key) if isinstance(value, str) else value
