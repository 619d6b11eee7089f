"""A Backlog.md folder as the source of a move."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from dibs.core.errors import FileError
from dibs.core.problems import unreadable
from dibs.importers.backlog import fields
from dibs.importers.backlog.ordinals import keep_order
from dibs.importers.backlog.sections import split_body
from dibs.importers.backlog.tasks import Backlog, id_key
from dibs.importers.kinds import kinds_of
from dibs.importers.moving import Entry, Move
from dibs.importers.results import Imported, ImportReport
from dibs.model.board import Patch
from dibs.model.card import Comment
from dibs.tickets.board import TicketBoard
from dibs.workspace.api import Workspace, stores_of

# These have numbers of their own, so `draft-3` never means task 3.
_OTHER_PREFIXES = ("draft", "doc", "decision", "m")


def import_backlog(
    workspace: Workspace,
    folder: str | os.PathLike[str],
    *,
    dry_run: bool = False,
    progress: Callable[[Imported], None] = lambda _: None,
) -> ImportReport:
    """Make a ticket of each task in a Backlog.md folder that has none. `progress` hears of each."""
    stores = stores_of(workspace)[0]
    backlog = Backlog(stores.start, os.fspath(folder))
    move = Move(_Source(backlog, stores.tickets), stores.tickets, dry_run)
    report = move.take_all(progress)
    if dry_run:
        return report
    ids = {path: ticket.id for (path, _), ticket in move.tickets.items() if ticket.id}
    try:
        keep_order(backlog, ids, stores.tickets)
    except FileError as error:
        return replace(report, problems=(*report.problems, unreadable(error)))
    return report


class _Source:
    name = fields.TRACKER

    def __init__(self, backlog: Backlog, board: TicketBoard) -> None:
        self._kinds = kinds_of(board)
        self._scheme = board.folder.scheme
        self._backlog = backlog
        self._tasks = {task.path: task for task in backlog.tasks}
        self.problems = backlog.problems
        self.entries = [
            Entry(task.id, task.title, task.day, task.path, None, fields.links(task))
            for task in backlog.tasks
        ]
        self._keys_by_number: dict[str, set[str]] = {}
        for key in (id_key(task.id) for task in backlog.tasks):
            self._keys_by_number.setdefault(key.rpartition("-")[2], set()).add(key)

    def key(self, old_id: str) -> str:
        return id_key(old_id)

    def meant(self, old_id: str) -> str:
        """When a project changes its prefix, Backlog.md leaves the old one in the links."""
        key = id_key(old_id)
        prefix, _, number = key.rpartition("-")
        keys = self._keys_by_number.get(number, set())
        is_another = key in self._backlog.other_ids or prefix in _OTHER_PREFIXES
        return min(keys) if len(keys) == 1 and prefix.isalpha() and not is_another else key

    def draft(self, entry: Entry, day: str) -> tuple[Patch, Sequence[Comment]]:
        task = self._tasks[entry.path]
        body, comments = split_body(task.body, day)
        return fields.new_ticket(task, body, self._backlog, self._kinds, self._scheme), comments
