"""One import: a ticket for each task, oldest first, and then the links that pointed ahead.

A ticket names a task that has no ticket yet by its old id, as free text. So it is blocked from the
start, and a run that is cut short leaves all that the next one needs to finish the links.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from itertools import islice

from dibs.core import clock
from dibs.core.errors import DibsError, InvalidInputError
from dibs.core.problems import Problem
from dibs.core.text import split_commas
from dibs.git.author import find_author
from dibs.importers.backlog import fields
from dibs.importers.backlog.sections import split_body
from dibs.importers.backlog.tasks import Backlog, BacklogTask, id_key
from dibs.importers.origins import Create, Known, Origins
from dibs.importers.results import Imported, ImportReport
from dibs.model.board import Patch
from dibs.tickets.board import TicketBoard
from dibs.tickets.patching import new_text
from dibs.workspace.api import Workspace, stores_of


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
    return _Run(backlog, stores.tickets, dry_run).take_all(progress)


class _Run:
    def __init__(self, backlog: Backlog, board: TicketBoard, dry_run: bool) -> None:
        self._backlog = backlog
        self._board = board
        self._dry_run = dry_run
        self._author = find_author(board.home)
        self._origins = Origins(board, fields.IMPORTED_FROM, id_key)
        self._problems = list(backlog.problems)
        #: Backlog.md counts, so two branches can give one id to two tasks.
        self._tasks: dict[str, list[BacklogTask]] = {}
        for task in backlog.tasks:
            self._tasks.setdefault(id_key(task.id), []).append(task)
        #: By the task's path.
        self._tickets: dict[str, Imported] = {}

    def take_all(self, progress: Callable[[Imported], None]) -> ImportReport:
        waiting = iter(self._backlog.tasks)
        while batch := list(islice(waiting, self._origins.batch_size)):
            with nullcontext() if self._dry_run else self._origins.batch() as create:
                for task in batch:
                    self._take(task, create)
            # Progress may wait for a pager, so it comes after the lock.
            for task in batch:
                if task.path in self._tickets:
                    progress(self._tickets[task.path])
        for task in self._backlog.tasks:
            if task.path in self._tickets:
                self._problems += self._doubts(task)
                try:
                    self._link(task)
                except DibsError as error:
                    self._failed(task, error)
        return ImportReport(tuple(self._tickets.values()), tuple(self._problems))

    def _take(self, task: BacklogTask, create: Create | None) -> None:
        if known := self._ticket_of(task):
            title = known.title or task.title
            self._tickets[task.path] = Imported(task.id, "unchanged", known.id, title, known.path)
            return
        try:
            self._tickets[task.path] = self._create(task, create)
        except InvalidInputError as error:
            self._failed(task, error)

    def _ticket_of(self, task: BacklogTask) -> Known | None:
        """An old id is not enough, since every Backlog.md folder has a TASK-1."""
        namesakes = self._namesakes(task)
        taken = {self._tickets[other.path].id for other in namesakes if other.path in self._tickets}
        free = [known for known in self._origins.find(task.id) if known.id not in taken]
        titled = (known for known in free if known.title == task.title)
        dated = (
            known
            for known in free
            if (known.date in (task.day, None) or not task.day)
            and all(known.title != other.title for other in namesakes)
        )
        return next(titled, None) or next(dated, None)

    def _namesakes(self, task: BacklogTask) -> list[BacklogTask]:
        return [other for other in self._tasks[id_key(task.id)] if other is not task]

    def _create(self, task: BacklogTask, create: Create | None) -> Imported:
        day = task.day or clock.today().isoformat()
        body, comments = split_body(task.body, day)
        patch = fields.new_ticket(task, body, self._backlog, self._resolve)
        patch = patch._replace(fields={"authors": self._author, **patch.fields})
        if create is None:
            new_text(patch, self._author, day)  # a dry run refuses what a real one would
            return Imported(task.id, "added", None, task.title, None)
        card = create(patch, comments)
        return Imported(task.id, "added", card.id, card.title, card.path)

    def _resolve(self, references: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(name for old in references for name in self._names_for(old)))

    def _names_for(self, old: str) -> list[str]:
        tickets = [self._tickets.get(task.path) for task in self._tasks.get(id_key(old), ())]
        return [(ticket and ticket.id) or old for ticket in tickets] or [old]

    def _link(self, task: BacklogTask) -> None:
        ticket = self._tickets[task.path]
        has_links = fields.dependencies(task) or fields.parents(task)
        if self._dry_run or not (has_links and ticket.id and ticket.path):
            return
        with self._board.home.lock():
            board = self._origins.board_of(ticket.path)
            card = board.get(ticket.id)
            changes = {}
            for key in ("Blocked by", fields.PARENT):
                present = split_commas(", ".join(card.values(key)))
                linked = [name for name in self._resolve(present) if name != card.id]
                if linked != present:
                    changes[key] = linked
            if changes:
                board.update(card.id, Patch(fields=changes))
        if changes and ticket.action == "unchanged":
            self._tickets[task.path] = Imported(task.id, "updated", card.id, card.title, card.path)

    def _doubts(self, task: BacklogTask) -> Iterator[Problem]:
        ticket = self._tickets[task.path]
        if ticket.action != "added":
            if ticket.title != task.title:
                message = f"is taken to be {ticket.id}, which has another title: {ticket.title}"
                hint = f"if it is not, cut the link: dibs edit {ticket.id} --unset 'Imported from'"
                yield Problem("other-title", "warning", task.path, None, message, hint)
            return
        if namesakes := self._namesakes(task):
            message = f"has the id of {namesakes[0].path}; each gets its own ticket"
            hint = f"see what both now block: dibs list --where 'Blocked by={ticket.id or 'ID'}'"
            yield Problem("duplicate-id", "warning", task.path, None, message, hint)
        for old in fields.dependencies(task):
            if id_key(old) not in self._tasks:
                message = f"depends on {old}, which was not imported, and so blocks it as free text"
                hint = f"if it no longer matters, take it out: dibs edit {ticket.id or 'ID'}"
                yield Problem("dangling-citation", "warning", task.path, None, message, hint)

    def _failed(self, task: BacklogTask, error: DibsError) -> None:
        problem = Problem("not-imported", "error", task.path, None, error.message, error.hint)
        self._problems.append(problem)
