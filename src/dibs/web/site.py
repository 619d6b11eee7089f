"""The static site: built beside what is there, and put in its place only when it is whole."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from json import dumps
from typing import NamedTuple

from dibs.core import files
from dibs.core.errors import DibsError, InvalidInputError, shell_word
from dibs.core.locks import locked
from dibs.core.paths import confined
from dibs.core.problems import Problem
from dibs.model.board import Board
from dibs.model.search import search_text
from dibs.rfds.sites.serials import all_registers
from dibs.web.pages import ASSETS
from dibs.web.pages.catalog import Catalog
from dibs.web.pages.finding import index_files
from dibs.web.pages.published import Ignored
from dibs.web.pages.urls import SiteUrls
from dibs.web.pages.views import Pages
from dibs.web.pages.week_views import WeekPages
from dibs.web.snapshots import Snapshots
from dibs.workspace.api import Workspace
from dibs.workspace.stores import Stores

MARKER = ".dibs-site"
#: All that a build replaces. Anything else in the folder, such as `.git` or `CNAME`, stays.
_OWN_NAMES = ("assets", "board", "rfd", "serials", "task", "ticket", ".nojekyll", "index.html")
_SHOWN_PROBLEMS = 20

#: A file's path in the site, and what makes its bytes.
_File = tuple[str, Callable[[], bytes]]


class Built(NamedTuple):
    path: str
    pages: int
    warnings: list[Problem]


def build_site(
    stores: Stores,
    out: str,
    *,
    skip_missing: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Built:
    folder = os.path.realpath(os.path.join(stores.start, os.path.expanduser(out)))
    _refuse_foreign_folder(stores, folder)
    site = _Contents(stores, folder, skip_missing)
    plan = list(site.files())
    # With one build at a time, any staging folder that is found belongs to one that was killed.
    with locked(stores.home.state_path("site-lock")):
        _remove_leftovers(folder)
        _write(plan, folder, progress)
    return Built(folder, sum(path.endswith(".html") for path, _ in plan), site.warnings)


def _remove_leftovers(folder: str) -> None:
    for name in files.names_in(folder):
        path = os.path.join(folder, name)
        if name.startswith(files.TEMPORARY_PREFIX) and os.path.isdir(path):
            files.remove_tree(path)


def _write(plan: list[_File], folder: str, progress: Callable[[int, int], None]) -> None:
    first_made = _first_missing(folder)
    staging = os.path.join(folder, files.TEMPORARY_PREFIX + os.urandom(6).hex())
    try:
        for done, (path, make) in enumerate(plan, 1):
            files.write_unsynced(os.path.join(staging, "new", path), make())
            progress(done, len(plan))
        _swap(staging, folder)
    finally:
        files.remove_tree(staging)
        if first_made:
            files.remove_empty_folders(folder, os.path.dirname(first_made))


class _Contents:
    def __init__(self, stores: Stores, folder: str, skip_missing: bool) -> None:
        self.warnings = _passed_check(Workspace(stores))
        layout = Catalog(Snapshots(stores)).layout
        registers = None
        if layout and not layout.plain:
            registers = all_registers(stores.rfds, skip_missing=skip_missing)
            self.warnings += registers.serials.problems
        only_rfds = layout and not (stores.has_tickets or stores.vault)
        # Inside a vault, the site's own folder would count as a project.
        boards = [] if only_rfds else [b for b in stores.all_boards() if b.path != folder]
        ignored = Ignored([stores.home, *(board.home for board in boards)])
        self._catalog = Catalog(Snapshots(stores), registers, ignored)
        self._catalog.boards = [board for board in boards if board.path not in ignored]
        self.warnings += [_left_out(board) for board in boards if board.path in ignored]
        self._pages = [WeekPages(self._catalog, SiteUrls(depth)) for depth in range(4)]
        self._paths = SiteUrls()

    def files(self) -> Iterator[_File]:
        catalog, paths = self._catalog, self._paths
        yield ".nojekyll", bytes
        for name in sorted(files.names_in(ASSETS)):
            yield paths.asset(name), partial(files.read, os.path.join(ASSETS, name))
        published = {board.name for board in catalog.boards}
        first = [b for b in catalog.stores.boards(None) if b.name in published] or catalog.boards
        if first:
            yield self._page(paths.home(), Pages.board, first[0])
        else:
            yield self._page(paths.home(), Pages.rfds if catalog.layout else Pages.no_projects)
        if catalog.stores.vault and catalog.boards:
            yield self._page(paths.agenda(), WeekPages.agenda)
            yield self._page(paths.projects(), WeekPages.projects)
        for board in catalog.boards:
            yield from self._board(board)
        if catalog.layout:
            yield self._page(paths.rfds(), Pages.rfds)
        for rfd in catalog.rfds:
            yield self._page(paths.rfd(rfd), Pages.rfd, rfd.path)
            for path, file in catalog.files_beside(rfd).items():
                yield paths.rfd_file(rfd, path), partial(files.read, file)
        if catalog.layout and not catalog.layout.plain:
            yield self._page(paths.serials(), Pages.serials)
        for name, script in index_files(catalog, paths):
            yield paths.word_index(name), partial(bytes, script)

    def _board(self, board: Board) -> Iterator[_File]:
        paths, cards = self._paths, self._catalog.snapshot(board).cards

        def search_index() -> bytes:
            texts = [(card.path, search_text(card)) for card in cards]
            return f"dibs.searchIndex = {dumps(texts)};\n".encode()

        yield self._page(paths.board(board.name), Pages.board, board)
        yield paths.search_index(board.name), search_index
        if board.noun == "ticket":
            yield self._page("ticket/index.html", partial(Pages.board, view="list"), board)
        for card in cards:
            yield self._page(paths.card(board.name, card.id), Pages.card, board, card)
            for name, file in self._catalog.files_of(card).items():
                yield (
                    paths.attachment(board.name, card.id, name),
                    partial(_read_inside, file, board.root),
                )

    def _page(self, path: str, view: Callable[..., bytes], *subjects: object) -> _File:
        return path, partial(view, self._pages[path.count("/")], *subjects)


def _left_out(board: Board) -> Problem:
    message = "is not published, since git ignores it"
    return Problem("ignored", "warning", board.path, None, message, "to publish it, add it to git")


def _read_inside(path: str, root: str) -> bytes:
    return files.read(confined(path, root))


def _passed_check(workspace: Workspace) -> list[Problem]:
    """The warnings. An error stops the build."""
    problems = workspace.check().problems
    if errors := [problem.describe() for problem in problems if problem.severity == "error"]:
        raise DibsError(
            f"the site was not built: check finds {len(errors)} error{'s' * (len(errors) > 1)}",
            "see how to mend each: dibs check",
            errors[:_SHOWN_PROBLEMS],
        )
    return list(problems)


def _refuse_foreign_folder(stores: Stores, folder: str) -> None:
    elsewhere = f"name a new folder: dibs site {shell_word(os.path.join(stores.start, '_site'))}"
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise InvalidInputError(f"{folder} is not a folder", elsewhere)
    names = {name for name in files.names_in(folder) if not name.startswith(files.TEMPORARY_PREFIX)}
    if names - {".git", "CNAME"} and MARKER not in names:
        raise InvalidInputError(f"{folder} is not empty, and dibs didn't make it", elsewhere)
    if folder in (stores.home.root, stores.vault and stores.vault.root):
        raise InvalidInputError(f"{folder} is what the site is made from", elsewhere)


def _first_missing(folder: str) -> str | None:
    """The topmost folder that a build has to make, on the way to `folder`."""
    missing = None
    while not os.path.exists(folder):
        missing, folder = folder, os.path.dirname(folder)
    return missing


def _swap(staging: str, folder: str) -> None:
    """Renames only. If one fails, those before it are undone."""
    new, old = os.path.join(staging, "new"), os.path.join(staging, "old")
    if not os.path.exists(os.path.join(folder, MARKER)):
        files.write_unsynced(os.path.join(new, MARKER), b"`dibs site` replaces the pages here.\n")
    moves = [(folder, old, name) for name in _OWN_NAMES]
    moves += [(new, folder, name) for name in (MARKER, *_OWN_NAMES)]
    done = []
    try:
        for source, target, name in moves:
            pair = os.path.join(source, name), os.path.join(target, name)
            if os.path.lexists(pair[0]):
                files.move(*pair)
                done.append(pair)
    except BaseException:
        for source, target in reversed(done):
            with suppress(DibsError):
                files.move(target, source)
        raise
