"""The text of a new document in a plain-numbered folder, in that folder's own style."""

import re
from collections.abc import Callable
from functools import cache, partial

from dibs.core import clock
from dibs.core.errors import FileError, NotFoundError
from dibs.core.paths import TreePath
from dibs.core.text import fold
from dibs.formats import toml_keys
from dibs.formats.markdown import Span, closed, toml_front_matter
from dibs.formats.yaml.keys import filled, find_key
from dibs.formats.yaml.spelling import inline
from dibs.rfds import names
from dibs.rfds.document import additions, fields, states
from dibs.rfds.document import head as document
from dibs.rfds.document.templates import DECISION_PROMPT, PROBLEM_PROMPT
from dibs.rfds.layout import Entry, Layout, join, parent

_SECTIONS = f"## Context\n\n{PROBLEM_PROMPT}\n\n## Decision\n\n{DECISION_PROMPT}\n"
_PLACEHOLDER = r"\b(?:N{3,4}|TITLE|DATE|AUTHORS?|STATUS)\b"
_BRACED_NUMBER = r"(?i)\{(?:adr[-_ ])?number\}"
_FIRST_STATE = "proposed"


def templates_in(layout: Layout) -> dict[str, TreePath]:
    """By what each is for: `design` for `000-design-template.md`, and "" for the general one."""
    inner = join(layout.folder, "templates")
    # Rust's RFCs are in `text/`, and their template is beside it.
    outer = [parent(layout.folder)] * (layout.folder.rpartition("/")[2] == "text")
    found: dict[str, TreePath] = {}
    for folder in (layout.folder, inner, *outer):
        for name in sorted(layout.names_in(folder), key=lambda name: name != "template.md"):
            is_among_templates = folder == inner and name.endswith(".md") and name != "README.md"
            if names.is_template(name) or is_among_templates:
                words = re.findall(r"[^\W\d_]++", name[:-3].lower())
                kind = "-".join(w for w in words if w not in ("template", "adr", "rfd", "rfc"))
                found.setdefault(kind, join(folder, name))
    return found


def find_template(layout: Layout, name: str | None = None) -> TreePath | None:
    found = templates_in(layout)
    if name is None:
        marked = (path for path in found.values() if names.is_template(path.rpartition("/")[2]))
        return found.get("") or found.get("design") or next(marked, None)
    for kind, path in found.items():
        file = path.rpartition("/")[2]
        if fold(name) in map(fold, (kind or file, path, file, file[:-3])):
            return path
    there = ", ".join(kind or path.rpartition("/")[2] for kind, path in found.items())
    hint = (
        f"use one of: {there}" if there else f"write it: {join(layout.folder, 'NAME-template.md')}"
    )
    raise NotFoundError(f"there is no template {name!r:.80}", hint)


def new_text(
    layout: Layout,
    entry: Entry,
    title: str,
    body: str,
    template: TreePath | None,
    author: Callable[[], str],
) -> str:
    digits, date, newest = entry.digits, clock.today().isoformat(), _newest(layout)
    if template:
        text = re.sub(_BRACED_NUMBER, "NNN", layout.read(template))
        text = re.sub(r"(?i)(?<=adr)0{3,4}\b", digits, text)
    else:
        text = _head_like(*newest) + _SECTIONS if newest else _default(layout, digits)
    text = re.sub(r"\bNUMBER\b", digits and str(int(digits)), text)
    old_digits = newest[0].digits if newest and not template else digits
    values = {"NNN": digits, "NNNN": digits, "DATE": date}
    values["STATUS"] = _first_state(newest[1] if newest else "")
    known_author = cache(author)

    def meant(word: re.Match[str]) -> str:
        return known_author() if word[0].startswith("AUTHOR") else values.get(word[0], title)

    try:
        # The title goes in last, so that no part of it is taken for a number or a field.
        text = document.with_title(text, old_digits, "TITLE")
        text = document.with_title_key(text, old_digits, "TITLE")
        text = _with_number(text, old_digits, digits)
        if closed(title) != title:
            text = re.sub(r"(?m)^#.* TITLE$", r"\g<0> #", text)
        text = filled(text, partial(re.sub, _PLACEHOLDER, meant))
        text = _with_date(_with_first_state(text, values["STATUS"]), date)
    except FileError as error:
        raise error.at(template or layout.folder) from None
    return _with_body(text, body) if body else text


def _with_number(text: str, old: str, new: str) -> str:
    heading = document.find_heading(text, old)
    if not new:
        return heading.whole.replaced(text, "TITLE") if heading else text
    return document.with_number(text, old, new)


def _with_first_state(text: str, first: str) -> str:
    """Start as proposed, where a template offers several states, a later one, or none."""
    state = states.find_state(text)
    if state is None:
        return additions.with_state(text, first)
    further = "" if state.key else _further_choices(text, state)
    if re.search(r"[{\[|<]|^$", state.value + further):
        text = text[: state.span.end] + text[state.span.end + len(further) :]
        return states.changed(
            text, first if state.style == states.SECTION else _FIRST_STATE, whole=True
        )
    if state.word.lower() in states.FIRST_STATES and not re.search("[,/]| or ", state.value):
        return text
    word = _FIRST_STATE if state.word.islower() else _FIRST_STATE.capitalize()
    return states.changed(text, word, whole=True)


