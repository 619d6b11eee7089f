"""The three kinds of path, and the conversions between them.

All are strings when the program runs: making a `pathlib.Path` for each of 10,000 files would take
longer than reading them. The names tell a reader which kind a signature takes and gives.
"""

import os
from typing import TypeAlias

from dibs.core.errors import FileError

#: For the operating system: absolute, with its separator. The only kind that may be opened.
DiskPath: TypeAlias = str
#: For git, plans and JSON: from the top of the worktree (for a note, of its vault), with `/` on
#: every system.
TreePath: TypeAlias = str
#: For a message: whichever form the user will know. Never opened or compared.
ShownPath: TypeAlias = str


def absolute(path: TreePath, root: DiskPath) -> DiskPath:
    return os.path.normpath(os.path.join(root, path))


def relative(path: DiskPath, root: DiskPath) -> TreePath:
    return os.path.relpath(path, root).replace(os.sep, "/")


def shown(path: DiskPath, root: DiskPath | None) -> ShownPath:
    """From `root` if it is below it, and otherwise in full."""
    return relative(path, root) if root and is_inside(path, root) else path


def is_inside(path: DiskPath, root: DiskPath) -> bool:
    """Whether the real path `path` is the real path `root`, or below it."""
    return path == root or path.startswith(root.rstrip(os.sep) + os.sep)


def confined(path: DiskPath, root: DiskPath) -> DiskPath:
    """The real path of `path`. Refuses one that a symlink leads out of the real path `root`."""
    real = os.path.realpath(path)
    if not is_inside(real, root):
        raise FileError(
            relative(path, root),
            f"is reached through a symlink that leads out of {root}",
            "replace the link with the file or folder itself",
        )
    return real


def upwards(folder: DiskPath) -> list[DiskPath]:
    """A folder and its parents, nearest first."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders
