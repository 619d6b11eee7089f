"""The text of a new document in a plain-numbered folder, in that folder's own style."""

import re
from collections.abc import Callable
from functools import cache, partial

from dibs.core.errors import FileError
from dibs.formats.markdown import Span
from dibs.formats.yaml.keys import filled, find_key, with_value
from dibs.rfds import numbers
from dibs.rfds.document import head as document
from dibs.rfds.document.templates import DECISION_PROMPT, PROBLEM_PROMPT
from dibs.rfds.layout import Entry, Layout, join

_SECTIONS = f"## Context\n\n{PROBLEM_PROMPT}\n\n## Decision\n\n{DECISION_PROMPT}\n"
_PREFERRED_TEMPLATES = ("template.md", "-rfd-", "-design-", "adr-")
_PLACEHOLDER = r"\b(?:NUMBER|N{3,4}|TITLE|DATE|AUTHORS?|STATUS)\b"
_FIRST_STATE = "proposed"


def find_template(layout: Layout) -> str | None:
    paths = [
        join(folder, name)
        for folder in (layout.folder, join(layout.folder, "templates"))
        for name in layout.names_in(folder)
        if numbers.is_template(name)
    ]
    for wanted in _PREFERRED_TEMPLATES:
        for path in paths:
            name = path.rpartition("/")[2].lower()
            if name == wanted or ("-" in wanted and wanted in name):
                return path
    return next(iter(paths), None)


def new_text(
    layout: Layout, digits: str, title: str, body: str, date: str, author: Callable[[], str]
) -> str:
    newest = _newest(layout)
    if template := find_template(layout):
        text = layout.read(template)
    else:
        text = _head_like(*newest) + _SECTIONS if newest else _default(layout)
    values = {"NUMBER": str(int(digits)), "NNN": digits, "NNNN": digits, "DATE": date}
    values["STATUS"] = _first_state(newest[1] if newest else "")
    known_author = cache(author)

    def meant(word: re.Match[str]) -> str:
        return known_author() if word[0].startswith("AUTHOR") else values.get(word[0], title)

    try:
        # `title: {TITLE}` can't take every title, so it is first made a plain value.
        text = filled(_with_title_key(text, "TITLE"), partial(re.sub, _PLACEHOLDER, meant))
        text = _with_first_state(document.with_number(text, digits, digits))
        text = _with_title_key(_with_date(text, date), title)
    except FileError as error:
        raise error.at(template or layout.folder) from None
    if not (heading := document.find_heading(text, digits)) or not _has_title(text, heading, title):
        text = document.with_title(text, digits, title)
    return _with_body(text, body) if body else text


def _with_title_key(text: str, title: str) -> str:
    key = find_key(text, "title")
    return with_value(text, key, title) if key else text


def _with_first_state(text: str) -> str:
    """Choose a state, where a template offers several or leaves it blank."""
    state = document.find_state(text)
    if state is None:
        return text
    further = "" if state.key else _further_choices(text, state)
    if not re.search(r"[{\[|<]|^$", state.value + further):
        return text
    text = text[: state.span.end] + text[state.span.end + len(further) :]
    return document.with_state(text, _FIRST_STATE, whole=True)


def _with_date(text: str, date: str) -> str:
    key = find_key(text, "date")
    dated = document.find_field(text, "date") or (
        key.span if key and "\n" not in key.span.of(text) else None
    )
    # Written in place and not through YAML, which would quote it and so make it text.
    return dated.replaced(text, date) if dated and "YYYY" in dated.of(text) else text


def _label(text: str, value: Span) -> str:
    """All that stands before a value on its line."""
    return text[text.rfind("\n", 0, value.start) + 1 : value.start]


def _further_choices(text: str, state: document.State) -> str:
    """A field ends at a bar, but a template's `[proposed | accepted]` goes on to the line's end."""
    rest = text[state.span.end : text.index("\n", state.span.end)]
    is_row = "|" in _label(text, state.span) or re.match(r"[ |*]*+\w++\**+:", rest)
    return rest if rest.lstrip().startswith("|") and not is_row else ""


def _has_title(text: str, heading: document.TopHeading, title: str) -> bool:
    """A title such as "2. Try again" may have been taken for a number and a title."""
    return title in (heading.title.of(text), heading.whole.of(text))


def _newest(layout: Layout) -> tuple[Entry, str] | None:
    for entry in reversed(layout.entries()):
        try:
            return entry, layout.read(entry.path)
        except (FileError, FileNotFoundError):
            continue
    return None


