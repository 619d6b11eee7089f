"""Issuing ids. The clone remembers each one, so that no worktree can issue it again."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

from dibs.core import clock, files
from dibs.core.later import Later
from dibs.git.home import Home
from dibs.tickets.allocation import EPOCH, TAILS, new_ids
from dibs.tickets.folder import EPOCH_FILE, TicketFolder
from dibs.tickets.ids import WIDTH, TicketId

if TYPE_CHECKING:
    from dibs.tickets import epoch
else:
    epoch = Later("dibs.tickets.epoch")

_LOG = "issued-tickets"


def fresh_ids(folder: TicketFolder, names: Iterable[str]) -> Iterator[TicketId]:
    """Ids that neither these file names nor the clone has, for as long as the lock is held."""
    now = clock.now()
    issued = folder.home.read_log(_LOG).split()
    known = chain(issued, [name[:WIDTH].lower() for name in names])
    start = epoch.read_epoch(folder) if folder.has(EPOCH_FILE) else EPOCH
    # Nothing above runs until an id is wanted, so a bad `.epoch` stops nothing else.
    yield from new_ids(known, now, lambda: int.from_bytes(os.urandom(2)) % TAILS, start)


def remember(home: Home, *ticket_ids: TicketId) -> None:
    files.append_line(home.state_path(_LOG), "\n".join(issued.bare for issued in ticket_ids))
