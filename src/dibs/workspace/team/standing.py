"""How claims stand, as far as files can tell it: lists show this, and start no git."""

import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from dibs.core import clock, files
from dibs.core.errors import DibsError
from dibs.core.paths import DiskPath
from dibs.core.text import decode
from dibs.git.home import Home
from dibs.model.card import Claim
from dibs.model.columns import CLOSED, OPEN
from dibs.tickets.folder import TicketFolder, names_with_id
from dibs.tickets.format import parse_head
from dibs.tickets.ids import TicketId
from dibs.tickets.reading import values_of
from dibs.workspace.team.claim_file import ClaimFile, Held, Lease

_USUAL_BASES = ("main", "master", "trunk", "develop")


class Standing:
    def __init__(self, claims: ClaimFile) -> None:
        self._claims = claims
        self._folder = claims.folder
        self._home = claims.home

    def of(self, held: Mapping[str, Held], leases: Mapping[str, Lease]) -> dict[str, Claim]:
        """The claims of this clone and of others, each marked if it is stale."""
        claims = {
            key: replace(lease.claim, stale=has_expired(lease.claim))
            for key, lease in leases.items()
            if self._folder.name_of(lease.path) is not None or not lease.path
        }
        return claims | {k: replace(e.claim, stale=self._is_stale(e)) for k, e in held.items()}

    def still_holding(self, held: Mapping[str, Held]) -> dict[str, Held]:
        """Those that haven't ended, of claims whose worktrees are there."""
        base = self._base_worktree() if held else None
        return {
            key: entry
            for key, entry in held.items()
            if self._has_the_work(entry)
            and not (base and self.was_closed_in(base, key, entry.path, entry.since))
        }

    def was_closed_in(self, home: Home, ticket_id: str, path: str, since: float = 0) -> bool:
        """Whether a worktree has had the ticket closed since then, and committed."""
        file = file_in_worktree(self._folder, ticket_id, home.root, path)
        changed = _time_of(file) if file else 0
        # A commit, merge or checkout writes HEAD's log after the files.
        committed = _time_of(home.git_dir and os.path.join(home.git_dir, "logs", "HEAD")) or changed
        return since < changed <= committed and (
            stage_in_worktree(self._folder, ticket_id, home.root, path) == CLOSED
        )

    def _has_the_work(self, entry: Held) -> bool:
        claim = entry.claim
        if stage_in_worktree(self._folder, claim.id, claim.worktree, entry.path) != OPEN:
            return True
        there = _home_at(claim.worktree)
        has_moved_on = there is None or there.branch() != claim.branch
        return has_moved_on and self._home.may_have_branch(claim.branch or "")

    def _base_worktree(self) -> Home | None:
        homes = filter(None, map(_home_at, (self._home.root, *self._home.other_worktrees())))
        by_branch = {home.branch(): home for home in homes}
        if named := self._claims.stores.config.base:
            return by_branch.get(named) or by_branch.get(named.partition("/")[2])
        return by_branch.get(next(filter(self._home.may_have_branch, _USUAL_BASES), ""))

    def _is_stale(self, entry: Held) -> bool:
        claim = entry.claim
        if is_gone(entry):
            return True
        if claim.expires and self._claims.remote:
            return has_expired(claim)
        file = file_in_worktree(self._folder, claim.id, claim.worktree, entry.path)
        commits = claim.branch and f"{self._home.common_dir}/logs/refs/heads/{claim.branch}"
        # Files are dated by the system's clock, which `DIBS_NOW` doesn't set.
        changed = max(_time_of(file or ""), _time_of(commits or ""), entry.since)
        worked = max(seconds(claim.time) + changed - entry.since, seconds(entry.worked))
        return clock.now().timestamp() - worked >= self._claims.lease_seconds


def is_gone(entry: Held) -> bool:
    return not os.path.isdir(entry.claim.worktree)


def has_expired(claim: Claim) -> bool:
    return 0 < seconds(claim.expires or "") <= clock.now().timestamp()


def seconds(stamp: str) -> float:
    """A claim's time as a number; 0 if it has none."""
    try:
        return datetime.fromisoformat(stamp).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0


def file_in_worktree(folder: TicketFolder, ticket_id: str, root: str, path: str) -> DiskPath | None:
    """The ticket's file, which is likely to be at `path`."""
    if folder.name_of(path) and os.path.isfile(file := os.path.join(root, path)):
        return file
    there = os.path.join(root, folder.name)
    try:
        names = names_with_id(TicketId(ticket_id), files.names_in(there))
    except DibsError:
        return None
    return os.path.join(there, names[-1]) if names else None


def stage_in_worktree(folder: TicketFolder, ticket_id: str, root: str, path: str) -> str:
    file = file_in_worktree(folder, ticket_id, root, path)
    try:
        data = files.read_if_present(file, root) if file else None
    except DibsError:
        return OPEN
    return OPEN if data is None else stage_of(data, folder)


def stage_of(data: bytes, folder: TicketFolder) -> str:
    try:
        status = values_of(parse_head(decode(data, ""))).status
    except DibsError:
        return "unreadable"  # in the middle of a merge, say: somebody is at work on it
    # Another branch's settings may have a column that ours lack.
    is_unknown = status and not folder.scheme.column_named(status)
    return "unreadable" if is_unknown else folder.scheme.column_for(status).stage


def _home_at(root: DiskPath) -> Home | None:
    try:
        return Home(root)
    except DibsError:
        return None


def _time_of(path: DiskPath) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0
