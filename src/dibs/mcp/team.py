"""The `status` and `log` tools."""

from typing import Any

from dibs.mcp.arguments import flag, number, text
from dibs.mcp.tool import DIRECTORY, PAGE_SIZE, PROJECT, Answer, Tool, warnings
from dibs.workspace.api import Workspace

_HEAD = 5

ALL_BRANCHES = {"all_branches": flag("Other branches too.")}
_PLACE = {**PROJECT, **DIRECTORY}


def status(workspace: Workspace, limit: int = _HEAD, **options: Any) -> Answer:
    """Who is on what, on all branches. Use it before you plan work."""
    found = workspace.status(**options)
    answer = found.to_json(limit)
    return answer | {"totals": {name: len(getattr(found, name)) for name in answer}}


def log(
    workspace: Workspace, limit: int = PAGE_SIZE, notes: bool = False, **options: Any
) -> Answer:
    """What happened to tickets, newest first. Use it to catch up."""
    found = workspace.log(limit=None if notes else limit + 1, **options)
    if notes:
        return {"notes": found.release_notes()} | warnings(found.problems)
    events = [event.to_json() for event in found.events[:limit]]
    return {"events": events, "more": len(found) > limit} | warnings(found.problems)


TOOLS = (
    Tool(
        status,
        "reads",
        {"fetch": flag("Fetch first."), "limit": number("Per list.", 0, 200), **_PLACE},
    ),
    Tool(
        log,
        "reads",
        {
            "id": text("One ticket."),
            "since": text("A day or git ref."),
            **ALL_BRANCHES,
            "notes": flag("As release notes."),
            "limit": number("Most events.", 0, 200),
            **_PLACE,
        },
    ),
)
