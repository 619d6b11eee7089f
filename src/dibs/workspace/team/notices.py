"""What people are told about claims: their own that are lost, and others' that are in the way."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from dibs.core.errors import ClaimedError, DibsError
from dibs.core.later import Later
from dibs.core.problems import Problem
from dibs.model.card import Claim
from dibs.model.columns import ACTIVE, CLOSED, OPEN
from dibs.workspace.team.claim_file import ClaimFile, Held
from dibs.workspace.team.standing import has_expired, stage_in_worktree

if TYPE_CHECKING:
    from dibs.workspace.team import upkeep
else:
    upkeep = Later("dibs.workspace.team.upkeep")


def who(claim: Claim) -> str:
    if claim.worktree:
        return claim.branch or "another worktree"
    on_branch = f" on {claim.branch}" if claim.branch else ""
    return f"{claim.holder or 'somebody'}{on_branch} in another clone"


def refusal(claim: Claim) -> ClaimedError:
    place = f"in {claim.worktree}, " if claim.worktree else ""
    until = f", until {claim.expires}" if claim.expires else ""
    return ClaimedError(
        f"{claim.id} is claimed by {who(claim)}",
        f"take another (dibs next --claim), or take this one over: dibs start {claim.id} --force",
        [f"{place}since {claim.time or 'an unknown time'}{until}"],
    )


def left_alone(claim: Claim) -> Problem:
    message = f"{claim.id} is claimed by {_in_full(claim)}, and the claim stays"
    return _warning("claimed", message, f"tell them, or end it: dibs claims --release {claim.id}")


def taken_over(claim: Claim) -> Problem:
    expired = f", whose claim expired at {claim.expires}" if has_expired(claim) else ""
    message = f"{claim.id} was taken over from {_in_full(claim)}{expired}"
    hint = f"see what was done so far: dibs show {claim.id} --all-branches"
    return _warning("claim-taken-over", message, hint)


def not_reached(error: DibsError, consequence: str, hint: str) -> Problem:
    return _warning("claims-not-shared", f"{error.message}, so {consequence}", hint)


def lost_claims(
    claims: ClaimFile, ids: Collection[str] | None = None, base: str | None = None
) -> list[Problem]:
    """What has happened to the tickets that this worktree claimed, and is still at work on."""
    root, folder, leases = claims.home.root, claims.folder, claims.leases()
    mine = {
        key: entry
        for key, entry in claims.read().items()
        if (ids is None or key in ids) and root in (entry.claim.worktree, *entry.taken_from)
    }
    stages = {key: stage_in_worktree(folder, key, root, e.path) for key, e in mine.items()}
    at_work = {key: entry for key, entry in mine.items() if stages[key] == ACTIVE}
    problems = dict(_ended_on_base(claims, at_work, base)) if at_work else {}
    others = leases.of_other_clones()
    for key, entry in mine.items():
        taker = others[key].claim if key in others else None
        if not taker and entry.claim.worktree != root and not entry.ended:
            taker = entry.claim
        if key in problems or stages[key] == OPEN:
            continue
        if taker and entry.shared and not entry.token and stages[key] == CLOSED:
            problems[key] = left_alone(taker)  # it was theirs all along, unknown to this clone
        elif taker:
            hint = f"agree who goes on; to take it back: dibs start {key} --force"
            problems[key] = _lost(entry, f"was taken over by {_in_full(taker)}", hint)
        elif key in at_work and claims.is_lost(entry, leases):
            hint = f"to go on with it, claim it again: dibs start {key}"
            problems[key] = _lost(entry, f"is no longer claimed on {claims.remote}", hint)
    return list(problems.values())


def _ended_on_base(
    claims: ClaimFile, held: dict[str, Held], named: str | None
) -> Iterator[tuple[str, Problem]]:
    for base in upkeep.Upkeep(claims, named).bases:
        if not base.merge_bases or base.commit in base.merge_bases:
            continue
        before = upkeep.stages_at(claims.folder, base.merge_bases[0], held)
        after = upkeep.stages_at(claims.folder, base.commit, held)
        for key, entry in held.items():
            hint = (
                f"see who did it before you go on: git log -1 {base.commit[:12]} -- '*{key[2:]}*'"
            )
            if after.get(key) == CLOSED != before.get(key):
                yield key, _lost(entry, f"was closed on {base.name}", hint)
            elif key in before and key not in after:
                yield key, _lost(entry, f"was deleted on {base.name}", hint)


def _in_full(claim: Claim) -> str:
    if claim.worktree and claim.holder:
        return f"{claim.holder} on {claim.branch or claim.worktree}"
    return who(claim)


def _lost(entry: Held, what: str, hint: str) -> Problem:
    message = f"{entry.claim.id}, which you claimed, {what}"
    return Problem("claim-lost", "warning", entry.path, None, message, hint)


def _warning(code: str, message: str, hint: str) -> Problem:
    return Problem(code, "warning", "", None, message, hint)
