"""Reporting plans of renames and edits."""

from typing import Any

from dibs.core.problems import DUPLICATE_ID, Problem
from dibs.model.plan import Plan
from dibs.workspace.results import Location, Renamed, Repair


def leave_unresolved(plan: Plan, path: str, message: str, hint: str) -> None:
    plan.report["unresolved"].append(
        Problem(DUPLICATE_ID, "error", path, None, message, hint).to_json()
    )


def repair_of(*plans: Plan) -> Repair:
    def reported(key: str) -> list[Any]:
        return [row for plan in plans for row in plan.report.get(key, ())]

    skipped = dict.fromkeys(path for plan in plans for path in plan.skipped)
    return Repair(
        tuple(Renamed(**row) for row in reported("renamed")),
        tuple(Location(**row) for row in reported("undecided")),
        tuple(Problem(**row) for row in reported("unresolved")),
        (*reported("notes"), *(f"{path} was left alone: see to it by hand" for path in skipped)),
        tuple(line for plan in plans for line in plan.preview()),
    )
