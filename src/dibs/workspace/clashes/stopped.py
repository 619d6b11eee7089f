"""Mending a merge, a pick, a revert, a stash or a step of a rebase where git has stopped."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from dibs.core.paths import TreePath
from dibs.core.text import clean
from dibs.formats.conflicts import first_opening
from dibs.workspace.clashes.mending import (
    Mender,
    Texts,
    each_at_its_own_path,
    equal_texts,
    is_disputed_index,
    written,
)
from dibs.workspace.clashes.merges import Merge, Merges
from dibs.workspace.clashes.unmerged import is_as_the_merge_left_it, without_markers
from dibs.workspace.merging.by_id import Clashed, Conflicted, Outcome, Taken
from dibs.workspace.merging.matching import Match, Squashed
from dibs.workspace.merging.records import Tree
from dibs.workspace.repairs import Report


class _Differing(NamedTuple):
    """A record that git has left otherwise than the merge by id gives it."""

    outcome: Outcome
    left: Tree
    now: Texts


class StoppedMerge:
    def __init__(self, merges: Merges, merge: Merge, mender: Mender, report: Report) -> None:
        self._repository = merges.repository
        self._reader = merges.repository.reader
        self._kind = merges.repository.kind
        self._merge = merge
        self._unmerged = merges.unmerged
        self._mender = mender
        self._report = report
        outcomes = each_at_its_own_path(self._reader, merges.outcomes(merge))
        self.outcomes = [each for outcome in outcomes for each in _one_for_each_record(outcome)]

    def mend(self) -> None:
        """Mend each record that is still as git left it. What a person has resolved stands."""
        for each in self._that_lose_nothing(list(self._differing())):
            if self._is_untouched(each):
                self._mender.put(each.outcome, each.now)
            elif not is_disputed_index(self._kind, each.outcome):
                self._mend_around_edits(each)
        # The index has both names for an id that a mended record has given up.
        given_up = {renamed.old for renamed in self._report.renamed}
        self._mender.list_in_index(o.result for o in self.outcomes if o.id in given_up)

    def _differing(self) -> Iterator[_Differing]:
        left_by_git = self._left_by_git()
        if left_by_git is None:
            return
        kind, mender = self._kind, self._mender
        owners = {path: outcome for outcome in self.outcomes for path in _staying(outcome)}
        folders: dict[TreePath | None, list[TreePath]] = {}
        for path in left_by_git:
            folders.setdefault(kind.folder_of(path), []).append(path)
        for outcome in self.outcomes:
            if isinstance(outcome, Clashed):
                continue
            wanted = outcome.result.tree if outcome.result else {}
            paths = {*outcome.match.paths, *wanted}
            paths.update(*(folders.get(f, ()) for f in map(kind.folder_of, paths) if f))
            paths = {path for path in paths if owners.get(path, outcome) is outcome}
            left = {path: left_by_git[path] for path in paths if path in left_by_git}
            if left == wanted or self._may_be_staged_work(outcome, paths, left):
                continue
            if left.keys() == wanted.keys() and self._was_paired_with_no_record(outcome):
                continue
            now = mender.on_disk(paths)
            if not any(equal_texts(mender.texts(wanted), t) for t in (mender.texts(left), now)):
                yield _Differing(outcome, left, now)

    def _left_by_git(self) -> Tree | None:
        """git keeps the files that it wrote, markers and all, until the merge is concluded."""
        git = self._repository.git
        tree = git.text("rev-parse", "--verify", "--quiet", "AUTO_MERGE", ok=(0, 1))
        if not tree:
            return None
        nothing = git.text("hash-object", "-t", "tree", "--stdin")
        return {path: blob for path, (_, blob) in self._repository.changes(nothing, tree).items()}

    def _may_be_staged_work(self, outcome: Outcome, paths: set[TreePath], left: Tree) -> bool:
        """A stash and `revert -n` are applied to the index, which may have been ahead of HEAD."""
        if self._merge.command not in ("stash", "revert"):
            return False
        match = outcome.match
        if conflicts := [self._unmerged[path] for path in paths & self._unmerged.keys()]:
            ours = (o.match.ours for o in self.outcomes)
            at_head = {blob for record in ours if record for blob in record.files.values()}
            return any("2" in stages and stages["2"] not in at_head for stages in conflicts)
        return bool(left) or match.theirs == match.base

    def _was_paired_with_no_record(self, outcome: Outcome) -> bool:
        r"""Only one side has the record, and git has brought in edits that no record has lost.

        o---M   M migrates a counter ticket, or moves the folder
         \
          E     E edits the old file, which is no record, so only git's result has the edit
        """
        if not isinstance(outcome, Taken) or isinstance(outcome.match, Squashed):
            return False
        others = (other.match for other in self.outcomes if other is not outcome)
        return not any(m.could_lose_edits or m.paths & outcome.match.paths for m in others)

    def _that_lose_nothing(self, due: list[_Differing]) -> list[_Differing]:
        """Leave out each record whose files hold a line that the merge by id doesn't account for.

        A record that is left out can't take in its lines from another's file, so that stays too.
        """
        outcomes = self.outcomes
        while due:
            records = (r for o in outcomes for r in (o.result, *o.match.versions))
            known = _lines(
                self._mender.texts({b: b for r in records if r for b in r.files.values()}).values()
            )
            unsafe = [d.outcome for d in due if _lines(self._mender.texts(d.left).values()) - known]
            if not unsafe:
                break
            due = [each for each in due if each.outcome not in unsafe]
            outcomes = [outcome for outcome in outcomes if outcome not in unsafe]
        return due

    def _is_untouched(self, each: _Differing) -> bool:
        left = self._mender.texts(each.left)
        sides = "".join(map(self._reader.text, each.outcome.match.versions))
        return each.now.keys() == left.keys() and all(
            clean(text) == clean(left[path])
            or (self._was_marked_anew(text, left[path]) and is_as_the_merge_left_it(text, sides))
            for path, text in each.now.items()
        )

    def _was_marked_anew(self, text: str, left: str) -> bool:
        """`git checkout -m` words the markers anew. Resolving one of two conflicts loses lines."""
        return without_markers(left) <= without_markers(text)

    def _mend_around_edits(self, each: _Differing) -> None:
        """Somebody has gone on working in a file that git merged wrongly, with no conflict."""
        outcome, mender = each.outcome, self._mender
        records = self._reader.records(each.left)
        marked = any(first_opening(text) is not None for text in mender.texts(each.left).values())
        if marked or len(records) != 1 or each.now.keys() != each.left.keys() or not outcome.result:
            return
        if not self._unmerged.keys().isdisjoint(each.left):
            return
        now = mender.record_at(records[0].path, records[0].id)
        right = self._repository.merger().outcome(Match(records[0], now, outcome.result))
        if isinstance(right, Conflicted):
            self._report.notes.append(
                f"{now.path} was edited after git merged it wrongly, and was left alone; "
                f"compare {written(outcome.id)} with both sides by hand"
            )
        elif not self._reader.same_files(now, right.result):
            mender.put(replace(outcome, result=right.result), each.now)


def _one_for_each_record(outcome: Outcome) -> list[Outcome]:
    """git can put another record's edits into either of two that clash."""
    ours, theirs = outcome.match.ours, outcome.match.theirs
    if isinstance(outcome, Clashed) and ours and theirs and ours.path != theirs.path:
        base = outcome.match.base  # of theirs, if it is an edit that was picked
        return [Taken(Match(None, ours, None), ours), Taken(Match(base, None, theirs), theirs)]
    return [outcome]


def _staying(outcome: Outcome) -> Collection[TreePath]:
    rival = outcome.match.theirs if isinstance(outcome, Clashed) else None
    return [path for record in (outcome.result, rival) if record for path in record.tree]


def _lines(texts: Iterable[str]) -> set[str]:
    return {line for text in texts for line in without_markers(text)}
