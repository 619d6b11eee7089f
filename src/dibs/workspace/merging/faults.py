"""Where the result of a merge differs from the merge by id."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from dibs.core.errors import DibsError
from dibs.core.paths import TreePath
from dibs.model.records import Sides
from dibs.workspace.merging.by_id import Clashed, Conflicted, Kept, Outcome, Taken
from dibs.workspace.merging.matching import Match, Squashed
from dibs.workspace.merging.records import Reader, Record
from dibs.workspace.merging.side import group_by_id


class Deviation(NamedTuple):
    expected: Outcome
    #: The record as the merge has it.
    found: Record | None

    @property
    def paths(self) -> set[TreePath]:
        return {*self.expected.match.paths, *(self.found.tree if self.found else ())}


@dataclass(frozen=True, slots=True)
class Fault:
    #: The record that comes out wrong.
    wrong: Deviation

    @property
    def deviations(self) -> tuple[Deviation, ...]:
        return (self.wrong,)


@dataclass(frozen=True, slots=True)
class Misdirected(Fault):
    r"""An edit of one record is in another.

    o---D   deletes T-a and adds T-b, which git takes for a rename
     \
      E     edits T-a, and git merges that into T-b
    """

    #: The record that was edited, and lacks the edit.
    source: Deviation

    @property
    def deviations(self) -> tuple[Deviation, ...]:
        return self.wrong, self.source


@dataclass(frozen=True, slots=True)
class Dropped(Fault):
    r"""An edited record is gone, and no other record shows the edit.

    o---D   deletes T-a, and adds a like file that is no record, or that has E's change already
     \
      E     edits T-a
    """


@dataclass(frozen=True, slots=True)
class Undone(Fault):
    """A record is there, but a change to it is lost. `Squashed` shows the usual way."""


@dataclass(frozen=True, slots=True)
class Intruded(Fault):
    """A record holds an edit of a record of another kind. See `other_kinds` for the graph."""


@dataclass(frozen=True, slots=True)
class Doubled(Fault):
    r"""One record is in two files.

    o---S       S is A squashed, so to git each side has added a file of its own
     \
      A---T     A adds a ticket, and T retitles it
    """


class _Edit(NamedTuple):
    added: Counter[str]
    removed: Counter[str]


def find_faults(
    reader: Reader,
    outcomes: Sequence[Outcome],
    records: Sequence[Record],
    lines_of_other_kinds: Callable[[], set[str]],
) -> list[Fault]:
    """`records` are the merge's. Whether git also reported a conflict is for the caller to ask."""
    doubled = list(_doubled(outcomes, records))
    doubled_ids = {fault.wrong.expected.id for fault in doubled}
    deviations = list(_deviations(reader, outcomes, records))
    edits = [_edit(reader, each.expected.result, each.found) for each in deviations]
    faults: list[Fault] = []
    for source in deviations:
        match = source.expected.match
        sides = (side for side in (match.ours, match.theirs) if side and match.base)
        made = [_edit(reader, match.base, side) for side in sides]
        lacks = _edit(reader, source.found, source.expected.result)
        # Lines are compared exactly: this finds where an edit went, and never moves one.
        lost = [_Edit(e.added & lacks.added, e.removed) for e in made]
        faults += (
            Misdirected(target, source)
            for target, stray in zip(deviations, edits, strict=True)
            if target is not source and target.found and target.expected.result
            if _may_receive(target.expected, source)
            if any(e.added & stray.added or e.removed & stray.removed for e in lost)
        )
    faults += _squashed_edits(reader, outcomes, deviations, edits)
    explained = [deviation for fault in faults for deviation in fault.deviations]
    for deviation, edit in zip(deviations, edits, strict=True):
        expected = deviation.expected
        if deviation in explained or expected.id in doubled_ids:
            continue
        if expected.result and not deviation.found and not isinstance(expected.match, Squashed):
            faults.append(Dropped(deviation))
        elif (
            isinstance(expected.match, Squashed)
            or reader.kind.is_index(expected.id)
            or (any(edit) and not _was_taken_whole(expected))
        ):
            faults.append(Undone(deviation))
        elif edit.added and edit.added.keys() <= lines_of_other_kinds():
            faults.append(Intruded(deviation))
    return [*faults, *doubled]


