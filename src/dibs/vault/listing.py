"""Notes as cards, in the board's order."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from dibs.core.errors import FileError, shell_word
from dibs.core.later import Later
from dibs.core.paths import TreePath
from dibs.core.problems import Problem, duplicate_id, unreadable
from dibs.core.text import fold
from dibs.formats.checklists import checklist
from dibs.model.blockers import Blockers, with_blockers
from dibs.model.card import Card, FullCard, Listing, copy_with, with_text
from dibs.model.columns import Column, column_for
from dibs.model.search import parts_hold, title_forms, words_not_in
from dibs.model.ties import NO_TIES, Ties, ties_in
from dibs.vault.ids import SUFFIX, composed
from dibs.vault.index_file import IndexFile
from dibs.vault.keys import usable_item
from dibs.vault.layout import ORDER_FILE, VaultTree, join, project_name
from dibs.vault.notes import Note, NoteFolder
from dibs.vault.statuses import columns_of, one_spelling
from dibs.vault.targets import Targets
from dibs.vault.task import Task
from dibs.vault.waiting import Links, Waiting

if TYPE_CHECKING:
    from dibs.vault import order_file
else:
    order_file = Later("dibs.vault.order_file")

KANBAN_BOARD = "kanban-board"
_KANBAN_KEY = "kanban-plugin"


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
    return ties.given_up() if column.is_cancelled else ties


def _linked_id(text: str) -> str | None:
    return usable_item("blocked_by", text)


class Lister:
    """Makes the cards of one project, for one command."""

    def __init__(
        self, tree: VaultTree, notes: NoteFolder, project: str, columns: Sequence[Column]
    ) -> None:
        self._tree = tree
        self._notes = notes
        self._project = project
        self._columns = columns
        #: The notes of other projects that were read, since they block some of this one's.
        self.read_elsewhere: list[TreePath] = []

    def one(self, note: Note, column: Column) -> FullCard:
        task = note.readable()
        card = with_text(card_of(note, task, self._project, column), task.body, (), note.data)
        card = self._waiting.named(card, Links.of(task))
        return with_blockers(card, self._waiting.find) if card.blocked_by else card

    @cached_property
    def _waiting(self) -> Waiting:
        targets = Targets(self._tree, self._notes.folder, self._notes.paths_by_id())
        others = self._notes.mentioning(self._tree.dialect.spellings("blocking"))
        return Waiting(targets, self._read, targets.blocked_by_others(others))

    def all(
        self, notes: Iterable[Note], words: Sequence[str] = (), *, full: bool = False
    ) -> Listing:
        by_status: dict[str, Column] = {}
        paths: dict[str, list[str]] = {}
        cards: dict[TreePath, Card] = {}
        links: dict[TreePath, Links] = {}
        blocking: list[Note] = []
        problems: list[Problem] = []
        for note in notes:
            task = note.task
            paths.setdefault(composed(note.id), []).append(note.path)
            if task is None:
                problems += [unreadable(note.error)] if note.error else []
                continue
            if _KANBAN_KEY in task.values:
                problems.append(_kanban_board(note))
                continue
            if task.blocking:
                blocking.append(note)
            if words and not parts_hold(
                words_not_in(task.id, task.tags, words), title_forms(task.title), task.body
            ):
                continue
            column = by_status.get(task.status)
            if column is None:
                column = by_status[task.status] = column_for(self._columns, task.status)
            card = card_of(note, task, self._project, column)
            cards[note.path] = with_text(card, task.body, (), note.data) if full else card
            if task.blocked_by or card.ties.parent:
                links[note.path] = Links.of(task)
        if links or blocking:
            self._follow_links(cards, links, blocking, paths)
        ordered = self._in_order(cards.values(), by_status.values(), problems)
        problems.sort(key=lambda problem: problem.path)
        for key in sorted(key for key, shared in paths.items() if len(shared) > 1):
            shared = original_first(key, paths[key])
            problem = duplicate_id(key, "task", shared, refresh_hint(self._tree.root, shared[-1]))
            problems.append(replace(problem, severity="warning"))
        return Listing(ordered, problems)

    def order(self) -> "order_file.OrderFile":
        return order_file.OrderFile(self._tree, join(self._notes.folder, ORDER_FILE))

    def _follow_links(
        self,
        cards: dict[TreePath, Card],
        links: Mapping[TreePath, Links],
        blocking: Sequence[Note],
        paths: Mapping[str, Sequence[TreePath]],
    ) -> None:
        targets = Targets(
            self._tree, self._notes.folder, lambda i: min(paths.get(i, ()), default=None)
        )
        others = targets.blocked_by_others(blocking)
        waiting = Waiting(targets, lambda path: cards.get(path) or self._read(path), others)
        blockers = Blockers.among(waiting.find)
        for path in (links.keys() | others.keys()) & cards.keys():
            cards[path] = blockers.marked(waiting.named(cards[path], links.get(path, Links())))

    def _in_order(
        self, cards: Collection[Card], used: Iterable[Column], problems: list[Problem]
    ) -> list[Card]:
        ranks = {column.name: rank for rank, column in enumerate(self._columns)}
        own = {column.name for column in used} - ranks.keys()
        if len(names := one_spelling(own)) < len(own):
            cards = [copy_with(c, column=names.get(fold(c.column), c.column)) for c in cards]
        places: Mapping[tuple[str, str], int] = {}
        if os.path.lexists(self._notes.absolute(ORDER_FILE)):
            try:
                places = self.order().places()
            except FileError as error:
                problems.append(replace(unreadable(error), severity="warning"))

        def place(card: Card) -> tuple[int, str, float, int, str, str]:
            column, key = card.column, composed(card.id)
            listed = places.get((fold(column), key), 0) if places else 0
            return (
                ranks.get(column, len(ranks)),
                column,
                card.details["position"],
                listed,
                key,
                card.path,
            )

        return sorted(cards, key=place)

    def _read(self, path: TreePath) -> Card | None:
        """The card of any note in the vault, with the stage that its own project gives it."""
        folder, _, name = path.rpartition("/")
        notes, project, columns = self._notes, self._project, self._columns
        if folder != notes.folder:
            self.read_elsewhere.append(path)
            notes, project = NoteFolder(self._tree, folder, None, memo=False), project_name(folder)
            columns = columns_of(IndexFile(self._tree, folder).read()[0], self._tree.dialect)
        note = notes.read(name) if name.lower().endswith(SUFFIX) else None
        if not (note and note.task):
            return None
        card = card_of(note, note.task, project, column_for(columns, note.task.status))
        if notes is not self._notes and card.duplicate_of:  # an id of that project's, not of ours
            found = Targets(self._tree, folder, notes.paths_by_id()).path_named(card.duplicate_of)
            original = "/" + (found or join(folder, card.duplicate_of)).removesuffix(SUFFIX)
            return copy_with(card, ties=card.ties._replace(duplicate_of=original))
        return card


def _kanban_board(note: Note) -> Problem:
    message = "is a board of Obsidian's Kanban plugin, not a task, and its cards are not read"
    hint = f"to leave it out quietly: --exclude {shell_word(note.path)}, or `exclude` in [vault]"
    return Problem(KANBAN_BOARD, "warning", note.path, None, message, hint)


def original_first(task_id: str, paths: Iterable[str]) -> list[str]:
    """Files that share an id. The one named after it comes first: the others are likely copies."""
    return sorted(paths, key=lambda p: (composed(p).rpartition("/")[2] != f"{task_id}.md", p))


def refresh_hint(root: str, path: str) -> str:
    file = shell_word(os.path.join(root, path))
    return f"give one a new id: dibs refresh --vault {shell_word(root)} {file}"
