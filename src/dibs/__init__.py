"""Tickets, tasks and RFDs as Markdown files in git.

What this module exports is the public library. Every other module may change in any release.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from dibs.core.errors import (
    ClaimedError,
    DibsError,
    DuplicateIdError,
    FileError,
    GitError,
    InvalidInputError,
    NotFoundError,
    StaleVersionError,
)
from dibs.core.later import Later as _Later

if TYPE_CHECKING:
    from dibs.core.problems import Problem
    from dibs.importers.backlog import import_backlog
    from dibs.importers.beads import import_beads
    from dibs.importers.github import import_github
    from dibs.importers.results import Imported, ImportReport
    from dibs.model.agenda import Agenda
    from dibs.model.card import Card, Claim, Comment, FullCard, Listing, Relative
    from dibs.model.elsewhere import Elsewhere
    from dibs.model.quick import QuickAdd
    from dibs.rfds.overview import RfdGraph
    from dibs.rfds.sites.values import Serial, Site, SiteChange
    from dibs.rfds.values import FoundRfd, FullRfd, Link, Mention, Results, Rfd
    from dibs.workspace import api as _api
    from dibs.workspace import stores as _stores
    from dibs.workspace.api import Workspace
    from dibs.workspace.overview import BoardColumn, Project
    from dibs.workspace.phase_tickets import PhaseTicket
    from dibs.workspace.planning.family import Progress, Related, TreeRow
    from dibs.workspace.planning.graph import Graph, GraphEdge, GraphNode
    from dibs.workspace.prime import Briefing, BriefingRow
    from dibs.workspace.promote import Promotion
    from dibs.workspace.results import (
        CheckReport,
        Commit,
        History,
        Location,
        Next,
        Renamed,
        Repair,
    )
    from dibs.workspace.rfds import Rfds
    from dibs.workspace.team.events import Event, Log
    from dibs.workspace.team.status import Status
    from dibs.workspace.team.underway import Underway
else:
    _api = _Later("dibs.workspace.api")
    _stores = _Later("dibs.workspace.stores")

__all__ = [
    "Agenda",
    "BoardColumn",
    "Briefing",
    "BriefingRow",
    "Card",
    "CheckReport",
    "Claim",
    "ClaimedError",
    "Comment",
    "Commit",
    "DibsError",
    "DuplicateIdError",
    "Elsewhere",
    "Event",
    "FileError",
    "FoundRfd",
    "FullCard",
    "FullRfd",
    "GitError",
    "Graph",
    "GraphEdge",
    "GraphNode",
    "History",
    "ImportReport",
    "Imported",
    "InvalidInputError",
    "Link",
    "Listing",
    "Location",
    "Log",
    "Mention",
    "Next",
    "NotFoundError",
    "PhaseTicket",
    "Problem",
    "Progress",
    "Project",
    "Promotion",
    "QuickAdd",
    "Related",
    "Relative",
    "Renamed",
    "Repair",
    "Results",
    "Rfd",
    "RfdGraph",
    "Rfds",
    "Serial",
    "Site",
    "SiteChange",
    "StaleVersionError",
    "Status",
    "TreeRow",
    "Underway",
    "Workspace",
    "import_backlog",
    "import_beads",
    "import_github",
    "open",
]

# No command needs all of these, so each module loads when one of its names is first used.
_LATER = {
    "core.problems": "Problem",
    "importers.backlog": "import_backlog",
    "importers.beads": "import_beads",
    "importers.github": "import_github",
    "importers.results": "Imported ImportReport",
    "model.agenda": "Agenda",
    "model.card": "Card Claim Comment FullCard Listing Relative",
    "model.quick": "QuickAdd",
    "model.elsewhere": "Elsewhere",
    "rfds.overview": "RfdGraph",
    "rfds.sites.values": "Serial Site SiteChange",
    "rfds.values": "FoundRfd FullRfd Link Mention Results Rfd",
    "workspace.api": "Workspace",
    "workspace.planning.family": "Progress Related TreeRow",
    "workspace.planning.graph": "Graph GraphEdge GraphNode",
    "workspace.overview": "BoardColumn Project",
    "workspace.results": "CheckReport Commit History Location Next Renamed Repair",
    "workspace.phase_tickets": "PhaseTicket",
    "workspace.promote": "Promotion",
    "workspace.rfds": "Rfds",
    "workspace.prime": "Briefing BriefingRow",
    "workspace.team.events": "Event Log",
    "workspace.team.status": "Status",
    "workspace.team.underway": "Underway",
}


def open(
    path: str | os.PathLike[str] = ".",
    *,
    tickets_dir: str | os.PathLike[str] | None = None,
    vault: str | os.PathLike[str] | None = None,
    project: str | None = None,
    exclude: Sequence[str] = (),
    require: str | None = None,
) -> _api.Workspace:
    """The workspace that `path` is in. Other paths start from `path`; nothing is written."""
    stores = _stores.Stores(
        path, tickets_dir=tickets_dir, vault=vault, exclude=exclude, require=require
    )
    return _api.Workspace(stores, project)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def __getattr__(name: str) -> Any:
    for module, names in _LATER.items():
        if name in names.split():
            return getattr(import_module(f"dibs.{module}"), name)
    raise AttributeError(f"module 'dibs' has no attribute {name!r}")