def _squashed_edits(
    reader: Reader,
    outcomes: Sequence[Outcome],
    deviations: Sequence[Deviation],
    edits: Sequence[_Edit],
) -> Iterator[Misdirected]:
    r"""Edits in a wrong record that no record lacks, since the edited one has them or is gone.

    o---S       S is E squashed, and git merges it into T-b
     \
      E---D     E edits T-a, and D deletes it and adds T-b
    """
    wrong = [deviation.expected for deviation in deviations]
    for outcome in outcomes if deviations else ():
        if isinstance(outcome.match, Squashed) and outcome not in wrong:
            source, lines = (
                Deviation(outcome, outcome.result),
                _edit(reader, None, outcome.match.base),
            )
            yield from (
                Misdirected(target, source)
                for target, stray in zip(deviations, edits, strict=True)
                if target.found and target.expected.result and any(stray)
                if stray.added <= lines.added and _may_receive(target.expected, source)
            )


def _doubled(outcomes: Sequence[Outcome], records: Sequence[Record]) -> Iterator[Doubled]:
    merged = group_by_id(records)
    due = {each.result.path for each in outcomes if each.result}
    for outcome in outcomes:
        own = [record for record in merged[outcome.id] if record.path in outcome.match.paths]
        extra = [record for record in own if record.path not in due]
        if extra and len(own) > 1 and not isinstance(outcome, Clashed):
            yield Doubled(Deviation(outcome, extra[0]))


def _may_receive(target: Outcome, source: Deviation) -> bool:
    """git pairs an old file only with one that a side has put in a new place, or in the old's."""
    old, match = source.expected.match.base, target.match
    if not old or (match.base and match.base.tree.keys() == match.paths):
        return False
    sides = (source.expected.match.ours, source.expected.match.theirs)
    return any(not side or side.path != old.path or side.id != old.id for side in sides)


def _was_taken_whole(outcome: Outcome) -> bool:
    """Whether the merge by id had nothing to combine.

    If such a record differs, and not by another record's edits, then git has brought edits from a
    file that was no record yet. That is right, as after a migration or a move of the folder.
    """
    return isinstance(outcome, Taken | Kept)


def _deviations(
    reader: Reader, outcomes: Sequence[Outcome], records: Sequence[Record]
) -> Iterator[Deviation]:
    merged = group_by_id(records)
    due = {(each.id, each.result.path) for each in outcomes if each.result}
    candidates: list[Deviation] = []
    for outcome in outcomes:
        if isinstance(outcome, Clashed):
            candidates += _rivals_changed(outcome, merged[outcome.id])
            continue
        if reader.kind.is_index(outcome.id):
            wrong = (
                found for found in merged[outcome.id] if _entries_differ(reader, outcome, found)
            )
            candidates += (Deviation(outcome, found) for found in wrong)
            continue
        path = outcome.result.path if outcome.result else None
        under_id = sorted(merged[outcome.id], key=lambda record: record.path != path)
        own = (r for r in under_id if r.path == path or (r.id, r.path) not in due)
        found = next((r for r in own if r.path == path or r.path in outcome.match.paths), None)
        if found != outcome.result:
            candidates.append(Deviation(outcome, found))
    versions = (r for c in candidates for r in (c.found, *c.expected.match.versions) if r)
    reader.contents.load(blob for record in versions for blob in record.files.values())
    return (each for each in candidates if not reader.same_files(each.found, each.expected.result))


def _entries_differ(reader: Reader, outcome: Outcome, found: Record) -> bool:
    """Whether an index contradicts the merge by id, and doesn't merely have another order.

    Merged by line, a register's new rows can come out below a `Deleted` that the other side added.
    """
    if isinstance(outcome, Conflicted) or outcome.result in (None, found):
        return False
    wanted = reader.text(outcome.result or found)
    with suppress(DibsError):
        # With no base, an entry that differs is a disagreement, and the merge has a note of it.
        sides = Sides("", wanted, reader.text(found), lambda *_: (wanted, False))
        merged = reader.kind.merge(found.path, sides)
        return bool(merged and merged.notes)
    return False


def _rivals_changed(clash: Clashed, merged: Sequence[Record]) -> Iterator[Deviation]:
    """Each record of a clash should stay as its side wrote it, unless the two share a path."""
    ours, theirs = clash.match.ours, clash.match.theirs
    if not (ours and theirs) or ours.path == theirs.path:
        return
    for rival, alone in ((ours, Match(None, ours, None)), (theirs, Match(None, None, theirs))):
        changed = (record for record in merged if record.path == rival.path and record != rival)
        yield from (Deviation(Taken(alone, rival), record) for record in changed)


def _edit(reader: Reader, old: Record | None, new: Record | None) -> _Edit:
    before, after = (
        Counter(
            line
            for blob in (record.files.values() if record else ())
            for line in reader.contents.text(blob).splitlines()
        )
        for record in (old, new)
    )
    return _Edit(after - before, before - after)
