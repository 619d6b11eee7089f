"""What is wrong in a vault."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from dibs.core.errors import FileError, shell_word
from dibs.core.paths import is_inside
from dibs.core.problems import DUPLICATE_ID, Problem, unreadable
from dibs.core.text import decode, fold
from dibs.formats.markdown import front_matter
from dibs.formats.yaml import frontmatter
from dibs.formats.yaml.scalars import Raw, typed
from dibs.model.card import Card
from dibs.model.columns import CLOSED
from dibs.model.tie_problems import tie_problems
from dibs.vault import ids, keys, listing
from dibs.vault.board import TaskBoard
from dibs.vault.layout import VaultTree, join, stem_of
from dibs.vault.notes import Note
from dibs.vault.targets import Targets
from dibs.vault.task import Task

_EASILY_MISSPELT = {
    fold(key): key
    for key in ("status", "priority", "due_date", "due", "scheduled", "blocked_by", "tags", "title")
}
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

    is_jotters = bool(project.manifest().places)

    def inspected(note: Note) -> Note:
        if note.task:
            problems.extend(_check_task(note, note.task, is_jotters=is_jotters))
            first, path = spellings.setdefault(ids.caseless(note.id), (note.id, note.path))
            if ids.composed(first) != ids.composed(note.id):
                message = f"its id differs only in case from that of {path}"
                hint = "rename one: macOS and Windows can't tell them apart"
                problems.append(Problem("id-case", "warning", note.path, None, message, hint))
        return note

    notes = map(inspected, project.notes.read_all())
    found = project.lister().all(notes)
    targets = project.targets()
    problems += tie_problems(
        found.cards, "task", lambda card, name: _is_elsewhere(card, name, targets)
    )
    problems += _check_blockers(project, found.cards, targets)
    return problems + [
        replace(problem, severity="error") if problem.code == DUPLICATE_ID else problem
        for problem in found.problems
        if problem.code != listing.KANBAN_BOARD  # nothing is wrong with one
    ]


def _is_elsewhere(card: Card, name: str, targets: Targets) -> bool:
    """A link may lead to any note, such as a project's page, or to one that is yet to be."""
    is_link = any(name in str(value) and "[[" in str(value) for value in card.extra.values())
    return is_link or bool(targets.path_named(name))


def _check_blockers(project: TaskBoard, cards: list[Card], targets: Targets) -> Iterator[Problem]:
    """A closed task waits on nothing, and holds up nothing."""
    for card in (card for card in cards if card.stage != CLOSED):
        edit = f"dibs edit {shell_word(card.id)} {project.where}"
        for name in card.blocked_by:
            if not targets.path_named(name):
                message = (
                    f"its blocker {name!r:.80} names no note, so it blocks until it is removed"
                )
                hint = f"correct it, or remove it: {edit} --unblock {shell_word(name)}"
                yield Problem("unknown-blocker", "warning", card.path, None, message, hint)
        blocking = project.dialect.raw(card.extra, "blocking")
        for item in keys.items_of("blocking", blocking):
            path = keys.usable_item("blocking", item) and targets.path_of(keys.reference(item))
            if path and path.rpartition("/")[0] != project.folder:
                message = f"`blocking` names {path}, but holds up only tasks of its own project"
                hint = "name this note among that one's blockers instead"
                yield Problem("unknown-blocker", "warning", card.path, None, message, hint)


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


def _check_task(note: Note, task: Task, *, is_jotters: bool) -> Iterator[Problem]:
    misspelt = [key for key in task.extra if _meant_key(key, task)]
    # Only Jotter minds, and it gives a project buckets and a task its `project_id`.
    is_jotters = is_jotters or task.key("project_id") is not None
    renamed = is_jotters and ids.composed(task.id) != ids.composed(stem_of(note.name))
    if note.name.lower() == "log.md" and not task.values:
        message = "is listed as a task, though the Open Knowledge Format keeps this name for a log"
        hint = "name it in `exclude` if it is a log, or else give it another name"
        yield Problem("reserved-name", "warning", note.path, None, message, hint)
    yield from _outranked_days(note, task)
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
        if _is_harmless(key, name, raw):
            continue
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
    name = task.dialect.names.get(meant or "")
    return None if not name or key in task.dialect.names or task.key(name) else meant


def _is_harmless(name: str, key: str, raw: Raw) -> bool:
    """Values in another program's own form, which change nothing on a board."""
    is_their_time = name in ("created_at", "updated_at") and key not in keys.KNOWN_KEYS
    return is_their_time or name == "blocking" or (name == "reminders" and isinstance(raw, dict))


def _outranked_days(note: Note, task: Task) -> Iterator[Problem]:
    """With two keys for one day, dibs and another program would each go by their own."""
    for name in ("due_date", "planned_date"):
        days = {k: keys.usable_item(name, task.values.get(k)) for k in task.dialect.spellings(name)}
        if len(set(filter(None, days.values()))) > 1:
            read, ignored, *_ = (key for key, day in days.items() if day)
            message = f"{ignored} is not read, since {read} has another day"
            line = frontmatter.key_lines(note.text).get(ignored)
            yield Problem(
                "invalid-value", "warning", note.path, line, message, "remove one of them"
            )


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
