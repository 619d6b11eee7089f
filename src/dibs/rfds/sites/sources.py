"""The registers of all sites: this repository's own, then `sources`, then the `subLayers`."""

import os
from collections.abc import Sequence

from dibs.core.errors import FileError, InvalidInputError
from dibs.core.paths import DiskPath, is_inside
from dibs.core.problems import Problem
from dibs.git.home import Home
from dibs.rfds import numbers
from dibs.rfds.layout import Layout, join
from dibs.rfds.register.reading import Register, read_register
from dibs.rfds.sites import fetch
from dibs.rfds.sites.fetch import Location
from dibs.rfds.sites.pen import PenLayer, is_pen_layer_name
from dibs.rfds.store import RfdStore, refuse_second_author


def located(store: RfdStore, setting: str) -> Location:
    return setting if fetch.is_url(setting) else _nearby(store.home, store.config.path(setting))


def main_worktree(home: Home) -> str:
    """The folder that a clone was made as: paths between repositories start and end there."""
    common = home.common_dir
    return os.path.dirname(common) if os.path.basename(common) == ".git" else home.root


def _nearby(home: Home, location: Location) -> str:
    """A further worktree may lie anywhere, so `../handbook` is also tried from the main one."""
    if fetch.is_url(location) or is_inside(location, home.root) or os.path.exists(location):
        return location
    other = os.path.normpath(os.path.join(main_worktree(home), fetch.shown(location, home.root)))
    return other if os.path.exists(other) else location


def source_settings(store: RfdStore) -> dict[int, dict[str, str]]:
    """What the settings say of each other site."""
    sources = store.config.rfds.get("sources", {})
    for digit in sources.keys() - map(str, numbers.SITES):
        raise InvalidInputError(
            f"the settings have [rfds.sources.{digit}], but a site is one digit from 1 to 9",
            "name it by the site's digit, as in [rfds.sources.3]",
        )
    return {int(digit): source for digit, source in sources.items()}


def pen_layer_location(store: RfdStore, layout: Layout) -> Location | None:
    if chosen := store.config.rfds.get("pen_layer"):
        return located(store, chosen)
    for folder in layout.register_folders:
        for name in filter(is_pen_layer_name, layout.names_in(folder)):
            return os.path.normpath(layout.absolute(join(folder, name)))
    return None


def read_pen_layer(location: Location, root: DiskPath) -> PenLayer:
    name = fetch.shown(location, root)
    return PenLayer(fetch.read_layer(location, name), name)


def as_warning(error: FileError) -> Problem:
    return Problem(error.code, "warning", error.path, error.line, error.cause, error.hint)


class Sources:
    """What could be read, and what couldn't. If `offline`, remote layers are passed over."""

    def __init__(self, store: RfdStore, *, offline: bool = False) -> None:
        self._store = store
        self._offline = offline
        self._seen: set[str] = set()
        #: This repository's registers that can't be read, as in a conflict. The caller says so.
        self._broken: set[str] = set()
        self.registers: dict[int, Register] = {}
        self.pen: PenLayer | None = None
        #: Why layers could not be read.
        self.failures: list[FileError] = []
        #: Sites that may have serials which are not in `registers`.
        self.unread: set[int] = set()

    def gather(
        self, layout: Layout, own: Sequence[Register], pen_layer: str | None = None
    ) -> "Sources":
        self.registers = {register.site: register for register in own}
        here = {path: os.path.realpath(layout.absolute(path)) for path in layout.registers}
        self._seen = set(here.values())
        self._broken = self._seen - {here.get(register.path) for register in own}
        for site, source in source_settings(self._store).items():
            if site in self.registers:
                continue
            if "register" in source:
                self._add_source(site, located(self._store, source["register"]))
            elif self._offline:
                self.unread.add(site)
        if location := pen_layer or pen_layer_location(self._store, layout):
            self._add_pen_layer(location)
        self.unread -= self.registers.keys()
        return self

    def gather_from(self, locations: Sequence[str]) -> "Sources":
        """Only these registers, and those that these composing layers name."""
        locations = [
            place if fetch.is_url(place) else os.path.abspath(place) for place in locations
        ]
        for location in sorted(locations, key=_names_pen_layer):
            if _names_pen_layer(location):
                self._add_pen_layer(location)
            elif register := self._read(location, self.failures):
                refuse_second_author(self.registers.values(), register)
                self.registers[register.site] = register
        return self

    def is_frozen(self, site: int) -> bool:
        row, register = self.pen and self.pen.sites.get(site), self.registers.get(site)
        return bool((row and row.frozen) or (register and register.frozen))

    def _add_source(self, site: int, location: Location) -> None:
        register = self._read(location, self.failures)
        if register is None:
            self.unread.add(site)
        elif register.site == site:
            self.registers[site] = register
        else:
            raise FileError(
                register.path,
                f"is site {register.site}'s register, but the settings have it as site {site}'s",
                f"correct `register` under [rfds.sources.{site}]",
                code="duplicate-site",
            )

    def _add_pen_layer(self, location: Location) -> None:
        pen = None
        if not self._passes_over(location):
            try:
                pen = self.pen = read_pen_layer(location, self._store.home.root)
            except FileError as error:
                self.failures.append(error)
        if pen is None:
            self.unread.update(numbers.SITES)
            return
        listed = pen.sites.keys() - pen.reserved
        # A sublayer doesn't say whose it is, so it can be done without only if every site is known.
        one_each = len(pen.sublayers) <= len(listed)
        home = self._store.home
        places = [_nearby(home, fetch.beside(location, sublayer)) for sublayer in pen.sublayers]
        named = {fetch.shown(place, home.root) for place in places}
        preferred = {site: r for site, r in self.registers.items() if r.path not in named}
        failures: list[FileError] = []
        for place in sorted(places, key=fetch.is_url):
            if one_each and fetch.is_url(place) and listed <= self.registers.keys() | self.unread:
                break
            if register := self._read(place, failures):
                self._add_sublayer(register, preferred)
        wanted = listed - self.registers.keys() - self.unread
        passed_over = any(map(self._passes_over, places))
        if wanted or not one_each:
            self.failures += failures
        if wanted and not failures and not passed_over:
            cause = f"lists site {min(wanted)}, but none of its subLayers is that site's register"
            hint = f"add it to subLayers, or set `register` under [rfds.sources.{min(wanted)}]"
            self.failures.append(FileError(pen.path, cause, hint, code=fetch.MISSING))
        unlisted = not one_each and (failures or passed_over)
        self.unread.update(set(numbers.SITES) - pen.reserved if unlisted else wanted)

    def _add_sublayer(self, register: Register, preferred: dict[int, Register]) -> None:
        nearer = preferred.pop(register.site, None)
        # The layer may lead to another checkout of a register that has been read already.
        if not (nearer and (nearer.name, nearer.arc) == (register.name, register.arc)):
            refuse_second_author(self.registers.values(), register)
            self.registers[register.site] = register

    def _passes_over(self, location: Location) -> bool:
        if fetch.is_url(location):
            return self._offline
        return "\0" not in location and os.path.realpath(location) in self._broken

    def _read(self, location: Location, failures: list[FileError]) -> Register | None:
        key = location if fetch.is_url(location) or "\0" in location else os.path.realpath(location)
        if key in self._seen or self._passes_over(location):
            return None
        self._seen.add(key)
        name = fetch.shown(location, self._store.home.root)
        try:
            return read_register(fetch.read_layer(location, name), name)
        except FileError as error:
            failures.append(error)
            return None


def _names_pen_layer(location: Location) -> bool:
    return is_pen_layer_name(os.path.basename(location.partition("?")[0]))
