"""What merging the base would do, with the driver and without it, beside the merge by id."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from dibs.core.paths import TreePath
from dibs.model.records import Sides
from dibs.workspace.merging.by_id import Clashed, Outcome, is_text, merge_file
from dibs.workspace.merging.faults import Fault, find_faults
from dibs.workspace.merging.install import attribute_lines
from dibs.workspace.merging.matching import Match, Squashed
from dibs.workspace.merging.other_kinds import lines_of_other_kinds
from dibs.workspace.merging.pairing import Objection, Paired, judge
from dibs.workspace.merging.reading import Repository, our_files
from dibs.workspace.merging.trial import Trial


class Stops(Enum):
    """Which way of merging stops at a conflict."""

    BOTH = auto()
    #: A forge's merge button, or a clone in which `dibs init` was not run.
    PLAIN_GIT = auto()
    DRIVER = auto()


class Conflict(NamedTuple):
    outcome: Outcome
    stops: Stops


class Forecast(NamedTuple):
    outcomes: Sequence[Outcome] = ()
    conflicts: Sequence[Conflict] = ()
    #: What plain git gets wrong.
    faults: Sequence[Fault] = ()
    #: The paths at which plain git reports a conflict.
    stops_at: frozenset[TreePath] = frozenset()

    def is_silent(self, fault: Fault) -> bool:
        return self.stops_at.isdisjoint(fault.wrong.paths)


def foretell(repository: Repository, trial: Trial, ours: str, theirs: str) -> Forecast:
    """`repository` reads through `trial`, and `theirs` is the base branch's tip."""
    matches = repository.matches(ours, theirs)
    outcomes = repository.merger(theirs).outcomes(matches)
    foreign = lines_of_other_kinds(repository, ours, theirs)
    has_new_files = any(not m.base or m.paths != m.base.tree.keys() for m in matches)
    if not _needs_a_trial(matches) and not (has_new_files and foreign()):
        return Forecast(outcomes)
    plain = trial.without_driver(ours, theirs)
    records = repository.records_at(plain.tree, our_files(outcomes), ours)
    faults = find_faults(repository.reader, outcomes, records, foreign)
    driven, requests = trial.with_driver(ours, theirs, attribute_lines([repository.kind]))
    repository.contents.load(blob for request in requests for blob in request.blobs if blob)
    driven |= {r.path for r in requests if _driver_conflicts(repository, r, matches)}
    conflicts = list(_conflicts(outcomes, plain.conflicts, driven))
    return Forecast(outcomes, conflicts, faults, plain.conflicts)


def _needs_a_trial(matches: Sequence[Match]) -> bool:
    """Whether the sides' changes can meet, so that git may do more than take each side's files.

    They meet at a path that both changed, or where one side moved or deleted a file, since git
    may pair it with a new one, or move the other side's new files along with its folder.
    """
    ours = [match for match in matches if match.ours != match.base]
    theirs = [match for match in matches if match.theirs != match.base]
    if any(isinstance(match, Squashed) for match in matches):
        return True
    our_paths, their_paths = ({p for m in side for p in m.paths} for side in (ours, theirs))
    moves = (m for m in matches if m.base and len({r and r.path for r in (m.ours, m.theirs)}) > 1)
    return not our_paths.isdisjoint(their_paths) or bool(ours and theirs and any(moves))


def _driver_conflicts(repository: Repository, paired: Paired, matches: Sequence[Match]) -> bool:
    if not repository.owns(paired.path):
        return False
    verdict = judge(repository, paired, matches)
    if isinstance(verdict, Objection):
        return True
    blobs = (verdict.base, paired.ours, paired.theirs)
    base, ours, theirs = (repository.contents.text(blob) if blob else "" for blob in blobs)
    if not is_text(base, ours, theirs):
        return True
    sides = Sides(base, ours, theirs, repository.git.merge_text, lambda: theirs)
    return merge_file(repository.kind, paired.path, sides).conflicted


def _conflicts(
    outcomes: Sequence[Outcome], plain: frozenset[TreePath], driven: frozenset[TreePath]
) -> Iterator[Conflict]:
    for outcome in outcomes if plain or driven else ():
        # git stops at a file that one side added to a folder which the other renamed.
        paths = {*outcome.match.paths, *(outcome.result.tree if outcome.result else ())}
        if isinstance(outcome, Clashed):
            continue  # reported as a clash
        if paths & plain:
            yield Conflict(outcome, Stops.BOTH if paths & driven else Stops.PLAIN_GIT)
        elif paths & driven:
            yield Conflict(outcome, Stops.DRIVER)
