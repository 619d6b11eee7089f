"""The clone's record of which worktree took which ticket. Reading it starts no git."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import NamedTuple

from dibs.core import clock, files
from dibs.core.cards import DONE, IN_PROGRESS, TODO, Card, Claim
from dibs.core.errors import ClaimedError, NotFoundError
from dibs.tickets.folder import TicketFolder
from dibs.tickets.ids import parse_id


class Held(NamedTuple):
    claim: Claim
    #: The ticket's file when it was claimed: the first place to look for it.
    path: str


class Claims:
    """The claims on one ticket folder. Whoever changes them holds the lock."""

    def __init__(self, folder: TicketFolder) -> None:
        self._folder = folder
        self._home = folder.home
        key = folder.name.replace("%", "%25").replace("/", "%2F")
        self._file = f"claims-{key}.json"

    def read(self) -> dict[str, Held]:
        data = files.read_state(self._home.state_path(self._file)) if self._home.in_git else b""
        if not data:
            return {}
        import json

        try:
            return {
                ticket_id: Held(
                    Claim(ticket_id, row["worktree"], row["branch"], row["time"]), row["path"]
                )
                for ticket_id, row in json.loads(data).items()
            }
        except (ValueError, KeyError, TypeError, AttributeError):
            return {}  # private state holds no record, so damage to it must stop no command

    def write(self, held: dict[str, Held]) -> None:
        import json

        path = self._home.state_path(self._file)
        rows = {key: {**entry.claim.to_json(), "path": entry.path} for key, entry in held.items()}
        if rows:
            files.write(path, json.dumps(rows).encode())
        else:
            files.remove(path)

    def moving(self, card: Card, column: str, *, force: bool) -> AbstractContextManager[None]:
        """Wraps the write that moves a ticket."""
        if column == TODO:
            return self.letting_go(card)
        held = self.read()
        starting = column == IN_PROGRESS
        if card.column == TODO or starting:
            elsewhere = self.held_elsewhere(card)
            if elsewhere and starting and not force and card.column != column:
                raise _claimed(elsewhere)
            renewed = card.column == column and card.id in held and not elsewhere
            if not renewed and (not elsewhere or (starting and force)):
                time = clock.stamp(clock.now())
                claim = Claim(card.id, self._home.root, self._home.branch(), time)
                return self._changing(held, {**held, card.id: Held(claim, card.path)})
        return self._changing(held, held)

    def letting_go(self, card: Card) -> AbstractContextManager[None]:
        """Wraps the write that reopens or deletes a ticket."""
        held = self.read()
        # Work that is done here has been merged, so whoever did it no longer holds it.
        over = card.id in held and (card.column == DONE or self._is_mine(held[card.id].claim, card))
        return self._changing(held, {k: v for k, v in held.items() if k != card.id or not over})

    def held_elsewhere(self, card: Card) -> Claim | None:
        entry = self.read().get(card.id)
        if entry is None or self._is_mine(entry.claim, card):
            return None
        from dibs.core.base import find_base_and_twin
        from dibs.workspace.upkeep import live_claims

        bases = find_base_and_twin(self._home, None)
        live = live_claims(self._folder, {card.id: entry}, bases).get(card.id)
        return live.claim if live and not self._is_mine(live.claim, card) else None

    def refuse_if_held(self, card: Card) -> None:
        if card.column != IN_PROGRESS and (claim := self.held_elsewhere(card)):
            raise _claimed(claim)

    def release(self, typed: str) -> Claim:
        with self._home.lock():
            held = self.read()
            entry = held.pop(parse_id(typed) or typed, None)
            if entry is None:
                raise NotFoundError(f"there is no claim on {typed}", "list them: dibs claims")
            self.write(held)
        return entry.claim

    def follow(self, new_paths: Mapping[str, str]) -> None:
        """Move claims to the new ids that their files are about to get."""
        before = self.read()
        after = {}
        for ticket_id, (claim, path) in before.items():
            if claim.worktree == self._home.root and ticket_id in new_paths:
                path = new_paths[ticket_id]
                claim = replace(claim, id=str(parse_id(path)))
            after[claim.id] = Held(claim, path)
        if after != before:
            self.write(after)

    def _is_mine(self, claim: Claim, card: Card) -> bool:
        if claim.branch and claim.branch == self._home.branch():
            return True
        # After a switch of branch, the work is on the old branch, and the ticket is Todo here.
        return claim.worktree == self._home.root and card.column != TODO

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
