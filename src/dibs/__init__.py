"""Tickets, tasks and RFDs as Markdown files in git.

What this module exports is the public library. Every other module may change in any release.
"""

import os
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from dibs.core.cards import Card, Claim, Comment, FullCard, Listing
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
from dibs.core.problems import Problem
from dibs.workspace.api import Workspace
from dibs.workspace.stores import Stores as _Stores

if TYPE_CHECKING:
    from dibs.workspace.results import (
        BoardColumn,
        CheckReport,
        Commit,
        History,
        Location,
        Next,
        Project,
        Renamed,
        Repair,
    )

__all__ = [
    "BoardColumn",
    "Card",
    "CheckReport",
    "Claim",
    "ClaimedError",
    "Comment",
    "Commit",
    "DibsError",
    "DuplicateIdError",
    "FileError",
    "FullCard",
    "GitError",
    "History",
    "InvalidInputError",
    "Listing",
    "Location",
    "Next",
    "NotFoundError",
    "Problem",
    "Project",
    "Renamed",
    "Repair",
    "StaleVersionError",
    "Workspace",
    "open",
]


def open(
    path: str | os.PathLike[str] = ".",
    *,
    tickets_dir: str | os.PathLike[str] | None = None,
    vault: str | os.PathLike[str] | None = None,
    project: str | None = None,
    exclude: Sequence[str] = (),
    require: str | None = None,
) -> Workspace:
    """The workspace that `path` is in. Other paths start from `path`; nothing is written."""
    stores = _Stores(path, tickets_dir=tickets_dir, vault=vault, exclude=exclude, require=require)
    return Workspace(stores, project)


def __getattr__(name: str) -> Any:
    # Everyday commands need none of these types, and each takes time to define.
    if name in __all__:
        return getattr(import_module("dibs.workspace.results"), name)
    raise AttributeError(f"module 'dibs' has no attribute {name!r}")
