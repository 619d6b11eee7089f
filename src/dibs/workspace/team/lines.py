"""The lines of work, and the cards that each has changed."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from dibs.core import clock
from dibs.core.later import Later
from dibs.core.paths import DiskPath, TreePath, relative
from dibs.core.problems import Problem
from dibs.git.base import Base, find_bases
from dibs.git.home import Home
from dibs.model.board import Board
from dibs.model.columns import Column, Stage, column_for
from dibs.model.records import Gist, RecordKind
from dibs.workspace.merging.reading import Repository
from dibs.workspace.merging.records import MAIN, Record, bare
from dibs.workspace.stores import Stores
from dibs.workspace.team.merged import MergedRecord, merge_lines_of_work
from dibs.workspace.team.pending import Pending, Survey

if TYPE_CHECKING:
    from dibs.vault import layout as vault_layout
else:
    vault_layout = Later("dibs.vault.layout")


@dataclass(frozen=True, slots=True)
class CardChange:
    """What one line of work has done to one card. A deleted card has no column or stage."""

    id: str
    title: str
    change: Literal["added", "changed", "deleted"]
    column: str | None
    stage: Stage | None
    #: Whether the line put it in that column, and didn't just find it there.
    moved: bool
    branch: str | None
    worktree: DiskPath | None
    author: str
    time: str


@dataclass(frozen=True, slots=True)
class Line:
    """A worktree, its branch and that branch's remote twin, or any of the three alone."""

    #: The branch without its remote's name, or the path of a detached worktree.
    name: str
    #: Whether this is the base. Its changes are those that this worktree lacks.
    is_base: bool
    #: Whether this is what the remote has of this worktree's own branch.
    is_ours: bool
    changes: tuple[CardChange, ...]


def lines_of_work(stores: Stores, board: Board, base: str | None = None) -> tuple[Line, ...]:
    """The lines that have changed a board's cards, but for this worktree itself."""
    # A board of `AllBranches` has read them already.
    lines = getattr(board, "lines", None) or Lines(stores, stores.records_of(board), base)
    return lines.of(board)


class Lines:
    """The lines of work of the tickets, or of a whole vault."""

    def __init__(
        self, stores: Stores, kind: RecordKind, base: str | None, problems: Sequence[Problem] = ()
    ) -> None:
        self.kind = kind
        self._problems = problems
        self._gists: dict[tuple[TreePath, str], Gist] = {}
        repository = Repository(kind)
        self.reader = repository.reader
        bases = bases_of(stores, kind.home, base)
        #: None outside git, and before the first commit.
        self.survey = Survey(repository, bases) if bases else None

    @cached_property
    def pending(self) -> list[Pending]:
        """The changes that this worktree doesn't have in its commits: the base's first."""
        if not (survey := self.survey):
            return []
        found = [*survey.from_base, *survey.from_others]
        records = [
            r for each in found for r in (each.before, each.after, each.own, each.rival) if r
        ]
        records += (record for outcome in survey.with_base for record in outcome.match.versions)
        self.reader.contents.load(record.files[MAIN] for record in records)
        return [each for each in found if not survey.is_here_already(each)]

    @cached_property
    def merged(self) -> list[MergedRecord]:
        return merge_lines_of_work(self.survey, self.pending) if self.survey else []

    @property
    def problems(self) -> list[Problem]:
        """What kept lines from being read. Ask after reading them."""
        return [*self._problems, *(self.survey.problems if self.survey else ())]

    def gist(self, record: Record) -> Gist:
        key = record.path, record.files[MAIN]
        if key not in self._gists:
            self._gists[key] = self.reader.gist(record)
        return self._gists[key]

    def of(self, board: Board) -> tuple[Line, ...]:
        if not (survey := self.survey):
            return ()
        folder, columns = folder_of(board), board.columns()
        changes: dict[str, list[CardChange]] = {}
        for each in self.once_for_each_line(self.pending):
            if posixpath.dirname(each.record.path) == folder:
                changes.setdefault(each.tip.line, []).append(self.describe(each, columns))
        return tuple(
            Line(name, self.is_base(name), name == survey.here.line, tuple(cards))
            for name, cards in changes.items()
        )

    def is_base(self, line: str) -> bool:
        return bool(self.survey and any(base.line == line for base in self.survey.bases))

    def once_for_each_line(self, found: Iterable[Pending]) -> list[Pending]:
        """Of a branch and its twin, the one that changed a record last speaks for both."""
        latest: dict[tuple[str, str], Pending] = {}
        for each in found:
            key = each.tip.line, each.record.id
            if key not in latest or self._is_later(each, latest[key]):
                latest[key] = each
        return list(latest.values())

    def _is_later(self, one: Pending, other: Pending) -> bool:
        assert self.survey
        if other.uncommitted or one.uncommitted:
            return not other.uncommitted
        if not (one.commits and other.commits) or one.own == other.own:
            return False
        has, (mine, theirs) = self.survey.graph.has, (one.commits[0], other.commits[0])
        if has([other.tip.commit], mine.id):
            return False
        return has([one.tip.commit], theirs.id) or mine.time > theirs.time

    def describe(self, pending: Pending, columns: Sequence[Column]) -> CardChange:
        assert self.survey
        author, time = self.survey.who_and_when(pending)
        was, now = (self.column(record, columns) for record in (pending.before, pending.own))
        is_new = not (pending.before or pending.revives)
        return CardChange(
            bare(pending.record.id),
            self.gist(pending.own or pending.record).title,
            "deleted" if not pending.own else "added" if is_new else "changed",
            now.name if now else None,
            now.stage if now else None,
            now != was and now == self.column(pending.after, columns),
            pending.tip.branch,
            pending.tip.worktree,
            author,
            clock.stamp(datetime.fromtimestamp(time, UTC)),
        )

    def column(self, record: Record | None, columns: Sequence[Column]) -> Column | None:
        if not record:
            return None
        status = self.gist(record).status
        return column_for(columns, status) if status else columns[0]


def bases_of(stores: Stores, home: Home, base: str | None) -> list[Base]:
    """With no branch that the others lead to, they are compared with this one."""
    named = base or (stores.config.base if home.root == stores.home.root else None)
    bases = find_bases(home, named) if home.in_git or base else []
    if not bases and (heads := home.heads()):
        return [Base(home.branch() or "HEAD", heads[0], heads, heads[:1])]
    return bases


def kind_of(stores: Stores, project: str | None) -> RecordKind:
    """The tickets or the tasks: whichever a command means."""
    boards = stores.boards(project)
    return stores.records_of(boards[0]) if boards else (stores.vault or stores.tickets).records()


def board_at(stores: Stores, kind: RecordKind, folder: TreePath) -> Board:
    """The board whose cards are in a folder, which this worktree need not have."""
    if kind.noun == stores.tickets.noun or not stores.vault:
        return stores.tickets
    inner = folder.removeprefix(kind.folder).lstrip("/")
    known = (project for project in stores.vault.projects() if project.folder == inner)
    return next(known, None) or stores.vault.new_project(vault_layout.project_name(inner))


def folder_of(board: Board) -> TreePath:
    """A board's folder from the worktree's top; empty for the top itself."""
    root = board.home.root
    return "" if os.path.normpath(board.path) == root else relative(board.path, root)
