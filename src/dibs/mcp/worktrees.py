"""The worktrees that one server may work in: those of its own clone."""

import os
from collections.abc import Sequence

from dibs.core.errors import InvalidInputError
from dibs.core.paths import is_inside, upwards
from dibs.git.home import Home
from dibs.workspace.api import Workspace
from dibs.workspace.stores import Stores


class Worktrees:
    """Takes what `dibs.open` takes. Paths inside the first worktree mean the same in the others."""

    def __init__(
        self,
        path: str,
        *,
        tickets_dir: str | None = None,
        vault: str | None = None,
        project: str | None = None,
        exclude: Sequence[str] = (),
        require: str | None = None,
    ) -> None:
        first = Stores(path)
        self._start, self._home = first.start, first.home
        self._tickets_dir = tickets_dir
        self._vault = vault or (None if tickets_dir else os.environ.get("DIBS_VAULT"))
        self._project, self._exclude, self._require = project, exclude, require
        self._open: dict[str, tuple[object, Stores]] = {}

    def workspace(self, directory: str | None, project: str | None) -> Workspace:
        root = self._root_of(directory) if directory else self._home.root
        return Workspace(self._stores(root), project or self._project)

    def _root_of(self, directory: str) -> str:
        roots = [self._home.root, *self._home.other_worktrees()]
        path = os.path.join(self._start, directory)
        if os.path.isdir(path):
            home = Home(path, self._home.root)
            if home.root in roots and home.common_dir == self._home.common_dir:
                return home.root
        raise InvalidInputError(
            f"{directory!r} is not a worktree of this clone",
            "leave directory out, or give one of these",
            roots,
        )

    def _stores(self, root: str) -> Stores:
        """Parsed cards are kept between calls, unless an edit or a checkout changed the setup."""
        folders = [f for f in upwards(self._within(root, ".")) if is_inside(f, root)]
        stores = Stores(
            next(filter(os.path.isdir, folders), root),
            tickets_dir=self._tickets_dir and self._within(root, self._tickets_dir),
            vault=self._vault and self._within(root, self._vault),
            exclude=self._exclude,
            require=self._require,
            memo=True,
        )
        tickets = stores.has_tickets and stores.tickets.folder.path
        setup = vars(stores.config), stores.home.git_dir, tickets
        if root not in self._open or self._open[root][0] != setup:
            self._open = {other: kept for other, kept in self._open.items() if os.path.isdir(other)}
            self._open[root] = setup, stores
        return self._open[root][1]

    def _within(self, root: str, path: str) -> str:
        own = os.path.normpath(os.path.join(self._start, os.path.expanduser(path)))
        if not is_inside(own, self._home.root):
            return own
        return os.path.normpath(os.path.join(root, os.path.relpath(own, self._home.root)))
