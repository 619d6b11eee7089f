"""What each worktree and branch has done to records, that the base has not taken in.

Everything is read from git in batches, so that the number of processes doesn't grow with the
branches. What a change amounts to is left to the merge by id.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from dibs.core import clock
from dibs.core.errors import GitError
from dibs.core.paths import TreePath, absolute
from dibs.core.problems import Problem
from dibs.git.author import git_user_name
from dibs.git.base import DEEPEN, Base
from dibs.git.command import pathspec
from dibs.git.graph import Graph, commits_to_folder, folder_ids
from dibs.git.home import Home
from dibs.git.log import Change, Commit, changes_since, commits_named
from dibs.workspace.merging.by_id import Clashed, Conflicted, Kept, Merger, Outcome
from dibs.workspace.merging.matching import Match, match_records
from dibs.workspace.merging.reading import Changes, Repository, Worktree, applied
from dibs.workspace.merging.records import Record, Tree
from dibs.workspace.merging.side import OwnCommits, Side
from dibs.workspace.team.commit_index import CommitIndex
from dibs.workspace.team.tips import Tip, Tips


@dataclass(frozen=True, slots=True)
class Pending:
    """One record, before and after a tip is merged in. Each is None where it is absent."""

    tip: Tip
    before: Record | None
    after: Record | None
    #: The record as the tip itself has it.
    own: Record | None
    #: The tip's own commits that touch the record, newest first, cut down to it.
    commits: Sequence[Commit]
    #: Whether the tip's worktree has changed it since its last commit.
    uncommitted: bool = False
    #: Whether the merge would stop at it.
    conflicted: bool = False
    #: Another record that has its id where it is merged in.
    rival: Record | None = None
    #: Whether the tip has changed a record that is deleted where it is merged in.
    revives: bool = False

    @property
    def record(self) -> Record:
        record = self.after or self.before
        assert record
        return record

    def own_commits(self) -> OwnCommits:
        return [commit.changes for commit in self.commits]


class Survey:
    """One kind's records on every line of work. `bases` is not empty, and its first one leads."""

    def __init__(self, repository: Repository, bases: Sequence[Base]) -> None:
        kind = repository.kind
        self.repository = repository
        self.reader = self.repository.reader
        self.merger = Merger(self.reader, _merge_without_git)
        self.problems: list[Problem] = []
        self._home, self._git = kind.home, kind.home.git
        self._paths = [pathspec(kind.folder)]
        self._names: dict[str, str] = {}
        self._commits: dict[str, Commit] = {}
        self._trees: dict[str, Tree] = {}
        found = Tips(self._home, bases)
        self.heads = bases[0].heads
        self.bases = [found.of_base(base) for base in bases]
        self._base = bases[0].commit
        branch, root = self._home.branch(), self._home.root
        self.here = Tip(next(iter(self.heads), self._base), branch, root, branch or root)
        others = [*self.bases[1:], *found.others()]
        self.graph = Graph(self._git, [self._base, *self.heads, *(tip.commit for tip in others)])
        self._forks = {tip: self.graph.fork(tip.commit, self._base) for tip in others}
        related = [tip for tip in others if self._forks[tip]]
        self.tips = self._with_other_folders(related)
        if len(related) < len(others) and self._git.is_shallow():
            message = "this clone is too shallow to compare some branches with the base"
            self.problems.append(Problem("shallow-clone", "warning", "", None, message, DEEPEN))

    def _with_other_folders(self, tips: Sequence[Tip]) -> list[Tip]:
        """Leaves out a branch whose folder is as it found it, or as the base has had it since.

        Most branches change no card, and a folder's id tells so far sooner than a diff.
        """
        later = self.graph.lacked_by([tip.commit for tip in tips], self._base)
        ends = (str(commit) for tip in tips for commit in (tip.commit, self._forks[tip]))
        folders = folder_ids(self._git, [*later, *ends], self.reader.kind.folder)
        landed: dict[str, list[str]] = {}
        for commit in later:
            landed.setdefault(folders[commit], []).append(commit)

        def is_taken(tip: Tip) -> bool:
            folder = folders[tip.commit]
            lacks = (not self.graph.has([tip.commit], each) for each in landed.get(folder, ()))
            return folder == folders[str(self._forks[tip])] or any(lacks)

        return [tip for tip in tips if tip.worktree or not is_taken(tip)]

    @cached_property
    def with_base(self) -> list[Outcome]:
        """The base merged into this worktree, whose side is `ours`."""
        here = Worktree(self._home.root, self.heads)
        matches = self.repository.matches(here, self._base)
        return self.merger.outcomes(
            m for m in matches if self.reader.kind.holds(m.versions[0].path)
        )

    @cached_property
    def from_base(self) -> list[Pending]:
        """What the base has that this worktree lacks. `before` is this worktree's version."""
        own = self._history(self.graph.only_on([self._base], self.heads))
        return list(self._pending(self.bases[0], self.with_base, own, {}))

    @cached_property
    def from_others(self) -> list[Pending]:
        """What other tips have that no base has. `before` is the leading base's version."""
        own = {tip: self.graph.only_on([tip.commit], [self._base]) for tip in self.tips}
        self._read(commit for commits in own.values() for commit in commits)
        changes = self._net_changes(own)
        on_disk = {tip: self._uncommitted(tip) for tip in self.tips if tip.worktree}
        for tip, more in on_disk.items():
            changes[tip] = _composed([changes[tip], more])
        changed = [tip for tip in self.tips if self._differs_from_base(changes[tip])]
        self._load(blob for tip in changed for blobs in changes[tip].values() for blob in blobs)
        commits = {commit for tip in changed for commit in own[tip]}
        self._load(blob for commit in commits for blob in _blobs(self._commits[commit].changes))
        leading, *further = (self._against(base, changed, changes) for base in self.bases)
        found: list[Pending] = []
        for tip in changed:
            history = self._history(own[tip])
            outcomes = leading(tip, history)
            for other in further if tip not in self.bases else ():
                untaken = set(map(_their_path, other(tip, history)))
                outcomes = [outcome for outcome in outcomes if _their_path(outcome) in untaken]
            found += self._pending(tip, outcomes, history, on_disk.get(tip, {}))
        return found

    def commits_here(self, record: Record) -> OwnCommits:
        """What this worktree's own commits did to a record."""
        return [commit.changes for commit in self._history_here.touching(record.tree)]

    def as_pending(self, record: Record | None) -> Pending:
        """This worktree's own change to a record, in the form that other tips' have."""
        assert record
        is_committed = record.path not in self._uncommitted_here
        commits = self._history_here.touching(record.tree)
        return Pending(self.here, None, record, record, commits, not is_committed)

    @cached_property
    def _uncommitted_here(self) -> Changes:
        return self._uncommitted(self.here)

    def is_here_already(self, pending: Pending) -> bool:
        """Whether this worktree has every commit of the change, as a branch cut from it does."""
        commits = (commit.id for commit in pending.commits)
        has_all = bool(pending.commits) and all(self.graph.has(self.heads, c) for c in commits)
        return has_all and not pending.uncommitted

    def who_and_when(self, pending: Pending) -> tuple[str, float]:
        """The author and time of the latest change to the record."""
        root = pending.tip.worktree
        if not (pending.uncommitted and root):
            latest = pending.commits[0] if pending.commits else self._tip_commit(pending.tip)
            return latest.author, latest.time
        if root not in self._names:
            self._names[root] = git_user_name(Home(root))
        path = absolute((pending.own or pending.record).path, root)
        for changed in (path, os.path.dirname(path)):
            with suppress(OSError):
                return self._names[root], os.path.getmtime(changed)
        return self._names[root], clock.now().timestamp()

    def latest_on_base(self, most: int) -> list[Commit]:
        """The leading base's commits to the folder, but for merges, newest first."""
        wanted = commits_to_folder(self._git, self._base, self.reader.kind.folder)[:most]
        unread = (commit for commit in wanted if commit not in self._commits)
        more = {commit.id: commit for commit in commits_named(self._git, unread, self._paths)}
        return [more.get(commit) or self._commits[commit] for commit in wanted]

    def _tip_commit(self, tip: Tip) -> Commit:
        """For a change that no commit shows, as when a merge chose one parent's version."""
        self._read([tip.commit, *(each.commit for each in self.tips)])
        return self._commits[tip.commit]

    @cached_property
    def _history_here(self) -> CommitIndex:
        return self._history(self.graph.only_on(self.heads, [self._base]))

    def _read(self, wanted: Iterable[str]) -> None:
        """Learn what commits did to the records, in one batch."""
        holds, unread = self.reader.kind.holds, [c for c in wanted if c not in self._commits]
        commits = {
            commit.id: commit._replace(changes=[c for c in commit.changes if holds(c.path)])
            for commit in commits_named(self._git, dict.fromkeys(unread), self._paths)
        }
        if self.reader.kind.id_in_text:
            self._load(blob for commit in commits.values() for blob in _blobs(commit.changes))
        self._commits |= commits

    def _history(self, commits: Sequence[str]) -> CommitIndex:
        self._read(commits)
        return CommitIndex(self.reader, [self._commits[commit] for commit in commits])

    def _tree(self, commit: str) -> Tree:
        if commit not in self._trees:
            self._trees[commit] = self._git.tree(commit, self.reader.kind.folder)
        return self._trees[commit]

    def _differs_from_base(self, changes: Changes) -> bool:
        """Most squashed branches end here, so that the base's history need not be read for them."""
        return any(
            self._tree(self._base).get(path, "") != new for path, (_, new) in changes.items()
        )

    def _net_changes(self, own: dict[Tip, list[str]]) -> dict[Tip, Changes]:
        """From each tip's fork to the tip. Without a merge, its commits simply add up."""
        parents, holds = self.graph.parents, self.reader.kind.holds
        merging = {
            t.commit: str(self._forks[t]) for t in own if any(parents[c][1:] for c in own[t])
        }
        spans = changes_since(self._git, merging, self._paths)
        net: dict[Tip, Changes] = {}
        for tip, commits in own.items():
            linear = [self._commits[commit].changes for commit in reversed(commits)]
            steps = [spans[tip.commit]] if tip.commit in spans else linear
            net[tip] = _composed(
                {c.path: (c.old, c.new) for c in s if holds(c.path)} for s in steps
            )
        return net

    def _uncommitted(self, tip: Tip) -> Changes:
        root = str(tip.worktree)
        try:
            changes = self.repository.changes(tip.commit, Worktree(root, (tip.commit,)))
        except GitError as error:
            message = f"what is not committed in {root} is left out: {error.message}"
            self.problems.append(
                Problem("unread-worktree", "warning", "", None, message, error.hint)
            )
            return {}
        return {path: blobs for path, blobs in changes.items() if self.reader.kind.holds(path)}

    def _against(
        self, base: Tip, tips: Sequence[Tip], changes: dict[Tip, Changes]
    ) -> Callable[[Tip, CommitIndex], list[Outcome]]:
        """A function that merges one of `tips` into a base, and gives what that changes."""
        history = self._history(self.graph.lacked_by([tip.commit for tip in tips], base.commit))
        tree = self._tree(base.commit) if tips else {}
        since: dict[Tip, list[Commit]] = {}
        for tip in tips:
            touched = history.near(_files(changes[tip]))
            since[tip] = [c for c in touched if not self.graph.has([tip.commit], c.id)]
        paths = {t: {*changes[t], *(c.path for k in since[t] for c in k.changes)} for t in tips}
        self._load(
            [
                *(tree.get(path, "") for tip in tips for path in paths[tip]),
                *(blob for tip in tips for commit in since[tip] for blob in _blobs(commit.changes)),
            ]
        )

        def merge(tip: Tip, own: CommitIndex) -> list[Outcome]:
            steps = [commit.changes for commit in since[tip]]
            # The oldest change to a path says what the fork had there.
            start = {c.path: c.old for step in steps for c in step}
            start |= {path: old for path, (old, _) in changes[tip].items()}
            fork = {path: blob for path, blob in start.items() if blob}
            landed = Side({p: tree[p] for p in paths[tip] if p in tree}, lambda: steps)
            theirs = Side(applied(fork, changes[tip]), own.steps)
            outcomes = self.merger.outcomes(match_records(self.reader, fork, landed, theirs))
            return [o for o in outcomes if self.brings_news(o) and not self._was_taken(o, steps)]

        return merge

    def brings_news(self, outcome: Outcome) -> bool:
        """Whether their side has something that ours lacks."""
        is_contested = isinstance(outcome, Clashed | Conflicted | Kept)
        return is_contested or not self.reader.same_files(outcome.result, outcome.match.ours)

    def _was_taken(self, outcome: Outcome, steps: OwnCommits) -> bool:
        r"""Whether the base once had the change, mixed with others, and has gone on from there.

        o---C---S---R   the base: C comments on a ticket, S is A squashed, and R reopens it
         \
          A             the branch closes it
        """
        match = outcome.match
        if not (match.base and match.theirs):
            return False
        files = ({c.path: c.new} for step in steps for c in step if c.new)
        earlier = (
            r for tree in files for r in self.reader.records(tree) if r.id == match.theirs.id
        )
        merges = (self.merger.outcome(Match(match.base, each, match.theirs)) for each in earlier)
        return not all(map(self.brings_news, merges))

    def _pending(
        self, tip: Tip, outcomes: Iterable[Outcome], history: CommitIndex, on_disk: Collection[str]
    ) -> Iterator[Pending]:
        for outcome in filter(self.brings_news, outcomes):
            match = outcome.match
            is_rival = isinstance(outcome, Clashed)
            theirs = [record for record in (match.theirs, match.base) if record]
            yield Pending(
                tip,
                None if is_rival else match.ours,
                match.theirs if is_rival else outcome.result,
                match.theirs,
                history.touching({p: b for record in theirs for p, b in record.tree.items()}),
                any(record.path in on_disk for record in theirs),
                isinstance(outcome, Conflicted),
                match.ours if is_rival else None,
                isinstance(outcome, Kept) and not match.ours,
            )

    def _load(self, blobs: Iterable[str]) -> None:
        self.reader.contents.load(filter(None, blobs))


def _merge_without_git(base: str, ours: str, theirs: str) -> tuple[str, bool]:
    """Where both sides changed a text, `merge_lines` goes on to merge it, or else ours is shown."""
    if base == ours or ours == theirs:
        return theirs, False
    return ours, base != theirs


def _their_path(outcome: Outcome) -> TreePath:
    match = outcome.match
    return (match.theirs or match.base or match.versions[0]).path


def _composed(steps: Iterable[Changes]) -> Changes:
    net: dict[TreePath, tuple[str, str]] = {}
    for step in steps:
        for path, (old, new) in step.items():
            net[path] = net[path][0] if path in net else old, new
    return {path: (old, new) for path, (old, new) in net.items() if old != new}


def _files(changes: Changes) -> Iterator[tuple[TreePath, str]]:
    return ((path, blob) for path, blobs in changes.items() for blob in blobs if blob)


def _blobs(changes: Iterable[Change]) -> Iterator[str]:
    return (blob for change in changes for blob in (change.old, change.new))