def _with_date(text: str, date: str) -> str:
    key, field = find_key(text, fields.DATE), fields.find_field(text, fields.DATE)
    in_key = key.span if key and "\n" not in key.span.of(text) else None
    # Written in place and not through YAML, which would quote it and so make it text.
    for dated in filter(None, (field and field.value, in_key)):
        old = dated.of(text)
        if day := re.search(r"\d{4}-\d\d-\d\d", old):
            text = dated.replaced(text, old.replace(day[0], date))
        elif not old or re.search("(?i)yyyy|date", old):
            text = dated.replaced(text, " " * (text[dated.start - 1] in ":*") + date)
    return text


def _label(text: str, value: Span) -> str:
    """All that stands before a value on its line."""
    return text[text.rfind("\n", 0, value.start) + 1 : value.start]


def _further_choices(text: str, state: states.State) -> str:
    """A field ends at a bar, but a template's `[proposed | accepted]` goes on to the line's end."""
    rest = text[state.span.end : text.index("\n", state.span.end)]
    is_row = "|" in _label(text, state.span) or re.match(r"[ |*]*+\w++\**+:", rest)
    return rest if rest.lstrip().startswith("|") and not is_row else ""


def _newest(layout: Layout) -> tuple[Entry, str] | None:
    for entry in reversed(layout.entries() or layout.documents):
        try:
            return entry, layout.read_main(entry)[1]
        except FileError:
            continue
    return None


def _default(layout: Layout, digits: str) -> str:
    if not digits:
        return f"# TITLE\n\n- Status: proposed\n- Date: DATE\n\n{_SECTIONS}"
    if layout.noun != "RFD":
        return f"# NUMBER. TITLE\n\nDate: DATE\n\n## Status\n\nSTATUS\n\n{_SECTIONS}"
    return f"# RFD NNN: TITLE\n\n**State:** {states.STATES[0]}\n\n{_SECTIONS}"


def _first_state(sibling: str) -> str:
    state = states.find_state(sibling)
    word = state.word if state else ""
    first = _FIRST_STATE
    if word.lower() in states.STATES and "**State" in sibling:
        first = states.STATES[0]
    elif word.lower() in ("draft", "discussion", "implemented"):
        first = "draft"
    return first if word.islower() else first.capitalize()


def _head_like(entry: Entry, text: str) -> str:
    """A template for all that stands above a document's first section, with none of its words."""
    heading, title_key = (
        document.find_heading(text, entry.digits, entry.slug),
        find_key(text, "title"),
    )
    front = {title_key.name: _title_like(title_key.text, entry)} if title_key else {}
    keys = {"state|status|stage": "STATUS", fields.AUTHORS: "AUTHOR", fields.DATE: "DATE"}
    found = []
    for pattern, placeholder in keys.items():
        if field := fields.find_field(text, pattern):
            if not (label := field.label.of(text)).startswith("|"):
                found.append((field.value.start, label.rstrip() + " " + placeholder))
        elif key := find_key(text, pattern):
            front[key.name] = placeholder
    lines = [line for _, line in sorted(found)]
    is_list = all(line.startswith(("- ", "* ", "+ ")) for line in lines)
    words = _title_like(heading.whole.of(text), entry) if heading else "TITLE"
    parts = [
        _front_matter_like(text, front) if front else "",
        f"# {words}" if heading or not title_key else "",
        ("\n" if is_list else "\n\n").join(lines),
    ]
    if states.find_state(text) and not any("STATUS" in part for part in parts):
        parts.append("## Status\n\nSTATUS")
    return "".join(f"{part}\n\n" for part in parts if part)


def _front_matter_like(text: str, values: dict[str, str]) -> str:
    if toml_front_matter(text).end:
        return toml_keys.front_matter_like(text, values)
    return "\n".join(["---", *(f"{name}: {inline(v)}" for name, v in values.items()), "---"])


def _title_like(words: str, entry: Entry) -> str:
    """A title with its number, which is changed later, and a placeholder for its words."""
    return document.split_title(words, entry.digits)[1].replaced(words, "TITLE")


def _with_body(text: str, body: str) -> str:
    """Put `body` in place of the prompt under the section that states the problem."""
    heading = r"(?:## +(?:context|problem|motivation).*|(?<=\n\n)# +motivation)"
    section = rf"(?im)^{heading}\n((?>(?:(?!#).*\n)*))"
    if prompt := re.search(section, text):
        rest = text[prompt.end() :]
        return f"{text[: prompt.start(1)]}\n{body}\n" + (f"\n{rest}" if rest else "")
    return f"{text}\n{body}\n"
