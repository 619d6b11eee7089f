"""Reporting a plan of renames and edits."""

from dibs.core.plan import Plan
from dibs.workspace.results import Location, Renamed, Repair


def repair_of(plan: Plan) -> Repair:
    skipped = (f"{path} was left alone: see to it by hand" for path in dict.fromkeys(plan.skipped))
    return Repair(
        tuple(Renamed(**row) for row in plan.report["renamed"]),
        tuple(Location(**row) for row in plan.report["undecided"]),
        (*plan.report.get("notes", ()), *skipped),
        tuple(plan.preview()),
    )