def _default(layout: Layout) -> str:
    if layout.cites_adrs:
        return f"# NUMBER. TITLE\n\nDate: DATE\n\n## Status\n\nSTATUS\n\n{_SECTIONS}"
    return f"# RFD NNN: TITLE\n\n**State:** {document.STATES[0]}\n\n{_SECTIONS}"


def _first_state(sibling: str) -> str:
    state = document.find_state(sibling)
    word = state.word if state else ""
    first = _FIRST_STATE
    if word.lower() in document.STATES and "**State" in sibling:
        first = document.STATES[0]
    elif word.lower() in ("draft", "discussion", "implemented"):
        first = "draft"
    return first if word.islower() else first.capitalize()


def _head_like(entry: Entry, text: str) -> str:
    """A template for all that stands above a document's first section, with none of its words."""
    heading, state = document.find_heading(text, entry.digits), document.find_state(text)
    prefix = ""
    if heading and (written := heading.number.of(text)):
        before = text[heading.whole.start : heading.number.start]
        number = "NNN" if written == entry.digits else "NUMBER"
        prefix = before + number + text[heading.number.end : heading.title.start]
    keys = {"state|status": "STATUS", "authors?": "AUTHOR", "date": "DATE"}
    fields, front = [], []
    for names, placeholder in keys.items():
        if value := document.find_field(text, names):
            label = _label(text, value)
            if not label.startswith("|"):
                fields.append((value.start, label + placeholder))
        elif placeholder != "AUTHOR" and (key := find_key(text, names)):
            front.append(f"{key.name}: {placeholder}")
    lines = [line for _, line in sorted(fields)]
    is_list = all(line.startswith(("- ", "* ", "+ ")) for line in lines)
    parts = [
        "\n".join(["---", *front, "---"]) if front else "",
        f"# {prefix}TITLE",
        ("\n" if is_list else "\n\n").join(lines),
    ]
    if not any("STATUS" in part for part in parts):
        parts.append("## Status\n\nSTATUS" if state else "**State:** STATUS")
    return "".join(f"{part}\n\n" for part in parts if part)


def _with_body(text: str, body: str) -> str:
    """Put `body` in place of the prompt under the section that states the problem."""
    section = r"(?im)^## +(?:context|problem|motivation).*\n((?>(?:(?!#).*\n)*))"
    if prompt := re.search(section, text):
        rest = text[prompt.end() :]
        return f"{text[: prompt.start(1)]}\n{body}\n" + (f"\n{rest}" if rest else "")
    return f"{text}\n{body}\n"


def with_field(text: str, key: str, value: str) -> str:
    """Add a line such as "Supersedes …" beside the state, written as the state is."""
    state = document.find_state(text)
    if state is None or state.style == document.FRONT_MATTER:
        return document.with_line_below_heading(text, f"{key} {value}")
    end = text.index("\n", state.span.end)
    label, renamed = re.subn("(?i)state|status", key, _label(text, state.span))
    if state.style == document.SECTION or not renamed:
        return f"{text[:end]}\n\n{key} {value}{text[end:]}"
    line = label + value + " |" * label.startswith("|")
    gap = "\n" if label.startswith(("- ", "* ", "+ ", "|")) else "\n\n"
    return text[:end] + gap + line + text[end:]


def link(layout: Layout, sibling: str, entry: Entry, title: str) -> str:
    """How a document in the style of `sibling` names another."""
    state, name = document.find_state(sibling), entry.path.rpartition("/")[2]
    if state and state.style == document.SECTION:
        label = re.sub(r"[][\\]", r"\\\g<0>", title)
        return f"[{entry.number}. {label}]({name})"
    citation = f"ADR-{entry.digits}" if layout.cites_adrs else f"RFD {entry.digits}"
    return citation if state and state.style == document.FRONT_MATTER else f"[{citation}]({name})"


def superseded(text: str, successor: str) -> str:
    state = document.find_state(text)
    word = "superseded" if state and state.word.islower() else "Superseded"
    if state and state.value != state.word:
        # What was written after the old state, such as an earlier successor, is still true.
        if state.word.lower().startswith("super"):
            return document.with_state(text, f"{state.value} and {successor}", whole=True)
        successor += f" (was: {state.value})"
    return document.with_state(text, f"{word} by {successor}", whole=True)
