"""Notes as cards, in the board's order."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from dibs.core.errors import shell_word
from dibs.core.problems import Problem, duplicate_id, unreadable
from dibs.core.text import fold, searchable
from dibs.model.board import Column, find_column
from dibs.model.card import (
    CLOSED_COLUMNS,
    Card,
    FullCard,
    Listing,
    make_card,
    version_of,
    with_text,
)
from dibs.vault.ids import composed
from dibs.vault.layout import stem_of
from dibs.vault.notes import Note
from dibs.vault.task import Task

_CLOSED = {fold(name) for name in CLOSED_COLUMNS}


def column_of(columns: Sequence[Column], status: str) -> str:
    column = find_column(columns, status)
    return column.name if column else status


def is_closed(column: str) -> bool:
    return fold(column) in _CLOSED


def card_of(note: Note, task: Task, project: str, column: str) -> Card:
    fields: dict[str, object] = {
        "id": task.id,
        "project": project,
        "title": task.title,
        "status": task.status,
        "column": column,
        "kind": task.kind,
        "tags": task.tags,
        "priority": task.priority,
        "due_date": task.due_date,
        "blocked_by": task.blocked_by,
        "blocked": False,
        "claimed_by": None,
        "path": note.path,
        "details": task.details,
        "extra": task.extra,
    }
    return make_card(fields)


def full_card_of(note: Note, task: Task, project: str, column: str) -> FullCard:
    return with_text(card_of(note, task, project, column), task.body, (), version_of(note.data))


def list_notes(
    notes: Iterable[Note],
    project: str,
    columns: Sequence[Column],
    words: Sequence[str] = (),
    *,
    full: bool = False,
    root: str,
) -> Listing:
    make = full_card_of if full else card_of
    ranks = {column.name: rank for rank, column in enumerate(columns)}
    by_status: dict[str, str] = {}
    by_id: dict[str, str] = {}
    paths: dict[str, list[str]] = {}
    rows: list[tuple[int, str, float, str, str, Card]] = []
    problems: list[Problem] = []
    for note in notes:
        key, task = composed(note.id), note.task
        paths.setdefault(key, []).append(note.path)
        if task is None:
            problems += [unreadable(note.error)] if note.error else []
            continue
        column = by_status.get(task.status)
        if column is None:
            column = by_status[task.status] = column_of(columns, task.status)
        by_id[key] = column
        by_id.setdefault(composed(stem_of(note.name)), column)  # a link has the file's name
        if not words or _holds(task, words):
            card = make(note, task, project, column)
            rows.append(
                (ranks.get(column, len(ranks)), column, task.position, key, note.path, card)
            )
    rows.sort()
    cards = [row[-1] for row in rows]
    for at, card in enumerate(cards):
        for other in card.blocked_by:
            if not is_closed(by_id.get(composed(other), "")):
                cards[at] = replace(card, blocked=True)
                break
    problems.sort(key=lambda problem: problem.path)
    for key in sorted(key for key, shared in paths.items() if len(shared) > 1):
        shared = original_first(key, paths[key])
        problem = duplicate_id(key, "task", shared, refresh_hint(root, shared[-1]))
        problems.append(replace(problem, severity="warning"))
    return Listing(cards, problems)


def original_first(task_id: str, paths: Iterable[str]) -> list[str]:
    """Files that share an id. The one named after it comes first: the others are likely copies."""
    return sorted(paths, key=lambda p: (composed(p).rpartition("/")[2] != f"{task_id}.md", p))


def refresh_hint(root: str, path: str) -> str:
    file = shell_word(os.path.join(root, path))
    return f"give one a new id: dibs refresh --vault {shell_word(root)} {file}"


def _holds(task: Task, words: Sequence[str]) -> bool:
    text = searchable(f"{task.title}\n{task.body}")
    return all(word in text for word in words)
