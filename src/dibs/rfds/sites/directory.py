"""Keeps the composing layer true as sites open and freeze, wherever that layer is."""

import os
import re
import tomllib

from dibs.core import files
from dibs.core.errors import FileError, InvalidInputError, StaleVersionError
from dibs.core.paths import is_inside, relative
from dibs.core.text import decode, encode_like
from dibs.formats.usda.tokens import quote
from dibs.git.home import Home
from dibs.model.plan import Plan
from dibs.rfds import numbers, planning
from dibs.rfds.layout import Layout, join
from dibs.rfds.register.reading import FROZEN_KEY, Register
from dibs.rfds.sites import fetch
from dibs.rfds.sites.fetch import Location
from dibs.rfds.sites.pen import PenLayer, SiteRow, new_pen_layer
from dibs.rfds.sites.sources import (
    Sources,
    main_worktree,
    pen_layer_location,
    read_pen_layer,
    source_settings,
)
from dibs.rfds.store import RfdStore


class Directory:
    """A remote layer is read at once, so that the lock is never held across the network."""

    def __init__(self, store: RfdStore, chosen: str | None, *, offline: bool = False) -> None:
        self._store = store
        self._root = store.home.root
        self._usual = pen_layer_location(store, store.layout())
        if chosen and not fetch.is_url(chosen):
            chosen = os.path.realpath(os.path.join(self._root, os.path.expanduser(chosen)))
        self._location = chosen or self._usual
        self._remote = None
        if self._location and fetch.is_url(self._location) and not offline:
            self._remote = self._read(self._location)

    def add_site(
        self, plan: Plan, layout: Layout, register: Register, own: list[Register], pen: str
    ) -> list[str]:
        """Plan the site's row, and return what the user must know."""
        location, notes = self._location, []
        if location:
            layer = self._remote or self._read(location)
        else:
            name = f"pen-{pen.rpartition('.')[2]}.usda"
            location = layout.absolute(join(layout.top, name))
            layer = PenLayer(new_pen_layer(pen), name)
            for other in own:
                layer = PenLayer(self._with_site(layer, location, other), name)
            notes.append(
                f"{name} is now the one list of this PEN's sites: every further repository must "
                "name it with --pen-layer, or two of them may take one digit"
            )
        self._refuse_used_digit(layer, layout, register, own, pen)
        if self._location != self._usual:
            notes += self._remember(plan, layout, location)
        if self._remote:
            plan.report["to_do"] = [
                f"In {layer.path}, add this row to `sites`: {quote(str(self._row(register)))}",
                f"Once {register.path} is pushed, add its address to `subLayers` there.",
            ]
            return notes
        text = self._with_site(layer, location, register)
        return notes + self._write(plan, location, layer, text)

    def set_frozen(self, plan: Plan, register: Register) -> list[str]:
        if not self._location:
            return []
        if fetch.is_url(self._location) or not os.path.exists(self._location):
            change = "ends" if register.frozen else "no longer ends"
            name = fetch.shown(self._location, self._root)
            row = f"site {register.site}'s row"
            plan.report["to_do"] = [f"In {name}, see that {row} {change} in `{FROZEN_KEY}`."]
            return []
        layer = self._read(self._location)
        text = layer.with_frozen(register.site, register.frozen)
        return [] if text == layer.text else self._write(plan, self._location, layer, text)

    def finish(self, plan: Plan) -> None:
        """Let the settings in memory follow those that the plan wrote."""
        if setting := plan.report.get("pen_layer"):
            self._store.config.rfds = {**self._store.config.rfds, "pen_layer": setting}

    def _read(self, location: Location) -> PenLayer:
        try:
            return read_pen_layer(location, self._root)
        except FileError as error:
            if error.code == fetch.MISSING:
                error.hint = "name the layer that lists your sites: --pen-layer PATH_OR_URL"
            raise

    def _row(self, register: Register) -> SiteRow:
        repository = os.path.basename(main_worktree(self._store.home)) or "repository"
        return SiteRow(register.site, register.name, repository, register.arc, register.frozen)

    def _with_site(self, layer: PenLayer, location: Location, register: Register) -> str:
        path = relative(self._lasting(register.path, location), os.path.dirname(location))
        return layer.with_site(self._row(register), path if path[0] == "." else f"./{path}")

    def _lasting(self, path: str, layer: str) -> str:
        """Where `path` is to a layer. Seen from outside, a further worktree will soon be gone."""
        is_own = is_inside(layer, self._root)
        return os.path.join(self._root if is_own else main_worktree(self._store.home), path)

    def _refuse_used_digit(
        self, layer: PenLayer, layout: Layout, register: Register, own: list[Register], pen: str
    ) -> None:
        if layer.pen not in ("", pen, pen.rpartition(".")[2]):
            raise InvalidInputError(
                f"{layer.path} lists the sites of {layer.pen}, not of {pen}",
                f"use its number: --pen {layer.pen.rpartition('.')[2]}",
            )
        sources = Sources(self._store, offline=True).gather(layout, own, self._location)
        owners = {site: other.name for site, other in sources.registers.items()}
        owners |= dict.fromkeys(source_settings(self._store), "a source")
        # Its very own row is no rival: a run that was cut short leaves one, and so may a person.
        own_row = str(self._row(register))
        owners |= {site: row.owner for site, row in layer.sites.items() if str(row) != own_row}
        if register.site in owners or register.site in layer.reserved:
            free = [n for n in numbers.SITES if n not in owners and n not in layer.reserved]
            how = "reserved" if register.site in layer.reserved else "taken"
            owner = f" by {owners[register.site]}" if register.site in owners else ""
            raise InvalidInputError(
                f"site {register.site} is {how}{owner} in {layer.path}",
                f"use a free digit: --site {free[0]}" if free else "see them all: dibs rfd sites",
            )

    def _write(self, plan: Plan, location: Location, layer: PenLayer, text: str) -> list[str]:
        if is_inside(location, self._root):
            path = relative(location, self._root)
            if plan.read(path) is not None:
                _refuse_changed(layer, planning.read_clean(plan, path))
            planning.write_clean(plan, path, text)
            return []
        # A plan can't reach another repository. Its layer goes first, since that takes the digit.
        if not plan.report.get("dry_run"):
            with Home(os.path.dirname(location)).lock():
                original = files.read(location)
                _refuse_changed(layer, decode(original, layer.path))
                files.replace(location, encode_like(original, text), seen=original)
        return [f"{layer.path} has changed too: commit it where it lives"]

    def _remember(self, plan: Plan, layout: Layout, location: Location) -> list[str]:
        """Plan `pen_layer` in the settings, so that later commands find the same layer."""
        folder = self._lasting(layout.top, location)
        setting = location if fetch.is_url(location) else relative(location, folder)
        line = f"pen_layer = {quote(setting)}"
        path, table = join(layout.top, "dibs.toml"), "rfds"
        project = join(layout.top, "pyproject.toml")
        if not layout.exists(path) and "tool.dibs" in (plan.read(project) or ""):
            path, table = project, "tool.dibs.rfds"
        text = planning.read_clean(plan, path)
        if header := re.search(rf"(?m)^\[{re.escape(table)}\].*\n", text):
            text = f"{text[: header.end()]}{line}\n{text[header.end() :]}"
        else:
            text += "\n" * bool(text) + f"[{table}]\n{line}\n"
        if fetch.shown(location, self._root) != location and fetch.is_url(location):
            return [f"set pen_layer under [{table}] in {path}: this address may hold a secret"]
        try:
            tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            return [f"set this under [{table}] in {path}: {line}"]
        planning.write_clean(plan, path, text)
        plan.report["pen_layer"] = setting
        return []


def _refuse_changed(layer: PenLayer, text_now: str) -> None:
    if text_now != layer.text:
        raise StaleVersionError(f"{layer.path} has just changed", "run this again")
