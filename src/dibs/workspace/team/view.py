"""Boards that show the cards of every line of work, for whatever reads boards."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from dibs.core.errors import DuplicateIdError, shell_word
from dibs.core.paths import TreePath, relative
from dibs.core.problems import DUPLICATE_ID, Problem
from dibs.core.text import raw_bytes
from dibs.formats.conflicts import find_conflict, our_side
from dibs.model.board import Board
from dibs.model.card import AnyCard, Card, FullCard, Listing, copy_with
from dibs.model.columns import CLOSED
from dibs.model.elsewhere import Elsewhere, OnLines
from dibs.workspace.merging.records import MAIN, Record, bare
from dibs.workspace.team.lines import Lines, folder_of
from dibs.workspace.team.merged import MergedRecord
from dibs.workspace.team.pending import Pending

_UNCHANGED = OnLines()
_LONGEST_QUOTE = 60


class BoardView:
    """One board with the lines merged in: the files to lay over it, and what to tell its cards."""

    def __init__(self, lines: Lines, board: Board) -> None:
        self.lines = lines
        self._board = board
        self._columns = board.columns()
        self._folder = folder_of(board)
        #: What cards' paths have in front of a file's name.
        self._prefix = "" if board.path == board.root else f"{relative(board.path, board.root)}/"
        #: The bytes of the files that differ from those on disk, by name; None removes one.
        self.files: dict[str, bytes | None] = {}
        self._records: dict[TreePath, MergedRecord] = {}
        changed = [record for record in lines.merged if record.now != record.here]
        for record in changed:
            if self._is_in_folder(record.here) and self._is_readable(record.now):
                self.files[_name(record.here)] = None
        # This worktree's own files keep their names.
        for record in sorted(lines.merged, key=lambda record: record.here is None):
            self._lay_over(record)

    def _lay_over(self, record: MergedRecord) -> None:
        is_replaced = not record.here or self._is_readable(record.now)
        shown = record.now if is_replaced else record.here
        if not (shown and self._is_in_folder(shown)):
            return
        name, copies = _name(shown), 1
        while self._prefix + name in self._records:  # two lines gave one name to two cards
            copies += 1
            stem, suffix = posixpath.splitext(_name(shown))
            name = f"{stem}-{copies}{suffix}"
        self._records[self._prefix + name] = record
        if shown != record.here or copies > 1:
            self.files[name] = self.data(shown)

    def data(self, record: Record) -> bytes:
        """A worktree may be in the middle of a merge, and then its own side is shown."""
        contents, blob = self.lines.reader.contents, record.files[MAIN]
        text = contents.text(blob)
        return raw_bytes(contents.raw(blob) if find_conflict(text) is None else our_side(text))

    def _is_in_folder(self, record: Record | None) -> bool:
        return bool(record and posixpath.dirname(record.path) == self._folder)

    def _is_readable(self, record: Record | None) -> bool:
        return bool(record and self.lines.gist(record).status)

    def record_of(self, card: Card) -> MergedRecord | None:
        """None if no line has changed the card."""
        return self._records.get(card.path)

    def listing(self, found: Listing) -> Listing:
        """What the overlaid board has found, with what the lines say of each card."""
        problems = [self._placed(p) for p in found.problems if not self._is_about_clash(p)]
        return Listing(list(map(self.told, found.cards)), [*problems, *self.problems])

    def told(self, card: AnyCard) -> AnyCard:
        record = self._records.get(card.path)
        if not record:
            return copy_with(card, on_lines=_UNCHANGED)
        elsewhere = tuple(entry for _, entry in self.changes(record))
        awaits = card.stage == CLOSED and self._is_unmerged_closing(record)
        assert record.now
        on_lines = OnLines(elsewhere, awaits, bool(record.here and record.here.id == record.now.id))
        is_copy = posixpath.basename(card.path) != _name(record.now) and not record.here
        return copy_with(card, on_lines=on_lines, id=bare(record.now.id) if is_copy else card.id)

    def changes(self, record: MergedRecord) -> Iterator[tuple[Pending, Elsewhere]]:
        for pending in self.lines.once_for_each_line(record.changes):
            seen = self.lines.describe(pending, self._columns)
            change = "changed" if seen.change == "added" and record.here else seen.change
            place = seen.branch, seen.worktree
            yield pending, Elsewhere(*place, change, seen.column, seen.author, seen.time)

    def _is_unmerged_closing(self, record: MergedRecord) -> bool:
        lines = self.lines
        assert lines.survey
        versions = [(each.tip.line, each.own) for each in record.changes]
        versions += [(lines.survey.here.line, record.here)] if record.is_ours else []
        closers = [line for line, version in versions if self._is_closed(version)]
        has_landed = self._is_closed(record.landed) or any(map(lines.is_base, closers))
        return bool(closers) and not has_landed

    def _is_closed(self, record: Record | None) -> bool:
        column = self.lines.column(record, self._columns)
        return bool(column and column.stage == CLOSED)

    def rivals(self, error: DuplicateIdError) -> list[str]:
        """The names of the files in a clash, less the one that is here or else the first."""
        records = {path: self._records.get(path) for path in error.details}
        here = [path for path, record in records.items() if not record or record.here]
        if here[1:]:
            raise error
        shown = (here or list(records))[0]
        return [posixpath.basename(path) for path in records if path != shown]

    def as_it_is_here(self, card: FullCard) -> FullCard:
        """A card whose id is gone once the lines are merged, since one has given it another."""
        for record in self.lines.merged:
            here = record.here
            if record.now and self._is_in_folder(here) and self._prefix + _name(here) == card.path:
                where = self._where(record, or_here=False)
                message = f"{card.id} has become {record.now.id} {where}"
                hint = f"read that: dibs show {shell_word(bare(record.now.id))} --all-branches"
                warning = Problem("new-id", "warning", "", None, message, hint)
                on_lines = OnLines(tuple(entry for _, entry in self.changes(record)))
                return copy_with(card, on_lines=on_lines, warnings=(*card.warnings, warning))
        return self.told(card)

    def with_warnings(self, card: FullCard) -> FullCard:
        record = self._records.get(card.path)
        paths = {p for p, r in self._records.items() if record and _id(r) == _id(record)}
        warnings = [problem for problem in self.problems if problem.path in {"", *paths}]
        for pending, entry in self.changes(record) if record else ():
            if entry.change == "deleted" and self.lines.is_base(pending.tip.line):
                message = f"{card.id} was deleted on {entry.place}, by {entry.author}"
                hint = f"see when: dibs log {shell_word(card.id)} --all-branches"
                warnings.append(Problem("deleted-on-base", "warning", "", None, message, hint))
        return copy_with(self.told(card), warnings=(*card.warnings, *warnings))

    @cached_property
    def problems(self) -> list[Problem]:
        disputes = (p for path, record in self._records.items() for p in self._doubts(path, record))
        return [*map(self._clash, self._clashes.values()), *disputes, *self.lines.problems]

    @cached_property
    def _clashes(self) -> dict[str, list[TreePath]]:
        """The paths of the cards that share an id, unless all of them are here."""
        paths: dict[str, list[TreePath]] = {}
        for path, record in self._records.items():
            paths.setdefault(_id(record), []).append(path)
        return {
            key: shared
            for key, shared in paths.items()
            if shared[1:] and not all(self._records[path].here for path in shared)
        }

    def _clash(self, paths: Sequence[TreePath]) -> Problem:
        records = [self._records[path] for path in paths]
        named = (f"{self.lines.gist(r.now).title!r} {self._where(r)}" for r in records if r.now)
        count = "two" if len(paths) == 2 else len(paths)
        message = f"{bare(_id(records[0]))} names {count} {self._board.noun}s: {', '.join(named)}"
        hint = "the one that lands second needs a new id; on its branch: dibs refresh"
        return Problem(DUPLICATE_ID, "warning", paths[-1], None, message, hint)

    def _is_about_clash(self, problem: Problem) -> bool:
        return problem.code == DUPLICATE_ID and any(
            problem.path in paths for paths in self._clashes.values()
        )

    def _placed(self, problem: Problem) -> Problem:
        """A fault in a file that isn't the one on disk can't be mended here."""
        record = self._records.get(problem.path)
        if not (record and record.changes and self.files.get(posixpath.basename(problem.path))):
            return problem
        message = f"{problem.message} ({self._where(record, or_here=False)})"
        return replace(problem, severity="warning", message=message)

    def _where(self, record: MergedRecord, *, or_here: bool = True) -> str:
        if record.here and or_here:
            return "here"
        return "on " + " and ".join(entry.place for _, entry in self.changes(record))

    def _doubts(self, path: TreePath, record: MergedRecord) -> Iterator[Problem]:
        for pending, entry in self.changes(record):
            if pending.own and record.here and not self._is_readable(pending.own):
                message = f"can't be read on {entry.place}, so that change is left out"
                yield Problem(
                    "unreadable", "warning", path, None, message, "there, run: dibs check"
                )
            elif pending.revives:
                where = "here" if self.lines.is_base(pending.tip.line) else "on the base"
                message = f"was deleted {where}, but {entry.place} has changed it"
                hint = "a merge will stop here, so agree first on whether it stays"
                yield Problem("lines-disagree", "warning", path, None, message, hint)
            elif pending in record.disputed:
                message = f"{entry.place} has {self._their_words(record, pending)}, which conflicts"
                hint = "a merge will stop here, so agree on one version first"
                yield Problem("lines-disagree", "warning", path, None, message, hint)

    def _their_words(self, record: MergedRecord, pending: Pending) -> str:
        text = self.lines.reader.text
        known = {line for r in (record.now, pending.before) if r for line in text(r).split("\n")}
        theirs = text(pending.own).split("\n") if pending.own else []
        line = next((line for line in theirs if line not in known), "")
        words = line.lstrip("#- ").replace("**", "")
        words = words if len(words) <= _LONGEST_QUOTE else f"{words[:_LONGEST_QUOTE]}…"
        return repr(words) if words else "another version"


def _name(record: Record | None) -> str:
    assert record
    return posixpath.basename(record.path)


def _id(record: MergedRecord) -> str:
    assert record.now
    return record.now.id
