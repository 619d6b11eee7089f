"""Where a ticket is, when it is not in this worktree."""

import os

from dibs.core import files
from dibs.core.errors import DibsError, NotFoundError, shell_word
from dibs.git.command import pattern_starting
from dibs.git.log import log_changes
from dibs.tickets.folder import TicketFolder, names_with_id
from dibs.tickets.ids import TicketId, parse_id

_MOST_SHOWN = 8


def with_whereabouts(error: NotFoundError, folder: TicketFolder, typed: str) -> NotFoundError:
    """`error`, or a better one if another worktree or branch has the ticket."""
    ticket_id = parse_id(typed)
    if ticket_id is None or not folder.home.in_git:
        return error
    try:
        places = _in_worktrees(folder, ticket_id) + _on_branches(folder, ticket_id)
    except DibsError:
        return error
    if not places:
        return error
    details = [place for place, _ in places[:_MOST_SHOWN]]
    if places[_MOST_SHOWN:]:
        details.append(f"and {len(places) - _MOST_SHOWN} more")
    return NotFoundError(
        f"{ticket_id} is not in this worktree", f"read it: {places[0][1]}", details
    )


def _in_worktrees(folder: TicketFolder, ticket_id: TicketId) -> list[tuple[str, str]]:
    return [
        (f"worktree {root}: {folder.shown(name)}", f"dibs -C {shell_word(root)} show {ticket_id}")
        for root in folder.home.other_worktrees()
        for name in names_with_id(ticket_id, files.names_in(os.path.join(root, folder.name)))
    ]


def _on_branches(folder: TicketFolder, ticket_id: TicketId) -> list[tuple[str, str]]:
    git = folder.home.git
    branches = git.branches()
    if not branches:
        return []
    commits = log_changes(
        git, set(branches.values()), [pattern_starting(folder.shown(ticket_id.bare))]
    )
    paths = dict.fromkeys(change.path for commit in commits for change in commit.changes)
    found = git.objects(f"{branch}:{path}" for branch in branches for path in paths)
    return [
        ("branch {}: {}".format(*name.split(":", 1)), f"git show {shell_word(name)}")
        for name in found
    ]
