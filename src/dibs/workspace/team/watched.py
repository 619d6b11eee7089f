"""What a server watches, to know when the lines of work may have changed. Starts no git."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from dibs.core import files
from dibs.core.paths import DiskPath, is_inside, relative, upwards
from dibs.git.home import Home
from dibs.workspace.stores import Stores

# The index, logs and objects change with every git command, and say nothing new.
_GIT_FILES = ("HEAD", "MERGE_HEAD", "packed-refs", "gitdir", "tables.list")


class Watched(NamedTuple):
    """Folders to watch each by itself. Ask again when a folder comes or goes in one of them."""

    #: git's own, in which refs and worktrees are kept.
    in_git: frozenset[DiskPath]
    #: Other worktrees' folders of cards, and those above them.
    in_worktrees: frozenset[DiskPath]

    @property
    def folders(self) -> frozenset[DiskPath]:
        return self.in_git | self.in_worktrees

    def matters(self, path: DiskPath) -> bool:
        """Whether a change to a file in one of the folders may change a line of work."""
        folder, name = os.path.split(path)
        if folder in self.in_git:
            is_ref = f"{os.sep}refs{os.sep}" in path and not name.endswith(".lock")
            return is_ref or name in _GIT_FILES
        return folder in self.in_worktrees and name.lower().endswith(".md")


def watched(stores: Stores) -> Watched:
    boards = [board for board in stores.all_boards() if board.home.in_git]
    homes = {board.home.root: board.home for board in boards}
    others = {root: home.other_worktrees() for root, home in homes.items()}
    in_worktrees = {
        above
        for board in boards
        for root in others[board.home.root]
        for above in upwards(
            os.path.normpath(os.path.join(root, relative(board.path, board.home.root)))
        )
        if is_inside(above, root)
    }
    in_git = {folder for home in homes.values() for folder in _gits_folders(home)}
    return Watched(*(frozenset(filter(os.path.isdir, each)) for each in (in_git, in_worktrees)))


def _gits_folders(home: Home) -> Iterator[DiskPath]:
    yield home.common_dir
    yield os.path.join(home.common_dir, "reftable")
    yield (linked := os.path.join(home.common_dir, "worktrees"))
    yield from (os.path.join(linked, name) for name in files.names_in(linked))
    for folder, inner, _ in os.walk(os.path.join(home.common_dir, "refs")):
        yield folder
        inner[:] = [name for name in inner if name != "tags" or not folder.endswith("refs")]
