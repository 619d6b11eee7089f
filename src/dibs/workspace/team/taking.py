"""The steps around a write that need the remote: taking claims before it, and renewing after."""

import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from dibs.core.errors import GitError
from dibs.core.problems import Problem
from dibs.model.card import Card, Claim
from dibs.workspace.team import notices
from dibs.workspace.team.claim_file import ClaimFile, Lease
from dibs.workspace.team.shared import RemoteError, SharedClaims


class Grant(NamedTuple):
    """Leave to start a ticket. With no lease, its claim stays in this clone."""

    lease: Lease | None
    taken_from: Claim | None = None


class _Pending(threading.local):
    """A write may be several calls deep below the block that took its claims."""

    def __init__(self) -> None:
        self.grants: dict[str, Grant] = {}
        self.renewals: dict[str, set[str]] = {}
        self.failures: dict[str, Problem] = {}


_pending = _Pending()


def grant_for(ticket_id: str) -> Grant | None:
    return _pending.grants.get(ticket_id)


@contextmanager
def granted(grants: Mapping[str, Grant]) -> Iterator[None]:
    before = _pending.grants
    _pending.grants = {**before, **grants}
    try:
        yield
    finally:
        _pending.grants = before


@contextmanager
def leased(
    shared: SharedClaims, cards: Sequence[Card], holders: Mapping[str, Claim]
) -> Iterator[set[str]]:
    """Take the cards on the remote for the block, which is given the ids that were lost."""
    leases = shared.take(cards) if cards else {}
    try:
        with granted({key: Grant(lease, holders.get(key)) for key, lease in leases.items()}):
            yield {card.id for card in cards} - leases.keys()
    except Exception:
        with suppress(GitError):
            shared.settle()  # gives back what no write has used
        raise


@contextmanager
def offering_local(command: str) -> Iterator[None]:
    try:
        yield
    except RemoteError as error:
        raise GitError(
            f"{error.message}, so nothing was claimed or started",
            f"try again later, or claim in this clone alone: {command} --local",
            error.details,
        ) from None


def read_if_possible(shared: SharedClaims) -> list[Problem]:
    """For a command that only looks, and can make do with what was last heard."""
    try:
        with shared.turn():
            shared.fetch()
            with suppress(RemoteError):  # a reader need not be allowed to push
                shared.settle()
    except RemoteError as error:
        return [notices.not_reached(error, "other clones may have taken more", error.hint)]
    return []


def renew(claims: ClaimFile, ids: Collection[str]) -> None:
    """Tell the remote of work on these tickets, now or else as soon as the lock is let go."""
    due = {key for key in ids if not grant_for(key)}
    if not due:
        return
    if claims.home.is_locked():
        waiting, folder = _pending.renewals, claims.folder.path
        if folder not in waiting:
            claims.home.after_unlock(lambda: renew(claims, waiting.pop(folder)))
        waiting.setdefault(folder, set()).update(due)
        return
    shared = SharedClaims(claims)
    try:
        with shared.turn():
            shared.settle(due, own_only=True)
    except GitError as error:
        for key in due:
            consequence = f"its claim on {key} is not up to date"
            hint = "when it is back: dibs claims --renew"
            _pending.failures[key] = notices.not_reached(error, consequence, hint)


def failures(ids: Collection[str]) -> list[Problem]:
    """The renewals of these tickets that have failed, each given once."""
    return [_pending.failures.pop(key) for key in ids if key in _pending.failures]
