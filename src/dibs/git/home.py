"""Where a folder belongs: its repository, its lock and its private state. Starts no git."""

import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from dibs.core import files
from dibs.core.errors import GitError
from dibs.core.hashing import short_hash
from dibs.core.later import Later
from dibs.core.paths import DiskPath, is_inside, upwards

if TYPE_CHECKING:
    from dibs.core import locks
    from dibs.git import command
    from dibs.git.command import Git
else:
    command = Later("dibs.git.command")
    locks = Later("dibs.core.locks")


class Home:
    """The worktree that holds a folder or, outside git, the folder itself."""

    def __init__(self, folder: DiskPath, project: DiskPath | None = None) -> None:
        self._folder = os.path.realpath(folder)
        root, git_dir = _find_repository(self._folder)
        store = _jj_store(root) if not git_dir and is_jj_workspace(root) else ""
        if project and not git_dir and not store and is_inside(root, project):
            root = project
        #: The real path of the worktree's top; outside git, of the project or else the folder.
        self.root = root
        self.git_dir = git_dir
        #: What the clone's worktrees share. A jj workspace has it too, though it is not `in_git`.
        self.common_dir = _common_dir(git_dir) if git_dir else store

    @property
    def in_git(self) -> bool:
        return bool(self.git_dir)

    @property
    def git(self) -> "Git":
        return command.Git(
            self.root if self.in_git else self.common_dir or self.root, self.common_dir
        )

    @property
    def repository(self) -> "Home":
        """Where to ask for branches. For a jj workspace, that has no commit checked out."""
        return self if self.in_git or not self.common_dir else _JjStore(self.common_dir)

    def require_git(self, job: str) -> "Git":
        if not self.in_git and self.common_dir:
            raise GitError(
                f"{job} needs a git worktree, and {self.root} is a jj workspace without one",
                "run it in a workspace that is colocated with git",
            )
        if not self.in_git:
            raise GitError(
                f"{job} needs a git repository, and {self.root} is not in one",
                "run it in a repository, or make one here: git init",
            )
        return self.git

    def require_worktree(self) -> None:
        """Refuse a bare repository, where no commit would see a new file."""
        if _is_bare(self.git_dir or self.root):
            raise GitError(
                "this is a bare repository, and not a worktree",
                "run it in one of these: git worktree list",
            )

    def lock(self) -> AbstractContextManager[None]:
        """The lock that all worktrees of the clone share. Hold it for one write."""
        return locks.locked(self._lock_path())

    def is_locked(self) -> bool:
        """Whether this thread holds the lock."""
        return locks.is_held(self._lock_path())

    def after_unlock(self, action: Callable[[], object]) -> None:
        """Put off what uses the network until this thread has let go of the lock."""
        locks.after_release(self._lock_path(), action)

    def state_path(self, name: str) -> DiskPath:
        """A private file that all worktrees of the clone share."""
        return os.path.join(self._private_dir(), "dibs", name)

    def former_state_path(self, name: str) -> DiskPath | None:
        """Where version 0.1.0, which knew nothing of jj, kept a jj workspace's private file."""
        if self.in_git or not self.common_dir:
            return None
        git_dir = _find_repository(self._folder, or_jj=False)[1]
        former = _common_dir(git_dir) if git_dir else self._dir_outside_git()
        return None if former == self.common_dir else os.path.join(former, "dibs", name)

    def read_log(self, name: str) -> str:
        """A private file that is only added to, after what was kept in its former place."""
        paths = filter(None, (self.former_state_path(name), self.state_path(name)))
        return b"".join(map(files.read_state, paths)).decode(errors="replace")

    def branch(self) -> str | None:
        """The branch that is checked out, or None for a detached HEAD."""
        head = _first_line(os.path.join(self.git_dir, "HEAD")) if self.in_git else ""
        if head == "ref: refs/heads/.invalid":  # the reftable format keeps HEAD elsewhere
            return self.git.text("branch", "--show-current") or None
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else None

    def may_have_branch(self, name: str) -> bool:
        """False if the clone's files show that there is no such local branch."""
        ref = f"refs/heads/{name}"
        return os.path.isfile(os.path.join(self.common_dir, ref)) or self._may_pack(f" {ref}\n")

    def has_remote_branches(self) -> bool:
        """False if the clone's files show that nothing has been fetched."""
        loose = os.path.join(self.common_dir, "refs", "remotes")
        return os.path.isdir(loose) or self._may_pack(" refs/remotes/")

    def _may_pack(self, text: str) -> bool:
        packed = files.read_state(os.path.join(self.common_dir, "packed-refs"))
        return os.fsencode(text) in packed or os.path.isdir(f"{self.common_dir}/reftable")

    def heads(self) -> tuple[str, ...]:
        """This side's commits: HEAD, and MERGE_HEAD in the middle of a merge."""
        if not self.in_git:
            return ()
        head: str | None = _first_line(os.path.join(self.git_dir, "HEAD"))
        if head and head.startswith("ref: "):
            loose = os.path.join(self.common_dir, head.removeprefix("ref: "))
            head = _first_line(loose) if os.path.isfile(loose) else None
        if not (head and head.isalnum()):  # the ref is packed, or kept in some other way
            head = self.git.commit("HEAD")
        merging = files.read_state(os.path.join(self.git_dir, "MERGE_HEAD")).decode().split()
        return (head, *merging) if head else ()

    def other_worktrees(self) -> list[DiskPath]:
        """The real paths of the clone's other worktrees that are still on disk."""
        if not self.in_git:
            return []
        roots = []
        if os.path.basename(self.common_dir) == ".git":
            roots.append(os.path.dirname(self.common_dir))
        linked = os.path.join(self.common_dir, "worktrees")
        for name in sorted(files.names_in(linked)):
            if dot_git := _first_line(os.path.join(linked, name, "gitdir")):
                roots.append(os.path.realpath(os.path.join(linked, name, dot_git, os.pardir)))
        return [
            root
            for root in roots
            if root != self.root and os.path.exists(os.path.join(root, ".git"))
        ]

    def _lock_path(self) -> DiskPath:
        return os.path.join(self._private_dir(), "dibs-lock")

    def _private_dir(self) -> DiskPath:
        return self.common_dir or self._dir_outside_git()

    def _dir_outside_git(self) -> DiskPath:
        return os.path.join(_user_state_dir(), "dibs", path_key(self._folder))


