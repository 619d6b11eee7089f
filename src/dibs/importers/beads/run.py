"""A beads export as the source of a move."""

import os
from collections.abc import Callable, Sequence

from dibs.importers.beads import fields
from dibs.importers.beads.export import Export, Issue
from dibs.importers.kinds import kinds_of
from dibs.importers.links import Links
from dibs.importers.moving import Entry, Move
from dibs.importers.results import Imported, ImportReport
from dibs.model.board import Patch
from dibs.model.card import Comment
from dibs.tickets.board import TicketBoard
from dibs.workspace.api import Workspace, stores_of

_PARENT = "parent-child"


def import_beads(
    workspace: Workspace,
    path: str | os.PathLike[str],
    *,
    dry_run: bool = False,
    progress: Callable[[Imported], None] = lambda _: None,
    counted: Callable[[int, int], None] = lambda *_: None,
) -> ImportReport:
    """Make a ticket of each issue in a beads export that has none.

    `progress` hears of each ticket, and `counted` of how many steps are done, and of how many.
    """
    stores = stores_of(workspace)[0]
    source = _Source(Export(stores.start, os.fspath(path)), stores.tickets)
    return Move(source, stores.tickets, dry_run).take_all(progress, counted)


class _Source:
    name = fields.TRACKER

    def __init__(self, export: Export, board: TicketBoard) -> None:
        self._kinds = kinds_of(board)
        self._scheme = board.folder.scheme
        self._deleted = export.deleted
        self._issues = {issue.id: issue for issue in export.issues}
        self._children: dict[str, list[str]] = {}
        for issue in export.issues:
            for parent in (old for kind, old in issue.dependencies if kind == _PARENT):
                self._children.setdefault(parent, []).append(issue.id)
        self.problems = export.problems
        self.entries = [self._entry(issue, export.path) for issue in export.issues]

    def key(self, old_id: str) -> str:
        return old_id

    def meant(self, old_id: str) -> str:
        return old_id

    def draft(self, entry: Entry, day: str) -> tuple[Patch, Sequence[Comment]]:
        return fields.new_ticket(self._issues[entry.id], day, self._kinds, self._scheme)

    def _entry(self, issue: Issue, path: str) -> Entry:
        day = issue.created.date().isoformat() if issue.created else ""
        return Entry(issue.id, issue.title, day, path, issue.line, self._links(issue))

    def _links(self, issue: Issue) -> Links:
        """A dependency is cited unless a field says all that it means."""
        blockers: list[str] = []
        cited: list[tuple[str, str]] = []
        parent = original = ""
        for kind, old in issue.dependencies:
            if old in self._deleted:
                cited.append((f"{kind} (deleted)", old))
            elif kind == "blocks":
                blockers.append(old)
            elif kind == _PARENT and not parent:
                parent = old
            elif kind == "duplicates" and issue.is_closed and not original:
                original = old
            else:
                cited.append((kind, old))
                blockers += self._awaited(kind, old)
        blockers = [old for old in blockers if old != issue.id]
        is_explained = issue.hold == "blocked" and not all(map(self._is_closed, blockers))
        column = self._scheme.column_named(issue.hold)
        if issue.hold and not is_explained and (not column or column.is_queue):
            blockers.append(f"{issue.hold} in beads")
        return Links(blockers, parent, original, cited)

    def _awaited(self, kind: str, old: str) -> list[str]:
        if kind == "waits-for":
            return self._children.get(old, [])
        return [old] if kind == "conditional-blocks" else []

    def _is_closed(self, old: str) -> bool:
        return old in self._issues and self._issues[old].is_closed
