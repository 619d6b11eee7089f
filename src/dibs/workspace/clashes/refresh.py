"""`dibs refresh`: one plan that mends merges, gives losers new ids, and rewrites citations."""

import os
from collections.abc import Iterator, Sequence

from dibs.core.errors import DibsError, InvalidInputError
from dibs.core.paths import TreePath, relative
from dibs.formats.citations import Citation, rewrite
from dibs.git.base import Base, comparable_bases, why_not_compared
from dibs.git.home import Home
from dibs.model.plan import Plan, command_line, run_plan, unfinished_plan
from dibs.model.records import RecordKind
from dibs.workspace.clashes.attribution import Citing
from dibs.workspace.clashes.merges import command_with_commits_to_replay
from dibs.workspace.clashes.outdated import outdated_comments, outdated_ids
from dibs.workspace.clashes.planner import Planner
from dibs.workspace.repairs import Report, repair_of
from dibs.workspace.results import Location, Repair
from dibs.workspace.stores import Stores
from dibs.workspace.team.claims import Claims


def refresh(stores: Stores, paths: Sequence[str], base: str | None, *, dry_run: bool) -> Repair:
    chosen = _chosen_records(stores, paths) if paths else {k: [] for k in stores.record_kinds()}
    by_home: dict[str, list[RecordKind]] = {}
    for kind in chosen:
        by_home.setdefault(kind.home.root, []).append(kind)
    typed = (path for of_kind in chosen.values() for path in of_kind)
    command = command_line("refresh", *typed, *(["--base", base] if base else []))
    plans = []
    for kinds in by_home.values():
        home = kinds[0].home

        def make(plan: Plan, kinds: list[RecordKind] = kinds) -> None:
            setting = stores.config.base if plan.home.root == stores.home.root else None
            bases = comparable_bases(plan.home, base, setting)
            report = _fill(plan, {kind: chosen[kind] for kind in kinds}, bases, dry_run)
            report.save_in(plan)
            if not dry_run and plan.home.root == stores.home.root:
                new_paths = {renamed.old: renamed.path for renamed in report.renamed}
                Claims(stores).follow(new_paths, plan.final_path)

        plans.append(run_plan(home, command, make, dry_run=dry_run))
    return repair_of(*plans)


def _chosen_records(stores: Stores, paths: Sequence[str]) -> dict[RecordKind, list[str]]:
    chosen: dict[RecordKind, list[str]] = {}
    kinds = stores.record_kinds()
    for typed in paths:
        found = next(
            ((k, path) for k in kinds for path in _records_at(k, stores.start, typed)), None
        )
        if found is None:
            raise InvalidInputError(
                f"{typed} is not the file of a ticket, task or RFD",
                "give the path of the file that should get a new id, as dibs check prints it",
            )
        if found[1] not in chosen.setdefault(found[0], []):
            chosen[found[0]].append(found[1])
    return chosen


def _records_at(kind: RecordKind, start: str, typed: str) -> Iterator[str]:
    """A path may start at the current folder or, as messages print it, at the top."""
    for folder in (start, kind.home.root, os.path.join(kind.home.root, kind.folder)):
        for name in ("", "README.md", "index.md"):
            parent, last = os.path.split(os.path.normpath(os.path.join(folder, typed, name)))
            absolute = os.path.join(os.path.realpath(parent), last)
            path = relative(absolute, kind.home.root)
            if kind.holds(path) and (os.path.isfile(absolute) or _was_renamed(kind.home, path)):
                yield path


def _was_renamed(home: Home, path: str) -> bool:
    """Whether a run that was cut short had got as far as this file."""
    plan = unfinished_plan(home)
    return plan is not None and plan.final_path(path) != path


def _fill(
    plan: Plan, chosen: dict[RecordKind, list[str]], bases: list[Base], dry_run: bool
) -> Report:
    report = Report(notes=[] if bases or not plan.home.in_git else [why_not_compared(plan.home)])
    planners = [Planner(kind, plan, report, bases, dry_run) for kind in chosen]
    for planner in planners:
        planner.choose(chosen[planner.kind])
    if any(planner.losers for planner in planners):
        _refuse_while_replaying(plan.home)
    # All are found before any is rewritten, since a rewritten line would look uncommitted.
    rewrites: dict[TreePath, list[Citation]] = {}
    undecided: dict[tuple[TreePath, int], Location] = {}
    for planner in planners:
        for loser in planner.losers:
            citing = Citing(planner.kind, plan, loser.change)
            verdict = loser.judge(citing)
            headings = _newly_headed(planner, plan, loser.change.old)
            for place, citation in citing.citations:
                if place in headings:
                    continue
                if place in verdict.loser or loser.is_named_by(citation):
                    rewrites.setdefault(place.path, []).append(citation)
                elif place in verdict.undecided:
                    undecided[place.path, citation.start] = place
        for find in () if chosen[planner.kind] else (outdated_ids, outdated_comments):
            for found in find(planner.merges, plan):
                rewrites.setdefault(found.path, []).append(found.citation)
                where = f"{plan.final_path(found.path)}:{found.line}"
                report.notes.append(f"{where} cited {found.old}, which is now {found.new}")
    for path, citations in rewrites.items():
        plan.write(path, rewrite(plan.read_text_file(path), citations))
        for citation in citations:
            undecided.pop((path, citation.start), None)
    for planner in planners:
        for collision in planner.collisions:
            plan.leave_behind(collision.path, collision.winner)
    report.undecided += sorted(
        {Location(plan.final_path(p.path), p.line) for p in undecided.values()}
    )
    report.notes = list(dict.fromkeys(report.notes))
    return report


def _newly_headed(planner: Planner, plan: Plan, record_id: str) -> set[Location]:
    """The lines in which the plan gives an id to an RFD, while another RFD is giving it up."""
    folder_of = planner.kind.folder_of
    taking = (loser.change.path for loser in planner.losers if loser.change.new == record_id)
    places = {folder_of(path) or path for path in taking}
    return {
        Location(step.path, n)
        for step in plan.steps()
        if (folder_of(step.path) or step.path) in places
        for n, line in enumerate((step.after or "").split("\n"), 1)
        if line not in (step.before or "").split("\n")
    }


def _refuse_while_replaying(home: Home) -> None:
    if command := command_with_commits_to_replay(home):
        raise DibsError(
            f"a {command} has commits left to replay, and they would bring the old id back",
            f"finish it first (git {command} --continue); if it is stuck on the clash, "
            f"merge instead: git {command} --abort, dibs refresh, commit, then git merge",
        )
