"""Stores whose boards have every line of work merged in. They are for reading, at one moment."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from dibs.core.errors import DibsError, DuplicateIdError, NotFoundError
from dibs.model.board import Board
from dibs.model.card import Card, FullCard, Listing
from dibs.model.elsewhere import Elsewhere
from dibs.model.records import RecordKind
from dibs.tickets.board import TicketBoard
from dibs.workspace.stores import Stores
from dibs.workspace.team.fetching import fetch_lines
from dibs.workspace.team.lines import Lines, board_at, folder_of
from dibs.workspace.team.view import BoardView

if TYPE_CHECKING:
    from dibs.vault.store import Vault


class AllBranches(Stores):
    """git is read once, when a board is first asked for. With `fetch`, the remotes come first."""

    def __init__(self, stores: Stores, base: str | None = None, *, fetch: bool = False) -> None:
        vars(self).update(vars(stores))  # its settings, without finding the project again
        self.real, self._base, self._fetch = stores, base, fetch
        self._lines: dict[str, Lines] = {}
        self._merged: dict[str, Board] = {}

    @property
    def tickets(self) -> TicketBoard:
        return self.real.tickets

    @property
    def vault(self) -> "Vault | None":
        return self.real.vault

    def lines_of(self, kind: RecordKind) -> Lines:
        if kind.noun not in self._lines:
            is_fetched = any(each.kind.home.root == kind.home.root for each in self._lines.values())
            problems = fetch_lines(kind.home) if self._fetch and not is_fetched else []
            self._lines[kind.noun] = Lines(self.real, kind, self._base, problems)
        return self._lines[kind.noun]

    def all_boards(self) -> list[Board]:
        new = self._new_projects(self.vault) if self.vault else []
        return list(map(self._with_lines, [*self.real.all_boards(), *new]))

    def boards(self, project: str | None) -> list[Board]:
        vault = self._chosen_vault(project)
        new = [b for b in self._new_projects(vault) if project in (None, b.name)] if vault else []
        here = [] if new and project else self.real.boards(project)
        return list(map(self._with_lines, [*here, *new]))

    def board_of(self, card_id: str, project: str | None) -> Board:
        boards = self.boards(project)
        holders = [board for board in boards if not boards[1:] or board.has(card_id)]
        if len(holders) == 1:
            return holders[0]
        return self._with_lines(self.real.board_of(card_id, project))

    def records_of(self, board: Board) -> RecordKind:
        return self.real.records_of(board.real if isinstance(board, MergedBoard) else board)

    def _with_lines(self, board: Board) -> Board:
        if board.path not in self._merged:
            merged = MergedBoard(board, self.lines_of(self.records_of(board)))
            self._merged[board.path] = cast(Board, merged)
        return self._merged[board.path]

    def _new_projects(self, vault: "Vault") -> list[Board]:
        """Those whose tasks are all on other lines of work."""
        lines = self.lines_of(vault.records())
        paths = (record.now.path for record in lines.merged if record.now)
        folders = set(map(posixpath.dirname, paths))
        projects: list[Board] = []
        for folder in sorted(folders - set(map(folder_of, vault.projects() if folders else ()))):
            with suppress(DibsError):  # a name that no project here may have
                projects.append(board_at(self.real, lines.kind, folder))
        return projects


class MergedBoard:
    """The reading half of `Board`, over the real one's files and those of the lines."""

    def __init__(self, real: Board, lines: Lines) -> None:
        self.real = real
        self.lines = lines

    def __getattr__(self, name: str) -> Any:
        return getattr(self.real, name)

    @cached_property
    def view(self) -> BoardView:
        return BoardView(self.lines, self.real)

    @cached_property
    def _overlaid(self) -> Board:
        return self.real.with_files(self.view.files)

    def scan(self, words: Sequence[str] = (), *, full: bool = False) -> Listing:
        return self.view.listing(self._overlaid.scan(words, full=full))

    def naming(self, cards: Sequence[Card]) -> list[Card]:
        return self.scan().cards

    def has(self, card_id: str) -> bool:
        return self._overlaid.has(card_id)

    def missing(self, card_ids: Sequence[str]) -> list[str]:
        return self._overlaid.missing(card_ids)

    def get(self, card_id: str) -> FullCard:
        """Of two cards that clash, this is the one that is here. A warning names the other."""
        try:
            card = self._overlaid.get(card_id)
        except DuplicateIdError as error:
            rivals = dict.fromkeys(self.view.rivals(error))
            card = self.real.with_files({**self.view.files, **rivals}).get(card_id)
        except NotFoundError:
            return self.view.as_it_is_here(self.real.get(card_id))
        return self.view.with_warnings(card)

    def versions(self, card: Card) -> list[tuple[Elsewhere, FullCard | None]]:
        """The card as each line has it: None where it is deleted, or can't be read."""
        record = self.view.record_of(card)
        found: list[tuple[Elsewhere, FullCard | None]] = []
        for pending, entry in self.view.changes(record) if record else ():
            version = None
            with suppress(DibsError):
                if own := pending.own:
                    version = self.real.card_in(posixpath.basename(own.path), self.view.data(own))
            found.append((entry, version))
        return found
