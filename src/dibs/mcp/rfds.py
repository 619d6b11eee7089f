"""The tools for RFDs."""

import os
from operator import methodcaller
from typing import Any

from dibs.core.text import split_commas
from dibs.mcp.arguments import flag, number, text
from dibs.mcp.tool import DIRECTORY, PAGE_SIZE, PAGING, Answer, Tool, page, warnings
from dibs.rfds.values import Rfd
from dibs.workspace.api import Workspace, stores_of


def rfd_create(workspace: Workspace, title: str, supersedes: str = "", **options: Any) -> Answer:
    """Start an RFD (or ADR), for a decision that needs discussion or a record. Never pick a
    number yourself; edit the returned file."""
    made = workspace.rfds.new(title, supersedes=split_commas(supersedes), **options)
    return _with_file(workspace, made)


def rfd_list(
    workspace: Workspace, search: str = "", state: str = "", limit: int = PAGE_SIZE, offset: int = 0
) -> Answer:
    """List or search RFDs (or ADRs), to find past decisions."""
    rfds = workspace.rfds
    found = rfds.search(search, state=state) if search.strip() else rfds.list(state=state)
    return page("rfds", found, methodcaller("to_json"), limit, offset) | warnings(found.problems)


def rfd_show(workspace: Workspace, number: str) -> Answer:
    """Read one RFD, with its tickets and what cites it, before you implement it."""
    return _with_file(workspace, workspace.rfds.show(number))


def rfd_link(workspace: Workspace, number: str, relation: str, other: str) -> Answer:
    """Write a relation into both of its RFDs, in their style."""
    return _with_file(workspace, workspace.rfds.link(number, relation, other))


def _with_file(workspace: Workspace, rfd: Rfd) -> Answer:
    root = stores_of(workspace)[0].home.root
    return rfd.to_json() | {"file": os.path.normpath(os.path.join(root, rfd.path))}


TOOLS = (
    Tool(
        rfd_create,
        "replaces",
        {
            "title": text("One line."),
            "body": text("The problem, in Markdown."),
            "details": flag("Add a DETAILS.md."),
            "skill": flag("Add a SKILL.md."),
            "supersedes": text("Those it replaces, like 3,7."),
            "template": text("Its name."),
            "reserve": flag("Claim the number on the remote."),
            "site": number("If several are active.", 1, 9),
            **DIRECTORY,
        },
        ("title",),
    ),
    Tool(
        rfd_list,
        "reads",
        {"search": text("Words to find."), "state": text("Like accepted."), **PAGING, **DIRECTORY},
    ),
    Tool(rfd_show, "reads", {"number": text("Like 1015."), **DIRECTORY}, ("number",)),
    Tool(
        rfd_link,
        "adds",
        {
            "number": text("Like 7."),
            "relation": text("supersedes, amends, extends or requires."),
            "other": text("Like 3."),
            **DIRECTORY,
        },
        ("number", "relation", "other"),
    ),
)
