"""Claims, taken and given up as tickets move."""

import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from dibs.core import clock
from dibs.core.errors import ClaimedError, DibsError, GitError, NotFoundError
from dibs.core.later import Later
from dibs.core.problems import Problem
from dibs.model.card import Card, Claim
from dibs.model.columns import ACTIVE, CLOSED, OPEN, Stage
from dibs.tickets.ids import parse_id
from dibs.workspace.team.claim_file import ClaimFile, Held

if TYPE_CHECKING:
    from dibs.workspace.team import notices, shared, standing, taking, upkeep
else:
    notices = Later("dibs.workspace.team.notices")
    shared = Later("dibs.workspace.team.shared")
    standing = Later("dibs.workspace.team.standing")
    taking = Later("dibs.workspace.team.taking")
    upkeep = Later("dibs.workspace.team.upkeep")

#: Wraps a write, under the lock, and gives the warnings that go with it.
Wrapper = AbstractContextManager[Sequence[Problem]]


class Claims(ClaimFile):
    def shown(self, only: str | None = None) -> dict[str, Claim]:
        """The claims for a list. git is asked only about those whose worktree is gone."""
        leases = self.leases()
        held = {
            key: entry
            for key, entry in self.read().items()
            if only in (None, key) and not entry.ended and not self.is_lost(entry, leases)
        }
        others = {k: lease for k, lease in leases.of_other_clones().items() if only in (None, k)}
        if not held and not others:
            return {}
        view = standing.Standing(self)
        gone = {key: entry for key, entry in held.items() if standing.is_gone(entry)}
        live = view.still_holding({key: entry for key, entry in held.items() if key not in gone})
        with suppress(DibsError):  # a list needs neither git nor a base
            live |= upkeep.Upkeep(self).live(gone) if gone else {}
        others = {
            key: lease
            for key, lease in others.items()
            if lease.reopened or not view.was_closed_in(self.home, key, lease.path)
        }
        return view.of(live, others)

    def current(
        self, base: str | None = None, *, fetch: bool = False, tidy: bool = False
    ) -> dict[str, Claim]:
        """The claims that hold. With `fetch` or `tidy`, ended ones are removed from the remote."""
        remote = shared.SharedClaims(self, base)
        if self.remote and fetch:
            with remote.turn():
                remote.fetch()
        if self.remote and (fetch or (tidy and remote.has_ended_claims())):
            with suppress(GitError), remote.turn():  # what is due stays due
                remote.settle(own_only=not fetch)
        others = self.leases().of_other_clones()
        ended = remote.upkeep.ended_leases(others)
        others = {key: lease for key, lease in others.items() if key not in ended}
        return standing.Standing(self).of(remote.upkeep.keep_up(), others)

    def held_elsewhere(self, card: Card) -> Claim | None:
        """The claim that another worktree or clone has on a ticket."""
        entry, lease = self.read().get(card.id), self.leases().of_other_clones().get(card.id)
        if not lease and (entry is None or self._is_mine(entry.claim, card)):
            return None
        keeper = upkeep.Upkeep(self)
        live = keeper.live({card.id: entry} if entry else {})
        if live and self._is_mine(live[card.id].claim, card):
            return None
        others = {card.id: lease} if lease and not keeper.ended_leases({card.id: lease}) else {}
        return standing.Standing(self).of(live, others).get(card.id) or (
            others[card.id].claim if others else None
        )

    def refuse_if_held(self, card: Card) -> None:
        if card.stage != ACTIVE and (claim := self.held_elsewhere(card)):
            raise notices.refusal(claim)

    @contextmanager
    def taking(self, ids: Sequence[str], *, force: bool, local: bool = False) -> Iterator[None]:
        """Wraps writes that start tickets, outside the lock, and takes them on the remote."""
        cards = list(map(self.stores.tickets.get, ids)) if self.remote else []
        cards = [c for c in cards if not taking.grant_for(c.id) and (force or self._is_new(c))]
        if not cards:
            yield
        elif local or (
            self.home.is_locked() and not force and all(c.stage == ACTIVE for c in cards)
        ):
            with taking.granted({card.id: taking.Grant(None) for card in cards}):
                yield
        else:
            remote, command = shared.SharedClaims(self), " ".join(c.id for c in cards)
            with taking.offering_local(f"dibs start {command}"), remote.turn():
                remote.fetch()
                holders = {c.id: claim for c in cards if (claim := self.held_elsewhere(c))}
                for card in () if force else cards:
                    self.refuse_if_held(card)
                free = [card for card in cards if force or card.id not in holders]
                unclaimed = {card.id: taking.Grant(None) for card in cards}
                with taking.granted(unclaimed), taking.leased(remote, free, holders) as lost:
                    if lost:
                        raise self._lost_race(min(lost))
                    yield

    def look_before(self, ids: Sequence[str], stage: Stage | None) -> None:
        """Before closing, reopening or deleting tickets: read the remote, to warn of holders."""
        if not self.remote or self.home.is_locked():
            return
        held = self.read()
        cards = [card for card in map(self.stores.tickets.get, ids) if card.id not in held]
        # Closing from Todo makes a claim, and hears of a holder when that is sent.
        if any(card.stage != stage and (card.stage, stage) != (OPEN, CLOSED) for card in cards):
            taking.read_if_possible(shared.SharedClaims(self))

    def moving(self, card: Card, stage: Stage, *, force: bool) -> Wrapper:
        """Wraps the write that moves a ticket."""
        if stage == OPEN:
            return self.letting_go(card)
        held, other = self.read(), self.held_elsewhere(card)
        if stage == CLOSED:
            if card.stage == OPEN and not other:
                entry = self._new_entry(card)._replace(shared=bool(self.remote))
                return self._changing(held, {**held, card.id: entry})
            # Afterwards, a ticket that both sides have closed looks like one that was merged.
            lost = self.news(card.id)
            left = [notices.left_alone(other)] if other and card.stage != CLOSED else []
            return self._changing(held, held, lost or left)
        if other and not force and card.stage != ACTIVE:
            raise notices.refusal(other)
        if not force and (other or not self._is_new(card)):
            return self._changing(held, held)
        return self._claiming(card, held, other)

    def letting_go(self, card: Card) -> Wrapper:
        """Wraps the write that reopens or deletes a ticket."""
        held, other = self.read(), self.held_elsewhere(card)
        entry = held.get(card.id)
        mine = entry and self._is_mine(entry.claim, card)
        if entry and not mine and not other and upkeep.is_worked_on(self.folder, entry):
            # The base has the ticket closed. Once it has it open again, the claim holds again.
            other = entry.claim
        stays = other and not mine
        after = {key: each for key, each in held.items() if key != card.id or stays}
        return self._changing(held, after, [notices.left_alone(other)] if other else [])

    def worked_on(self, ids: Collection[str]) -> None:
        """After a write: renews this worktree's claims on these tickets."""
        leases, held = self.leases(), self.read()
        mine = self._touch(ids) if held.keys() & ids else {}
        # A lease of ours with no claim here is one that the write has given up.
        given_up = (leases.by_id.keys() & ids) - leases.of_other_clones().keys() - held.keys()
        if self.remote and (due := {key for key in mine if mine[key].shared} | given_up):
            taking.renew(self, due)

    def news(self, ticket_id: str) -> list[Problem]:
        """What the writer of a ticket should hear of its claim."""
        problems = taking.failures([ticket_id]) if self.remote else []
        # The write is made, and a base that is missing must not hide that.
        with suppress(DibsError):
            problems += notices.lost_claims(self, [ticket_id]) if ticket_id in self.read() else []
        return problems

    def renew(self) -> tuple[Claim, ...]:
        """Renew this worktree's claims, and share those that were made with `--local`."""
        remote = shared.SharedClaims(self)
        remote.upkeep.keep_up()
        mine = self._touch(self.read(), share=True)
        if self.remote:
            with remote.turn():
                remote.fetch()
                remote.settle(mine)
        return tuple(
            claim for key, claim in self.current().items() if key in mine and claim.worktree
        )

    def release(self, typed: str, *, local: bool = False) -> Claim:
        key = parse_id(typed) or typed
        entry = self.read().get(key)
        claim = entry.claim if entry else None
        if self.remote and not local and (entry is None or entry.shared or entry.ended):
            claim = self._release_shared(key) or claim
        with self.home.lock():
            held = self.read()
            if held.pop(key, None):
                self.write(held)
        if claim is None:
            raise NotFoundError(f"there is no claim on {typed}", "list them: dibs claims")
        return claim

    def follow(self, new_paths: Mapping[str, str], final_path: Callable[[str], str]) -> None:
        """Move claims to the new ids that their files are about to get."""
        before, root = self.read(), self.home.root
        after = {}
        for ticket_id, entry in before.items():
            path = new_paths.get(ticket_id)
            # A claim on the file that keeps the id stays with it.
            stays = final_path(entry.path) != path and os.path.exists(
                os.path.join(root, entry.path)
            )
            if path and entry.claim.worktree == root and not stays:
                claim = replace(entry.claim, id=str(parse_id(path)))
                entry = entry._replace(claim=claim, path=path, token="")
            after[entry.claim.id] = entry
        if after != before:
            self.write(after)
            if self.remote:
                taking.renew(self, after.keys() - before.keys())

    def _release_shared(self, key: str) -> Claim | None:
        remote = shared.SharedClaims(self)
        try:
            with remote.turn():
                remote.fetch()
                lease = self.leases().by_id.get(key)
                other = self.leases().of_other_clones().get(key)
                if other and key in self.read() and not self.read()[key].ended:
                    return None  # what was meant is this clone's claim, which has been taken over
                if lease:
                    remote.send({key: None})
                if key in self.leases().by_id:
                    raise self._lost_race(key)
        except shared.RemoteError as error:
            hint = (
                f"try again later; or, for one of this clone's: dibs claims --release {key} --local"
            )
            raise GitError(f"{error.message}, so the claim stays", hint, error.details) from None
        return other.claim if other else None if key in self.read() else lease and lease.claim

    def _claiming(self, card: Card, held: dict[str, Held], other: Claim | None) -> Wrapper:
        entry, before = self._new_entry(card), held.get(card.id)
        grant = taking.grant_for(card.id) if self.remote else None
        if self.remote and not grant:
            raise ClaimedError(f"{card.id} changed while it was being claimed", "try again")
        if grant and grant.lease:
            claim = replace(entry.claim, expires=grant.lease.claim.expires)
            entry = entry._replace(claim=claim, shared=True, token=grant.lease.token)
            other = grant.taken_from
        if before:
            roots = (*before.taken_from, *([before.claim.worktree] if other else []))
            entry = entry._replace(taken_from=tuple(sorted(set(roots) - {self.home.root})))
        warnings = [notices.taken_over(other)] if other else []
        return self._changing(held, {**held, card.id: entry}, warnings)

    def _new_entry(self, card: Card) -> Held:
        now, holder = clock.stamp(clock.now()), self.stores.tickets.author()
        claim = Claim(card.id, self.home.root, self.home.branch(), now, holder)
        return Held(claim, card.path, time.time())

    def _is_new(self, card: Card) -> bool:
        """Whether starting a ticket makes a claim, if nobody else has one."""
        entry = self.read().get(card.id)
        return (
            card.stage != ACTIVE or not entry or entry.ended or self.is_lost(entry, self.leases())
        )

    def _is_mine(self, claim: Claim, card: Card) -> bool:
        if claim.branch and claim.branch == self.home.branch():
            return True
        # After a switch of branch, the work is on the old branch, and the ticket is Todo here.
        return claim.worktree == self.home.root and card.stage != OPEN

    def _touch(self, ids: Collection[str], *, share: bool = False) -> dict[str, Held]:
        """Note that this worktree is at work on those of the tickets that it holds."""
        now, branch = clock.stamp(clock.now()), self.home.branch()
        with self.home.lock():
            held = self.read()
            mine = {
                key: entry._replace(
                    worked=now, shared=entry.shared or (share and bool(self.remote))
                )
                for key, entry in held.items()
                if key in ids and not entry.ended
                if entry.claim.worktree == self.home.root
                or (branch and entry.claim.branch == branch)
            }
            if any(
                e.shared != held[k].shared or now != (held[k].worked or e.claim.time)
                for k, e in mine.items()
            ):
                self.write(held | mine)
        return mine

    def _lost_race(self, key: str) -> ClaimedError:
        if lease := self.leases().by_id.get(key):
            return notices.refusal(lease.claim)
        return ClaimedError(f"the claim on {key} changed meanwhile", "try again")

    @contextmanager
    def _changing(
        self, before: dict[str, Held], after: dict[str, Held], warnings: Sequence[Problem] = ()
    ) -> Iterator[Sequence[Problem]]:
        """Claims change first: one left by a killed process doesn't hold, so it harms nobody."""
        if after == before:
            yield warnings
            return
        self.write(after)
        try:
            yield warnings
        except Exception:
            self.write(before)
            raise
