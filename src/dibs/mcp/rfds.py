"""The tools for RFDs."""

import os
from typing import Any

from dibs.mcp.arguments import flag, number, text
from dibs.mcp.tool import DIRECTORY, PAGE_SIZE, PAGING, Answer, Tool, page, warnings
from dibs.rfds.values import Rfd
from dibs.workspace.api import Workspace, stores_of


def rfd_create(workspace: Workspace, title: str, **options: Any) -> Answer:
    """Start an RFD, a numbered design document, from the template. Use it for a decision that
    needs discussion or a record, never picking a number yourself; then edit the returned file."""
    return _with_file(workspace, workspace.rfds.new(title, **options))


def rfd_list(workspace: Workspace, limit: int = PAGE_SIZE, offset: int = 0) -> Answer:
    """List RFDs (or ADRs) with their states, a page at a time. Use it to find past decisions."""
    rfds = workspace.rfds.list()
    return page("rfds", rfds, Rfd.to_json, limit, offset) | warnings(rfds.problems)


def rfd_show(workspace: Workspace, number: str) -> Answer:
    """Read one RFD, with its tickets and what cites it. Use it before you implement it."""
    return _with_file(workspace, workspace.rfds.show(number))


def _with_file(workspace: Workspace, rfd: Rfd) -> Answer:
    root = stores_of(workspace)[0].home.root
    return rfd.to_json() | {"file": os.path.normpath(os.path.join(root, rfd.path))}


TOOLS = (
    Tool(
        rfd_create,
        "replaces",
        {
            "title": text("One line."),
            "body": text("The problem, in a few lines of Markdown."),
            "details": flag("Add a DETAILS.md, for measurements."),
            "skill": flag("Add a SKILL.md, for a procedure."),
            "supersedes": text("The number of the RFD that this replaces."),
            "reserve": flag("Also claim the number on the git remote."),
            "site": number("Only if several sites are active.", 1, 9),
            **DIRECTORY,
        },
        ("title",),
    ),
    Tool(rfd_list, "reads", {**PAGING, **DIRECTORY}),
    Tool(rfd_show, "reads", {"number": text("Like 1015."), **DIRECTORY}, ("number",)),
)
