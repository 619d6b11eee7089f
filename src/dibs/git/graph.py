"""How many commits are related, read once, so that no question about one of them starts git."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping

from dibs.core.paths import TreePath
from dibs.git.command import Git


class Graph:
    """The commits that lead to `tips`, back to where all of them meet."""

    def __init__(self, git: Git, tips: Collection[str]) -> None:
        self._bits = {tip: 1 << n for n, tip in enumerate(dict.fromkeys(tips))}
        # Tips with unrelated histories meet nowhere, and then all commits are read.
        floor = git.text("merge-base", "--octopus", "--all", *self._bits, ok=(0, 1)).split()
        request = "\n".join([*self._bits, *(f"^{commit}" for commit in floor)]).encode()
        rows = git.text("rev-list", "--date-order", "--parents", "--stdin", stdin=request)
        #: Newest first, and no commit before its children.
        self.parents = {row[0]: row[1:] for row in map(str.split, rows.splitlines())}
        self._ranks = {commit: n for n, commit in enumerate([*self.parents, *floor])}
        #: For each commit, the bits of the tips that have it.
        self._reach = dict.fromkeys(self.parents, 0)
        for commit, parents in self.parents.items():
            self._reach[commit] |= self._bits.get(commit, 0)
            for parent in filter(self._reach.__contains__, parents):
                self._reach[parent] |= self._reach[commit]

    def has(self, tips: Iterable[str], commit: str) -> bool:
        """Whether one of `tips` is `commit`, or comes after it."""
        reach = self._reach.get(commit, -1)
        return any(reach & self._bits[tip] for tip in tips)

    def only_on(self, tips: Iterable[str], others: Collection[str]) -> list[str]:
        """The commits that `tips` have and `others` lack, newest first."""
        return sorted((c for c, own in self._walk(tips, others) if own), key=self._rank)

    def lacked_by(self, tips: Iterable[str], other: str) -> list[str]:
        """The commits of `other` that at least one of `tips` lacks, newest first."""
        wanted, bit = sum({self._bits[tip] for tip in tips}), self._bits[other]
        return [c for c, reach in self._reach.items() if reach & bit and wanted & ~reach]

    def fork(self, tip: str, other: str) -> str | None:
        """The latest commit that both have, if they share any."""
        shared = (commit for commit, own in self._walk([tip], [other]) if not own)
        return min(shared, key=self._rank, default=None)

    def _walk(self, tips: Iterable[str], others: Collection[str]) -> Iterator[tuple[str, bool]]:
        """Each commit down to the first that `others` have, and whether they lack it."""
        waiting = list(dict.fromkeys(tips))
        seen = set(waiting)
        while waiting:
            commit = waiting.pop()
            is_own = commit in self.parents and not self.has(others, commit)
            yield commit, is_own
            if is_own:
                waiting += (parent for parent in self.parents[commit] if parent not in seen)
                seen.update(self.parents[commit])

    def _rank(self, commit: str) -> int:
        return self._ranks.get(commit, len(self._ranks))


def folder_ids(git: Git, commits: Iterable[str], folder: TreePath) -> dict[str, str]:
    """The id of each commit's version of a folder. It is empty where there is no such folder."""
    wanted = list(dict.fromkeys(commits))
    request = os.fsencode("".join(f"{commit}:{folder}\n" for commit in wanted))
    rows = git.text("cat-file", "--batch-check=%(objectname)", "--buffer", stdin=request)
    ids = (row if row.isalnum() else "" for row in rows.split("\n"))
    return dict(zip(wanted, ids, strict=False))


def commits_to_folder(git: Git, tip: str, folder: TreePath) -> list[str]:
    """Those that changed a folder, but for merges, newest first.

    `git log` would tell them by comparing all the folder's entries, in every commit.
    """
    rows = git.text("rev-list", "--date-order", "--parents", "--no-merges", tip, "--")
    parents = {row[0]: "".join(row[1:]) for row in map(str.split, rows.splitlines())}
    ids = folder_ids(git, filter(None, [*parents, *parents.values()]), folder)
    return [commit for commit, parent in parents.items() if ids[commit] != ids.get(parent, "")]


class Ancestry:
    """Every commit of some branches. `branches` names their tips, the preferred ones first."""

    def __init__(self, git: Git, branches: Mapping[str, str | None]) -> None:
        args = ("rev-list", "--date-order", "--parents", "--timestamp", "--stdin")
        output = git.text(*args, stdin="\n".join(branches).encode()) if branches else ""
        rows = list(map(str.split, output.splitlines()))
        #: When each was committed: newest first, and no commit before its children.
        self.times = {row[1]: int(row[0]) for row in rows}
        self._parents = {row[1]: row[2:] for row in rows}
        self._ranks = {commit: n for n, commit in enumerate(self.times)}
        self._tips, self._names = list(branches), list(branches.values())
        #: For each commit, the first of the branches that have it.
        self._owners = {tip: n for n, tip in enumerate(branches)}
        for commit, parents in self._parents.items():
            owner = self._owners[commit]
            for parent in parents:
                self._owners[parent] = min(owner, self._owners.get(parent, owner))

    def rank(self, commit: str) -> int:
        return self._ranks[commit]

    def branch(self, commit: str) -> str | None:
        return self._names[self._owners[commit]]

    def is_preferred(self, commit: str, other: str) -> bool:
        return self._owners[commit] < self._owners[other]

    def mainline(self) -> set[str]:
        """The commits that were made on the first branch itself, and not merged into it."""
        commits, latest = set(), self._tips[:1]
        while latest:
            commits.add(latest[0])
            latest = self._parents[latest[0]]
        return commits

    def leads_to(self, earlier: str, later: str) -> bool:
        """Whether `later` is `earlier`, or has it behind it."""
        if self._owners[earlier] > self._owners[later]:
            return False
        waiting, seen = [later], {later}
        while waiting and earlier not in seen:
            parents = set(self._parents[waiting.pop()]) - seen
            seen |= parents
            waiting += (p for p in parents if self._ranks[p] < self._ranks[earlier])
        return earlier in seen

    def down_to_a_narrow(self, commits: Collection[str]) -> list[str]:
        """The newest commits, down to one that `commits` and all branches have behind them."""
        last = max(map(self.rank, commits), default=-1)
        found: list[str] = []
        ahead = set(self._tips)
        for commit, parents in self._parents.items() if commits else ():
            if len(found) > last and ahead == {commit}:
                break
            found.append(commit)
            ahead = (ahead - {commit}) | set(parents)
        return found
