"""The tickets that `next` passes over because somebody is at work on them."""

from functools import cached_property
from typing import TYPE_CHECKING

from dibs.core import clock
from dibs.core.later import Later
from dibs.model.card import Claim
from dibs.model.columns import CLOSED, OPEN
from dibs.workspace.team.claim_file import ClaimFile, Held, Lease
from dibs.workspace.team.standing import has_expired, seconds, stage_in_worktree
from dibs.workspace.team.upkeep import Upkeep

if TYPE_CHECKING:
    from dibs.workspace.team import lines as lines_of_work
else:
    lines_of_work = Later("dibs.workspace.team.lines")

# However short the lease, a clock that is an hour ahead must not end a claim as it is made.
_LEAST_AGE_SECONDS = 90 * 60


class Taken:
    """With `takes_over`, a ticket whose shared claim has expired is free, unless it is finished."""

    def __init__(self, claims: ClaimFile, base: str | None, *, takes_over: bool = True) -> None:
        self._claims = claims
        self._base = base
        self._takes_over = takes_over
        self._started, self._finished = self._read_lines()
        #: The expired claims that `ids` last found, which may be taken.
        self.expired: dict[str, Claim] = {}
        #: The tickets that somebody else was first to take.
        self.lost: set[str] = set()

    def ids(self, upkeep: Upkeep, *, keep_up: bool) -> set[str]:
        live = upkeep.keep_up() if keep_up else upkeep.live(self._claims.read())
        leases, branch = self._claims.leases(), self._claims.home.branch()
        others = leases.of_other_clones()
        others = {key: others[key] for key in others.keys() - upkeep.ended_leases(others)}
        held = {key for key, e in live.items() if not branch or e.claim.branch != branch}
        candidates = {k: e for k, e in others.items() if k not in live}
        candidates |= {
            key: leases.by_id[key] for key in held & leases.by_id.keys() if live[key].token
        }
        self.expired = {
            key: live[key].claim if key in live else lease.claim
            for key, lease in candidates.items()
            if self._takes_over and self._is_abandoned(lease, live.get(key))
        }
        return (held | others.keys() | self._started) - self.expired.keys() | self.lost

    def _is_abandoned(self, lease: Lease, entry: Held | None) -> bool:
        key, age = lease.claim.id, clock.now().timestamp() - seconds(lease.renewed)
        if not has_expired(lease.claim) or age < _LEAST_AGE_SECONDS or lease.finished:
            return False
        if (
            entry
            and stage_in_worktree(self._claims.folder, key, entry.claim.worktree, "") == CLOSED
        ):
            return False
        return key not in self._finished

    def _read_lines(self) -> tuple[set[str], set[str]]:
        """What lines of work on a remote have started or closed, and what any line has closed."""
        if not self._fetched_branches:
            return set(), set()
        board = self._claims.stores.tickets
        lines = lines_of_work.Lines(self._claims.stores, board.records(), self._base)
        fetched = {
            (each.tip.line, each.record.id)
            for each in lines.pending
            if each.tip.branch in self._fetched_branches
        }
        moves = [
            (line.name, change)
            for line in lines.of(board)
            if not line.is_base and not line.is_ours
            for change in line.changes
            if change.moved and change.stage not in (None, OPEN)
        ]
        return (
            {change.id for name, change in moves if (name, change.id) in fetched},
            {change.id for _, change in moves if change.stage == CLOSED},
        )

    @cached_property
    def _fetched_branches(self) -> set[str]:
        """Those with commits that this worktree lacks. With none, no line need be read."""
        home = self._claims.home
        unmerged = [f"--no-merged={head}" for head in home.heads()]
        if not unmerged or not home.has_remote_branches():
            return set()
        form = "--format=%(refname:lstrip=2)"
        return set(home.git.text("for-each-ref", form, *unmerged, "refs/remotes").split())
