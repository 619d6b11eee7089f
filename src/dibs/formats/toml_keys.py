"""Single keys of the TOML front matter that Hugo and Zola put between lines of `+++`."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from dibs.formats.markdown import Span, toml_front_matter

# A page's own keys are at the top, or in one of these.
_OWN_TABLES = ("", "[extra]", "[params]")
_ENTRY = (
    r"(?m)^(?:(?P<table>\[.*\])|(?P<name>[\w-]++)[ \t]*+=[ \t]*+(?P<value>"
    r'''"""(?s:\\.|[^\\])*?"{3,5}|'{3}(?s:.*?)'{3,5}|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+\''''
    r"|\[[^\[\]]*+\]|[^\s#]++))"
)


class TomlKey(NamedTuple):
    table: str
    name: str
    value: str | list[str]
    #: Where the value is written, with its quotes.
    span: Span


def keys(text: str) -> Iterator[TomlKey]:
    """A value that is not TOML is passed over."""
    start, end, _ = toml_front_matter(text)
    table = ""
    for entry in re.compile(_ENTRY).finditer(text, start, end):
        table = entry["table"] or table
        if entry["name"] and table in _OWN_TABLES:
            with suppress(tomllib.TOMLDecodeError):
                value = tomllib.loads(entry[0])[entry["name"]]
                plain = list(map(str, value)) if isinstance(value, list) else str(value)
                yield TomlKey(table, entry["name"], plain, Span(*entry.span("value")))


def spelt(value: str) -> str:
    """JSON's strings are TOML's too."""
    return json.dumps(value, ensure_ascii=False)


def filled(template: str, fill: Callable[[str], str]) -> str:
    """`fill(template)`, but with what goes into a string of the front matter escaped."""
    parts, done = [], 0
    for key in keys(template):
        if isinstance(key.value, str) and (new := fill(key.value)) != key.value:
            parts += [fill(template[done : key.span.start]), spelt(new)]
            done = key.span.end
    return "".join(parts) + fill(template[done:])


def front_matter_like(text: str, values: Mapping[str, str]) -> str:
    """New front matter with only these keys, each in the table where `text` has it."""
    lines, table = [], ""
    for key in keys(text):
        if key.name in values:
            lines += ["", key.table] * (key.table != table)
            lines.append(f"{key.name} = {spelt(values[key.name])}")
            table = key.table
    return "\n".join(["+++", *lines, "+++"])
