"""Which cards were closed since a day: by their own dates, or else by git's or their files'."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime

from dibs.core.paths import TreePath, relative
from dibs.core.problems import Problem
from dibs.git.log import working_changes
from dibs.model.board import Board
from dibs.model.card import Card, Listing
from dibs.model.columns import CLOSED, Column, column_for
from dibs.vault.board import TaskBoard
from dibs.workspace.merging.archive import Archive, Version, versions_of
from dibs.workspace.stores import Stores


def closed_since(stores: Stores, board: Board, cards: Iterable[Card], day: date) -> Listing:
    closed = [card for card in cards if card.stage == CLOSED]
    stated = dict(_stated(board)) if closed and isinstance(board, TaskBoard) else {}
    recent = {path for path, closing in stated.items() if closing >= day}
    undated = [card.path for card in closed if card.path not in stated]
    touched = {path for path in undated if _modified(os.path.join(board.root, path)) >= day}
    # A ticket that was imported closed was not closed by the import.
    imported = {card.path: old for card in closed if (old := _closed_elsewhere(card))}
    problems = []
    if undated and board.home.in_git and board.home.git.commit("HEAD"):
        log = _Log(Archive(stores.records_of(board)), board.columns())
        in_git = {path: relative(os.path.join(board.root, path), log.root) for path in undated}
        found = log.closings(day) | log.uncommitted([in_git[path] for path in touched])
        for path in undated:
            record_id = log.id_of(in_git[path])
            if path in imported and record_id not in found:
                recent |= {path} if imported[path] >= day else set()
            elif record_id in found or record_id in log.added_closed:
                recent.add(path)
        if log.is_cut_off:
            message = "this clone is shallow, so some closed cards may be missing"
            hint = "fetch the rest: git fetch --unshallow"
            problems.append(Problem("shallow-clone", "warning", "", None, message, hint))
    else:
        recent |= {path for path in undated if imported.get(path, date.min) >= day}
        recent |= touched - imported.keys()
    return Listing([card for card in closed if card.path in recent], problems)


def _stated(board: TaskBoard) -> Iterator[tuple[TreePath, date]]:
    """The user's own day on which each note says that it was completed, or else last changed."""
    for note in board.notes.read_all():
        for name in ("completed_date", "updated_at") if note.task else ():
            if day := _day(note.readable().raw(name)):
                yield note.path, day
                break


def _closed_elsewhere(card: Card) -> date | None:
    """Backlog.md keeps no day of closing, so the day of a task's last change stands in."""
    return _day(card.extra.get("Closed at") or card.extra.get("Updated date"))


def _day(value: object) -> date | None:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(str(value))
        return (moment.astimezone() if moment.tzinfo else moment).date()
    return None


class _Log:
    """Goes by id, so that a new title or file name is no closing."""

    def __init__(self, archive: Archive, columns: Sequence[Column]) -> None:
        self.root = archive.kind.home.root
        self.is_cut_off = False
        #: The ids of the cards that were closed from the start, which the methods leave out.
        self.added_closed: set[str | None] = set()
        self._archive = archive
        self._columns = columns

    def id_of(self, path: TreePath) -> str | None:
        return self._archive.record_id(self._archive.on_disk(path))

    def closings(self, day: date) -> set[str | None]:
        # git reads no day before 1970. It goes by the committer's, which is the later one.
        since = [f"--since={day} 00:00:00"] if day.year > 1970 else []
        found: set[str | None] = set()
        by_id = self._archive.events(["HEAD"], "--no-merges", *since)
        self._archive.load(versions_of(event for events in by_id.values() for event in events))
        is_shallow = self._archive.git.is_shallow()
        for record_id, events in by_id.items():
            for commit, before, after in events:
                if not self._is_closed(after) or self._is_closed(before):
                    continue
                if is_shallow and not commit.parents:
                    self.is_cut_off = True
                elif date.fromtimestamp(commit.time) >= day:
                    (found if before else self.added_closed).add(record_id)
        return found

    def uncommitted(self, paths: Sequence[TreePath]) -> set[str | None]:
        """The ids of those of these closed cards that are not closed in the last commit."""
        archive = self._archive
        removed = working_changes(archive.git, "HEAD", archive.paths, "--diff-filter=D")
        committed = archive.at(["HEAD"], paths) + archive.versions_in(removed).before
        archive.load(committed)
        closed = {archive.record_id(each) for each in committed if self._is_closed([each])}
        ids, known = set(map(self.id_of, paths)), set(map(archive.record_id, committed))
        self.added_closed |= ids - known
        return (ids & known) - closed

    def _is_closed(self, versions: Iterable[Version]) -> bool:
        statuses = (self._archive.gist(version).status for version in versions)
        return any(column_for(self._columns, status).stage == CLOSED for status in statuses)


def _modified(path: str) -> date:
    try:
        return datetime.fromtimestamp(os.stat(path).st_mtime).date()
    except (OSError, ValueError, OverflowError):
        return date.min
