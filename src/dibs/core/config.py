"""Settings, from `dibs.toml` or `[tool.dibs]` in `pyproject.toml`. None is needed."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from dibs.core import files
from dibs.core.errors import FileError, did_you_mean
from dibs.core.later import Later
from dibs.core.text import decode

if TYPE_CHECKING:
    import tomllib
else:
    tomllib = Later("tomllib")

# A type, a tuple of the words allowed, a table, or a list of one; "*" stands for any key.
SCHEMA: Mapping[str, Any] = {
    "base": str,
    "tickets": {
        "dir": str,
        "file_names": ("title", "keep"),
        "order": ("age", "priority"),
        "columns": [{"name": str, "stage": ("open", "active", "closed")}],
        "kinds": list,
    },
    "claims": {"remote": str, "lease_hours": int, "timeout_seconds": int},
    "vault": {
        "dir": str,
        "exclude": list,
        "require": str,
        "default_project": str,
        "new_ids": ("ulid", "slug"),
        "file_names": ("keep", "id"),
        "keys": {"*": str},
        "stages": {"*": ("open", "active", "closed", "cancelled")},
    },
    "rfds": {
        "dir": str,
        "pen_layer": str,
        "readme_lines": int,
        "sources": {"*": {"register": str, "url": str}},
    },
}
_EXPECTED = {str: "text in quotes", int: "a whole number above 0", list: "a list of text"}


class Config:
    """Settings that fit `SCHEMA`, and the folder that their paths start from."""

    def __init__(self, folder: str, values: Mapping[str, Any]) -> None:
        self.folder = folder
        self.base: str | None = values.get("base")
        self.tickets: Mapping[str, Any] = values.get("tickets", {})
        self.claims: Mapping[str, Any] = values.get("claims", {})
        self.vault: Mapping[str, Any] = values.get("vault", {})
        self.rfds: Mapping[str, Any] = values.get("rfds", {})

    def path(self, setting: str) -> str:
        return os.path.normpath(os.path.join(self.folder, os.path.expanduser(setting)))


def find_config(folders: Iterable[str]) -> Config | None:
    """The settings in the first of `folders` that has any."""
    for folder in folders:
        path = os.path.join(folder, "dibs.toml")
        if (data := files.read_if_present(path)) is not None:
            return Config(folder, _checked(_parse(data, path), SCHEMA, path))
        path = os.path.join(folder, "pyproject.toml")
        data = files.read_if_present(path)
        # Most projects have no table for dibs, and the TOML parser is slow to import.
        if data and _may_have_settings(data):
            tools = _parse(data, path).get("tool")
            if isinstance(tools, dict) and "dibs" in tools:
                return Config(folder, _checked(tools["dibs"], SCHEMA, path, "tool.dibs"))
    return None


def _may_have_settings(data: bytes) -> bool:
    bare = data.translate(None, b" \t\"'")
    return b"tool.dibs" in bare or (b"[tool]" in bare and b"dibs" in bare)


def _parse(data: bytes, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(data, path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FileError(path, f"is not valid TOML: {error}", "correct that line") from None


def _checked(value: Any, schema: Any, path: str, name: str = "") -> Any:
    def refuse(expected: str) -> FileError:
        return FileError(path, f"{name} is {value!r}", f"make it {expected}")

    if isinstance(schema, tuple):
        if value not in schema:
            raise refuse(" or ".join(f'"{word}"' for word in schema))
    elif isinstance(schema, type):
        if not _is_a(value, schema):
            raise refuse(_EXPECTED[schema])
    elif isinstance(schema, list):
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            raise refuse(f"a list of tables, each with {' and '.join(schema[0])}")
        for item in value:
            _checked(item, schema[0], path, name)
    elif not isinstance(value, dict):
        raise refuse(f"a table: [{name}]")
    else:
        prefix = f"{name}." if name else ""
        for key, item in value.items():
            if key not in schema and "*" not in schema:
                nearest = did_you_mean(key, schema)
                known = ", ".join(prefix + choice for choice in schema)
                hint = f"did you mean {prefix}{nearest}?" if nearest else f"use one of: {known}"
                raise FileError(path, f"{prefix}{key} is not a setting", hint)
            _checked(item, schema.get(key) or schema["*"], path, prefix + key)
    return value


def _is_a(value: Any, kind: type) -> bool:
    if type(value) is not kind:
        return False
    if isinstance(value, list):
        return all(_is_a(item, str) for item in value)
    return value > 0 if isinstance(value, int) else bool(value) and "\0" not in str(value)
