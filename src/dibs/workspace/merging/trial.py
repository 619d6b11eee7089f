"""Trying a merge with `git merge-tree`, which leaves the repository and the worktree alone."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from dibs.core import files
from dibs.core.later import Later
from dibs.core.paths import DiskPath, TreePath
from dibs.git.command import Git
from dibs.git.home import Home
from dibs.workspace.merging.pairing import Paired

if TYPE_CHECKING:
    import tempfile
else:
    tempfile = Later("tempfile")

# git's defaults, which a forge has too, whatever this user has set.
_SETTINGS = {
    "commit.gpgSign": "false",
    "core.attributesFile": os.devnull,
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.safecrlf": "false",
    "core.sparseCheckout": "false",
    "core.splitIndex": "false",
    "merge.default": "text",
    "merge.directoryRenames": "conflict",
    "merge.renameLimit": "7000",
    "merge.renames": "true",
    "merge.renormalize": "false",
    "user.email": "dibs@localhost",
    "user.name": "dibs",
}


class Tried(NamedTuple):
    tree: str
    conflicts: frozenset[TreePath]


class _Confined(Git):
    """git, with the same variables and settings for every command."""

    def __init__(self, root: DiskPath, env: Mapping[str, str], settings: Mapping[str, str]) -> None:
        super().__init__(root)
        self._env = env
        self._settings = [word for item in settings.items() for word in ("-c", "=".join(item))]

    def attempt(self, *args: str, env: Mapping[str, str] | None = None, **options: Any) -> Any:
        return super().attempt(*self._settings, *args, env={**self._env, **(env or {})}, **options)


class Trial:
    """Merges whose objects go to a temporary folder. `git` can read them until it closes."""

    def __init__(self, home: Home, folder: DiskPath) -> None:
        self._home = home
        self._folder = folder
        self._merges: dict[tuple[str, str], Tried] = {}
        own = os.environ.get("GIT_OBJECT_DIRECTORY") or os.path.join(home.common_dir, "objects")
        objects = os.path.join(folder, "objects")
        files.write_unsynced(os.path.join(objects, "info", "alternates"), os.fsencode(f"{own}\n"))
        self._env = {"GIT_OBJECT_DIRECTORY": objects, "GIT_INDEX_FILE": f"{folder}/index"}
        self.git: Git = _Confined(home.root, self._env, _SETTINGS)

    def commit_of_worktree(self, head: str, changed: Iterable[TreePath]) -> str:
        """`head`, or a commit on top of it in which the `changed` files are as on disk."""
        request = os.fsencode("".join(f"{path}\0" for path in changed))
        if not request:
            return head
        self.git.run("read-tree", head)
        self.git.run(
            "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=request
        )
        tree = self.git.text("write-tree", "--missing-ok")
        files.remove(self._env["GIT_INDEX_FILE"])
        return self.git.text("commit-tree", "-p", head, "-m", "Uncommitted work", tree)

    def without_driver(self, ours: str, theirs: str) -> Tried:
        """What a forge's merge button would do."""
        if (ours, theirs) not in self._merges:
            self._merges[ours, theirs] = self._merge(ours, theirs, "plain", {})
        return self._merges[ours, theirs]

    def with_driver(
        self, ours: str, theirs: str, attributes: Iterable[str]
    ) -> tuple[frozenset[TreePath], list[Paired]]:
        """The conflicts that no driver has a say in, and what git would ask the driver to merge.

        A stand-in notes each request, since starting dibs for every file would take too long.
        """
        log = os.path.join(self._folder, "requests")
        files.write_unsynced(log, b"")
        lines = "".join(f"{line}\n" for line in attributes)
        files.write_unsynced(os.path.join(self._folder, "driven", ".gitattributes"), lines.encode())
        blobs = "$(git hash-object -w --no-filters %O %A %B)"
        stand_in = f"printf '%%s\\0' %P {blobs} >>{shlex.quote(log).replace('%', '%%')}"
        tried = self._merge(ours, theirs, "driven", {"merge.dibs.driver": stand_in})
        words = os.fsdecode(files.read(log)).split("\0")[:-1]
        empty = self.git.text("hash-object", "--stdin") if words else ""
        requests = (Paired(*words[at : at + 4]) for at in range(0, len(words), 4))
        return tried.conflicts, [r._replace(base="") if r.base == empty else r for r in requests]

    def _merge(self, ours: str, theirs: str, name: str, settings: Mapping[str, str]) -> Tried:
        # git takes attributes from the worktree, so in one of ours none of the user's drivers run.
        worktree = os.path.join(self._folder, name)
        files.make_folder(worktree)
        env = {**self._env, "GIT_DIR": self._home.git_dir, "GIT_WORK_TREE": worktree}
        git = _Confined(worktree, env, {**_SETTINGS, **settings})
        flags = (
            "--write-tree",
            "-z",
            "--name-only",
            "--no-messages",
            "--allow-unrelated-histories",
        )
        tree, *conflicts = git.fields("merge-tree", *flags, ours, theirs, ok=(0, 1))
        return Tried(tree, frozenset(conflicts))


@contextmanager
def trial_in(home: Home) -> Iterator[Trial]:
    with tempfile.TemporaryDirectory(prefix="dibs-") as folder:
        yield Trial(home, folder)
