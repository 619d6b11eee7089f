"""Planning one kind's repairs: first what merges got wrong, then a new id for each loser."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

from dibs.core.errors import shell_word
from dibs.core.paths import TreePath
from dibs.formats.conflicts import first_opening
from dibs.git.base import Base
from dibs.model.plan import Plan
from dibs.model.records import RecordKind, Renumbering
from dibs.workspace.clashes.branch import Branch
from dibs.workspace.clashes.following import landed_copy, renumbered_on_base
from dibs.workspace.clashes.lineage import Lineage, Past
from dibs.workspace.clashes.losers import (
    AfterTheMerge,
    AtOnePath,
    BeforeTheMerge,
    BothLanded,
    Loser,
    RenumberedOnBase,
)
from dibs.workspace.clashes.marked_pairs import part_marked_pairs
from dibs.workspace.clashes.mending import Mender, name_beside, written
from dibs.workspace.clashes.merges import Merge, Merges
from dibs.workspace.clashes.stopped import StoppedMerge
from dibs.workspace.clashes.unite import Split, find_split, unite
from dibs.workspace.clashes.unmerged import (
    Collision,
    collisions,
    has_driver,
    held_by_both,
    still_marked,
)
from dibs.workspace.merging.archive import Archive
from dibs.workspace.merging.audit import wrong_merges
from dibs.workspace.merging.by_id import Clashed
from dibs.workspace.merging.records import MAIN
from dibs.workspace.repairs import Report
from dibs.workspace.results import Renamed

_AGAIN = "run it again: dibs refresh"


class Planner:
    def __init__(
        self, kind: RecordKind, plan: Plan, report: Report, bases: Sequence[Base], dry_run: bool
    ) -> None:
        self.kind = kind
        self.losers: list[Loser] = []
        self.collisions: list[Collision] = []
        self._plan = plan
        self._report = report
        self._bases = bases
        self._dry_run = dry_run
        self._archive = Archive(kind)
        self.merges = Merges(self._archive.repository, bases)
        self._mender = Mender(self._archive.repository, plan, report)
        self._records = kind.working_records()

    @cached_property
    def _past(self) -> Past:
        return Past(self._archive, self._bases, self.merges.heads)

    @cached_property
    def _branches(self) -> list[Branch]:
        return [Branch(self._archive, base) for base in self._bases]

    def choose(self, paths: Sequence[TreePath]) -> None:
        """Plan new ids for `paths` or, with none, every repair."""
        if not paths:
            self._mend_merges()
        for collision in self._collisions():
            if not paths or collision.path in paths:
                self._separate(collision)
        for record_id, sharers in self._records.items():
            for path in sharers:
                if path in paths and not self._is_planned(path):
                    self._renumber(record_id, path, [p for p in sharers if p != path])
            if not paths and len(sharers) > 1:
                self._settle(record_id, sharers)
        for branch in () if paths else self._branches:
            self._give_way(branch)
        self._name_conflicts()

    def _name_conflicts(self) -> None:
        by_hand = "keep the right lines and remove the markers"
        stopped_at = still_marked(self._archive, self._plan)
        for path in stopped_at:
            is_index, is_planned = self.kind.is_index(path), self._is_planned(path)
            if is_index and not is_planned and not has_driver(self._archive):
                again = f"dibs init && git checkout -m {shell_word(path)}"
                self._report.notes.append(f"{path} is in conflict; to merge it: {again}")
            elif is_index or not is_planned:
                self._report.notes.append(f"{path} is still in conflict: {by_hand}")
        for path in sorted(filter(self.kind.is_index, self._mender.paths.difference(stopped_at))):
            if first_opening(self._plan.read_text_file(path)) is not None:
                message = f"the two sides disagree in {path}"
                self._report.leave_unresolved(path, message, by_hand, "merge-conflict")

    def _mend_merges(self) -> None:
        merges, mender = self.merges, self._mender
        outcomes = {merge: merges.outcomes(merge) for merge in merges.recent}
        if merges.stopped:
            stopped = StoppedMerge(merges, merges.stopped, mender, self._report)
            stopped.mend()
            outcomes[merges.stopped] = stopped.outcomes
        elif paired := {
            path: stages
            for path, stages in merges.unmerged.items()
            if len(stages) == 3 and self.kind.holds(path) and not self.kind.folder_of(path)
        }:
            mender.name_kept(part_marked_pairs(self._past, mender, paired))
        base = self._bases[0].commit if self._bases else None
        mender.mend_made(wrong_merges(merges.repository, merges.heads, base))
        for of_merge in outcomes.values():
            mender.name_kept(of_merge)
        mender.settle_indexes()
        for record_id, sharers in self._records.items():
            self._records[record_id] = [path for path in sharers if mender.stays(path)]
        for record in mender.written:
            # Who keeps an id is read from the files on disk, and this one isn't there yet.
            if (sharers := self._records.get(record.id, [])) and record.path not in sharers:
                message = f"{record.path} is back, and {sharers[0]} has its id too"
                self._report.leave_unresolved(record.path, message, _AGAIN)

    def _collisions(self) -> list[Collision]:
        # A picked edit of the other record comes with a base, and only the merge by id tells.
        stopped = self.merges.stopped
        pairs = held_by_both(self._archive, with_base=bool(stopped))
        if pairs and stopped:
            # A stage isn't its side's file if git has merged a falsely paired record into it.
            clashed = (o.match for o in self.merges.outcomes(stopped) if isinstance(o, Clashed))
            pairs = {
                ours.path: (ours.files[MAIN], theirs.files[MAIN])
                for match in clashed
                if (ours := match.ours) and (theirs := match.theirs)
                if ours.path == theirs.path and ours.path in pairs
            }
        return list(collisions(self._past, self._plan, pairs)) if pairs else []

    def _give_way(self, branch: Branch) -> None:
        """Repair what only a comparison with the base shows."""
        for here, there in renumbered_on_base(branch):
            if not self._is_planned(here.path):
                change = self.kind.renumber(self._plan, here.path, (), dry_run=True, to=there.id)
                self._record(RenumberedOnBase(change, branch.base.merge_bases))
        for clash in branch.clashes:
            for path in self._records.get(clash.record_id, ()):
                if not self._is_planned(path):
                    rivals = [p for p in self._records[clash.record_id] if p != path]
                    self._renumber(clash.record_id, path, rivals)

    def _settle(self, record_id: str, sharers: list[TreePath]) -> None:
        """Repair an id that several files in the working tree have."""
        lineage = Lineage(self._past, record_id, sharers)
        arrivals = {path: lineage.arrival(path) for path in sharers}
        records = sorted(sharers, key=arrivals.__getitem__)
        for older, newer in combinations(list(records), 2):
            both_left = older in records and newer in records
            if both_left and (split := find_split(self.merges, lineage, older, newer)):
                kept = self._unite(split, record_id, record_id)
                if kept is None:
                    self._records[record_id] = []
                    return
                records.remove(newer if kept == older else older)
        self._records[record_id] = records
        winner, *losers = records
        if losers and arrivals[winner] == arrivals[losers[0]]:
            message = f"nothing shows which file had {record_id} first: {', '.join(records)}"
            hint = f"name the one to get a new id, as in: dibs refresh {shell_word(losers[0])}"
            self._report.leave_unresolved(losers[0], message, hint)
            return
        for path in losers:
            self._renumber(record_id, path, [other for other in records if other != path], lineage)

    def _unite(self, split: Split, older_id: str, newer_id: str) -> TreePath | None:
        merger = self._archive.repository.merger()
        kept = unite(merger, self._mender, self._report, split, (older_id, newer_id))
        self._mender.settle_indexes()
        return kept

    def _separate(self, collision: Collision) -> None:
        path = collision.path
        if not self._is_one_file(collision):
            # Its other files, such as attachments, are mixed up with the other record's by now.
            message = f"two different {self.kind.noun}s are at {path}"
            self._report.leave_unresolved(path, message, _start_again(self.merges.stopped, path))
            return
        self._plan.write(path, collision.loser)
        self.collisions.append(collision)
        change = self._new_id(path)
        if change.new_path == path:  # a note whose name is its own, and not its id
            change = change._replace(new_path=name_beside(path, change.new))
            self._plan.move(path, change.new_path)
        loser = AtOnePath(change, [collision.winner_head])
        self._record(loser, winner_at=collision.winner_head, winner_is_here=True)

    def _is_one_file(self, collision: Collision) -> bool:
        """A ticket always is, and a note is unless a new id would move attachments too."""
        if not self.kind.id_in_text:
            return self.kind.id_only_in_name
        trial = Plan(self.kind.home, "refresh")
        trial.write(collision.path, collision.loser)
        self.kind.renumber(trial, collision.path, (), dry_run=True)
        return all(step.path == collision.path for step in trial.steps())

    def _renumber(
        self, record_id: str, path: TreePath, rivals: list[TreePath], lineage: Lineage | None = None
    ) -> None:
        if path in self._mender.rearranged:
            # A new id moves the files that are on disk, and those are not yet the record's.
            self._report.leave_unresolved(path, f"{path} is mended, but needs a new id", _AGAIN)
            return
        if not rivals:
            fresh = (b for b in self._branches if record_id in b.new or b.is_reused(record_id))
            shared = next((branch.base.merge_bases for branch in fresh), ())
            self._record(BeforeTheMerge(self._new_id(path), shared))
            return
        lineage = lineage or Lineage(self._past, record_id, [path, *rivals])
        change = self._new_place(lineage, path)
        if change is None:
            return
        loser: Loser
        if lineage.has_landed(path) or not all(map(lineage.has_landed, rivals)):
            loser, winner_at = BothLanded(change, rivals, lineage), lineage.commit_before(path)
        else:
            shared = tuple(commit for base in self._bases for commit in base.merge_bases)
            copied_from = [] if any(lineage.held(shared).values()) else [self._bases[0].commit]
            loser = AfterTheMerge(change, rivals, lineage, shared, copied_from)
            winner_at = (*copied_from, *shared)[0]
        self._record(loser, winner_at=winner_at, winner_is_here=True)

    def _new_place(self, lineage: Lineage, path: TreePath) -> Renumbering | None:
        """A fresh id, or the one that the record has landed under. None if the two disagree."""
        copy = landed_copy(self._past, lineage, path, self._records)
        if copy is None or lineage.has_landed(path):
            return self._new_id(path)
        [landed] = self._records[copy.landed_id]
        kept = self._unite(Split(landed, path, [copy.base]), copy.landed_id, lineage.record_id)
        old, new = written(lineage.record_id), written(copy.landed_id)
        return Renumbering(old, new, path, kept) if kept else None

    def _new_id(self, path: TreePath) -> Renumbering:
        taken = {*self._records, *(loser.change.new for loser in self.losers)}
        taken.update(*(branch.ids_on_base() for branch in self._branches))
        return self.kind.renumber(self._plan, path, taken, dry_run=self._dry_run)

    def _record(
        self, loser: Loser, *, winner_at: str | None = None, winner_is_here: bool = False
    ) -> None:
        """`winner_at` is a commit that has the winner and not the loser."""
        change = loser.change
        self.kind.reindex(self._plan, change, not winner_is_here, winner_at)
        self.losers.append(loser)
        renamed = Renamed(change.old, change.new, change.new_path)
        if renamed not in self._report.renamed:
            self._report.renamed.append(renamed)
        if self._bases and self._bases[0].heads:
            own = (*self._bases[0].heads, *(f"^{base.commit}" for base in self._bases))
            args = ("log", "-i", "-F", f"--grep={change.old}", "--format=%h %s", *own, "--")
            for commit in filter(None, self._archive.git.text(*args).split("\n")):
                self._report.notes.append(f"this commit's message names {change.old}: {commit}")

    def _is_planned(self, path: TreePath) -> bool:
        return path in self._mender.paths or any(each.change.path == path for each in self.losers)


def _start_again(stopped: Merge | None, path: TreePath) -> str:
    if stopped and stopped.command in ("merge", "rebase"):
        return f"repair it before merging: {stopped.way_back} && dibs refresh"
    # What is picked or squashed need not be on the base, so the loser has to be named.
    way_back = stopped.way_back if stopped else "git reset --merge"
    return f"{way_back}, then on the branch with the later one: dibs refresh {shell_word(path)}"
