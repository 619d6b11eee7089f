"""Adding a state, a field or a relation to a document, in the way that it is written."""

import posixpath
import re
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import quote

from dibs.core.errors import FileError
from dibs.core.later import Later
from dibs.core.paths import TreePath
from dibs.formats.markdown import Span, front_matter
from dibs.formats.yaml.keys import find_key
from dibs.formats.yaml.spelling import inline
from dibs.rfds.document import fields, relations, states
from dibs.rfds.document import head as document
from dibs.rfds.layout import Entry, Layout, parent

if TYPE_CHECKING:
    from dibs.formats.yaml import editor as yaml_editor
else:
    yaml_editor = Later("dibs.formats.yaml.editor")

_NOTHING_YET = r"(?i)|none|n/?a|null|[-\u2013\u2014]|\[\]"
_LIST_MARKS = ("- ", "* ", "+ ", "|")


def with_state(text: str, new: str, *, whole: bool = False) -> str:
    """For a plain folder: one that has no state gains it where its other facts are."""
    if states.find_state(text):
        return states.changed(text, new, whole=whole)
    if section := states.status_section(text):
        end = section[0].line.end
        return f"{text[:end]}\n\n{new}{text[end:]}"
    if fields.last_field(text):
        return with_field(text, "Status", new)
    if end := front_matter(text, pandoc=True).end:
        return f"{text[:end]}status: {inline(new)}\n{text[end:]}"
    return document.with_state(text, new)


def with_field(text: str, key: str, value: str) -> str:
    """Add a line such as "Supersedes …" beside the state, written as the state is."""
    state = states.find_state(text)
    if state and state.style == states.SECTION:
        paragraph = re.compile(r"\n(?:\n|#|\Z)").search(text, state.span.end)
        end = paragraph.start() if paragraph else len(text)
        return f"{text[:end]}\n\n{key} {value}{text[end:]}"
    if state and state.style == states.FIELD:
        end = (state.history[-1] if state.history else state.span).end
        return _with_line_after(text, state.label, end, key, value)
    if not state and (last := fields.last_field(text)):
        return _with_line_after(text, last.label.of(text), last.value.end, key, value)
    return document.with_line_below_heading(text, f"{key} {value}")


def _with_line_after(text: str, label: str, offset: int, key: str, value: str) -> str:
    """`label` is that of the field that ends at `offset`."""
    end = text.index("\n", offset)
    name = re.search(r"[^\W_](?:[\w ()-]*[^\W_]|)", label)
    if not name:  # a table with a column for each field has no room for another
        return f"{text[:end]}\n\n{key} {value}{text[end:]}"
    line = Span(*name.span()).replaced(label, key.lower() if name[0].islower() else key)
    line += " " * (not line.endswith(" ")) + value + " |" * label.startswith("|")
    if rule := re.compile(r"\n\|[ :|-]++(?=\n)").match(text, end):
        end = rule.end()
    is_close = label.lstrip().startswith(_LIST_MARKS) or text[end + 1 : end + 2].strip()
    line_break = "  " * (text.endswith("  ", 0, end) and bool(is_close))
    return text[:end] + ("\n" if is_close else "\n\n") + line + line_break + text[end:]


def with_relation(text: str, relation: str, link: str, citation: str) -> str:
    """State a relation, in the field or the key that the document has for it if it has one."""
    pattern = relations.key_pattern(relation)
    if field := fields.find_field(text, pattern):
        old = field.value.of(text)
        if re.fullmatch(_NOTHING_YET, old):
            return field.value.replaced(text, " " * (text[field.value.start - 1] != " ") + link)
        for stated in reversed(relations.find_relations(text)):
            if field.value.start < stated.span.end <= field.value.end:
                return f"{text[: stated.span.end]}, {link}{text[stated.span.end :]}"
    elif front_matter(text, pandoc=True).end and (key := find_key(text, pattern)):
        with suppress(FileError):  # then it is said in the text
            editor = yaml_editor.Editor(text)
            if isinstance(key.raw, list):
                editor.edit_list(key.name, lambda _: False, [citation])
            else:
                is_empty = re.fullmatch(_NOTHING_YET, key.text)
                editor.set(key.name, citation if is_empty else [key.text, citation])
            return editor.text
    return with_field(text, relations.phrase(relation), link)


def superseded(text: str, link: str, citation: str, *, in_a_field: bool) -> str:
    """Mark a document as superseded. With `in_a_field`, its state says only that, as jp's does."""
    state = states.find_state(text)
    word = "superseded" if state and state.word.islower() else "Superseded"
    pattern = relations.key_pattern(relations.SUPERSEDED_BY)
    has_place = fields.find_field(text, pattern) or find_key(text, pattern)
    is_already = state and state.word.lower().startswith("super")
    if state and is_already and not has_place and re.search(r"\sby\s", state.value):
        # An earlier successor is still one.
        named, was, former = state.value.partition(" (was: ")
        return states.changed(text, f"{named.rstrip('.')} and {link}{was}{former}", whole=True)
    if in_a_field or has_place or (state and state.history):
        text = text if is_already else with_state(text, word)
        return with_relation(text, relations.SUPERSEDED_BY, link, citation)
    former = f" (was: {state.value})" if state and state.value != state.word else ""
    return with_state(text, f"{word} by {link}{former}", whole=True)


def citation(layout: Layout, entry: Entry, path: TreePath) -> str:
    """How the document at `path` names another where a link would not be shown as one."""
    if not entry.digits:
        is_one_word = re.fullmatch(r"[0-9][\w-]*[a-z][\w-]*", entry.id)
        return entry.id if is_one_word else f"./{address(entry.path, path)}"
    return f"ADR-{entry.digits}" if layout.noun == "ADR" else layout.label(entry)


def link(layout: Layout, text: str, path: TreePath, entry: Entry, title: str) -> str:
    """How the document at `path` names another."""
    state = states.find_state(text)
    style = state.style if state else ""
    if not layout.plain or (style == states.FRONT_MATTER and entry.digits):
        return citation(layout, entry, path)
    label = citation(layout, entry, path) if entry.digits else entry.id
    if style == states.SECTION:
        label = f"{entry.number}. {title}" if entry.digits else title
    return f"[{escaped(label)}]({address(layout.main_file(entry), path)})"


def escaped(label: str) -> str:
    return re.sub(r"[][\\]", r"\\\g<0>", label)


def address(target: TreePath, path: TreePath) -> str:
    """A file's address as the one at `path` links to it."""
    relative = posixpath.relpath(f"/{target}", f"/{parent(path)}")
    return quote(relative, errors="surrogateescape")
