"""Merges that git has already made wrongly, without a conflict, and that nobody has put right."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dibs.workspace.merging.by_id import Conflicted, Outcome
from dibs.workspace.merging.faults import Deviation, Fault, Misdirected, find_faults
from dibs.workspace.merging.matching import Match
from dibs.workspace.merging.reading import Repository, Tip, Worktree, applied, our_files
from dibs.workspace.merging.records import Record
from dibs.workspace.merging.renames import may_be_renumbered
from dibs.workspace.merging.side import by_id
from dibs.workspace.merging.trial import trial_in


class Merge(NamedTuple):
    #: The merge commit or, until that is made, the worktree.
    result: Tip
    ours: str
    theirs: str


class Mend(NamedTuple):
    """A record as it is on disk, and as it should be, with whatever was done to it since."""

    now: Record | None
    right: Outcome


class WrongMerge(NamedTuple):
    merge: Merge
    fault: Fault
    mends: list[Mend]


def wrong_merges(
    repository: Repository, heads: Sequence[str], base: str | None
) -> Iterator[WrongMerge]:
    """Looks at the merges that `base` lacks, one at HEAD, and one in progress, oldest first."""
    worktree = Worktree(repository.kind.home.root, tuple(heads))
    for merge in _merges(repository, worktree, base):
        for fault in _silent_faults(repository, merge, base):
            mends = [_mend(repository, merge, worktree, each) for each in fault.deviations]
            due = [mend for mend in mends if mend]
            if len(due) == len(mends) and not _was_seen_to(repository, merge, heads, fault):
                yield WrongMerge(merge, fault, due)


def _merges(repository: Repository, worktree: Worktree, base: str | None) -> list[Merge]:
    heads, listing = worktree.heads, ("rev-list", "--parents", "--min-parents=2", "--max-parents=2")
    if not heads:
        return []
    git = repository.git
    rows = git.text(*listing, "--reverse", "--topo-order", *heads, f"^{base}") if base else ""
    rows += "\n" + git.text(*listing, "--no-walk", heads[0])
    merges = [Merge(*row.split()) for row in dict.fromkeys(rows.split("\n")) if row]
    return [*merges, Merge(worktree, *heads)] if len(heads) == 2 else merges


def _silent_faults(repository: Repository, merge: Merge, base: str | None) -> list[Fault]:
    """What a person chose, in a conflict or by changing git's result, is no fault of git's."""
    _, ours, theirs = merge
    if not repository.own_commits([ours], [theirs]) or not repository.merge_bases([ours], [theirs]):
        return []
    repository.prefetch(ours, theirs)
    outcomes = repository.merge(ours, theirs, base)
    start = our_files(outcomes)
    merged = applied(start, repository.changes(ours, merge.result))
    faults = find_faults(repository.reader, outcomes, repository.reader.records(merged))
    faults = [
        fault
        for fault in faults
        if not (
            isinstance(fault, Misdirected) and may_be_renumbered(repository, fault, ours, theirs)
        )
    ]
    if not faults:
        return []
    with trial_in(repository.kind.home) as trial:
        again = trial.without_driver(ours, theirs)
        gits = applied(start, repository.through(trial.git).changes(ours, again.tree))
    return [
        fault
        for fault in faults
        if again.conflicts.isdisjoint(fault.wrong.paths)
        and all(gits.get(path) == merged.get(path) for path in fault.wrong.paths)
    ]


def _mend(
    repository: Repository, merge: Merge, worktree: Worktree, deviation: Deviation
) -> Mend | None:
    """None if the record needs nothing now."""
    expected, found = deviation
    now = found
    if not isinstance(merge.result, Worktree):
        records = repository.records_at(worktree, found.tree if found else {}, merge.result)
        under_id = by_id(records)[expected.id]
        now = next((r for r in under_id if r.path in deviation.paths), next(iter(under_id), None))
    if bool(now) != bool(found):
        return None  # it has been deleted or brought back since
    if found == now:
        return Mend(now, expected)
    right = repository.merger().outcome(Match(found, now, expected.result))
    if isinstance(right, Conflicted) or not expected.result:
        return None  # the wrong lines have been rewritten since, or the record is in use again
    return None if repository.reader.same_files(now, right.result) else Mend(now, right)


def _was_seen_to(repository: Repository, merge: Merge, heads: Sequence[str], fault: Fault) -> bool:
    """Whether a later commit put a record right, so that what it says now is somebody's choice."""
    if isinstance(merge.result, Worktree):
        return False
    reader = repository.reader
    for changes in repository.own_commits(heads, [merge.result]):
        written = by_id(reader.records({c.path: c.new for c in changes if c.new}))
        for expected, found in fault.deviations:
            for version in written[expected.id]:
                version = Record(
                    version.id, version.path, {**(found or version).files, **version.files}
                )
                right = repository.merger().outcome(Match(found, version, expected.result))
                if not found or reader.same_files(version, right.result):
                    return True
    return False
