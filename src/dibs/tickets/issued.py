"""Issuing ids. The clone remembers each one, so that no worktree can issue it again."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain

from dibs.core import clock, files
from dibs.git.home import Home
from dibs.tickets.allocation import TAILS, new_ids
from dibs.tickets.ids import WIDTH, TicketId

_LOG = "issued-tickets"


def fresh_ids(home: Home, names: Iterable[str]) -> Iterator[TicketId]:
    """Ids that neither these file names nor the clone has, for as long as the lock is held."""
    now = clock.now()
    issued = files.read_state(home.state_path(_LOG)).decode(errors="replace").split()
    known = chain(issued, [name[:WIDTH].lower() for name in names])
    return new_ids(known, now, lambda: int.from_bytes(os.urandom(2)) % TAILS)


def remember(home: Home, *ticket_ids: TicketId) -> None:
    files.append_line(home.state_path(_LOG), "\n".join(issued.bare for issued in ticket_ids))
