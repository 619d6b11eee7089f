"""Where a card is, when it is not in this worktree."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from dibs.core import files
from dibs.core.errors import DibsError, NotFoundError, shell_word
from dibs.git.command import pathspec, pattern_starting
from dibs.git.log import commits_named, log_changes
from dibs.tickets.folder import TicketFolder, names_with_id
from dibs.tickets.ids import WIDTH, TicketId, id_in_name, parse_id
from dibs.workspace.merging.records import bare
from dibs.workspace.stores import Stores
from dibs.workspace.team.lines import Lines, bases_of, kind_of

_MOST_SHOWN = 8


class _Place(NamedTuple):
    detail: str
    #: A command that shows the card there.
    command: str


def with_whereabouts(error: NotFoundError, stores: Stores, project: str | None) -> NotFoundError:
    """`error`, or a better one if the card is on another line of work or was deleted."""
    if (typed := error.card_id) is None:
        return error
    with suppress(DibsError):
        kind = kind_of(stores, project)
        if not kind.home.in_git:
            return error
        if kind.id_in_text:
            name, places = typed, list(_on_lines(Lines(stores, kind, None), project, typed))
        elif ticket_id := parse_id(typed):
            folder = stores.tickets.folder
            if removed := _removed_on_base(stores, folder, ticket_id):
                return removed
            name = ticket_id
            places = _in_worktrees(folder, ticket_id) + _on_branches(folder, ticket_id)
        else:
            return error
        if places:
            details = [place.detail for place in places[:_MOST_SHOWN]]
            if places[_MOST_SHOWN:]:
                details.append(f"and {len(places) - _MOST_SHOWN} more")
            message = f"{name} is not in this worktree"
            return NotFoundError(message, f"read it: {places[0].command}", details)
    return error


def _removed_on_base(
    stores: Stores, folder: TicketFolder, ticket_id: TicketId
) -> NotFoundError | None:
    """Older branches still have such a ticket, but that is not where to look for it."""
    git, pattern = folder.home.git, pattern_starting(folder.shown(ticket_id.bare))
    for base in bases_of(stores, folder.home, None):
        names = [path.rpartition("/")[2] for path in git.tree(base.commit, folder.name)]
        if names_with_id(ticket_id, names):
            return None
        flags = ("--no-merges", "--diff-filter=D", "--max-count=1")
        for commit in log_changes(git, [base.commit], [pattern], *flags):
            path = commit.changes[0].path
            by = f"on {base.name}, by {commit.author} in {commit.id[:9]}"
            if new_id := _renumbered(folder, commit.id, path):
                message = f"{ticket_id} was given the id {new_id} {by}"
                return NotFoundError(message, f"use that one: dibs show {new_id}")
            last = shell_word(f"{commit.id[:9]}~:{path}")
            return NotFoundError(f"{ticket_id} was deleted {by}", f"read it: git show {last}")
    return None


def _renumbered(folder: TicketFolder, commit: str, path: str) -> TicketId | None:
    """The id of a file that the commit adds under the same slug."""
    slug = str(folder.name_of(path))[WIDTH:]
    changes = commits_named(folder.home.git, [commit], [pathspec(folder.name)])[0].changes
    added = (folder.name_of(change.path) or "" for change in changes if not change.old)
    return next((id_in_name(name) for name in added if name[WIDTH:] == slug), None)


def _on_lines(lines: Lines, project: str | None, task_id: str) -> Iterator[_Place]:
    found = (each for each in lines.pending if each.own and bare(each.own.id) == task_id)
    for each in lines.once_for_each_line(found):
        tip, path = each.tip, each.record.path
        where = f"worktree {tip.worktree}" if tip.worktree else f"branch {tip.branch}"
        chosen = f" -p {shell_word(project)}" if project else ""
        vault = shell_word(os.path.join(lines.kind.home.root, lines.kind.folder))
        command = f"dibs show {shell_word(task_id)} --all-branches --vault {vault}{chosen}"
        yield _Place(f"{where}: {path}", command)


def _in_worktrees(folder: TicketFolder, ticket_id: TicketId) -> list[_Place]:
    return [
        _Place(
            f"worktree {root}: {folder.shown(name)}", f"dibs -C {shell_word(root)} show {ticket_id}"
        )
        for root in folder.home.other_worktrees()
        for name in names_with_id(ticket_id, files.names_in(os.path.join(root, folder.name)))
    ]


def _on_branches(folder: TicketFolder, ticket_id: TicketId) -> list[_Place]:
    """Every branch, however old: any of them may be where the id was heard of."""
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
        _Place("branch {}: {}".format(*name.split(":", 1)), f"git show {shell_word(name)}")
        for name in found
    ]
