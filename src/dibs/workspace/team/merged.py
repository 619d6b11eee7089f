"""Every line of work merged by id into this worktree's records, in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from dibs.core.paths import TreePath
from dibs.git.log import Change
from dibs.workspace.merging.by_id import Clashed, Conflicted, Outcome
from dibs.workspace.merging.matching import Match, Rivals, match_records
from dibs.workspace.merging.records import Record
from dibs.workspace.merging.side import Side
from dibs.workspace.team.pending import Pending, Survey


@dataclass(eq=False, slots=True)
class MergedRecord:
    """One record that this worktree, the base or a line has changed."""

    #: As this worktree has it, as the base has it, and with all lines merged in. A record that
    #: a line deletes stays in `now`, so that there is a card to say so.
    here: Record | None
    landed: Record | None
    now: Record | None
    #: Whether this worktree has a change to it that the base lacks.
    is_ours: bool = False
    #: What the lines have done to it.
    changes: list[Pending] = field(default_factory=list)
    #: Those of them that conflict with what is in `now`.
    disputed: list[Pending] = field(default_factory=list)
    #: The commits that have led to `now`, by which a version that two lines share is known.
    commits: list[Sequence[Change]] = field(default_factory=list)


def merge_lines_of_work(survey: Survey, pending: Sequence[Pending]) -> list[MergedRecord]:
    merging = _Merging(survey)
    for each in pending:
        merging.add(each)
    return merging.records


class _Merging:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.records: list[MergedRecord] = []
        self._by_landed_path: dict[TreePath, MergedRecord] = {}
        self._by_our_path: dict[TreePath, MergedRecord] = {}
        #: The records that the base doesn't have.
        self._by_id: dict[str, list[MergedRecord]] = {}
        for outcome in survey.with_base:
            for record in self._begin(outcome):
                self._keep(record)

    def _begin(self, outcome: Outcome) -> Iterator[MergedRecord]:
        ours, theirs = outcome.match.ours, outcome.match.theirs
        commits = list(self._survey.commits_here(ours)) if ours else []
        if isinstance(outcome, Clashed):
            yield MergedRecord(ours, None, ours, is_ours=True, commits=commits)
            yield MergedRecord(None, theirs, theirs)
        else:
            is_ours = outcome.result != theirs
            yield MergedRecord(ours, theirs, outcome.result or ours, is_ours, commits=commits)

    def _keep(self, record: MergedRecord) -> MergedRecord:
        self.records.append(record)
        if record.here:
            self._by_our_path[record.here.path] = record
        if record.landed:
            self._by_landed_path[record.landed.path] = record
        elif record.now:
            self._by_id.setdefault(record.now.id, []).append(record)
        return record

    def add(self, pending: Pending) -> None:
        if pending.tip == self._survey.bases[0]:
            self._note_bases(pending)
            return
        record, outcome = self._merge(pending)
        is_news = not outcome or self._survey.brings_news(outcome)
        if not is_news and pending.tip.line == self._survey.here.line:
            return  # our own branch, as it was pushed before a rebase
        record.changes.append(pending)
        if pending.conflicted or isinstance(outcome, Conflicted):
            record.disputed.append(pending)
        record.now = (outcome.result if outcome else pending.after) or record.now
        record.commits[:0] = pending.own_commits()

    def _note_bases(self, pending: Pending) -> None:
        """The base is merged in already."""
        if pending.own:
            record = self._by_landed_path[pending.own.path]
        else:
            record = self._by_our_path[pending.record.path]
        record.changes.append(pending)
        if pending.conflicted:
            record.disputed.append(pending)

    def _merge(self, pending: Pending) -> tuple[MergedRecord, Outcome | None]:
        """The record that a change is to. There is no outcome if nothing else has changed it."""
        if before := pending.before:
            record = self._of_base(before)
            match = self._match(record, pending) if record.now != before else None
            if isinstance(match, Rivals):
                match = Match(before, record.now, pending.after)
            return record, self._survey.merger.outcome(match) if match else None
        if pending.rival:
            self._of_base(pending.rival)
        for record in self._by_id.get(pending.record.id, ()):
            if not isinstance(match := self._match(record, pending), Rivals):
                return record, self._survey.merger.outcome(match)
        return self._keep(MergedRecord(None, None, pending.after)), None

    def _of_base(self, landed: Record) -> MergedRecord:
        known = self._by_landed_path.get(landed.path)
        return known or self._keep(MergedRecord(landed, landed, landed))

    def _match(self, record: MergedRecord, pending: Pending) -> Match:
        versions = (pending.before, record.now, pending.after)
        base, ours, theirs = (version.tree if version else {} for version in versions)
        sides = Side(ours, lambda: record.commits), Side(theirs, pending.own_commits)
        first, *others = match_records(self._survey.reader, base, *sides)
        # Under a new id, it is the same record all the same.
        return Match(*versions) if others else first
