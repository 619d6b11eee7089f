"""Finds a workspace's tickets, vault and RFDs, and the board that a command means."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from dibs.core.config import Config, find_config
from dibs.core.errors import InvalidInputError, NotFoundError, shell_word
from dibs.core.later import Later
from dibs.core.paths import DiskPath, confined, is_inside, upwards
from dibs.core.problems import Problem
from dibs.git.home import Home
from dibs.model.board import Board
from dibs.tickets.folder import PROJECT, TicketFolder
from dibs.tickets.scheme import Scheme

if TYPE_CHECKING:
    from dibs.model.records import RecordKind
    from dibs.rfds import places as rfd_places
    from dibs.rfds import records as rfd_records
    from dibs.rfds import store as rfd_store
    from dibs.rfds import tree as rfd_tree
    from dibs.tickets import board as ticket_board
    from dibs.vault import store as vault_store
else:
    rfd_places = Later("dibs.rfds.places")
    rfd_records = Later("dibs.rfds.records")
    rfd_store = Later("dibs.rfds.store")
    rfd_tree = Later("dibs.rfds.tree")
    ticket_board = Later("dibs.tickets.board")
    vault_store = Later("dibs.vault.store")

DEFAULT_TICKETS_DIR = "docs/ticket"

#: As a user gave it: from the folder that dibs was started in.
GivenPath = str | os.PathLike[str]


class Stores:
    """With `memo`, parsed cards stay in memory for as long as their files don't change."""

    def __init__(
        self,
        path: GivenPath = ".",
        *,
        tickets_dir: GivenPath | None = None,
        vault: GivenPath | None = None,
        exclude: Sequence[str] = (),
        require: str | None = None,
        memo: bool = False,
    ) -> None:
        self.start = _existing_folder(path)
        self.home, self.config = _find_project(self.start)
        self._memo = memo
        self._tickets_dir = tickets_dir
        self._vault_dir = vault or (None if tickets_dir else os.environ.get("DIBS_VAULT"))
        flags = {"exclude": list(exclude), "require": require}
        self._vault_settings = {**self.config.vault, **{k: v for k, v in flags.items() if v}}

    @cached_property
    def tickets(self) -> "ticket_board.TicketBoard":
        return ticket_board.TicketBoard(self._ticket_folder, self.config.tickets, memo=self._memo)

    @cached_property
    def _ticket_folder(self) -> TicketFolder:
        if self._tickets_dir:
            path = self._from_start(self._tickets_dir)
        else:
            path = self.config.path(self.config.tickets.get("dir", DEFAULT_TICKETS_DIR))
        real = self._real(path)
        return TicketFolder(real, Home(real, self.home.root), Scheme(self.config.tickets))

    @cached_property
    def vault(self) -> "vault_store.Vault | None":
        if self._vault_dir:
            path = self._from_start(self._vault_dir)
        elif "dir" in self.config.vault:
            path = self._real(self.config.path(self.config.vault["dir"]))
        else:
            return None
        beside = self.has_tickets
        # A vault at the top of the repository holds the other kinds' folders too.
        skip = [self._ticket_folder.path] if beside else []
        if os.path.realpath(path) == self.home.root:
            tree = rfd_tree.Tree(self.home, self.config, self.places)
            skip += [os.path.join(self.home.root, tree.folder)] if tree.is_in_use else []
        skip = [folder for folder in map(os.path.normpath, skip) if folder != self.home.root]
        return vault_store.Vault(
            path, self._vault_settings, memo=self._memo, beside_tickets=beside, skip=skip
        )

    @cached_property
    def rfds(self) -> "rfd_store.RfdStore":
        return rfd_store.RfdStore(self.home, self.config, self.places)

    @cached_property
    def places(self) -> "rfd_places.Places":
        """Where RFDs may be: a vault's project can be called `decisions` too."""
        vaults = [self._from_start(self._vault_dir)] if self._vault_dir else []
        vaults += [self.config.path(self.config.vault["dir"])] if "dir" in self.config.vault else []
        return rfd_places.Places(self.home, self.config, [*map(os.path.realpath, vaults)])

    @property
    def has_tickets(self) -> bool:
        """Whether there is a ticket folder, or one was asked for."""
        if self._tickets_dir:
            return True
        if self._vault_dir and not self.vault_is_here:
            return False
        return "dir" in self.config.tickets or os.path.isdir(self._ticket_folder.path)

    @property
    def vault_is_here(self) -> bool:
        """False for a vault outside this project: then commands concern the vault alone."""
        return not self._vault_dir or is_inside(
            os.path.realpath(self._from_start(self._vault_dir)), self.home.root
        )

    def missing_folder(self, board: Board) -> list[Problem]:
        """A named folder that isn't there is as likely a typo as one with no tickets yet."""
        named_by = (
            "--dir" if self._tickets_dir else "dir" in self.config.tickets and "[tickets] dir"
        )
        if not named_by or os.path.isdir(board.path):
            return []
        message, hint = "is not there, so it has no tickets", f"check the path given to {named_by}"
        return [Problem("no-folder", "warning", self._ticket_folder.name, None, message, hint)]

    def all_boards(self) -> list[Board]:
        """Every board, archived ones too."""
        if self.vault is None:
            return [self.tickets]
        return [*([self.tickets] if self.has_tickets else []), *self.vault.projects()]

    def boards(self, project: str | None) -> list[Board]:
        """The boards that a command reads."""
        vault = self._chosen_vault(project)
        if vault is None:
            return [self.tickets]
        if project is not None:
            return [vault.project(project)]
        return [board for board in vault.projects() if not board.archived]

    def home_of(self, project: str | None) -> Home:
        """The home whose lock a write to a project's cards takes."""
        return (self._chosen_vault(project) or self.tickets).home

    @property
    def default_project(self) -> str | None:
        """It is a project of the settings' own vault, and means nothing in any other."""
        name: str | None = self.config.vault.get("default_project")
        if not name or self._tickets_dir or self.vault is None:
            return None
        own = self.config.vault.get("dir")
        return (
            name if not own or os.path.realpath(self.config.path(own)) == self.vault.root else None
        )

    def board_for_new(self, project: str | None) -> Board:
        vault = self._chosen_vault(project)
        if vault and (project is None or project == self.default_project) and self.default_project:
            return vault.new_project(self.default_project)
        if vault is None:
            self.tickets.home.require_worktree()
            return self.tickets
        if project is not None:
            # A vault that is only in the settings takes no new project, so a typo makes none.
            asked_for = self._vault_dir or not self.has_tickets
            return vault.new_project(project) if asked_for else vault.project(project)
        boards = self.boards(None)
        if len(boards) > 1:
            names = [board.name for board in boards]
            hint = f"{_choose(names)}, or set default_project under [vault]"
            raise InvalidInputError("the vault has several projects", hint, names)
        return boards[0] if boards else vault.new_project("_root")

    def board_of(self, card_id: str, project: str | None) -> Board:
        """The board to ask for a card."""
        vault = self._chosen_vault(project)
        if vault is None or project is not None:
            return self.boards(project)[0]
        boards: Sequence[Board] = vault.projects()
        if len(boards) != 1:
            boards = [board for board in boards if board.has(card_id)]
        if not boards:
            return vault.project_of_title(card_id)
        names = [board.name for board in boards]
        if len(boards) > 1:
            raise InvalidInputError(f"{card_id!r} is in several projects", _choose(names), names)
        return boards[0]

    def record_kinds(self, *, unused: bool = False) -> "list[RecordKind]":
        """The kinds of record that `check`, `refresh` and the merge driver look after."""
        kinds = [self.vault.records()] if self.vault else []
        if self.vault_is_here:
            kinds.insert(0, self.tickets.records())
            if unused or self.rfds.in_use():
                kinds.append(rfd_records.RfdRecords(self.rfds))
        return kinds

    def records_of(self, board: Board) -> "RecordKind":
        return (self.tickets if board is self.tickets or not self.vault else self.vault).records()

    def _chosen_vault(self, project: str | None) -> "vault_store.Vault | None":
        if project is None and not self._vault_dir and self.has_tickets:
            return None
        if project == PROJECT and self.has_tickets:
            return None
        if self.vault is None and project not in (None, PROJECT):
            raise NotFoundError(
                f"there is no project {project!r}, since there is no vault",
                "name the vault's folder: --vault DIR",
            )
        return self.vault

    def _from_start(self, path: GivenPath) -> DiskPath:
        return os.path.normpath(os.path.join(self.start, os.path.expanduser(path)))

    def _real(self, path: DiskPath) -> DiskPath:
        """A folder that is written as inside the project must really be inside it."""
        if is_inside(path, self.home.root):
            return confined(path, self.home.root)
        return os.path.realpath(path)


def _existing_folder(path: GivenPath) -> DiskPath:
    try:
        folder = os.path.realpath(path)
    except FileNotFoundError:
        raise NotFoundError("the current folder has been removed", "change to another") from None
    if not os.path.isdir(folder):
        raise NotFoundError(f"{os.fspath(path)} is not a folder", "name one that exists")
    return folder


def _find_project(start: DiskPath) -> tuple[Home, Config]:
    """The project is the worktree; outside git, the nearest folder with settings or tickets."""
    home = Home(start)
    if home.in_git:
        folders = [folder for folder in upwards(start) if is_inside(folder, home.root)]
        return home, find_config(folders) or Config(home.root, {})
    for folder in upwards(start):
        if home.common_dir and not is_inside(folder, home.root):
            break
        config = find_config([folder])
        if config or os.path.isdir(os.path.join(folder, DEFAULT_TICKETS_DIR)):
            return Home(folder), config or Config(folder, {})
    return home, Config(home.root, {})


def _choose(names: Sequence[str]) -> str:
    return f"choose one, for example: -p {shell_word(names[0])}"
