"""The `check` tool."""

from typing import Any

from dibs.core.problems import Problem
from dibs.mcp.arguments import flag, text
from dibs.mcp.tool import DIRECTORY, PAGE_SIZE, PAGING, Answer, Tool, page
from dibs.workspace.api import Workspace


def check(workspace: Workspace, limit: int = PAGE_SIZE, offset: int = 0, **options: Any) -> Answer:
    """Find broken files, and ids that would clash in a merge. Use it before you merge or open a
    pull request, and follow each problem's hint until ok is true."""
    report = workspace.check(**options)
    errors_first = sorted(report.problems, key=lambda problem: problem.severity != "error")
    notes = {"notes": list(report.notes)} if report.notes else {}
    problems = page("problems", errors_first, Problem.to_json, limit, offset)
    return {"ok": report.ok, **problems, **notes}


TOOL = Tool(
    check,
    "reads",
    {
        "base": text("The branch this merges into."),
        "all_branches": flag("Unmerged work too."),
        "strict": flag("Fail on warnings too."),
        **PAGING,
        **DIRECTORY,
    },
)
