"""Which worktrees and branches could be lines of work."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from dibs.core import clock
from dibs.core.errors import DibsError
from dibs.core.paths import DiskPath
from dibs.git.base import Base
from dibs.git.home import Home

#: A branch with no commit for this long is no line of work, unless a worktree has it.
LIVE_FOR = timedelta(days=30)

_LOCAL = "refs/heads/"


class Tip(NamedTuple):
    """A branch, a worktree, or a worktree with its branch."""

    commit: str
    #: As a user would type it: `fix`, or `origin/fix`. None for a detached worktree.
    branch: str | None
    worktree: DiskPath | None
    #: The same for a worktree, its branch and that branch's twins on remotes.
    line: str


class _Ref(NamedTuple):
    commit: str
    time: str
    name: str
    upstream: str
    target: str

    @property
    def short(self) -> str:
        return self.name.split("/", 2)[2]

    @property
    def plain(self) -> str:
        """Without the remote's name."""
        return self.short if self.name.startswith(_LOCAL) else self.short.partition("/")[2]


class Tips:
    """The clone's branches and worktrees, read with two git processes."""

    def __init__(self, home: Home, bases: Sequence[Base]) -> None:
        self._home = home
        self._bases = bases
        form = "--format=%(objectname) %(committerdate:unix) %(refname) %(upstream) %(symref)"
        self._ask = ("for-each-ref", form, "refs/heads", "refs/remotes")
        self._refs = {ref.name: ref for ref in self._read()}
        local = {ref.short for ref in self._refs.values() if ref.name.startswith(_LOCAL)}
        base_lines = {self._plain(base.name) for base in bases}
        #: Remote branches that a local one of another name is pushed to.
        self._pushed_from = {
            ref.upstream: ref.short
            for ref in self._refs.values()
            if (twin := self._refs.get(ref.upstream)) and twin.plain not in local | base_lines
        }

    def of_base(self, base: Base) -> Tip:
        return Tip(base.commit, base.name, None, self._plain(base.name))

    def others(self) -> Iterator[Tip]:
        """Other worktrees, then the recent branches that no base has: local ones first."""
        checked_out = {self._home.branch()}
        for root in self._home.other_worktrees():
            if tip := self._worktree(root):
                checked_out.add(tip.branch)
                yield tip
        oldest = (clock.now() - LIVE_FOR).timestamp()
        recent = [
            ref.name
            for ref in self._refs.values()
            if int(ref.time or 0) >= oldest
            if not (ref.name.startswith(_LOCAL) and ref.short in checked_out)
        ]
        unmerged = (f"--no-merged={base.commit}" for base in self._bases)
        wanted = set(recent)
        for ref in self._read(*unmerged) if recent else ():
            if ref.name in wanted:
                yield Tip(ref.commit, ref.short, None, self._pushed_from.get(ref.name, ref.plain))

    def _worktree(self, root: DiskPath) -> Tip | None:
        try:
            home = Home(root)
            branch = home.branch()
            ref = self._refs.get(f"{_LOCAL}{branch}") if branch else None
            commit = ref.commit if ref else next(iter(home.heads()), None)
        except DibsError:  # its `.git` leads nowhere, so git doesn't count it either
            return None
        is_ours = home.common_dir == self._home.common_dir
        return Tip(commit, branch, root, branch or root) if commit and is_ours else None

    def _plain(self, name: str) -> str:
        ref = self._refs.get(_LOCAL + name) or self._refs.get(f"refs/remotes/{name}")
        return ref.plain if ref else name

    def _read(self, *flags: str) -> list[_Ref]:
        rows = self._home.git.text(*self._ask, *flags).split("\n")
        refs = (_Ref(*row.split(" ")) for row in rows if row)
        return [ref for ref in refs if not ref.target]
