"""Claims, taken and given up as tickets move."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from dibs.core import clock
from dibs.core.errors import ClaimedError, NotFoundError
from dibs.core.later import Later
from dibs.model.card import Card, Claim
from dibs.model.columns import ACTIVE, CLOSED, OPEN, Stage
from dibs.tickets.folder import TicketFolder
from dibs.tickets.ids import parse_id
from dibs.workspace.team.claim_file import ClaimFile, Held

if TYPE_CHECKING:
    from dibs.workspace.team import upkeep
else:
    upkeep = Later("dibs.workspace.team.upkeep")


class Claims(ClaimFile):
    def __init__(self, folder: TicketFolder, base: str | None = None) -> None:
        super().__init__(folder)
        self._base = base
        self._folder = folder

    def moving(self, card: Card, stage: Stage, *, force: bool) -> AbstractContextManager[None]:
        """Wraps the write that moves a ticket."""
        if stage == OPEN:
            return self.letting_go(card)
        held = self.read()
        if not self._takes(card, stage, card.id in held, force):
            return self._changing(held, held)
        claim = Claim(card.id, self._home.root, self._home.branch(), clock.stamp(clock.now()))
        return self._changing(held, {**held, card.id: Held(claim, card.path, time.time())})

    def _takes(self, card: Card, stage: Stage, is_claimed: bool, force: bool) -> bool:
        """Whether a move makes a claim. Raises if it would start what another worktree holds."""
        if stage != ACTIVE:
            return card.stage == OPEN and not self.held_elsewhere(card)
        if force:
            return True
        self.refuse_if_held(card)
        return card.stage != ACTIVE or not is_claimed

    def letting_go(self, card: Card) -> AbstractContextManager[None]:
        """Wraps the write that reopens or deletes a ticket."""
        held = self.read()
        # Work that is done here has been merged, so whoever did it no longer holds it.
        over = card.id in held and (
            card.stage == CLOSED or self._is_mine(held[card.id].claim, card)
        )
        return self._changing(held, {k: v for k, v in held.items() if k != card.id or not over})

    def held_elsewhere(self, card: Card) -> Claim | None:
        entry = self.read().get(card.id)
        if entry is None or self._is_mine(entry.claim, card):
            return None
        live = upkeep.if_live(self._folder, entry, self._base)
        return live.claim if live and not self._is_mine(live.claim, card) else None

    def refuse_if_held(self, card: Card) -> None:
        if card.stage != ACTIVE and (claim := self.held_elsewhere(card)):
            raise _claimed(claim)

    def release(self, typed: str) -> Claim:
        with self._home.lock():
            held = self.read()
            entry = held.pop(parse_id(typed) or typed, None)
            if entry is None:
                raise NotFoundError(f"there is no claim on {typed}", "list them: dibs claims")
            self.write(held)
        return entry.claim

    def follow(self, new_paths: Mapping[str, str], final_path: Callable[[str], str]) -> None:
        """Move claims to the new ids that their files are about to get."""
        before, root = self.read(), self._home.root
        after = {}
        for ticket_id, entry in before.items():
            path = new_paths.get(ticket_id)
            # A claim on the file that keeps the id stays with it.
            stays = final_path(entry.path) != path and os.path.exists(
                os.path.join(root, entry.path)
            )
            if path and entry.claim.worktree == root and not stays:
                entry = entry._replace(
                    claim=replace(entry.claim, id=str(parse_id(path))), path=path
                )
            after[entry.claim.id] = entry
        if after != before:
            self.write(after)

    def _is_mine(self, claim: Claim, card: Card) -> bool:
        if claim.branch and claim.branch == self._home.branch():
            return True
        # After a switch of branch, the work is on the old branch, and the ticket is Todo here.
        return claim.worktree == self._home.root and card.stage != OPEN

    @contextmanager
    def _changing(self, before: dict[str, Held], after: dict[str, Held]) -> Iterator[None]:
        """Claims change first: one left by a killed process doesn't hold, so it harms nobody."""
        if after == before:
            yield
            return
        self.write(after)
        try:
            yield
        except Exception:
            self.write(before)
            raise


def _claimed(claim: Claim) -> ClaimedError:
    return ClaimedError(
        f"{claim.id} is claimed by {claim.branch or 'another worktree'}",
        f"take another (dibs next --claim), or take this one over: dibs start {claim.id} --force",
        [f"in {claim.worktree}, since {claim.time}"],
    )
