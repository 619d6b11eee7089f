"""Notes as cards, in the board's order."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from dibs.core.errors import shell_word
from dibs.core.problems import Problem, duplicate_id, unreadable
from dibs.core.text import fold
from dibs.formats.checklists import checklist
from dibs.model.card import Card, FullCard, Listing, with_text
from dibs.model.columns import CLOSED, Column, column_for
from dibs.model.search import parts_hold, title_forms, words_not_in
from dibs.model.ties import NO_TIES, WONT_FIX, Ties, ties_in
from dibs.vault.ids import composed
from dibs.vault.keys import usable_item
from dibs.vault.layout import stem_of
from dibs.vault.notes import Note
from dibs.vault.statuses import one_spelling
from dibs.vault.task import Task


def card_of(note: Note, task: Task, project: str, column: Column) -> Card:
    return Card(
        task.id,
        project,
        task.title,
        task.status,
        column.name,
        task.kind,
        task.tags,
        task.priority,
        task.due_date,
        task.blocked_by,
        False,
        None,
        note.path,
        task.details,
        task.extra,
        stage=column.stage,
        checklist=checklist(task.body),
        ties=_ties(task, column) if task.extra or column.is_cancelled else NO_TIES,
    )


def _ties(task: Task, column: Column) -> Ties:
    values = task.extra
    if chosen := task.dialect.chosen:
        values = {name: values[key] for name, key in chosen.items() if key in values} | values
    ties = ties_in(values, _linked_id)
    if column.is_cancelled and not (ties.resolution or ties.duplicate_of):
        return ties._replace(resolution=WONT_FIX)
    return ties


def _linked_id(text: str) -> str | None:
    return usable_item("blocked_by", text)


def full_card_of(note: Note, task: Task, project: str, column: Column) -> FullCard:
    return with_text(card_of(note, task, project, column), task.body, (), note.data)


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
    by_status: dict[str, Column] = {}
    is_closed: dict[str, bool] = {}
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
            column = by_status[task.status] = column_for(columns, task.status)
        is_closed[key] = column.stage == CLOSED
        is_closed.setdefault(composed(stem_of(note.name)), is_closed[key])  # as a link names it
        if not words or parts_hold(
            words_not_in(task.id, task.tags, words), title_forms(task.title), task.body
        ):
            rank, card = ranks.get(column.name, len(ranks)), make(note, task, project, column)
            rows.append((rank, column.name, task.position, key, note.path, card))
    own = {column.name for column in by_status.values()} - ranks.keys()
    if len(names := one_spelling(own)) < len(own):
        for at, (rank, name, _, _, _, card) in enumerate(rows):
            if name in own and name != (common := names[fold(name)]):
                rows[at] = (rank, common, *rows[at][2:5], replace(card, column=common))
    rows.sort()
    cards = [row[-1] for row in rows]
    for at, card in enumerate(cards):
        for other in card.blocked_by:
            if not is_closed.get(composed(other)):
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
