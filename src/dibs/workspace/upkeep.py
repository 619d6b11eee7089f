"""Which claims still hold, by what worktrees, branches and the base say of their tickets."""

import os
from collections.abc import Iterable, Mapping

from dibs.core import files
from dibs.core.base import Base, find_base_and_twin
from dibs.core.cards import DONE, TODO, Claim
from dibs.core.errors import DibsError
from dibs.core.text import decode
from dibs.tickets.folder import TicketFolder, names_with_id
from dibs.tickets.format import parse_head
from dibs.tickets.ids import TicketId, id_in_name
from dibs.tickets.reading import values_of
from dibs.tickets.store import TicketBoard
from dibs.tickets.values import column_of
from dibs.workspace.claims import Claims, Held


def keep_up(board: TicketBoard, base: str | None) -> dict[str, Claim]:
    """Drop the claims that no longer hold, and return the others."""
    bases = find_base_and_twin(board.home, base)
    claims = Claims(board.folder)
    with board.home.lock():
        held = claims.read()
        live = live_claims(board.folder, held, bases)
        if live != held:
            claims.write(live)
    return {ticket_id: entry.claim for ticket_id, entry in live.items()}


def live_claims(
    folder: TicketFolder, held: Mapping[str, Held], bases: Iterable[Base]
) -> dict[str, Held]:
    live = still_held(folder, held)
    for base in bases:
        columns = _columns_in_git(folder, {key: (base.commit, e.path) for key, e in live.items()})
        live = {key: entry for key, entry in live.items() if columns.get(key) != DONE}
    return live


def still_held(folder: TicketFolder, held: Mapping[str, Held]) -> dict[str, Held]:
    """The claims whose worktree or branch has the ticket past Todo."""
    columns = {key: _column_in_worktree(folder, key, entry) for key, entry in held.items()}
    doubtful = {
        key: (f"refs/heads/{entry.claim.branch}", entry.path)
        for key, entry in held.items()
        if columns[key] == TODO and entry.claim.branch
    }
    columns |= _columns_in_git(folder, doubtful)
    return {key: entry for key, entry in held.items() if columns[key] != TODO}


def _column_in_worktree(folder: TicketFolder, ticket_id: str, entry: Held) -> str:
    root = entry.claim.worktree
    try:
        data = files.read_if_present(os.path.join(root, entry.path), root)
        if data is None:
            there = os.path.join(root, folder.name)
            for name in names_with_id(TicketId(ticket_id), files.names_in(there)):
                data = files.read_if_present(os.path.join(there, name), root)
    except DibsError:
        return TODO
    return TODO if data is None else _column(data)


def _columns_in_git(folder: TicketFolder, places: Mapping[str, tuple[str, str]]) -> dict[str, str]:
    """Tickets' columns, each from its own (ref, likely path). Those not found are left out."""
    git = folder.home.git
    names = {key: f"{ref}:{path}" for key, (ref, path) in places.items()}
    blobs = git.objects(names.values())
    retitled = {key: ref for key, (ref, _) in places.items() if names[key] not in blobs}
    for ref in git.objects(retitled.values()):
        for path, blob in git.tree(ref, folder.name).items():
            ticket_id = id_in_name(folder.name_of(path) or "")
            if ticket_id and retitled.get(ticket_id) == ref:
                names[ticket_id] = blob
    blobs |= git.objects(name for key, name in names.items() if key in retitled)
    return {key: _column(blobs[name]) for key, name in names.items() if name in blobs}


def _column(data: bytes) -> str:
    try:
        return column_of(values_of(parse_head(decode(data, ""))).known.get("status")) or TODO
    except DibsError:
        return "unreadable"  # in the middle of a merge, say: somebody is at work on it
