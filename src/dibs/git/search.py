"""Which files hold some text. `git grep` reads each file whole, so it is kept from large ones."""

import os
from collections.abc import Iterable, Sequence

from dibs.core.files import MAX_FILE_SIZE
from dibs.core.paths import DiskPath, TreePath
from dibs.git.command import Git, pathspec

# Binary files too, since an attribute such as `-diff` makes git take text for binary.
_GREP = ("grep", "--text", "-l", "-z", "-i", "-F", "--no-recurse-submodules", "-f", "-")
_CHUNK = 1024 * 1024
# More than this many paths might not fit on a command line.
_MOST_NAMED = 100


def files_holding(
    git: Git,
    needles: Iterable[str],
    paths: Sequence[str] = (),
    *,
    untracked: bool = True,
    commit: str = "",
) -> list[TreePath]:
    """The files of the working tree, or a commit, that hold any needle in any case."""
    patterns = os.fsencode("\n".join(needles))
    if not patterns:
        return []

    def grep(*where: str) -> list[str]:
        return git.fields(*_GREP, *where, stdin=patterns, ok=(0, 1))

    if commit:
        found = grep(commit, "--", *paths, *_excluding(_large_in_commit(git, commit)))
        return [name.partition(":")[2] for name in found]
    others = ("--others", "--exclude-standard") if untracked else ()
    listed = git.fields("ls-files", "-z", "-t", "--cached", *others, "--", *paths)
    top = os.path.join(git.root, "")
    large = {row[2:] for row in listed if _size(top + row[2:]) > MAX_FILE_SIZE}
    found = grep("--", *paths, *_excluding(large))
    if new := [row[2:] for row in listed if row[0] == "?" and row[2:] not in large]:
        # This search alone would skip files that are tracked although they are ignored.
        among = [*map(pathspec, new)] if len(new) <= _MOST_NAMED else [*paths, *_excluding(large)]
        found += grep("--untracked", "--", *among)
    found += (path for path in large if _is_text_holding(top + path, patterns.split(b"\n")))
    return sorted(set(found))


def _excluding(paths: Iterable[TreePath]) -> list[str]:
    return [f":(exclude,literal){path}" for path in paths]


def _size(path: DiskPath) -> int:
    try:
        return os.lstat(path).st_size
    except OSError:
        return 0


def _large_in_commit(git: Git, commit: str) -> list[TreePath]:
    if git.is_partial():
        git.prefetch(git.tree(commit).values())
    rows = (row.partition("\t") for row in git.fields("ls-tree", "-r", "-l", "-z", commit))
    sizes = ((path, meta.rpartition(" ")[2]) for meta, _, path in rows)
    return [path for path, size in sizes if size.isdigit() and int(size) > MAX_FILE_SIZE]


def _is_text_holding(path: DiskPath, needles: list[bytes]) -> bool:
    """Reads a piece at a time, and gives up at the first sign that the file is binary."""
    lowered, overlap, window = [n.lower() for n in needles], max(map(len, needles)), b""
    try:
        with open(path, "rb") as file:
            while (chunk := file.read(_CHUNK)) and b"\0" not in chunk:
                window = window[-overlap:] + chunk.lower()
                if any(needle in window for needle in lowered):
                    return True
    except OSError:
        return True  # it can't be ruled out, and whoever reads it next will name it
    return False
