"""Reporting plans of renames and edits."""

from dataclasses import asdict, dataclass, field
from typing import Any

from dibs.core.problems import DUPLICATE_ID, Problem
from dibs.model.plan import Plan
from dibs.workspace.results import Location, Renamed, Repair


@dataclass
class Report:
    """What `refresh` has to say, gathered while it plans."""

    renamed: list[Renamed] = field(default_factory=list)
    undecided: list[Location] = field(default_factory=list)
    unresolved: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def leave_unresolved(
        self, path: str, message: str, hint: str, code: str = DUPLICATE_ID
    ) -> None:
        self.unresolved.append(Problem(code, "error", path, None, message, hint))

    def save_in(self, plan: Plan) -> None:
        """A run that finishes the plan then reports the same."""
        plan.report = asdict(self)


def repair_of(*plans: Plan) -> Repair:
    def reported(key: str) -> list[Any]:
        return [row for plan in plans for row in plan.report.get(key, ())]

    skipped = dict.fromkeys(path for plan in plans for path in plan.skipped)
    steps = (step for plan in plans for step in plan.steps() if step.path not in skipped)
    return Repair(
        tuple(Renamed(**row) for row in reported("renamed")),
        tuple(Location(**row) for row in reported("undecided")),
        tuple(Problem(**row) for row in reported("unresolved")),
        (*reported("notes"), *(f"{path} was left alone: see to it by hand" for path in skipped)),
        tuple(line for plan in plans for line in plan.preview()),
        tuple(s.new_path for s in steps if s.new_path and (s.creates or s.renames)),
    )
