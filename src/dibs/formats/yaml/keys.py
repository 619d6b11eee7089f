"""Single keys of a document's front matter, as one line of text each. All text here is clean.

A note with broken front matter is refused, but a document is not: templates have lines such as
`status: {proposed | superseded by [ADR-5](5-x.md)}`, and people write `title: Queues: why`. So
where the whole is not YAML each key is read alone, and one that still isn't is taken as typed.
Front matter in TOML is handed on to `toml_keys`.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from dibs.core.errors import FileError
from dibs.core.later import Later
from dibs.core.text import line_at
from dibs.formats.markdown import Span, front_matter, toml_front_matter
from dibs.formats.yaml import frontmatter
from dibs.formats.yaml.scalars import Quoted, Raw, typed
from dibs.formats.yaml.simple import Located, locate_simple
from dibs.formats.yaml.spelling import inline

if TYPE_CHECKING:
    from dibs.formats import toml_keys
    from dibs.formats.yaml import editor as editing
    from dibs.formats.yaml import nodes
else:
    # PyYAML is slow to load, and simple front matter is read without it.
    editing = Later("dibs.formats.yaml.editor")
    nodes = Later("dibs.formats.yaml.nodes")
    toml_keys = Later("dibs.formats.toml_keys")

_RULE = "---\n"
# A line, and those that carry it on: indented ones, items, comments and empty ones.
_ENTRY = r".*+\n(?>(?:(?:[ \t#].*+|- .*+)?\n)*)"
_AS_TYPED = r"([\w-]++)[ \t]*+:[ \t]*+(.*+)"
_QUOTES = ("'", '"')


class WrittenKey(NamedTuple):
    name: str
    #: What the value says. It is empty for null, and for several items or keys on their own lines.
    text: str
    #: As YAML reads it or, where it is not YAML, all that follows the colon.
    raw: Raw
    #: Where the value is written, inside any quotes.
    span: Span
    #: The lines around it that are valid YAML, if any are.
    valid: Span | None


def find_key(text: str, names: str) -> WrittenKey | None:
    """The first key that the pattern `names` matches, in any case."""
    toml = toml_front_matter(text)
    start, end, _ = toml if toml.end else front_matter(text, pandoc=True)
    wanted = re.compile(names, re.IGNORECASE)
    if not wanted.search(text, start, end):
        return None
    keys = _toml_keys(text) if toml.end else _keys(text, Span(start, end))
    return next((key for key in keys if wanted.fullmatch(key.name)), None)


def with_value(text: str, key: WrittenKey, new: str) -> str:
    """Give a key new text, and change nothing else. Raises a FileError that has no path yet."""
    if toml_front_matter(text).end:
        if isinstance(key.raw, str):
            return key.span.replaced(text, toml_keys.spelt(new))
    elif key.valid is None:
        changed = _with_typed_value(text, key, new)
        if (found := find_key(changed, re.escape(key.name))) and found.text == new:
            return changed
    elif key.text or not isinstance(key.raw, list | dict):
        with suppress(FileError):
            lines = _edited(key.valid.of(text), {key.name: _shaped_like(key, new)})
            return key.valid.replaced(text, lines)
    raise FileError(
        "",
        f"{key.name} can't be changed without losing or changing something else",
        "change it in an editor; it holds several values, or an alias (*name) shares it",
        line_at(text, key.span.start),
        code="uneditable",
    )


def filled(template: str, fill: Callable[[str], str]) -> str:
    """`fill(template)`, but with what goes into the front matter quoted as YAML needs."""
    if toml_front_matter(template).end:
        return toml_keys.filled(template, fill)
    start, end, _ = front_matter(template, pandoc=True)
    keys = re.sub(_ENTRY, lambda entry: _filled_entry(entry[0], fill), template[start:end])
    return template[:start] + keys + fill(template[end:])


def _toml_keys(text: str) -> Iterator[WrittenKey]:
    for key in toml_keys.keys(text):
        raw: Raw = key.value if isinstance(key.value, str) else list(key.value)
        yield WrittenKey(key.name, _as_text(raw, ""), raw, key.span, None)


def _keys(text: str, block: Span) -> Iterator[WrittenKey]:
    try:
        yield from _valid_keys(text, block)
    except FileError:
        for entry in re.compile(_ENTRY).finditer(text, *block):
            try:
                yield from _valid_keys(text, Span(*entry.span()))
            except FileError:
                if line := re.compile(_AS_TYPED).match(text, entry.start()):
                    yield _typed_key(line, text[line.start(2) : entry.end()].strip())


def _valid_keys(text: str, lines: Span) -> Iterator[WrittenKey]:
    source = lines.of(text)
    found = locate_simple(source)
    for name, raw, start, end in _parsed(source) if found is None else found:
        written = source[start:end]
        margin = int(written.startswith(_QUOTES))
        span = Span(lines.start + start + margin, lines.start + end - margin)
        yield WrittenKey(name, _as_text(raw, written), raw, span, lines)


def _parsed(lines: str) -> list[Located]:
    source, shift = _RULE + lines, len(_RULE)
    root = nodes.parse(source)
    return [
        (nodes.key_name(source, key), value.raw, value.start - shift, value.end - shift)
        for key, value in (root.entries() if root else ())
    ]


def _as_text(raw: Raw, written: str) -> str:
    if written.startswith(("[", "{")):  # a template's `{title}` is a mapping only by accident
        raw = written
    elif isinstance(raw, list) and len(raw) == 1:
        raw = raw[0]
    if not isinstance(raw, str):
        return ""
    return " ".join(filter(None, (line.strip() for line in re.split(r"[\r\n\0]", raw))))


def _shaped_like(key: WrittenKey, new: str) -> str | list[str]:
    """A list of one item stays a list."""
    if not isinstance(key.raw, list) or len(key.raw) != 1:
        return new
    if key.text.startswith("["):
        return [new[1:-1]] if re.fullmatch(r"\[[\w -]++\]", new) else new
    return [new]


def _typed_key(line: re.Match[str], raw: str) -> WrittenKey:
    start, value = line.start(2), line[2]
    if value.startswith(_QUOTES) and (closing := value.rfind(value[0], 1)) > 0:
        span = Span(start + 1, start + closing)
    else:
        span = Span(start, start + len(value.partition(" #")[0].rstrip()))
    return WrittenKey(line[1], span.of(line.string), raw, span, None)


def _with_typed_value(text: str, key: WrittenKey, new: str) -> str:
    start, end = key.span
    quote = text[start - 1] if text[start - 1] in _QUOTES else ""
    start, end = start - len(quote), end + len(quote)
    gap = " " if text[start - 1] == ":" else ""
    return Span(start, end).replaced(text, gap + inline(new, quote=quote))


def _filled_entry(entry: str, fill: Callable[[str], str]) -> str:
    plainly = fill(entry)
    if plainly == entry:
        return entry
    try:
        values = _values(entry)
        wanted = {name: _filled_value(raw, fill) for name, raw in values.items()}
        with suppress(FileError):
            if _values(plainly) == wanted:
                return plainly
        # With no value to fill, the placeholder is in a comment, or is a key as in `{TITLE}`.
        return plainly if wanted == values else _edited(entry, typed(wanted))
    except FileError:
        return plainly


def _filled_value(raw: Raw, fill: Callable[[str], str]) -> Raw:
    if isinstance(raw, list):
        return [_filled_value(item, fill) for item in raw]
    if isinstance(raw, dict):
        return {name: _filled_value(item, fill) for name, item in raw.items()}
    return Quoted(new) if raw and (new := fill(raw)) != raw else raw


def _values(lines: str) -> dict[str, Raw]:
    return frontmatter.read(_RULE + lines + _RULE)[0]


def _edited(lines: str, values: Mapping[str, Any]) -> str:
    editor = editing.Editor(_RULE + lines + _RULE)
    for name, value in values.items():
        editor.set(name, value)
    return editor.text[len(_RULE) : -len(_RULE)]
