"""Boards with every line of work merged in, kept for as long as git and the worktrees are still."""

import threading
from typing import NamedTuple, cast

from starlette.requests import Request

from dibs.core.errors import DibsError
from dibs.model.board import Board
from dibs.model.card import FullCard
from dibs.model.columns import ACTIVE
from dibs.model.elsewhere import with_awaiting_merge
from dibs.web.snapshots import Snapshot, Snapshots, folder_stats
from dibs.workspace.cards import Cards
from dibs.workspace.overview import column_on_board
from dibs.workspace.team.all_branches import AllBranches, MergedBoard
from dibs.workspace.team.underway import Underway, Workers
from dibs.workspace.team.versions import Version, versions_of
from dibs.workspace.team.watched import Watched, watched


class TeamSnapshot(Snapshot):
    """The cards as merging every line of work would leave them."""

    def __init__(self, merged: MergedBoard, cards: list[FullCard], earlier: Snapshot) -> None:
        super().__init__(merged.real, cards, earlier)
        self.columns = with_awaiting_merge(self.columns)
        places = {column.name: n for n, column in enumerate(self.columns)}
        self.cards = sorted(cards, key=lambda card: places[column_on_board(card)])
        self._merged = merged
        self._reading = threading.Lock()
        touched = [card for card in cards if merged.view.record_of(card)]
        busy = [card for card in touched if card.stage == ACTIVE or card.awaiting_merge]
        workers = Workers(merged, busy)
        #: By path: who has started or closed a card on a line of work.
        self.underway: dict[str, Underway] = {
            card.path: work for card in busy if (work := workers.of(card)[0]).since
        }
        #: By path: the column that this worktree has a card in, if it is shown in another.
        self.away: dict[str, str] = {}
        for card in touched:
            record = merged.view.record_of(card)
            column = record and merged.lines.column(record.here, self.columns)
            if column and column.name != column_on_board(card):
                self.away[card.path] = column.name

    def versions(self, card: FullCard) -> list[Version]:
        with self._reading:
            return versions_of(self._merged, card)


class _Reading(NamedTuple):
    own: Snapshot
    #: Fingerprints of the refs, and of other worktrees' cards.
    git: int | None
    worktrees: int | None
    snapshot: Snapshot


class TeamSnapshots:
    def __init__(self, boards: Snapshots) -> None:
        self._boards = boards
        self._known: dict[str, _Reading] = {}
        self._reading = threading.Lock()

    def of(self, board: Board, *, hurried: bool = False) -> Snapshot:
        """This worktree's own snapshot if there are no lines of work, or git can't tell.

        `hurried` takes it that other worktrees' files are as they were last read.
        """
        if not board.home.in_git:
            return self._boards.of(board)
        with self._reading:
            own, known = self._boards.of(board), self._known.get(board.name)
            places = watched(self._boards.stores)
            git = _fingerprint(places.in_git, places)
            if not (known and known.own is own and git is not None and git == known.git):
                known = None
            if known and hurried:
                return known.snapshot
            worktrees = _fingerprint(places.in_worktrees, places)
            if known and worktrees is not None and worktrees == known.worktrees:
                return known.snapshot
            try:
                snapshot = self._read(board, own)
            except DibsError:  # the Overview says what is wrong
                return own
            self._known[board.name] = _Reading(own, git, worktrees, snapshot)
            return snapshot

    def _read(self, board: Board, own: Snapshot) -> Snapshot:
        stores = AllBranches(self._boards.stores)
        merged = MergedBoard(board, stores.lines_of(stores.records_of(board)))
        if not merged.lines.merged:
            return own
        found = Cards(stores, board.name).scan(cast(Board, merged), full=True).cards
        if not any(card.elsewhere or card.awaiting_merge for card in found):
            return own
        earlier = self._known.get(board.name)
        return TeamSnapshot(
            merged, cast(list[FullCard], found), earlier.snapshot if earlier else own
        )


def team_of(request: Request) -> TeamSnapshots:
    return cast(TeamSnapshots, request.app.state.team)


def shown(request: Request, board: Board, *, hurried: bool = False) -> Snapshot:
    """The team's cards, unless this browser has switched to this worktree alone."""
    # A cookie goes to every port of a host, and each may serve another repository.
    if request.cookies.get(f"dibs-alone-{request.url.port or ''}"):
        return cast(Snapshots, request.app.state.snapshots).of(board)
    return team_of(request).of(board, hurried=hurried)


def _fingerprint(folders: frozenset[str], places: Watched) -> int | None:
    """Only hashes are kept, since each worktree may have thousands of files."""
    hashes = []
    for folder in sorted(folders):
        if (stats := folder_stats(folder, places.matters)) is None:
            return None
        hashes.append(hash((folder, stats)))
    return hash(tuple(hashes))
