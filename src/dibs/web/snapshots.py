"""Boards as they were last read, kept for as long as the stat of every file stays the same."""

import os
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from dibs.core import clock
from dibs.core.errors import NotFoundError
from dibs.model.board import Board
from dibs.model.card import FullCard
from dibs.model.columns import with_undeclared
from dibs.tickets.folder import PROJECT
from dibs.workspace.cards import Cards
from dibs.workspace.stores import Stores

Value = TypeVar("Value")

# A file younger than this may change again and keep its stat: the second is for whole seconds.
_SETTLED_NS, _COARSE_NS = 50_000_000, 2_500_000_000


class Snapshot:
    """One board's cards at one moment, and what has been worked out from them."""

    def __init__(self, board: Board, cards: list[FullCard], earlier: "Snapshot | None") -> None:
        self.board = board
        self.cards = cards
        self.columns = with_undeclared(board.columns(), (card.column for card in cards))
        self.elsewhere: Sequence[str] = ()
        self.started = 0
        self._wholes: dict[object, Any] = {}
        self._parts: dict[object, dict[str, tuple[FullCard, Any]]] = (
            dict(earlier._parts) if earlier else {}
        )

    def holds_elsewhere(self) -> bool:
        """Whether the other projects' files that it read had settled by then, and still have."""
        try:
            times = (os.stat(file) for file in self.elsewhere)
            newest = max((max(each.st_mtime_ns, each.st_ctime_ns) for each in times), default=0)
        except OSError:
            return False
        return not self.elsewhere or newest < self.started - _COARSE_NS

    @cached_property
    def by_id(self) -> dict[str, FullCard]:
        return {card.id: card for card in self.cards}

    def once(self, derive: Callable[["Snapshot"], Value]) -> Value:
        if derive not in self._wholes:
            self._wholes[derive] = derive(self)
        return cast(Value, self._wholes[derive])

    def each(self, derive: Callable[[FullCard], Value]) -> list[Value]:
        """`derive` of every card, called only for those that have changed since it was last."""
        known = self._parts.get(derive, {})
        parts = {}
        for card in self.cards:
            old = known.get(card.path)
            parts[card.path] = card, old[1] if old and old[0] == card else derive(card)
        self._parts[derive] = parts
        return [value for _, value in parts.values()]


class Snapshots:
    def __init__(self, stores: Stores) -> None:
        self.stores = stores
        self._known: dict[str, tuple[Hashable, Snapshot]] = {}
        #: Each board's last reading, and the folder's time up to which its order is known to hold.
        self._orders: dict[str, tuple[int | None, Snapshot]] = {}
        # Requests that arrive together then share one reading.
        self._reading = threading.Lock()

    def board(self, name: str) -> Board:
        vault = self.stores.vault
        if name == PROJECT and (self.stores.has_tickets or vault is None):
            return self.stores.tickets
        if vault is None:
            raise NotFoundError(f"there is no project {name!r:.200}", "use the project tickets")
        return vault.project(name)

    def of(self, board: Board) -> Snapshot:
        cards = Cards(self.stores, board.name)
        with self._reading:
            folder_time, stats = _folder_time(board), folder_stats(board.path)
            claims = tuple(cards.claims.shown().items()) if "claims" in board.supports else ()
            state = stats and (stats, claims, clock.today())
            known_state, snapshot = self._known.get(board.name, (None, None))
            # A blocker in another project may have closed, though nothing here has changed.
            if not (snapshot and state and state == known_state and snapshot.holds_elsewhere()):
                started, listing = time.time_ns(), cards.scan(board, full=True)
                snapshot = Snapshot(board, cast(list[FullCard], listing.cards), snapshot)
                snapshot.elsewhere, snapshot.started = listing.read_elsewhere, started
                self._known[board.name] = state, snapshot
            self._orders[board.name] = folder_time, snapshot
            return snapshot

    def known_order(self, board: Board) -> Snapshot | None:
        """The last reading, unless a file has been made, replaced or removed since."""
        folder_time, snapshot = self._orders.get(board.name, (None, None))
        return snapshot if folder_time == _folder_time(board) else None

    def keep_order(self, snapshot: Snapshot) -> None:
        """Say that the write just made, under the lock, moved no card."""
        self._orders[snapshot.board.name] = _folder_time(snapshot.board), snapshot

    def forget(self) -> None:
        with self._reading:
            self._known.clear()


def _folder_time(board: Board) -> int | None:
    try:
        return os.stat(board.path).st_mtime_ns
    except OSError:
        return None


def folder_stats(folder: str, matters: Callable[[str], bool] | None = None) -> Hashable:
    """What changes when any file in a folder does. None if that can't be relied on."""
    started = time.time_ns()
    try:
        with os.scandir(folder) as entries:
            stats = [
                (entry.name, (s := entry.stat()).st_mtime_ns, s.st_ctime_ns, s.st_size, s.st_ino)
                for entry in entries
                if not matters or matters(entry.path)
            ]
    except OSError:
        return None
    # On Windows, ctime is when a file was made, and only mtime follows its changes.
    newest = max(
        (mtime if os.name == "nt" else ctime for _, mtime, ctime, _, _ in stats), default=0
    )
    wait = _SETTLED_NS if newest % 1_000_000_000 else _COARSE_NS
    return tuple(stats) if started - newest > wait else None
