"""Taking a write back, byte for byte, unless one of its files has changed since."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from dibs.core import files
from dibs.core.errors import DibsError, StaleVersionError
from dibs.core.journal import Deed, Renamed, Written
from dibs.core.paths import DiskPath, is_inside, shown
from dibs.git.home import Home
from dibs.model.board import Patch
from dibs.model.columns import ACTIVE
from dibs.tickets.ids import id_in_name
from dibs.workspace.cards import Cards
from dibs.workspace.stores import Stores


def of_records(stores: Stores, deeds: Sequence[Deed]) -> list[Deed]:
    """Less those to private state. Claims follow the tickets by their own rules."""
    state = [home.state_path("") for home in _homes(stores)]
    return [deed for deed in deeds if not any(is_inside(deed.path, folder) for folder in state)]


def undo(stores: Stores, deeds: Sequence[Deed]) -> None:
    with ExitStack() as locks:
        for home in _homes(stores):
            locks.enter_context(home.lock())
        _require_as_left(stores, deeds)
        ids = _tickets_in(stores, deeds)
        before = {ticket_id: _stage(stores, ticket_id) for ticket_id in ids}
        for deed in reversed(deeds):
            _reverse(deed)
    cards = Cards(stores, stores.tickets.name)
    for ticket_id, stage in before.items():
        if (now := _stage(stores, ticket_id)) not in (stage, None) and (stage or now == ACTIVE):
            # The file has this status already, so all that changes is the claim.
            cards.update(ticket_id, Patch(status=stores.tickets.get(ticket_id).column))


def _require_as_left(stores: Stores, deeds: Sequence[Deed]) -> None:
    contents: dict[DiskPath, bytes | None] = {}
    for deed in deeds:
        if isinstance(deed, Written):
            contents[deed.path] = deed.after
            continue
        if deed.path in contents:
            contents[deed.new_path] = contents[deed.path]
        elif not os.path.lexists(deed.new_path) and deed.new_path not in contents:
            raise _changed(stores, deed.new_path)
        # Where case doesn't count, a file that changed only its case is still at the old name.
        if deed.path.casefold() != deed.new_path.casefold():
            contents[deed.path] = None
    for path, data in contents.items():
        if os.path.isdir(path) or files.read_if_present(path) != data:
            raise _changed(stores, path)
    for deed in deeds:
        is_gone = isinstance(deed, Written) and deed.after is None
        ticket_id = is_gone and next(iter(_tickets_in(stores, [deed])), None)
        if ticket_id and stores.tickets.has(ticket_id):
            raise _changed(stores, deed.path)  # it has come back under another name


def _reverse(deed: Deed) -> None:
    if isinstance(deed, Renamed):
        files.move(deed.new_path, deed.path)
    elif deed.before is None:
        files.remove(deed.path, seen=deed.after)
    elif deed.after is None:
        files.create(deed.path, deed.before)
    else:
        files.replace(deed.path, deed.before, seen=deed.after)


def _tickets_in(stores: Stores, deeds: Sequence[Deed]) -> set[str]:
    paths = (os.path.split(deed.path) for deed in deeds)
    ids = (id_in_name(name) for folder, name in paths if folder == stores.tickets.path)
    return set(filter(None, ids))


def _stage(stores: Stores, ticket_id: str) -> str | None:
    with suppress(DibsError):
        return stores.tickets.get(ticket_id).stage
    return None


def _changed(stores: Stores, path: DiskPath) -> StaleVersionError:
    return StaleVersionError(
        f"nothing was undone, because {shown(path, stores.home.root)} has changed since",
        "undo the later change first, or edit the card",
    )


def _homes(stores: Stores) -> list[Home]:
    """A vault may lie outside the repository, and then has a lock of its own."""
    return [stores.tickets.home, *([stores.vault.home] if stores.vault else [])]
