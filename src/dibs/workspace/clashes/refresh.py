"""`dibs refresh`: a new id for the loser of each clash, in its file and where it is cited."""

import os
from collections.abc import Iterator, Sequence

from dibs.core import files
from dibs.core.errors import DibsError, InvalidInputError
from dibs.core.paths import relative
from dibs.formats.citations import Citation, rewrite
from dibs.git.base import Base, comparable_bases, why_not_compared
from dibs.git.home import Home
from dibs.model.plan import Plan, run_plan, unfinished_plan
from dibs.model.records import RecordKind
from dibs.workspace.clashes.attribution import Verdict, attribute
from dibs.workspace.clashes.planner import Planner
from dibs.workspace.repairs import repair_of
from dibs.workspace.results import Repair
from dibs.workspace.stores import Stores
from dibs.workspace.team.claims import Claims


def refresh(stores: Stores, paths: Sequence[str], base: str | None, *, dry_run: bool) -> Repair:
    chosen = _chosen_records(stores, paths) if paths else {k: [] for k in stores.record_kinds()}
    by_home: dict[str, list[RecordKind]] = {}
    for kind in chosen:
        by_home.setdefault(kind.home.root, []).append(kind)
    plans = []
    for kinds in by_home.values():
        home = kinds[0].home

        def make(plan: Plan, kinds: list[RecordKind] = kinds) -> None:
            setting = stores.config.base if plan.home.root == stores.home.root else None
            bases = comparable_bases(plan.home, base, setting)
            _fill(plan, {kind: chosen[kind] for kind in kinds}, bases, dry_run)
            if not dry_run and plan.home.root == stores.home.root:
                new_paths = {row["old"]: row["path"] for row in plan.report["renamed"]}
                Claims(stores.tickets.folder).follow(new_paths, plan.final_path)

        plans.append(run_plan(home, "refresh", make, dry_run=dry_run))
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
) -> None:
    notes = [] if bases or not plan.home.in_git else [why_not_compared(plan.home)]
    plan.report = {"renamed": [], "undecided": [], "notes": notes, "unresolved": []}
    planners = [Planner(kind, plan, bases, dry_run) for kind in chosen]
    for planner in planners:
        planner.choose(chosen[planner.kind])
    # All are judged before any is rewritten, since a rewritten line would look uncommitted.
    found = [f for p in planners for loser in p.losers for f in attribute(p.kind, plan, loser)]
    certain: dict[str, list[Citation]] = {}
    for path, _, citation, verdict in found:
        if verdict is Verdict.LOSER:
            certain.setdefault(path, []).append(citation)
    settled = {(f.path, f.citation.start) for f in found if f.verdict is Verdict.LOSER}
    undecided = {
        (plan.final_path(f.path), f.line)
        for f in found
        if f.verdict is Verdict.UNDECIDED and (f.path, f.citation.start) not in settled
    }
    for path, citations in certain.items():
        plan.write(path, rewrite(plan.read_text_file(path), citations))
    if certain and not plan.report["renamed"]:
        notes.append(f"citations now follow a ticket's new id in: {', '.join(certain)}")
    for planner in planners:
        for collision in planner.collisions:
            plan.leave_behind(collision.path, collision.winner)
    plan.report["undecided"] = [{"path": path, "line": line} for path, line in sorted(undecided)]
    if plan.report["renamed"]:
        _refuse_while_replaying(plan.home)


def _refuse_while_replaying(home: Home) -> None:
    def lines(name: str) -> list[bytes]:
        data = files.read_state(os.path.join(home.git_dir, name)) if home.in_git else b""
        return [line for line in data.split(b"\n") if line.strip() and not line.startswith(b"#")]

    rebasing = lines("rebase-merge/git-rebase-todo") or lines("rebase-apply/next") != lines(
        "rebase-apply/last"
    )
    command = "rebase" if rebasing else "cherry-pick" if lines("sequencer/todo")[1:] else None
    if command:
        raise DibsError(
            f"a {command} has commits left to replay, and they would bring the old id back",
            f"finish it first (git {command} --continue); if it is stuck on the clash, "
            f"merge instead: git {command} --abort, dibs refresh, commit, then git merge",
        )
