"""The settings that suit a team. Each added line is marked, so that only those are taken out."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from dibs.core import files
from dibs.core.config import find_config
from dibs.core.errors import FileError
from dibs.git.remote import shared_remote
from dibs.workspace.stores import Stores

_MARK = "  # dibs init --team"

#: By table and key.
Settings = Mapping[tuple[str, str], str]


def recommended(stores: Stores) -> Settings:
    settings = {("tickets", "file_names"): "keep", ("tickets", "order"): "priority"}
    remote = shared_remote(stores.home.git) if stores.home.in_git else None
    return settings | ({("claims", "remote"): remote} if remote else {})


def chosen_otherwise(stores: Stores) -> list[str]:
    """The user's own settings that differ, and are left as they are."""
    values = {key: getattr(stores.config, key[0]).get(key[1]) for key in recommended(stores)}
    return [
        f'[{table}] {key} stays "{values[table, key]}"; most teams want "{value}"'
        for (table, key), value in recommended(stores).items()
        if values[table, key] not in (None, value)
    ]


def settings_file(stores: Stores) -> str:
    """The file that has the settings. A new `dibs.toml` would hide those of `pyproject.toml`."""
    folder = stores.config.folder
    own = os.path.join(folder, "dibs.toml")
    if files.read_if_present(own) is None and find_config([folder]):
        return os.path.join(folder, "pyproject.toml")
    return own


def add(text: str, name: str, settings: Settings) -> tuple[str, list[str]]:
    top = ("tool", "dibs") if name.endswith("pyproject.toml") else ()
    said = []
    for (table, key), value in settings.items():
        expected = inner = _parsed(text) or {}
        for part in (*top, table):
            inner = inner.setdefault(part, {})
        if key in inner:
            continue
        inner[key] = value
        line = '{} = "{}"'.format(key, value.replace('"', '\\"'))
        # The parser decides which way of writing it fits this file, and changes nothing else.
        fitting = (new for new in _placings(text, (*top, table), line) if _parsed(new) == expected)
        if (text := next(fitting, "")) == "":
            hint = f"add it by hand, then run this again: {line}"
            raise FileError(name, f"has {table} in a form that {key} can't be added to", hint)
        said.append(f"added to {name}: [{table}] {line}")
    return text, said


def remove(text: str, name: str) -> tuple[str, list[str]]:
    setting = rf"(?m)^([\w.]+ = .*){_MARK}\n"
    said = [f"removed from {name}: {line}" for line in re.findall(setting, text)]
    text = re.sub(setting, "", text)
    # A table stays if the user has put more in it.
    empty = rf"(?m)(?:^\n)?^\[[\w.]+\]{_MARK}\n(?=\s*(?:\[|\Z))"
    return re.sub(rf"(?m)(?<=\]){_MARK}$", "", re.sub(empty, "", text)), said


def _placings(text: str, table: tuple[str, ...], line: str) -> Iterator[str]:
    """Under the table's header, in a new table, or as a dotted key of a table around it."""
    yield from _under(text, table, line)
    gap = "\n" if text else ""
    yield f"{text}{gap}[{'.'.join(table)}]{_MARK}\n{line}{_MARK}\n"
    for depth in reversed(range(len(table))):
        yield from _under(text, table[:depth], ".".join((*table[depth:], line)))


def _under(text: str, table: tuple[str, ...], line: str) -> Iterator[str]:
    name = r"\s*\.\s*".join(f"[\"']?{part}[\"']?" for part in table)
    header = rf"(?m)^[ \t]*\[\s*{name}\s*\].*\n(?:\w.*{_MARK}\n)*" if table else r"\A"
    for found in re.finditer(header, text):
        yield f"{text[: found.end()]}{line}{_MARK}\n{text[found.end() :]}"


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None
