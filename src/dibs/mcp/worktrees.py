"""The worktrees that one server may work in: those of its own clone."""

import os
from collections.abc import Sequence

from dibs.core.config import find_config
from dibs.core.errors import InvalidInputError
from dibs.core.paths import is_inside, upwards
from dibs.git.home import Home, is_jj_workspace
from dibs.workspace.api import Workspace
from dibs.workspace.stores import Stores


class Worktrees:
    """Takes what `dibs.open` takes. Paths inside the first worktree mean the same in the others.

    Unless `is_chosen`, `path` is only where the client happened to start the server.
    """

    def __init__(
        self,
        path: str,
        *,
        is_chosen: bool = True,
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
        self._has_cards = first.has_tickets or bool(find_config([first.config.folder]))
        is_named = is_chosen or tickets_dir or self._vault
        #: Whether the server was started outside any repository, and told of none.
        self.needs_roots = not (is_named or self._home.common_dir)
        self._of_root: dict[str, Worktrees] = {}

    def among(self, roots: Sequence[str], directory: str | None) -> "Worktrees":
        """Those to work in, given the folders that the client works in."""
        if not self.needs_roots:
            return self
        for root in filter(os.path.isdir, roots):
            if root not in self._of_root or not self._of_root[root]._has_cards:
                self._of_root[root] = Worktrees(
                    root, project=self._project, exclude=self._exclude, require=self._require
                )
        found = [self._of_root[root] for root in roots if root in self._of_root]
        found = [each for each in found if each._home.common_dir or each._has_cards]
        if directory:
            found = [each for each in found if each._find_root(directory)][:1] or found
        with_cards = [each for each in found if each._has_cards]
        choices = {each._home.root: each for each in with_cards or found}
        if len(choices) > 1:
            hint = "give one of these as directory"
            raise InvalidInputError("the client works in several repositories", hint, choices)
        if not choices and not self._has_cards:
            raise InvalidInputError(
                f"the server was started in {self._start}, which is in no repository, "
                "and the client's roots name none",
                "name it in the client's settings: dibs -C /path/to/repository mcp",
            )
        return next(iter(choices.values()), self)

    def workspace(self, directory: str | None, project: str | None) -> Workspace:
        root = self._root_of(directory) if directory else self._home.root
        return Workspace(self._stores(root), project or self._project)

    def _root_of(self, directory: str) -> str:
        if root := self._find_root(directory):
            return root
        raise InvalidInputError(
            f"{directory!r} is not a worktree of this clone",
            "leave directory out, or give one of these",
            self._roots(),
        )

    def _find_root(self, directory: str) -> str | None:
        path = os.path.join(self._start, directory)
        home = Home(path, self._home.root) if os.path.isdir(path) else None
        if not home or home.common_dir != self._home.common_dir:
            return None
        # jj's workspaces are not among git's worktrees.
        return home.root if home.root in self._roots() or is_jj_workspace(home.root) else None

    def _roots(self) -> list[str]:
        return [self._home.root, *self._home.other_worktrees()]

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
