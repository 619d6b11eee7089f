"""The next number: one above the highest that this clone has seen anywhere. Hold the lock."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from dibs.core import files
from dibs.core.errors import DibsError, FileError, InvalidInputError, shell_word
from dibs.core.text import decode
from dibs.git.home import Home, path_key
from dibs.rfds import numbers
from dibs.rfds.layout import Layout
from dibs.rfds.register.reading import Register
from dibs.rfds.sites.sources import Sources, source_settings
from dibs.rfds.store import RfdStore

_ISSUED = "issued-rfds"


class Numbering:
    """One site's numbers or, with no `register`, those of a plain folder.

    A number that `command` was issued in this worktree is offered to it again until it calls
    `finish`, so that a run that is cut short leaves no gap.
    """

    def __init__(
        self, home: Home, layout: Layout, register: Register | None, command: str = ""
    ) -> None:
        self._attempt = _attempt(home, command) if command else ""
        self._home = home
        self._layout = layout
        self.register = register
        self._key = register.arc if register else f"{layout.folder}/"

    def written(self, number: int) -> str:
        if self.register:
            return str(number)
        return str(number).zfill(self._layout.width(self._layout.entries()))

    def has_room_for(self, number: int) -> bool:
        return not self.register or number in numbers.numbers_of(self.register.site)

    def next(self, also_taken: Iterable[int] = ()) -> int:
        """The number to use. It is past the site's end if the site is full."""
        first = numbers.numbers_of(self.register.site)[0] if self.register else 1
        known = [*self.taken_here(), *filter(self.has_room_for, also_taken), first - 1]
        registers, names, trees = self._elsewhere()
        known += self._numbers_in(names)
        known += (self._highest_in_tree(tree) for tree in trees)
        return self._highest_in_registers(registers, max(known)) + 1

    def taken_here(self) -> set[int]:
        """What this worktree holds, and what any worktree of the clone has been given."""
        log = self._home.read_log(_ISSUED)
        finished = log.rfind(f"\n{self._attempt}")
        # Each line is the number, perhaps the attempt that it went to, and the numbering's key.
        lines = re.finditer(rf"(?m)^([0-9]{{1,9}})(:\w++)? {re.escape(self._key)}$", log)
        issued = {int(m[1]) for m in lines if m[2] != self._attempt or m.start() < finished}
        names = self._layout.names_in(self._layout.folder)
        others = self.register.rows if self.register else self._layout.shelved_numbers
        return {*issued, *self._numbers_in(names), *others}

    def issue(self, number: int) -> None:
        files.append_line(self._home.state_path(_ISSUED), f"{number}{self._attempt} {self._key}")

    def _numbers_in(self, names: Iterable[str]) -> list[int]:
        if not self.register:
            return [n for name in names if (n := self._layout.number_taken_by(name))]
        digits = (parts[0] for name in names if (parts := numbers.split_name(name)))
        return [int(d) for d in digits if numbers.is_decimal(d) and self.has_room_for(int(d))]

    def _elsewhere(self) -> tuple[list[bytes], set[str], list[bytes]]:
        """Other versions of the register, other worktrees' file names, and branches' folders."""
        registers: list[bytes] = []
        names: set[str] = set()
        folder = self._layout.folder
        for root in self._home.other_worktrees():
            with suppress(FileError):
                names.update(files.names_in(os.path.join(root, folder)))
                if self.register:
                    registers.append(files.read_state(os.path.join(root, self.register.path)))
        if not self._home.in_git:
            return registers, names, []
        git = self._home.git
        commits = set(git.branches().values())
        trees = [f"{commit}:{folder}" for commit in commits]
        blobs = [f"{commit}:{self.register.path}" for commit in commits if self.register]
        found = git.objects([*trees, *blobs])
        registers += (found[name] for name in blobs if name in found)
        return registers, names, [found[name] for name in trees if name in found]

    def _highest_in_tree(self, tree: bytes) -> int:
        """`tree` is git's own form of a folder: entries of mode, space, name, NUL and hash."""
        if not self.register:
            names = re.findall(rb"(?:1[02]0[0-7]{3}|40000) ([^\0]*+)\0", tree)
            return max(self._numbers_in(map(os.fsdecode, names)), default=0)
        # The entries are sorted, and a site's numbers have one width, so the last is the highest.
        end = len(tree)
        while (end := tree.rfind(b"40000 %d" % self.register.site, 0, end)) >= 0:
            name = os.fsdecode(tree[end + 6 : tree.find(b"\0", end)])
            if found := self._numbers_in([name]):
                return found[0]
        return 0

    def _highest_in_registers(self, versions: list[bytes], highest: int) -> int:
        """Parsing every branch's register would be slow, so a search picks those worth it."""
        if not self.register:
            return highest
        own, site = self.register.text.encode(), self.register.site
        serial = re.compile(rb"%d(?<![^S\[,\s]%d)[0-9]{3}(?![0-9])" % (site, site))
        bounds = [
            (int(max(serial.findall(data, *_differing_part(data, own)), default=0)), n)
            for n, data in enumerate(versions)
        ]
        for bound, n in sorted(bounds, reverse=True):
            if bound <= highest:
                break
            try:
                rows = Register(decode(versions[n], ""), "").rows
                highest = max([highest, *filter(self.has_room_for, rows)])
            except FileError:  # as in the middle of a merge; a gap does less harm than a clash
                highest = bound
        return highest


def next_number(store: RfdStore, numbering: Numbering, also_taken: Iterable[int] = ()) -> int:
    number = numbering.next(also_taken)
    if numbering.register and not numbering.has_room_for(number):
        raise _full_site_error(store, numbering.register)
    return number


def _full_site_error(store: RfdStore, register: Register) -> DibsError:
    layout = store.layout()
    sources = Sources(store, offline=True).gather(layout, store.registers(layout, []))
    used = {register.site, *sources.registers, *source_settings(store)}
    if sources.pen:
        used |= {*sources.pen.sites, *sources.pen.reserved}
    message = f"site {register.site} is full: {numbers.numbers_of(register.site)[-1]} is issued"
    free = [site for site in numbers.SITES if site not in used]
    if not free:
        return InvalidInputError(message, "all nine digits are in use: see dibs rfd sites")
    pen = register.arc.removeprefix(f"{numbers.ENTERPRISES}.").partition(".")[0]
    name = shell_word(f"{register.name}-{free[0]}")
    return InvalidInputError(
        message,
        f"site {free[0]} is free: dibs rfd init --site {free[0]} --name {name} --pen {pen}",
    )


def finish(home: Home, command: str) -> None:
    """Note that a command has made its document, so that its next run needs a new number."""
    with suppress(FileError):  # the document is there to hold its number
        files.append_line(home.state_path(_ISSUED), _attempt(home, command))


def _attempt(home: Home, command: str) -> str:
    return f":{path_key(f'{home.root} {command}')}"


def _differing_part(data: bytes, known: bytes) -> tuple[int, int]:
    """A span of `data` outside of which it is the same as `known`, with room for a number."""
    step, view = 2048, memoryview(known)
    start = tail = 0
    shorter = min(len(data), len(known))
    while start + step < shorter and data.startswith(view[start : start + step], start):
        start += step
    while start + tail + step < shorter and data.startswith(
        view[len(known) - tail - step : len(known) - tail], len(data) - tail - step
    ):
        tail += step
    return max(start - 8, 0), len(data) - tail + 8
