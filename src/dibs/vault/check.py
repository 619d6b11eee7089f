"""What is wrong in a vault."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from dibs.core.errors import FileError
from dibs.core.paths import is_inside
from dibs.core.problems import DUPLICATE_ID, Problem, unreadable
from dibs.core.text import decode, fold
from dibs.formats.markdown import front_matter
from dibs.formats.yaml import frontmatter
from dibs.formats.yaml.scalars import Raw, typed
from dibs.model.card import Card
from dibs.model.tie_problems import tie_problems
from dibs.vault import ids, keys, listing
from dibs.vault.board import TaskBoard
from dibs.vault.layout import VaultTree, join, stem_of
from dibs.vault.notes import Note
from dibs.vault.task import Task

_EASILY_MISSPELT = {fold(key): key for key in ("status", "priority", "due_date", "tags", "title")}
_EXPECTED_IN_MANIFEST = {
    "archived": "true or false",
    "is_default": "true or false",
    "done_clean_period": "a whole number",
    "stage": "open, active, closed or cancelled",
    "max_tasks": "a whole number",
    "buckets": "a list of columns, each with a name of its own",
}


def check_vault(layout: VaultTree, projects: Iterable[TaskBoard]) -> list[Problem]:
    problems = list(_links_that_lead_out(layout))
    for project in projects:
        try:
            problems += _check_project(project)
        except FileError as error:
            problems.append(unreadable(error))
    return sorted(problems, key=lambda problem: (problem.path, problem.line or 0))


def _check_project(project: TaskBoard) -> list[Problem]:
    problems = list(_check_manifest(project))
    spellings: dict[str, tuple[str, str]] = {}

    def inspected(note: Note) -> Note:
        if note.task:
            problems.extend(_check_task(note, note.task))
            first, path = spellings.setdefault(ids.caseless(note.id), (note.id, note.path))
            if ids.composed(first) != ids.composed(note.id):
                message = f"its id differs only in case from that of {path}"
                hint = "rename one: macOS and Windows can't tell them apart"
                problems.append(Problem("id-case", "warning", note.path, None, message, hint))
        return note

    notes = map(inspected, project.notes.read_all())
    found = listing.list_notes(notes, project.name, project.columns(), root=project.root)
    problems += tie_problems(found.cards, "task", _is_linked)
    return problems + [
        replace(problem, severity="error") if problem.code == DUPLICATE_ID else problem
        for problem in found.problems
    ]


def _is_linked(card: Card, name: str) -> bool:
    """A link may lead to any note, such as a project's page."""
    return any(name in str(value) and "[[" in str(value) for value in card.extra.values())


def _check_manifest(project: TaskBoard) -> Iterator[Problem]:
    manifest, broken = project.index_file.read()
    if broken:
        yield unreadable(broken)
    elif manifest.unusable:
        path = project.index_file.path
        lines = frontmatter.key_lines(decode(project.index_file.data() or b"", path))
        for key, raw in manifest.unusable:
            expected = _EXPECTED_IN_MANIFEST.get(key) or keys.expected(key)
            yield _unusable(path, lines.get(key) or lines.get("buckets"), key, raw, expected)


def _check_task(note: Note, task: Task) -> Iterator[Problem]:
    misspelt = [key for key in task.extra if _meant_key(key, task)]
    renamed = ids.composed(task.id) != ids.composed(stem_of(note.name))
    if not task.values and frontmatter.looks_misplaced(note.text):
        message = "starts like front matter, but is read as text"
        hint = "put `---` on the very first line, and on a line of its own after the keys"
        yield Problem("misplaced-front-matter", "warning", note.path, 1, message, hint)
    empty = [key for key in ("tags", "color") if task.values.get(key, "") is None]
    if not (task.unusable or misspelt or renamed or empty):
        return
    lines = frontmatter.key_lines(note.text)
    for key in empty:
        if re.search(rf"(?m)^{key}: ++#\w", note.text[: front_matter(note.text).end]):
            message = f"{key} is empty, because YAML takes what follows # for a comment"
            hint = "write it as [one, two]" if key == "tags" else "put the value in quotes"
            yield Problem("invalid-value", "warning", note.path, lines.get(key), message, hint)
    for key, raw in task.unusable:
        name = task.key(key) or key
        yield _unusable(note.path, lines.get(name), name, raw, keys.expected(key))
    for key in misspelt:
        message, hint = f"{key} is not read as a task's key", f"spell it {_meant_key(key, task)}"
        yield Problem("misspelt-key", "warning", note.path, lines.get(key), message, hint)
    if renamed:
        message = f"its id, {task.id!r:.200}, differs from its file's name"
        hint = "name the file after its id, unless links need this name"
        yield Problem("id-differs-from-name", "warning", note.path, lines.get("id"), message, hint)


def _meant_key(key: str, task: Task) -> str | None:
    meant = _EASILY_MISSPELT.get(fold(key))
    return None if meant in task.values else meant


def _unusable(path: str, line: int | None, key: str, raw: Raw, expected: str) -> Problem:
    shown = str(raw) if isinstance(raw, str) else typed(raw)
    message = f"{key} has a value that can't be used: {shown!r:.80}"
    return Problem("invalid-value", "warning", path, line, message, f"make it {expected}")


def _links_that_lead_out(layout: VaultTree) -> Iterator[Problem]:
    for folder, entries in layout.walk():
        for entry in entries or ():
            path = join(folder, entry.name)
            if (
                entry.is_symlink()
                and os.path.isdir(entry.path)
                and layout.admits_folder(path)
                and not is_inside(os.path.realpath(entry.path), layout.root)
            ):
                message = "is a symlink that leads out of the vault, so its notes are not read"
                hint = "open that folder as a vault of its own, or name it in `exclude`"
                yield Problem("outside-link", "warning", path, None, message, hint)
