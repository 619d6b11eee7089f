"""RFDs and ADRs in the library. The methods are the `dibs rfd` commands, name for name."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from dibs.model.columns import ACTIVE
from dibs.rfds.document.citations import numbers_in_field
from dibs.rfds.values import FullRfd, Results, Rfd, Serial, Site, SiteChange
from dibs.workspace.stores import Stores

if TYPE_CHECKING:
    from dibs.workspace.rfd_tickets import PhaseTicket

#: `1015`, `"RFD 1015"`, an OID, or the document's path.
Reference = int | str


class Rfds:
    """Get one from `dibs.open(path).rfds`."""

    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._store = stores.rfds

    def init(
        self, *, site: int, name: str, pen: int | str, pen_layer: str | None = None
    ) -> SiteChange:
        """Start a site's register, and enter it in the composing layer."""
        from dibs.rfds.commands.sites import init

        return init(self._store, site, name, pen, pen_layer and self._located(pen_layer))

    def new(
        self,
        title: str,
        *,
        body: str = "",
        details: bool = False,
        skill: bool = False,
        supersedes: Reference | None = None,
        reserve: bool = False,
        site: int | None = None,
    ) -> Rfd:
        """Make an RFD with the next number. `reserve` also claims that number on the remote."""
        from dibs.rfds.commands.create import NewRfd, create

        draft = NewRfd(title, body or "", details, skill, supersedes, site)
        return create(self._store, draft, reserve=reserve)

    def list(self) -> Results[Rfd]:
        """Every RFD, by number. Those that can't be read are in the result's `problems`."""
        return self._store.scan(developed(self._stores))

    def show(self, number: Reference) -> FullRfd:
        """One RFD with its text, its tickets, and the tickets and RFDs that cite it."""
        from dibs.workspace.rfd_tickets import in_full

        return in_full(self._stores, number)

    def retitle(self, number: Reference, title: str) -> Rfd:
        """Change the title, and with it the folder, the headings, the row and every link."""
        from dibs.rfds.commands.edits import retitle

        return self._get(retitle(self._store, number, title))

    def state(self, number: Reference, state: str) -> Rfd:
        from dibs.rfds.commands.edits import set_state

        return self._get(set_state(self._store, number, state))

    def delete(self, number: Reference, *, recorded_in: Reference | None = None) -> str:
        """Remove an RFD, and return its number, which is never used again."""
        from dibs.rfds.commands.edits import delete

        return delete(self._store, number, recorded_in)

    def sites(self) -> Results[Site]:
        """Every site. A register that can't be read is among the `problems`."""
        from dibs.rfds.sites.serials import all_sites

        return all_sites(self._store)

    def freeze(self, site: int) -> SiteChange:
        from dibs.rfds.commands.sites import set_frozen

        return set_frozen(self._store, site, frozen=True)

    def unfreeze(self, site: int) -> SiteChange:
        from dibs.rfds.commands.sites import set_frozen

        return set_frozen(self._store, site, frozen=False)

    def upgrade(self) -> tuple[Site, ...]:
        """Turn registers of arrays into rows, and return the sites that changed."""
        from dibs.rfds.commands.sites import upgrade

        return tuple(upgrade(self._store))

    def serials(
        self, *registers: str | os.PathLike[str], skip_missing: bool = False, offline: bool = False
    ) -> Results[Serial]:
        """Every serial of every site, or of the given paths and URLs.

        A register that can't be read raises or, with `skip_missing`, is among the `problems`.
        `offline` passes over remote ones.
        """
        from dibs.rfds.sites.serials import all_serials

        places = [self._located(os.fspath(place)) for place in registers]
        return all_serials(self._store, places, skip_missing=skip_missing, offline=offline)

    def resolve(self, text: Reference, *, site: int | None = None, hex: bool = False) -> Serial:
        """The serial that a number, a citation, an OID or an older number stands for."""
        from dibs.rfds.sites.serials import resolve

        return resolve(self._store, text, site, hexadecimal=hex)

    def adopt(
        self,
        *,
        site: int,
        name: str,
        pen: int | str,
        pen_layer: str | None = None,
        hex: bool = False,
        dry_run: bool = False,
    ) -> SiteChange:
        """Move plain or hexadecimal numbers into a new site, with all that cites or links them."""
        from dibs.rfds.commands.adopt import adopt
        from dibs.rfds.commands.sites import NewSite

        new = NewSite(self._store, site, name, pen, pen_layer and self._located(pen_layer))
        return adopt(self._store, new, hexadecimal=hex, dry_run=dry_run)

    def tickets(self, number: Reference, *, dry_run: bool = False) -> tuple[PhaseTicket, ...]:
        """File a ticket for each phase of the Implementation Plan that has none yet."""
        from dibs.workspace.rfd_tickets import file_phases

        return file_phases(self._stores, number, dry_run=dry_run)

    def _get(self, number: Reference) -> Rfd:
        return self._store.get(number, developed(self._stores))[0]

    def _located(self, place: str) -> str:
        if "://" in place:
            return place
        return os.path.normpath(os.path.join(self._stores.start, os.path.expanduser(place)))


def developed(stores: Stores) -> set[int]:
    """The numbers of the RFDs that a ticket in progress implements."""
    cards = stores.tickets.scan().cards if stores.has_tickets else []
    started = [card for card in cards if card.stage == ACTIVE]
    return {n for card in started for n in numbers_in_field(card.details.get("implements"))}
