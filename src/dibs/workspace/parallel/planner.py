"""Finding one kind's losers, and planning their new ids."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

from dibs.core.base import Base
from dibs.core.errors import shell_word
from dibs.core.plan import Plan
from dibs.core.records import RecordKind, Renumbering
from dibs.workspace.parallel.archive import Archive
from dibs.workspace.parallel.attribution import Loser
from dibs.workspace.parallel.branch import Branch
from dibs.workspace.parallel.lineage import Lineage, Past
from dibs.workspace.parallel.unite import unite
from dibs.workspace.parallel.unmerged import Collision, added_by_both, collisions


class Planner:
    def __init__(self, kind: RecordKind, plan: Plan, base: Base | None, dry_run: bool) -> None:
        self.kind = kind
        self.losers: list[Loser] = []
        self.collisions: list[Collision] = []
        self._plan = plan
        self._base = base
        self._dry_run = dry_run
        self._archive = Archive(kind)
        self._records = kind.working_records()

    @cached_property
    def _past(self) -> Past:
        return Past(self._archive, self._base)

    @cached_property
    def _branch(self) -> Branch | None:
        cut_off = self._base and not self._base.merge_bases and self._archive.git.is_shallow()
        return Branch(self._archive, self._base) if self._base and not cut_off else None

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
            self._follow_the_base()

    def _follow_the_base(self) -> None:
        branch = self._branch
        if branch is None:
            return
        for moved in branch.renumbered:
            if not self._is_planned(moved.path):
                self._plan.move(moved.path, moved.new_path)
                change = Renumbering(moved.record_id, moved.new_id, moved.path, moved.new_path)
                self._record(Loser(change, branch.base.merge_bases), None)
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
                dropped = unite(self.kind, self._plan, lineage, one, other)
                if dropped is None:
                    return
                records.remove(dropped)
        self._records[record_id] = records
        arrivals = {path: lineage.arrival(path) for path in records}
        winner, *losers = sorted(records, key=arrivals.__getitem__)
        if losers and arrivals[winner] == arrivals[losers[0]]:
            self._plan.report["unresolved"].append(
                f"nothing shows which file had {record_id} first: {', '.join(records)}; "
                f"name the one to get a new id, as in: dibs refresh {shell_word(losers[0])}"
            )
            return
        for path in losers:
            self._renumber(record_id, path, [other for other in records if other != path], lineage)

    def _separate(self, collision: Collision) -> None:
        if self.kind.noun != "ticket":
            # Its other files, such as attachments, are mixed up with the other record's by now.
            self._plan.report["unresolved"].append(
                f"two different {self.kind.noun}s are at {collision.path}; "
                "repair it before merging: git merge --abort && dibs refresh"
            )
            return
        self._plan.write(collision.path, collision.loser)
        self.collisions.append(collision)
        change = self._new_id(collision.path)
        self._record(Loser(change, [collision.winner_head], same_name=True), collision.winner_head)

    def _renumber(
        self, record_id: str, path: str, rivals: list[str], lineage: Lineage | None = None
    ) -> None:
        merge_bases = self._base.merge_bases if self._base else ()
        if not rivals:
            inherited = self._archive.at(merge_bases, [path])
            self._record(Loser(self._new_id(path), () if inherited else merge_bases), None)
            return
        lineage = lineage or Lineage(self._past, record_id, [path, *rivals])
        only_here = not lineage.has_landed(path) and all(map(lineage.has_landed, rivals))
        shared = merge_bases if only_here else ()
        before = shared[0] if shared else lineage.commit_before(path)
        self._record(Loser(self._new_id(path), shared, rivals, lineage), before)

    def _new_id(self, path: str) -> Renumbering:
        taken = {*self._records, *(loser.change.new for loser in self.losers)}
        if self._branch:
            taken |= self._branch.ids_on_base()
        return self.kind.renumber(self._plan, path, taken, dry_run=self._dry_run)

    def _record(self, loser: Loser, shared: str | None) -> None:
        change = loser.change
        self.kind.reindex(self._plan, change, not (loser.rivals or loser.same_name), shared)
        self.losers.append(loser)
        report = self._plan.report
        report["renamed"].append({"old": change.old, "new": change.new, "path": change.new_path})
        if self._base and self._base.heads:
            own = (*self._base.heads, f"^{self._base.commit}")
            args = ("log", "-i", "-F", f"--grep={change.old}", "--format=%h %s", *own, "--")
            for commit in filter(None, self._archive.git.text(*args).split("\n")):
                report["notes"].append(f"this commit's message names {change.old}: {commit}")

    def _is_planned(self, path: str) -> bool:
        return any(loser.change.path == path for loser in self.losers)
