"""RFDs and ADRs in the library. The methods are the `dibs rfd` commands, name for name."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from dibs.core.errors import InvalidInputError
from dibs.core.later import Later
from dibs.core.text import split_commas
from dibs.model.query import Texts, several
from dibs.rfds.store import Listed, in_states
from dibs.rfds.values import FoundRfd, FullRfd, Results, Rfd
from dibs.workspace.rfd_tickets import developed, in_full
from dibs.workspace.stores import Stores

if TYPE_CHECKING:
    from dibs.rfds import overview
    from dibs.rfds.commands import adopt as adoption
    from dibs.rfds.commands import create, edits, linking
    from dibs.rfds.commands import sites as site_commands
    from dibs.rfds.sites import serials
    from dibs.rfds.sites import values as site_values
    from dibs.workspace import phase_tickets
else:
    adoption = Later("dibs.rfds.commands.adopt")
    create = Later("dibs.rfds.commands.create")
    edits = Later("dibs.rfds.commands.edits")
    linking = Later("dibs.rfds.commands.linking")
    overview = Later("dibs.rfds.overview")
    site_commands = Later("dibs.rfds.commands.sites")
    phase_tickets = Later("dibs.workspace.phase_tickets")
    site_values = Later("dibs.rfds.sites.values")
    serials = Later("dibs.rfds.sites.serials")

#: `1015`, `"RFD 1015"`, an OID, or the document's name or path.
Reference = int | str


class Rfds:
    """Get one from `dibs.open(path).rfds`."""

    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._store = stores.rfds

    def init(
        self, *, site: int, name: str, pen: int | str, pen_layer: str | None = None
    ) -> site_values.SiteChange:
        """Start a site's register, and enter it in the composing layer."""
        return site_commands.init(
            self._store, site, name, pen, pen_layer and self._located(pen_layer)
        )

    def new(
        self,
        title: str,
        *,
        body: str = "",
        details: bool = False,
        skill: bool = False,
        supersedes: Reference | Iterable[Reference] | None = None,
        reserve: bool = False,
        site: int | None = None,
        template: str | None = None,
    ) -> Rfd:
        """Make an RFD with the next number. `reserve` also claims that number on the remote."""
        older = [supersedes] if isinstance(supersedes, int | str) else supersedes or ()
        draft = create.NewRfd(title, body or "", details, skill, tuple(older), site, None, template)
        return create.create(self._store, draft, reserve=reserve)

    def list(self, *, state: Texts = (), brief: bool = False) -> Results[Rfd]:
        """Every RFD, by number. Those that can't be read are in the result's `problems`.

        `brief` is quicker, and leaves `date`, `authors` and `links` empty.
        """
        return self._narrowed(self._store.scan(developed(self._stores), brief=brief), state)

    def search(self, words: Texts, *, state: Texts = (), brief: bool = False) -> Results[FoundRfd]:
        """The RFDs that have all the words, in any case, anywhere in their name or their files."""
        wanted = " ".join(several(words)).split()
        if not wanted:
            raise InvalidInputError(
                "there is no word to search for", "list them all: dibs rfd list"
            )
        found = self._store.search(wanted, developed(self._stores), brief=brief)
        return self._narrowed(found, state)

    def link(self, number: Reference, relation: str, other: Reference) -> Rfd:
        """Say in both documents that one supersedes, amends, extends or requires the other."""
        return self._get(linking.link(self._store, number, relation, other))

    def index(self, *, write: str | os.PathLike[str] | None = None) -> str:
        """A Markdown table of all. `write` names a file that keeps it between markers."""
        file = None if write is None else os.path.realpath(self._located(os.fspath(write)))
        return overview.index(self._store, file)

    def graph(self) -> overview.RfdGraph:
        """The RFDs and the relations between them."""
        return overview.graph(self.list())

    def show(self, number: Reference) -> FullRfd:
        """One RFD with its text, its tickets, and the tickets and RFDs that cite it."""
        return in_full(self._stores, number)

    def retitle(self, number: Reference, title: str) -> Rfd:
        """Change the title, and with it the folder, the headings, the row and every link."""
        return self._get(edits.retitle(self._store, number, title))

    def state(self, number: Reference, state: str) -> Rfd:
        return self._get(edits.set_state(self._store, number, state))

    def delete(self, number: Reference, *, recorded_in: Reference | None = None) -> str:
        """Remove an RFD, and return its number, which is never used again."""
        return edits.delete(self._store, number, recorded_in)

    def sites(self) -> Results[site_values.Site]:
        """Every site. A register that can't be read is among the `problems`."""
        return serials.all_sites(self._store)

    def freeze(self, site: int) -> site_values.SiteChange:
        return site_commands.set_frozen(self._store, site, frozen=True)

    def unfreeze(self, site: int) -> site_values.SiteChange:
        return site_commands.set_frozen(self._store, site, frozen=False)

    def upgrade(self) -> tuple[site_values.Site, ...]:
        """Turn registers of arrays into rows, and return the sites that changed."""
        return tuple(site_commands.upgrade(self._store))

    def serials(
        self, *registers: str | os.PathLike[str], skip_missing: bool = False, offline: bool = False
    ) -> Results[site_values.Serial]:
        """Every serial of every site, or of the given paths and URLs.

        A register that can't be read raises or, with `skip_missing`, is among the `problems`.
        `offline` passes over remote ones.
        """
        places = [self._located(os.fspath(place)) for place in registers]
        return serials.all_serials(self._store, places, skip_missing=skip_missing, offline=offline)

    def resolve(
        self, text: Reference, *, site: int | None = None, hex: bool = False
    ) -> site_values.Serial:
        """The serial that a number, a citation, an OID or an older number stands for."""
        return serials.resolve(self._store, text, site, hexadecimal=hex)

    def adopt(
        self,
        *,
        site: int,
        name: str,
        pen: int | str,
        pen_layer: str | None = None,
        hex: bool = False,
        dry_run: bool = False,
    ) -> site_values.SiteChange:
        """Move plain or hexadecimal numbers into a new site, with all that cites or links them."""
        new = site_commands.NewSite(
            self._store, site, name, pen, pen_layer and self._located(pen_layer)
        )
        return adoption.adopt(self._store, new, hexadecimal=hex, dry_run=dry_run)

    def tickets(
        self, number: Reference, *, dry_run: bool = False
    ) -> tuple[phase_tickets.PhaseTicket, ...]:
        """File a ticket for each phase of the Implementation Plan that has none yet."""
        return phase_tickets.file_phases(self._stores, number, dry_run=dry_run)

    def _narrowed(self, rfds: Results[Listed], state: Texts) -> Results[Listed]:
        rfds.problems += self._store.other_folders()
        return in_states(rfds, split_commas(",".join(several(state))))

    def _get(self, number: Reference) -> Rfd:
        return self._store.get(number, developed(self._stores))[0]

    def _located(self, place: str) -> str:
        if "://" in place:
            return place
        return os.path.normpath(os.path.join(self._stores.start, os.path.expanduser(place)))
