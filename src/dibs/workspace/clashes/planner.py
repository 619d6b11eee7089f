"""Finding one kind's losers, and planning their new ids."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

from dibs.core.errors import shell_word
from dibs.git.base import Base
from dibs.model.plan import Plan
from dibs.model.records import RecordKind, Renumbering
from dibs.workspace.clashes.attribution import Loser
from dibs.workspace.clashes.branch import Branch
from dibs.workspace.clashes.following import renumbered_in_merges, renumbered_on_base, twin_in_tree
from dibs.workspace.clashes.lineage import Lineage, Past
from dibs.workspace.clashes.unite import unite
from dibs.workspace.clashes.unmerged import (
    Collision,
    added_by_both,
    collisions,
    conflicted_indexes,
)
from dibs.workspace.merging.archive import Archive, Descent
from dibs.workspace.repairs import leave_unresolved


class Planner:
    def __init__(self, kind: RecordKind, plan: Plan, bases: Sequence[Base], dry_run: bool) -> None:
        self.kind = kind
        self.losers: list[Loser] = []
        self.collisions: list[Collision] = []
        self._plan = plan
        self._bases = bases
        self._dry_run = dry_run
        self._archive = Archive(kind)
        self._records = kind.working_records()

    @cached_property
    def _past(self) -> Past:
        return Past(self._archive, self._bases)

    @cached_property
    def _branches(self) -> list[Branch]:
        return [Branch(self._archive, base) for base in self._bases]

    def choose(self, paths: Sequence[str]) -> None:
        """Plan for `paths` or, with none, for every clash."""
        if pairs := added_by_both(self._archive):
            for collision in collisions(self._past, self._plan, pairs):
                if not paths or collision.path in paths:
                    self._separate(collision)
        for record_id, sharers in self._records.items() if paths else ():
            for path in sharers:
                if path in paths and not self._is_planned(path):
                    self._renumber(record_id, path, [p for p in sharers if p != path])
        if not paths:
            for record_id, sharers in self._records.items():
                if len(sharers) > 1:
                    self._settle(record_id, sharers)
            for branch in self._branches:
                self._give_way(branch)
        self._plan.report["notes"] += (
            f"{path} is in conflict; to merge it: dibs init && git checkout -m {shell_word(path)}"
            for path in conflicted_indexes(self._archive, self._plan)
        )

    def _give_way(self, branch: Branch) -> None:
        """Repair what only a comparison with the base shows."""
        for loser in renumbered_on_base(branch):
            if not self._is_planned(loser.change.path):
                self._plan.move(loser.change.path, loser.change.new_path)
                self._record(loser, None)
        self.losers += renumbered_in_merges(branch)
        for clash in branch.clashes:
            for path in self._records.get(clash.record_id, ()):
                if not self._is_planned(path):
                    rivals = [p for p in self._records[clash.record_id] if p != path]
                    self._renumber(clash.record_id, path, rivals)

    def _settle(self, record_id: str, sharers: list[str]) -> None:
        """Repair an id that several files in the working tree have."""
        lineage = Lineage(self._past, record_id, sharers)
        records = list(sharers)
        for one, other in combinations(sharers, 2):
            if one in records and other in records and lineage.is_one_record(one, other):
                older, newer = sorted((one, other), key=lineage.arrival)
                dropped = unite(self.kind, self._plan, older, newer, lineage.descent(older, newer))
                if dropped is None:
                    return
                records.remove(dropped)
        self._records[record_id] = records
        arrivals = {path: lineage.arrival(path) for path in records}
        winner, *losers = sorted(records, key=arrivals.__getitem__)
        if losers and arrivals[winner] == arrivals[losers[0]]:
            message = f"nothing shows which file had {record_id} first: {', '.join(records)}"
            hint = f"name the one to get a new id, as in: dibs refresh {shell_word(losers[0])}"
            leave_unresolved(self._plan, losers[0], message, hint)
            return
        for path in losers:
            self._renumber(record_id, path, [other for other in records if other != path], lineage)

    def _separate(self, collision: Collision) -> None:
        if not self.kind.id_only_in_name:
            # Its other files, such as attachments, are mixed up with the other record's by now.
            message = f"two different {self.kind.noun}s are at {collision.path}"
            hint = "repair it before merging: git merge --abort && dibs refresh"
            leave_unresolved(self._plan, collision.path, message, hint)
            return
        self._plan.write(collision.path, collision.loser)
        self.collisions.append(collision)
        change = self._new_id(collision.path)
        self._record(Loser(change, [collision.winner_head], same_name=True), collision.winner_head)

    def _renumber(
        self, record_id: str, path: str, rivals: list[str], lineage: Lineage | None = None
    ) -> None:
        if not rivals:
            fresh = (b for b in self._branches if record_id in b.new or b.is_reused(record_id))
            shared = next((branch.base.merge_bases for branch in fresh), ())
            self._record(Loser(self._new_id(path), shared), None)
            return
        lineage = lineage or Lineage(self._past, record_id, [path, *rivals])
        change = self._unite_with_landed(record_id, path, lineage) or self._new_id(path)
        if change.new == change.old:
            return
        if lineage.has_landed(path) or not all(map(lineage.has_landed, rivals)):
            self._record(Loser(change, (), rivals, lineage), lineage.commit_before(path))
            return
        shared = tuple(commit for base in self._bases for commit in base.merge_bases)
        inherited = any(lineage.held(shared).values())
        copied_from = None if inherited else self._bases[0].commit
        loser = Loser(
            change,
            shared,
            rivals,
            lineage,
            copied_from=copied_from,
            before_merge=lineage.before_merge(path, rivals),
        )
        self._record(loser, copied_from or shared[0])

    def _unite_with_landed(self, record_id: str, path: str, lineage: Lineage) -> Renumbering | None:
        """Merge a record into the one that it is on the base. If they conflict, its id stays."""
        others = {key: paths for key, paths in self._records.items() if key != record_id}
        twin = twin_in_tree(self._archive, self._past, others, lineage.versions(path))
        if twin is None or lineage.has_landed(path):
            return None
        new_id, version = twin
        [kept] = others[new_id]
        united = unite(
            self.kind, self._plan, kept, path, Descent(self._archive.text(version), (set(), set()))
        )
        return Renumbering(record_id, new_id if united else record_id, path, kept)

    def _new_id(self, path: str) -> Renumbering:
        taken = {*self._records, *(loser.change.new for loser in self.losers)}
        taken.update(*(branch.ids_on_base() for branch in self._branches))
        return self.kind.renumber(self._plan, path, taken, dry_run=self._dry_run)

    def _record(self, loser: Loser, shared: str | None) -> None:
        change = loser.change
        self.kind.reindex(self._plan, change, not (loser.rivals or loser.same_name), shared)
        self.losers.append(loser)
        report = self._plan.report
        report["renamed"].append({"old": change.old, "new": change.new, "path": change.new_path})
        if self._bases and self._bases[0].heads:
            own = (*self._bases[0].heads, *(f"^{base.commit}" for base in self._bases))
            args = ("log", "-i", "-F", f"--grep={change.old}", "--format=%h %s", *own, "--")
            for commit in filter(None, self._archive.git.text(*args).split("\n")):
                report["notes"].append(f"this commit's message names {change.old}: {commit}")

    def _is_planned(self, path: str) -> bool:
        return any(loser.change.path == path for loser in self.losers)
