"""The rules for the three files of an RFD that has a serial."""

import re
from collections.abc import Iterator

from dibs.core.errors import FileError
from dibs.core.paths import TreePath
from dibs.core.problems import Problem, unreadable
from dibs.core.text import line_at
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.formats.yaml.keys import find_key
from dibs.rfds.document import fields, states, templates
from dibs.rfds.document import head as document
from dibs.rfds.document.states import STATES
from dibs.rfds.layout import DETAILS, MAIN_NAMES, SKILL, Entry, Layout
from dibs.rfds.store import RfdStore


def check_document(
    store: RfdStore, layout: Layout, entry: Entry, texts: list[tuple[str, str]]
) -> Iterator[Problem]:
    """Also adds each file that it reads to `texts`, for the check of citations."""
    read: dict[str, str] = {}
    names = layout.markdown_in(entry)
    for name in names:
        path = f"{entry.path}/{name}"
        try:
            text = layout.read(path)
            refuse_conflict_markers(text, path)
        except FileError as error:
            yield unreadable(error)
            continue
        read[name] = text
        texts.append((path, text))
    main = next((name for name in MAIN_NAMES if name in names), None)
    if main is None:
        yield unreadable(layout.missing_readme(entry))
    elif main in read:
        path = f"{entry.path}/{main}"
        yield from _heading(path, read[main], f"# RFD {entry.digits}: ")
        yield from _readme(path, read[main], entry, store.readme_lines)
        if DETAILS in names and DETAILS not in read[main]:
            hint = f"add a line such as: {templates.DETAILS_POINTER}"
            yield Problem("details-not-named", "error", path, None, f"doesn't name {DETAILS}", hint)
    if DETAILS in read:
        yield from _heading(
            f"{entry.path}/{DETAILS}", read[DETAILS], f"# RFD {entry.digits} details: "
        )
    if SKILL in read:
        yield from _skill(f"{entry.path}/{SKILL}", read[SKILL], entry)


def _heading(path: TreePath, text: str, opening: str) -> Iterator[Problem]:
    start = 0 if text.startswith("#") else fields.content_start(text)
    words = text[start : text.find("\n", start)].split()
    wanted = opening.split()
    if words[: len(wanted)] != wanted or len(words) == len(wanted):
        message = f"doesn't open with `{opening}Title`"
        hint = f"make that its first line: {opening}Title"
        yield Problem("bad-heading", "error", path, line_at(text, start), message, hint)


def _readme(path: TreePath, text: str, entry: Entry, limit: int) -> Iterator[Problem]:
    if document.usual_state(text) not in STATES:
        yield from _state(path, text, entry)
    if (lines := text.rstrip().count("\n") + 1) > limit:
        message = f"has {lines} lines, and the limit is {limit}"
        hint = f"keep the problem and the decision here, and move the rest to {DETAILS}"
        yield Problem("readme-too-long", "error", path, limit + 1, message, hint)


def _state(path: TreePath, text: str, entry: Entry) -> Iterator[Problem]:
    state = states.find_state(text) if fields.find_field(text, "state") else None
    if state is None:
        message = "has no `**State:**` line below its heading"
        hint = f"add one: **State:** {STATES[0]}"
        yield Problem("bad-state", "error", path, None, message, hint)
    elif (word := state.word).lower() not in STATES:
        message = f"has the state {word[:40]!r}, which is not one of: {', '.join(STATES)}"
        hint = f"set it: dibs rfd state {entry.digits} discussion"
        yield Problem("bad-state", "error", path, line_at(text, state.span.start), message, hint)


def _skill(path: TreePath, text: str, entry: Entry) -> Iterator[Problem]:
    name = find_key(text, "name")
    if not name or not re.fullmatch(r"[a-z0-9]++(?>(?:-[a-z0-9]++)*)", name.text):
        message = "needs a kebab-case `name` in its front matter"
        hint = (
            f"between two lines of --- at the top, write: name: {templates.skill_name(entry.slug)}"
        )
        line = line_at(text, name.span.start) if name else 1
        yield Problem("bad-skill", "error", path, line, message, hint)
    description = find_key(text, "description")
    if not description or not description.raw:
        message = "needs a `description` in its front matter"
        hint = "say when to use it: description: Use this when …"
        yield Problem("bad-skill", "error", path, 1, message, hint)
