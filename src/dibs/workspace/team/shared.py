"""Claims on the remote: one ref for each, taken by compare-and-swap.

The network is used in a *turn*, which one process of a clone has at a time. A turn is not the lock,
so other writes go on meanwhile. It lasts until the claim is recorded here, so a lease of this
clone's that no worktree holds has ended, or was left by a killed process, and can be removed.
"""

import json
import os
import random
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

from dibs.core import clock
from dibs.core.errors import GitError
from dibs.core.locks import locked
from dibs.git.remote import Swap, swap_refs, unique_commit
from dibs.model.card import Card, Claim
from dibs.model.columns import CLOSED
from dibs.tickets.ids import parse_id
from dibs.workspace.team.claim_file import ClaimFile, Held, Lease, Leases
from dibs.workspace.team.standing import stage_in_worktree
from dibs.workspace.team.upkeep import FETCHED, Upkeep, base_branch

REFS = "refs/dibs/claims/"
_ATTEMPTS = 3
_LONGEST_PAUSE_SECONDS = 8
# A push that was given up on may still arrive, and must then be known as ours.
_TOKEN_SECONDS = 7 * 24 * 3600

#: What each ticket's ref should become; None removes it.
Changes = Mapping[str, Lease | None]


class RemoteError(GitError):
    """The remote can't be reached, or refuses."""