class _JjStore(Home):
    def __init__(self, git_dir: DiskPath) -> None:
        self._folder = self.root = self.git_dir = self.common_dir = git_dir

    def branch(self) -> None:
        return None

    def heads(self) -> tuple[str, ...]:
        return ()


def is_jj_workspace(root: DiskPath) -> bool:
    return os.path.exists(os.path.join(root, ".jj", "repo"))


def _jj_store(root: DiskPath) -> DiskPath:
    """The git directory behind a jj workspace. In all but the first, `.jj/repo` is a pointer."""
    repo = os.path.join(root, ".jj", "repo")
    if os.path.isfile(repo):
        repo = os.path.join(root, ".jj", _first_line(repo))
    target = _first_line(os.path.join(repo, "store", "git_target"))
    git_dir = os.path.realpath(os.path.join(repo, "store", target))
    return _common_dir(git_dir) if target and os.path.isdir(git_dir) else ""


def path_key(path: DiskPath) -> str:
    """A short file name that stands for a path."""
    return short_hash(os.fsencode(os.path.normcase(path)))


def _find_repository(folder: DiskPath, *, or_jj: bool = True) -> tuple[DiskPath, DiskPath]:
    for root in upwards(folder):
        dot_git = os.path.join(root, ".git")
        if os.path.isfile(dot_git):
            git_dir = os.path.join(root, _first_line(dot_git).removeprefix("gitdir: "))
            if not os.path.isdir(git_dir):
                raise GitError(
                    f"{dot_git} points to {git_dir}, which is not there",
                    "if the repository has moved, run this in it: git worktree repair",
                )
            return root, os.path.realpath(git_dir)
        if os.path.exists(os.path.join(dot_git, "HEAD")):
            return root, os.path.realpath(dot_git)
        if or_jj and is_jj_workspace(root) and _jj_store(root):
            return root, ""
    return folder, ""


def _is_bare(git_dir: DiskPath) -> bool:
    if not os.path.isfile(os.path.join(git_dir, "HEAD")):
        return False
    return b"bare=true" in files.read_state(os.path.join(git_dir, "config")).replace(b" ", b"")


def _common_dir(git_dir: DiskPath) -> DiskPath:
    common = _first_line(os.path.join(git_dir, "commondir"))
    return os.path.realpath(os.path.join(git_dir, common)) if common else git_dir


def _first_line(path: DiskPath) -> str:
    return os.fsdecode(files.read_state(path)).partition("\n")[0].rstrip("\r")


def _user_state_dir() -> DiskPath:
    if chosen := os.environ.get("XDG_STATE_HOME"):
        return chosen
    if sys.platform == "win32":
        return os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    return os.path.expanduser("~/.local/state")
