"""Who started or closed a card, where, and when."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from dibs.core import clock, files
from dibs.core.paths import TreePath, relative
from dibs.formats import dates
from dibs.git.log import Commit
from dibs.model.card import Card
from dibs.model.columns import ACTIVE, CLOSED
from dibs.workspace.merging.records import MAIN, Record
from dibs.workspace.team.all_branches import MergedBoard
from dibs.workspace.team.pending import Pending

#: A commit takes as long to read as its folder is large, so the search for those that started
#: cards is limited by commits times cards: 1,000 commits for 1,000 cards, and 100 for 10,000.
_MOST_WORK = 1_000_000


@dataclass(frozen=True, slots=True)
class Underway:
    """`where` is a branch, or a detached worktree. What can't be told is None."""

    who: str | None
    where: str | None
    since: str | None

    @property
    def hours(self) -> float | None:
        if not self.since:
            return None
        return round(max((clock.now() - dates.moment(self.since)).total_seconds(), 0) / 3600, 2)

    def to_json(self) -> dict[str, Any]:
        return {"who": self.who, "where": self.where, "since": self.since, "hours": self.hours}


def latest_commits(board: MergedBoard) -> list[Commit]:
    """The base's commits to cards, newest first."""
    most = _MOST_WORK // (len(files.names_in(board.real.path)) + 1) + 1
    return survey.latest_on_base(most) if (survey := board.lines.survey) else []


class Workers:
    """For some cards of one board, who has put each at its stage.

    `latest` gives the base's commits, and is asked only if no line accounts for a started card.
    """

    def __init__(
        self,
        board: MergedBoard,
        cards: Sequence[Card],
        latest: Callable[[], Sequence[Commit]] = tuple,
    ) -> None:
        self._board, self._lines = board, board.lines
        self._columns = board.real.columns()
        self._on_lines = {card.path: list(self._from_lines(card)) for card in cards}
        self._history = self._sorted_out([c for c in cards if not self._on_lines[c.path]], latest)

    def of(self, card: Card) -> list[Underway]:
        """More than one if several lines have done so. The claim's holder leads, then the first."""
        found = self._on_lines[card.path] or [self._from_history(card)]
        found = sorted(found, key=lambda each: each.since or "")
        if not (claim := card.claimed_by) or card.stage == CLOSED:
            return found
        place = claim.branch or claim.worktree or None
        others = [each for each in found if not _is_same_line(each.where, place)]
        same = next((each for each in found if each not in others), found[0])
        holder = Underway(claim.holder or same.who, place, claim.time)
        return [holder, *(others if self._on_lines[card.path] else ())]

    def _from_lines(self, card: Card) -> Iterator[Underway]:
        record, lines = self._board.view.record_of(card), self._lines
        if not (record and lines.survey) or self._stage(record.landed) == card.stage:
            return
        movers = [each for each in record.changes if self._stage(each.own) == card.stage]
        if record.is_ours and self._stage(record.here) == card.stage:
            movers.insert(0, lines.survey.as_pending(record.here))
        seen: set[str] = set()
        for pending in lines.once_for_each_line(movers):
            move = self._move(pending.commits, card)
            # A branch that was cut from another has that one's commit too.
            if not (move and move.id in seen):
                seen.add(move.id if move else "")
                yield self._underway(pending, move)

    def _underway(self, pending: Pending, move: Commit | None) -> Underway:
        assert self._lines.survey
        who, when = (move.author, move.time) if move else self._lines.survey.who_and_when(pending)
        return Underway(who or None, pending.tip.branch or pending.tip.worktree, _stamp(when))

    def _from_history(self, card: Card) -> Underway:
        survey = self._lines.survey
        where = survey.bases[0].line if survey else None
        if move := self._move(self._history.get(self._key(card), ()), card):
            return Underway(move.author, where, _stamp(move.time))
        return Underway(", ".join(card.assignees) or None, where, None)

    def _move(self, commits: Sequence[Commit], card: Card) -> Commit | None:
        """The commit that brought the card to its stage, if it has stayed there since."""
        for commit in commits:
            before = (Record("", c.path, {MAIN: c.old}) for c in commit.changes if c.old)
            after = (Record("", c.path, {MAIN: c.new}) for c in commit.changes if c.new)
            if card.stage not in map(self._stage, after):
                return None
            if card.stage not in map(self._stage, before) and not commit.parents[1:]:
                return commit
        return None

    def _stage(self, record: Record | None) -> str | None:
        column = self._lines.column(record, self._columns)
        return column.stage if column else None

    def _key(self, card: Card) -> str:
        """A ticket's id, and a task's path, are known without reading any file."""
        board = self._board.real
        if not self._lines.kind.id_in_text:
            return card.id
        return relative(os.path.join(board.root, card.path), board.home.root)

    def _sorted_out(
        self, cards: Sequence[Card], latest: Callable[[], Sequence[Commit]]
    ) -> dict[str, list[Commit]]:
        """The base's commits for each of the cards that it has in progress."""
        kind = self._lines.kind
        history: dict[str, list[Commit]] = {self._key(c): [] for c in cards if c.stage == ACTIVE}

        def key_of(path: TreePath) -> str | None:
            return path if kind.id_in_text else kind.record_id(path, "")

        blobs: list[str] = []
        for commit in latest() if history else ():
            for change in commit.changes:
                if (commits := history.get(key_of(change.path) or "")) is not None:
                    if not commits or commits[-1].id != commit.id:
                        commits.append(commit._replace(changes=[]))
                    commits[-1].changes.append(change)
                    blobs += change.old, change.new
        self._lines.reader.contents.load(filter(None, blobs))
        return history


def _is_same_line(where: str | None, branch: str | None) -> bool:
    return bool(where) and branch in (where, str(where).partition("/")[2])


def _stamp(seconds: float) -> str:
    return clock.stamp(datetime.fromtimestamp(seconds, UTC))