class SharedClaims:
    def __init__(self, claims: ClaimFile, base: str | None = None) -> None:
        self._claims = claims
        self._home = claims.home
        self._git = claims.home.git
        self._base = base or claims.stores.config.base
        self._upkeep: Upkeep | None = None
        self._losses = 0

    @property
    def upkeep(self) -> Upkeep:
        self._upkeep = self._upkeep or Upkeep(self._claims, self._base)
        return self._upkeep

    @contextmanager
    def turn(self) -> Iterator[None]:
        if self._home.is_locked():
            raise RemoteError(
                "the remote's claims can't be used while the workspace is locked",
                "do this outside `locked()`",
            )
        # The settings come with the repository, so they may only name a remote that the user added.
        if self._claims.remote not in self._git.text("remote").split():
            raise RemoteError(
                f"claims are shared on {self._claims.remote}, and this clone has no such remote",
                "add it (git remote add NAME URL), or correct `remote` under [claims]",
            )
        with locked(self._home.state_path("remote-lock")):
            yield

    def fetch(self) -> None:
        """Read the remote's claims, and its base, which says what is done. One trip."""
        # As a pattern, the branch need not exist. The user's own refs stay as they are.
        branch = base_branch(self._claims, self._base)
        wanted = [f"+{REFS}*:{FETCHED}claims/*"]
        if not set(branch) & set("~^:?*[\\ @"):
            wanted.append(f"+refs/heads/{branch}*:{FETCHED}heads/{branch}*")
        with self._reaching():
            done = self._git.attempt(
                *("fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags", "--refmap="),
                *("--no-write-fetch-head", "--no-auto-maintenance", "--recurse-submodules=no"),
                *("--", self._claims.remote, *wanted),
                timeout=self._claims.timeout,
            )
        if done.returncode:
            raise self._failure("can't be reached", done.stderr)
        by_id, self._upkeep = self._fetched(), None
        with self._home.lock():
            tokens = {lease.token for lease in by_id.values()}
            sent = self._claims.leases().sent
            sent = {
                t: at for t, at in sent.items() if t in tokens or time.time() - at < _TOKEN_SECONDS
            }
            sent |= {e.token: e.since for e in self._claims.read().values() if e.token in tokens}
            self._claims.write_leases(Leases(by_id, sent))

    def take(self, cards: Sequence[Card]) -> dict[str, Lease]:
        """Swap in a lease for each card, over what was last fetched. Those lost are left out."""
        holder, branch = self._claims.stores.tickets.author(), self._home.branch()
        now = clock.stamp(clock.now())
        wanted = {
            card.id: self._lease(Claim(card.id, "", branch, now, holder), card.path)
            for card in cards
        }
        for key in self.upkeep.closed_for_all(wanted):
            wanted[key] = wanted[key]._replace(reopened=True)
        self.send(wanted, tidy=True)
        there = self._claims.leases().by_id
        return {k: there[k] for k, e in wanted.items() if k in there and there[k].token == e.token}

    def settle(self, renew: Collection[str] = (), *, own_only: bool = False) -> None:
        """Send what is due: renewals, claims that aren't there yet, and the end of others."""
        live, leases = self.upkeep.keep_up(), self._claims.leases()
        changes: dict[str, Lease | None] = dict.fromkeys(self._ended(live, leases))
        for key in leases.of_other_clones() if own_only else ():
            changes.pop(key, None)
        for key, entry in live.items():
            is_free = key not in leases.by_id or key in changes
            if (entry.token and key in renew) or (entry.shared and not entry.token and is_free):
                changes[key] = self._renewed(entry, leases.by_id[key] if entry.token else None)
        if not changes:
            return
        self.send(changes)
        with self._home.lock():
            held, there = self._claims.read(), self._claims.leases().by_id
            for key, lease in changes.items():
                arrived = lease and key in there and there[key].token == lease.token
                if lease and arrived and key in held and held[key].since == live[key].since:
                    claim = replace(held[key].claim, expires=lease.claim.expires)
                    held[key] = held[key]._replace(claim=claim, token=lease.token)
            self._claims.write(held)

    def has_ended_claims(self) -> bool:
        """Whether the remote has a claim of this clone's that no longer holds."""
        leases = self._claims.leases()
        return bool(self._ended(self.upkeep.keep_up(), leases) - leases.of_other_clones().keys())

    def send(self, changes: Changes, *, tidy: bool = False) -> None:
        """Make each change, unless another clone has been at that ref. One trip, if none has."""
        before = self._claims.leases()
        ended = self._ended(self.upkeep.keep_up(), before) if tidy else set()
        extra = dict.fromkeys(ended - changes.keys())
        left = {key: lease and self._committed(lease) for key, lease in changes.items()}
        with self._home.lock():
            sent = {lease.token: time.time() for lease in left.values() if lease}
            self._claims.write_leases(before._replace(sent=before.sent | sent))
        for attempt in range(_ATTEMPTS):
            # The ref of a rival that is still being written refuses us, but isn't listed yet.
            time.sleep(attempt * 0.1)
            began = time.monotonic()
            done, said = self._swap(left if attempt else left | extra)
            if left.keys() - done:
                if not attempt:
                    self._stand_back(time.monotonic() - began)
                self.fetch()
            there = self._claims.leases().by_id
            left = {
                key: lease
                for key, lease in left.items()
                if key not in done and _token(there.get(key)) == _token(before.by_id.get(key))
                # A rival's renewal keeps its token, and must not be written over.
                if there.get(key) == before.by_id.get(key) or _token(there.get(key)) in before.sent
            }
            if not left:
                return
        raise self._failure(f"refuses {REFS}{min(left)}", said)

    def _stand_back(self, trip_seconds: float) -> None:
        """Clones that keep losing wait for different times, or all would race for the next too."""
        longest = min(trip_seconds * (2**self._losses - 1), _LONGEST_PAUSE_SECONDS)
        time.sleep(random.uniform(0, longest))
        self._losses += 1

    def _swap(self, changes: Changes) -> tuple[set[str], bytes]:
        there = self._claims.leases().by_id
        swaps = {
            REFS + key: Swap(there[key].commit if key in there else "", new.commit if new else "")
            for key, new in changes.items()
        }
        with self._reaching():
            result = swap_refs(self._git, self._claims.remote, swaps, self._claims.timeout)
        done = {ref.removeprefix(REFS) for ref in result.done} & changes.keys()
        with self._home.lock():
            after = {**there, **{key: changes[key] for key in done}}
            by_id = {key: lease for key, lease in after.items() if lease}
            self._claims.write_leases(self._claims.leases()._replace(by_id=by_id))
        return done, result.said

    def _ended(self, live: Mapping[str, Held], leases: Leases) -> set[str]:
        others = leases.of_other_clones()
        held = {(key, entry.token) for key, entry in live.items()}
        own = {k for k, e in leases.by_id.items() if k not in others and (k, e.token) not in held}
        return own | self.upkeep.ended_leases(others)

    def _lease(self, claim: Claim, path: str, token: str = "") -> Lease:
        now = clock.now()
        expires = clock.stamp(now + timedelta(seconds=min(self._claims.lease_seconds, 10**9)))
        claim = replace(claim, worktree="", expires=expires)
        return Lease(claim, path, token or os.urandom(16).hex(), clock.stamp(now))

    def _renewed(self, entry: Held, old: Lease | None) -> Lease:
        claim = entry.claim
        stage = stage_in_worktree(self._claims.folder, claim.id, claim.worktree, entry.path)
        reopened = old.reopened if old else bool(self.upkeep.closed_for_all({claim.id: entry}))
        lease = self._lease(claim, entry.path, entry.token)
        return lease._replace(finished=stage == CLOSED, reopened=reopened)

    def _committed(self, lease: Lease) -> Lease:
        row = lease.to_json()
        del row["commit"]
        message = f"Claim {lease.claim.id}\n\n{json.dumps(row)}"
        return lease._replace(commit=unique_commit(self._git, message))

    def _fetched(self) -> dict[str, Lease]:
        form = "--format=%(refname:lstrip=4) %(objectname) %(contents:body)%00"
        by_id = {}
        for row in self._git.text("for-each-ref", form, f"{FETCHED}claims").split("\0")[:-1]:
            name, commit, body = row.lstrip("\n").split(" ", 2)
            if parse_id(name) == name:
                by_id[name] = Lease.from_json(name, _values(body) | {"commit": commit})
        return by_id

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except GitError as error:
            raise self._failure("can't be reached", error.message.encode()) from None

    def _failure(self, what: str, said: bytes) -> RemoteError:
        lines = dict.fromkeys(filter(None, map(str.strip, os.fsdecode(said).splitlines())))
        return RemoteError(f"the remote {self._claims.remote} {what}", "try again later", lines)


def _token(lease: Lease | None) -> str | None:
    return lease.token if lease else None


def _values(body: str) -> dict[str, object]:
    """A ref that dibs can't read still holds its ticket, for nobody that it can name."""
    try:
        values = json.loads(body.partition("\n")[0])
    except (ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}
