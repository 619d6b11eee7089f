"""The merges that `refresh` looks back on, and the one that git has stopped in."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from dibs.core import files
from dibs.git.base import Base
from dibs.git.home import Home
from dibs.git.log import diff_changes
from dibs.git.stages import Stages, index_stages
from dibs.workspace.merging.by_id import Outcome
from dibs.workspace.merging.reading import Repository

Command = Literal["merge", "squash", "cherry-pick", "rebase", "revert", "stash"]


class Merge(NamedTuple):
    """The two commits that git put together."""

    ours: str
    theirs: str
    #: What a pick, a step of a rebase or a revert started from. A true merge has its merge base.
    base: str | None = None
    command: Command = "merge"

    @property
    def way_back(self) -> str:
        """The command that gives up this merge, while git has stopped in it."""
        has_no_abort = self.command in ("squash", "stash")
        return "git reset --merge" if has_no_abort else f"git {self.command} --abort"


class Merges:
    """One kind's merges by id, each worked out once."""

    def __init__(self, repository: Repository, bases: Sequence[Base]) -> None:
        self.repository = repository
        self._home = repository.kind.home
        self._bases = bases
        self.heads = self._home.heads()
        self._outcomes: dict[Merge, list[Outcome]] = {}

    @cached_property
    def stopped(self) -> Merge | None:
        if not self.heads:
            return None
        return _stopped_merge(self._home, self.heads) or self._stopped_stash()

    @cached_property
    def unmerged(self) -> Stages:
        stages = index_stages(self._home, [])
        return {path: blobs for path, blobs in stages.items() if self.repository.owns(path)}

    def _stopped_stash(self) -> Merge | None:
        """git doesn't name the stash that it is applying, but its versions are in the index."""
        paired = {(s["1"], s["3"]) for s in self.unmerged.values() if len(s) == 3}
        git = self._home.git
        for stash in git.text("stash", "list", "--format=%H").split() if paired else ():
            base = git.text("rev-parse", f"{stash}^")
            if paired <= {(c.old, c.new) for c in diff_changes(git, base, stash, [])}:
                return Merge(self.heads[0], stash, base, "stash")
        return None

    @cached_property
    def recent(self) -> list[Merge]:
        """This branch's merge commits, a merge at HEAD, and the stopped one; oldest first."""
        if not self.heads:
            return []
        git, head = self._home.git, self.heads[0]
        listing = ("rev-list", "--parents", "--topo-order", "--reverse")
        landed = [f"^{base.commit}" for base in self._bases]
        own = git.text(*listing, "--merges", head, *landed, "--") if landed else ""
        rows = (row.split() for row in [*own.split("\n"), git.text(*listing, "-1", head, "--")])
        made = (Merge(row[1], row[2]) for row in rows if len(row) == 3)
        return [*dict.fromkeys(made), *filter(None, [self.stopped])]

    def outcomes(self, merge: Merge) -> list[Outcome]:
        if merge not in self._outcomes:
            repository = self.repository
            matches = (
                repository.matches_from(merge.base, merge.ours, merge.theirs)
                if merge.base
                else repository.matches(merge.ours, merge.theirs)
            )
            landed = self._bases[0].commit if self._bases else merge.ours
            self._outcomes[merge] = repository.merger(landed).outcomes(matches)
        return self._outcomes[merge]


def _stopped_merge(home: Home, heads: Sequence[str]) -> Merge | None:
    """Each of git's commands names the commit that it is applying in a file of its own."""

    def state(name: str) -> str:
        return files.read_state(os.path.join(home.git_dir, name)).decode(errors="replace").strip()

    head, git = heads[0], home.git
    if heads[1:]:
        return Merge(head, heads[1])
    # REBASE_HEAD outlives its rebase, and at an `edit` step its commit has been applied already.
    rebasing = state("rebase-merge/head-name") and not state("rebase-merge/amend")
    picked = state("CHERRY_PICK_HEAD") or (state("REBASE_HEAD") if rebasing else "")
    if applied := picked or state("REVERT_HEAD"):
        parents = git.text("rev-parse", f"{applied}^@").split()
        if len(parents) != 1:  # nothing records which of a merge's parents `-m` chose
            return None
        if picked:
            return Merge(head, applied, parents[0], "rebase" if rebasing else "cherry-pick")
        return Merge(head, parents[0], applied, "revert")
    squashed = re.search(r"(?m)^commit ([0-9a-f]{40,})", state("SQUASH_MSG"))
    return Merge(head, squashed[1], command="squash") if squashed else None


def command_with_commits_to_replay(home: Home) -> str | None:
    """`rebase` or `cherry-pick`, if one has stopped before its last commit."""

    def lines(name: str) -> list[bytes]:
        data = files.read_state(os.path.join(home.git_dir, name)) if home.in_git else b""
        return [line for line in data.split(b"\n") if line.strip() and not line.startswith(b"#")]

    applying = lines("rebase-apply/next") != lines("rebase-apply/last")
    if applying or lines("rebase-merge/git-rebase-todo"):
        return "rebase"
    return "cherry-pick" if lines("sequencer/todo")[1:] else None
