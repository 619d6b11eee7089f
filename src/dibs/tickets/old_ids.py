"""The ids that tickets had in the trackers that they were imported from."""

import re
from collections.abc import Iterable, Iterator, Mapping

from dibs.core.errors import FileError, InvalidInputError
from dibs.model.card import Card
from dibs.model.search import IMPORTED_FROM
from dibs.tickets.folder import TicketFolder
from dibs.tickets.ids import TicketId, id_in_name
from dibs.tickets.reading import HeadReader

#: A word that may be one: `BACK-222`, `task-4.1`, `beads_rust-lr74.2` or `#123`.
OLD_ID = r"(?<![\w/#&.-])(?:\w++(?>(?:-\w++)+)(?>(?:\.[0-9]++)*)|#[0-9]++)(?!\w)"


def counted_key(old_id: str) -> str:
    """`TASK-004.01` and `task-4.1` are one id."""
    return re.sub(r"(?<=[-.])0+(?=[0-9]+(?:\.|$))", "", old_id.lower())


def old_ids_of(extra: Mapping[str, str], github: str | None) -> list[str]:
    """A ticket's old ids, from its own keys and its `GitHub` field."""
    issue = (github or "").lstrip("\\#")
    return [old.lower() for old in (extra.get(IMPORTED_FROM), issue and f"#{issue}") if old]


def index(cards: Iterable[Card]) -> dict[str, str]:
    """The id of the ticket that had each old id, for those that only one ticket had."""
    holders: dict[str, list[str]] = {}
    for card in cards:
        for old in old_ids_of(card.extra, card.details.get("github")):
            holders.setdefault(old, []).append(card.id)
    return {old: ids[0] for old, ids in holders.items() if len(ids) == 1}


def find(folder: TicketFolder, typed: str, names: Iterable[str]) -> tuple[TicketId, str] | None:
    """The id and file of the one ticket that had the id `typed`. This reads every ticket."""
    typed = typed.strip().lower()
    if not re.fullmatch(OLD_ID, typed):
        return None
    found = list(_carrying(folder, counted_key(typed), names))
    # In beads, `bd-012` and `bd-12` are two issues.
    found = [each for each in found if each[2] == typed] or found
    if found[1:]:
        raise InvalidInputError(
            f"{len(found)} tickets were imported from {typed}",
            "give the id of the one that you mean",
            [f"{ticket_id}  {folder.shown(name)}" for ticket_id, name, _ in found],
        )
    return found[0][:2] if found else None


def _carrying(
    folder: TicketFolder, key: str, names: Iterable[str]
) -> Iterator[tuple[TicketId, str, str]]:
    heads = HeadReader()
    for name in sorted(names):
        if ticket_id := id_in_name(name):
            try:
                values = heads.read(folder.read(name)[1], name)[1]
            except (FileError, FileNotFoundError):
                continue
            for old in old_ids_of(values.extra, values.known.get("github")):
                if counted_key(old) == key:
                    yield ticket_id, name, old
