"""Merges that git has already made wrongly, without a conflict, and that nobody has put right."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dibs.workspace.merging.by_id import Conflicted, Outcome
from dibs.workspace.merging.faults import Deviation, Doubled, Fault, Misdirected, find_faults
from dibs.workspace.merging.matching import Match, RenumberedTwice
from dibs.workspace.merging.other_kinds import lines_of_other_kinds
from dibs.workspace.merging.reading import Repository, Tip, Worktree, our_files
from dibs.workspace.merging.records import Record
from dibs.workspace.merging.renames import may_be_renumbered
from dibs.workspace.merging.side import group_by_id
from dibs.workspace.merging.trial import trial_in


class MadeMerge(NamedTuple):
    #: The merge commit or, until that is made, the worktree.
    result: Tip
    ours: str
    theirs: str


class Mend(NamedTuple):
    """A record as it is on disk, and as it should be, with whatever was done to it since."""

    now: Record | None
    right: Outcome


class WrongMerge(NamedTuple):
    merge: MadeMerge
    fault: Fault
    mends: list[Mend]


def wrong_merges(
    repository: Repository, heads: Sequence[str], base: str | None, squashed: str | None = None
) -> Iterator[WrongMerge]:
    """Looks at the merges that `base` lacks, one at HEAD, and one in progress, oldest first.

    `squashed` is the commit whose squash is waiting to be committed, if there is one.
    """
    if not heads:
        return
    worktree = Worktree(repository.kind.home.root, tuple(heads))
    merges = _committed_merges(repository, heads, base)
    if other := heads[1] if len(heads) == 2 else squashed:
        merges.append(MadeMerge(worktree, heads[0], other))
    for merge in merges:
        outcomes = _outcomes(repository, merge, base)
        for fault in _silent_faults(repository, merge, base, outcomes):
            mends = [_mend(repository, merge, worktree, each) for each in fault.deviations]
            due = [mend for mend in mends if mend]
            if len(due) == len(mends) and not _was_seen_to(repository, merge, heads, fault):
                yield WrongMerge(merge, fault, due)
        for outcome in outcomes:
            if isinstance(outcome.match, RenumberedTwice):
                yield from _under_two_ids(repository, merge, worktree, outcome)


def _outcomes(repository: Repository, merge: MadeMerge, base: str | None) -> list[Outcome]:
    _, ours, theirs = merge
    if not repository.own_commits([ours], [theirs]) or not repository.merge_bases([ours], [theirs]):
        return []
    repository.prefetch(ours, theirs)
    return repository.merge(ours, theirs, base)


def _under_two_ids(
    repository: Repository, merge: MadeMerge, worktree: Worktree, outcome: Outcome
) -> Iterator[WrongMerge]:
    """git keeps the record under both of its new ids, and either may have been edited since."""
    here = group_by_id(repository.records_at(worktree, our_files([outcome]), merge.ours))
    for kept, extra in zip(here[outcome.id], here[outcome.old_id or ""], strict=False):
        right = repository.merger().outcome(Match(outcome.match.base, extra, kept))
        mends = [Mend(extra, right), Mend(kept, right)]
        yield WrongMerge(merge, Doubled(Deviation(outcome, extra)), mends)


def _committed_merges(
    repository: Repository, heads: Sequence[str], base: str | None
) -> list[MadeMerge]:
    git, listing = repository.git, ("rev-list", "--parents", "--min-parents=2", "--max-parents=2")
    rows = git.text(*listing, "--reverse", "--topo-order", *heads, f"^{base}") if base else ""
    rows += "\n" + git.text(*listing, "--no-walk", heads[0])
    return [MadeMerge(*row.split()) for row in dict.fromkeys(rows.split("\n")) if row]


def _silent_faults(
    repository: Repository, merge: MadeMerge, base: str | None, outcomes: Sequence[Outcome]
) -> list[Fault]:
    """The faults of plain git's own result, in records that the merge as it was made has wrong too.

    What a person chose in a conflict is no fault, and what they changed besides is later work.
    """
    if not outcomes:
        return []
    _, ours, theirs = merge
    reader, start = repository.reader, our_files(outcomes)
    foreign = lines_of_other_kinds(repository, ours, theirs)
    made = repository.records_at(merge.result, start, ours)
    as_made = find_faults(reader, outcomes, made, foreign)
    suspects = {deviation.expected.id for fault in as_made for deviation in fault.deviations}
    if not suspects:
        return []
    with trial_in(repository.kind.home) as trial:
        again, seeing = trial.without_driver(ours, theirs), repository.through(trial.git)
        records = seeing.records_at(again.tree, start, ours)
        faults = find_faults(seeing.reader, outcomes, records, foreign)
    return [
        fault
        for fault in faults
        if fault.wrong.expected.id in suspects and again.conflicts.isdisjoint(fault.wrong.paths)
        if _needs_mending(repository, merge, base, fault)
    ]


def _needs_mending(
    repository: Repository, merge: MadeMerge, base: str | None, fault: Fault
) -> bool:
    if isinstance(fault, Misdirected):
        return not may_be_renumbered(repository, fault, merge.ours, merge.theirs, base)
    if isinstance(fault.wrong.expected.match, RenumberedTwice):
        return False  # what it lacks is in its second file, which `_under_two_ids` finds
    # Two files with one id show in the worktree, with no need of history.
    return not isinstance(fault, Doubled)


def _mend(
    repository: Repository, merge: MadeMerge, worktree: Worktree, deviation: Deviation
) -> Mend | None:
    """None if the record needs nothing now."""
    expected, found = deviation
    records = repository.records_at(worktree, our_files([expected]), merge.ours)
    under_id = group_by_id(records)[expected.id]
    now = next((r for r in under_id if r.path in deviation.paths), next(iter(under_id), None))
    if bool(now) != bool(found):
        return None  # it has been deleted or brought back since
    if repository.reader.same_files(found, now):
        return Mend(now, expected)
    right = repository.merger().outcome(Match(found, now, expected.result))
    if isinstance(right, Conflicted) or not expected.result:
        return None  # the wrong lines have been rewritten since, or the record is in use again
    return None if repository.reader.same_files(now, right.result) else Mend(now, right)


def _was_seen_to(
    repository: Repository, merge: MadeMerge, heads: Sequence[str], fault: Fault
) -> bool:
    """Whether a later commit put a record right, so that what it says now is somebody's choice."""
    if isinstance(merge.result, Worktree):
        return False
    reader = repository.reader
    for changes in repository.own_commits(heads, [merge.result]):
        written = group_by_id(reader.records({c.path: c.new for c in changes if c.new}))
        for expected, found in fault.deviations:
            for version in written[expected.id]:
                version = Record(
                    version.id, version.path, {**(found or version).files, **version.files}
                )
                right = repository.merger().outcome(Match(found, version, expected.result))
                if not found or reader.same_files(version, right.result):
                    return True
    return False
