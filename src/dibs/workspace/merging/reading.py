"""Merging commits and worktrees by id: reading from git only what the two sides changed."""

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.paths import DiskPath, TreePath, absolute
from dibs.core.text import clean, raw_text
from dibs.git import search
from dibs.git.command import Git, pathspec
from dibs.git.log import Change, diff_changes, log_changes, working_changes
from dibs.model.records import RecordKind
from dibs.workspace.merging.by_id import Clashed, Merger, Outcome
from dibs.workspace.merging.matching import Match, match_records, with_rivals_apart
from dibs.workspace.merging.records import Blob, Contents, Reader, Record, Tree
from dibs.workspace.merging.side import OwnCommits, Side

#: The blobs before and after, by path. A blob is empty where there is no file.
Changes = Mapping[TreePath, tuple[Blob, Blob]]


class Worktree(NamedTuple):
    """The files on disk, uncommitted and untracked ones too."""

    root: DiskPath
    #: HEAD, and MERGE_HEAD in the middle of a merge.
    heads: tuple[str, ...]


#: A commit's id, or a worktree.
Tip = str | Worktree


class Repository:
    """One kind's records in git. Every merge takes a fixed number of git processes to read."""

    def __init__(self, kind: RecordKind) -> None:
        self.kind = kind
        self.git = kind.home.git
        self.contents = Contents(self.git.objects)
        self.reader = Reader(kind, self.contents)
        self._paths = [pathspec(kind.folder), *kind.index_pathspecs()]
        self._changes: dict[tuple[str, Tip], Changes] = {}
        self._logs: dict[tuple[str, ...], OwnCommits] = {}

    def through(self, git: Git) -> "Repository":
        """The same records, read by a git that sees more objects. What is known is shared."""
        other = copy(self)
        other.git = git
        other.contents = self.contents.fetched_by(git.objects)
        other.reader = Reader(self.kind, other.contents)
        return other

    def merge(self, ours: Tip, theirs: Tip, landed: str | None = None) -> list[Outcome]:
        """What becomes of each record that either side has changed.

        Comments that the commit `landed` has keep their numbers: give the base branch's tip.
        """
        return self.merger(landed).outcomes(self.matches(ours, theirs))

    def merger(self, landed: str | None = None) -> Merger:
        return Merger(self.reader, self.git.merge_text, partial(self._landed_text, landed))

    def matches(self, ours: Tip, theirs: Tip) -> list[Match]:
        our_heads, their_heads = _heads(ours), _heads(theirs)
        bases = self.merge_bases(their_heads, our_heads)
        anchor = bases[0] if bases else self.git.text("hash-object", "-t", "tree", "--stdin")
        sides = (self.changes(anchor, tip) for tip in (ours, theirs))
        base, mine, other = self._trees(anchor, [self._between_bases(bases), *sides])
        return match_records(
            self.reader,
            base,
            Side(mine, partial(self.own_commits, our_heads, their_heads)),
            Side(other, partial(self.own_commits, their_heads, our_heads)),
        )

    def matches_from(self, base: str, ours: Tip, theirs: Tip) -> list[Match]:
        """For a pick, a revert or a stash, whose base is given. `theirs` may be a tree.

        Their side is one step with no commits of its own, so `base` is never replaced.
        """
        sides = (self.changes(base, tip) for tip in (ours, theirs))
        start, mine, other = self._trees(base, [{}, *sides])
        our_commits = partial(self.own_commits, _heads(ours), [base])
        matches = match_records(self.reader, start, Side(mine, our_commits), Side(other))
        return with_rivals_apart(matches, partial(self.matches, ours, base))

    def _trees(self, anchor: str, changes: Sequence[Changes]) -> list[Tree]:
        """The trees that `changes` lead to from a commit, cut down to the records that differ."""
        start = {path: old for side in changes for path, (old, _) in side.items() if old}
        start = {**self._unchanged_but_needed(anchor, changes), **start}
        return [applied(start, side) for side in changes]

    def prefetch(self, ours: str, theirs: str) -> None:
        """In a partial clone, get in one fetch what merging two commits will read."""
        if not self.git.is_partial():
            return
        wanted: list[Change] = []
        for base in self.merge_bases([ours], [theirs]):
            mine, other = (diff_changes(self.git, base, tip, []) for tip in (ours, theirs))
            both = {change.path for change in mine} & {change.path for change in other}
            wanted += (c for c in (*mine, *other) if c.path in both or self.owns(c.path))
        for heads, others in (([ours], [theirs]), ([theirs], [ours])):
            wanted += (change for commit in self.own_commits(heads, others) for change in commit)
        self.git.prefetch(blob for change in wanted for blob in (change.old, change.new))

    def merge_bases(self, ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
        if not (ours and theirs):
            return []
        one, others = (theirs[0], ours) if ours[1:] else (ours[0], theirs)
        return self.git.text("merge-base", "--all", one, *others, ok=(0, 1)).split()

    def changes(self, old: str, new: Tip) -> Changes:
        """How the kind's files differ between a commit and a commit or a worktree."""
        if (old, new) not in self._changes:
            if isinstance(new, Worktree):
                found = self._changes_on_disk(old, new.root)
            else:
                diff = diff_changes(self.git, old, new, self._paths) if old != new else []
                found = {c.path: (c.old, c.new) for c in diff if self.owns(c.path)}
            self._changes[old, new] = {path: b for path, b in found.items() if b[0] != b[1]}
        return self._changes[old, new]

    def records_at(self, tip: Tip, known: Tree, known_at: str) -> list[Record]:
        """The records of `known`, some of a commit's files, as a later tip has them."""
        return self.reader.records(applied(known, self.changes(known_at, tip)))

    def owns(self, path: TreePath) -> bool:
        """Whether a file could be one of the kind's records, part of one, or an index."""
        return self.kind.holds(path) or self.kind.is_index(path) or bool(self.kind.folder_of(path))

    def _changes_on_disk(self, old: str, root: DiskPath) -> Changes:
        git = Git(root)
        tracked = working_changes(git, old, self._paths)
        untracked = git.fields("ls-files", "-z", "-o", "--exclude-standard", "--", *self._paths)
        before = dict.fromkeys(untracked, "") | {c.path: c.old for c in tracked}
        staged = {change.path: change.new for change in tracked if change.new}
        paths = [path for path in before if self.owns(path)]
        for link in [path for path in paths if os.path.islink(absolute(path, root))]:
            if self.kind.holds(link) or self.kind.is_index(link):
                paths.remove(link)  # it has its own problem
            else:
                target = os.readlink(os.fsencode(absolute(link, root)))
                blob = git.text("hash-object", "--stdin", stdin=target)
                staged[link] = self.contents.keep(raw_text(target), blob)
        unread = (path for path in paths if path not in staged and "\n" not in path)
        data = {path: found for path in unread if (found := _read(path, root)) is not None}
        # git names them, so that a file that its filters leave as it was has the blob that it had.
        request = os.fsencode("".join(f"./{path}\n" for path in data))
        blobs = git.text("hash-object", "--stdin-paths", stdin=request).split() if data else []
        for (path, content), blob in zip(data.items(), blobs, strict=True):
            staged[path] = self.contents.keep(raw_text(content), blob)
        return {path: (before[path], staged.get(path, "")) for path in paths}

    def _between_bases(self, bases: Sequence[str]) -> Changes:
        r"""From the first merge base to all of them merged, which is git's base too.

        o---A---M   each side has merged the other, so A and B are both merge bases
         \   \ /
          \   X
           \ / \
            B---N
        """
        changes: dict[TreePath, tuple[Blob, Blob]] = {}
        for other in bases[1:]:
            for outcome in self.merge(bases[0], other):
                before = outcome.match.ours.tree if outcome.match.ours else {}
                rival = outcome.match.theirs if isinstance(outcome, Clashed) else None
                after = {p: b for r in (rival, outcome.result) if r for p, b in r.tree.items()}
                for path in {*before, *after} if before != after else ():
                    changes[path] = before.get(path, ""), after.get(path, "")
        return changes

    def _unchanged_but_needed(self, commit: str, sides: Sequence[Changes]) -> Tree:
        """Unchanged files that matter: the rest of a folder, and others with a given-up id."""
        folders = {self.kind.folder_of(path) for changes in sides for path in changes} - {None}
        given_up = {record.id for changes in sides for record in self._maybe_renumbered(changes)}
        if not folders and not given_up:
            return {}
        tree = self.git.tree(commit, self.kind.folder)
        if given_up and self.kind.id_in_text:
            needles = (record_id.rpartition("/")[2] for record_id in given_up)
            named = set(search.files_holding(self.git, needles, self._paths, commit=commit))
            tree = {path: blob for path, blob in tree.items() if path in named}
        found = {path: blob for path, blob in tree.items() if self.kind.folder_of(path) in folders}
        for record in self.reader.records(tree) if given_up else ():
            if record.id in given_up:
                found |= record.tree
        return found

    def _maybe_renumbered(self, changes: Changes) -> Iterable[Record]:
        """Records that left their id while one with the same slug came to another."""
        reader = self.reader
        before, after = (
            reader.records({path: blobs[n] for path, blobs in changes.items() if blobs[n]})
            for n in (0, 1)
        )
        old_ids, new_ids = ({record.id for record in side} for side in (before, after))
        gone = [record for record in before if record.id not in new_ids]
        slugs = {reader.slug(record) for record in after if gone and record.id not in old_ids}
        return [record for record in gone if slugs and reader.slug(record) in slugs]

    def own_commits(self, heads: Sequence[str], others: Sequence[str]) -> OwnCommits:
        """What the commits that `heads` have and `others` lack did to the kind's files."""
        if set(heads) <= set(others):
            return []
        revisions = (*heads, *(f"^{commit}" for commit in others))
        if revisions not in self._logs:
            commits = log_changes(self.git, revisions, self._paths, "--topo-order", "-c")
            own = ([c for c in commit.changes if self.owns(c.path)] for commit in commits)
            self._logs[revisions] = list(filter(None, own))
        return self._logs[revisions]

    def text_at(self, commit: str, record: Record) -> str | None:
        """The clean text that a commit has for a record, under this name or another."""
        name = f"{commit}:{record.path}"
        if (data := self.git.objects([name]).get(name)) is not None:
            return clean(raw_text(data))
        tree = {} if self.kind.id_in_text else self.git.tree(commit, self.kind.folder)
        mains = (path for path in tree if self.kind.holds(path))
        blobs = (tree[path] for path in mains if self.kind.record_id(path, "") == record.id)
        return next(map(self.contents.text, blobs), None)

    def _landed_text(self, commit: str | None, match: Match) -> str | None:
        texts = (self.text_at(commit, record) for record in match.versions) if commit else ()
        return next(filter(None, texts), None)


def applied(tree: Tree, changes: Changes) -> dict[TreePath, Blob]:
    changed = {**tree, **{path: new for path, (_, new) in changes.items()}}
    return {path: blob for path, blob in changed.items() if blob}


def our_files(outcomes: Iterable[Outcome]) -> Tree:
    """Our side's files, as far as the merge concerns them."""
    ours = (outcome.match.ours for outcome in outcomes)
    return {path: blob for record in ours if record for path, blob in record.tree.items()}


def _heads(tip: Tip) -> tuple[str, ...]:
    return tip.heads if isinstance(tip, Worktree) else (tip,)


def _read(path: TreePath, root: DiskPath) -> bytes | None:
    """A file that can't be read has its own problem; here it counts as absent."""
    try:
        return files.read(absolute(path, root))
    except (FileError, FileNotFoundError):
        return None
