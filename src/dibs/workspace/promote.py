"""Turns a ticket that has outgrown the board into an RFD."""

import re
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from dibs.core.errors import InvalidInputError
from dibs.model.board import Patch
from dibs.model.card import FullCard
from dibs.model.columns import CLOSED, main_column
from dibs.model.plan import command_line, unfinished_plan
from dibs.rfds.citations import numbers_in_field
from dibs.rfds.commands.create import NewRfd, create
from dibs.rfds.store import RfdStore
from dibs.rfds.values import Rfd
from dibs.workspace.cards import Cards
from dibs.workspace.rfd_tickets import developed
from dibs.workspace.stores import Stores


@dataclass(frozen=True)
class Promotion:
    """An RFD, and the closed ticket that it comes from."""

    rfd: Rfd
    ticket: FullCard

    def to_json(self) -> dict[str, Any]:
        return {**self.rfd.to_json(), "ticket": self.ticket.to_json()}


def promote(
    stores: Stores,
    ticket_id: str,
    *,
    to: int | str | None = None,
    reserve: bool = False,
    site: int | None = None,
) -> Promotion:
    """Start an RFD from a ticket's text, or take the one `to` names, and close the ticket."""
    store = stores.rfds
    if to is not None and (reserve or site):
        raise InvalidInputError(
            "--reserve and --site are for a new RFD", "leave them, or --to, out"
        )
    # The lock makes two promotions of one ticket one RFD, but is never held across the network.
    with nullcontext() if reserve else store.home.lock():
        ticket = stores.tickets.get(ticket_id)
        number = _existing(store, ticket, to)
        if number is None:
            draft = NewRfd(ticket.title, ticket.body, site=site, ticket=(ticket.id, ticket.path))
            number = create(store, draft, reserve=reserve).number
        closed = main_column(stores.tickets.columns(), CLOSED)
        patch = Patch(status=closed.name, fields={"promoted_to": f"{store.layout().noun} {number}"})
        ticket = Cards(stores, stores.tickets.name).update(ticket.id, patch)
    return Promotion(store.get(number, developed(stores))[0], ticket)


def _existing(store: RfdStore, ticket: FullCard, to: int | str | None) -> str | None:
    """The number of the RFD that is named, or that an earlier try made."""
    layout = store.layout()
    if to is not None:
        return store.find(layout, to).id
    if promoted := numbers_in_field(ticket.details.get("promoted_to")):
        return store.find(layout, min(promoted)).id
    if named := layout.named(str(ticket.details.get("promoted_to") or "")):
        return named.id
    left = unfinished_plan(store.home)
    if left and left.command == command_line("promote", ticket.id):
        return None
    for entry, _, text in store.texts(layout):
        if ticket.id in text and re.search(rf"(?m)^\W*+Promoted from\W++{ticket.id}\b", text):
            return entry.id
    return None
