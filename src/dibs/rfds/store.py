"""Reading a repository's RFDs. Changes are in `commands`, and the rules in `check`."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from urllib.parse import quote

from dibs.core.config import Config
from dibs.core.errors import DuplicateIdError, FileError, InvalidInputError, NotFoundError
from dibs.core.paths import TreePath
from dibs.core.problems import Problem, duplicate_id, unreadable
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.git.home import Home
from dibs.rfds import numbers
from dibs.rfds.document import fields, relations
from dibs.rfds.document import head as document
from dibs.rfds.document.citations import Cited, find_citations
from dibs.rfds.layout import Entry, Layout
from dibs.rfds.register.reading import ALLOCATED, Register, read_register
from dibs.rfds.values import Link, Results, Rfd

RENUMBER_HINT = "give the newer one a fresh number: dibs refresh"


class RfdStore:
    """Every call looks at the files afresh."""

    def __init__(self, home: Home, config: Config) -> None:
        self.home = home
        self.config = config

    @property
    def readme_lines(self) -> int:
        return int(self.config.rfds.get("readme_lines", 40))

    def layout(self) -> Layout:
        return Layout(self.home, self.config)

    def in_use(self) -> bool:
        layout = self.layout()
        return not layout.plain or os.path.isdir(layout.absolute(layout.folder))

    def citations(self, text: str, layout: Layout | None = None) -> list[Cited]:
        """The citations in `text`, in order. For many texts, take one `layout` and pass it."""
        found = find_citations(text, adr=(layout or self.layout()).cites_adrs)
        return sorted(found, key=lambda cited: cited.start)

    def citation_url(self, number: str, slug: str | None = None) -> str | None:
        """Where the settings send a citation of another site, if they do and all is known."""
        source = self.config.rfds.get("sources", {}).get(number[:1], {})
        url: str = source.get("url", "") if numbers.is_site_number(number) else ""
        if not url or ("{slug}" in url and not slug):
            return None
        return url.replace("{number}", number).replace("{slug}", quote(slug or "", safe=""))

    def registers(self, layout: Layout, problems: list[Problem] | None = None) -> list[Register]:
        """This repository's registers. One with a fault raises, unless `problems` takes it."""
        found: list[Register] = []
        for path in layout.registers:
            try:
                register = read_register(layout.read(path), path)
                refuse_second_author(found, register)
                found.append(register)
            except FileError as error:
                if problems is None:
                    raise
                problems.append(unreadable(error))
        return sorted(found, key=lambda register: register.site)

    def scan(self, developed: Collection[int] = ()) -> Results[Rfd]:
        """Every RFD that can be read, by number. `developed` are those in development."""
        layout = self.layout()
        results: Results[Rfd] = Results()
        arcs = {found.site: found.arc for found in self.registers(layout, results.problems)}
        entries = layout.entries()
        for entry in entries:
            try:
                results.append(describe(layout, entry, arcs, developed)[0])
            except FileError as error:
                results.problems.append(unreadable(error))
        results.problems += duplicates(layout, entries) + strays(layout)
        if not entries and (unregistered := layout.unregistered()):
            results.problems.append(unreadable(unregistered))
        return results

    def get(self, reference: int | str, developed: Collection[int] = ()) -> tuple[Rfd, str]:
        """One RFD, and the text of its main file."""
        layout = self.layout()
        arcs = {register.site: register.arc for register in self.registers(layout, [])}
        return describe(layout, self.find(layout, reference), arcs, developed)

    def at(self, path: TreePath) -> Rfd:
        """The RFD whose main file was just written, even if another has its number."""
        layout = self.layout()
        arcs = {register.site: register.arc for register in self.registers(layout, [])}
        entry = next(e for e in layout.entries() if e.path in (path, path.rpartition("/")[0]))
        return describe(layout, entry, arcs, ())[0]

    def find(self, layout: Layout, reference: int | str) -> Entry:
        """The one document that a number, a citation, an OID or a path names."""
        entries = layout.entries()
        if named := _entry_at(entries, str(reference)):
            reference = named.digits
        arc, digits = numbers.split_reference(reference)
        if not numbers.is_decimal(digits):
            raise InvalidInputError(
                f"{digits} is not a decimal number",
                f"if it is an older, hexadecimal one: dibs rfd resolve --hex {digits}",
            )
        found = [entry for entry in entries if entry.number == int(digits)]
        if arc and arc not in [register.arc for register in self.registers(layout)]:
            raise NotFoundError(
                f"{arc} is not the arc of a site in this repository",
                f"look it up among all sites: dibs rfd resolve {arc}.{digits}",
            )
        if not found:
            raise self._not_found(layout, digits)
        if len(found) > 1:
            message = f"RFD {found[0].digits} names {len(found)} documents"
            raise DuplicateIdError(message, RENUMBER_HINT, [entry.path for entry in found])
        return found[0]

    def texts(self, layout: Layout) -> Iterator[tuple[Entry, TreePath, str]]:
        """Every Markdown file of every RFD that can be read: its entry, path and text."""
        for entry in layout.entries():
            inside = [f"{entry.path}/{name}" for name in layout.markdown_in(entry)]
            for path in [entry.path] if layout.plain else inside:
                try:
                    yield entry, path, layout.read(path)
                except (FileError, FileNotFoundError):
                    continue

    def _not_found(self, layout: Layout, digits: str) -> NotFoundError:
        registers = self.registers(layout, [])
        row = next((r.rows[int(digits)] for r in registers if int(digits) in r.rows), None)
        if row and row.state == ALLOCATED:
            return NotFoundError(f"RFD {digits} has a row but no folder", "see why: dibs check")
        if row and row.recorded_in:
            message = f"RFD {digits} was deleted, and RFD {row.recorded_in} records why"
            return NotFoundError(message, f"read that one: dibs rfd show {row.recorded_in}")
        if row:
            hint = f"see its row: dibs rfd resolve {digits}"
            return NotFoundError(f"RFD {digits} is {row.state}, and has no document", hint)
        if registers and digits[0] not in [str(register.site) for register in registers]:
            hint = f"look it up among all sites: dibs rfd resolve {digits}"
            return NotFoundError(f"there is no RFD {digits} in this repository", hint)
        return NotFoundError(f"there is no RFD {digits}", "see which there are: dibs rfd list")


def describe(
    layout: Layout, entry: Entry, arcs: dict[int, str], developed: Collection[int]
) -> tuple[Rfd, str]:
    path, text = layout.read_main(entry)
    refuse_conflict_markers(text, path)
    title, state = document.title_and_state(text, entry.digits)
    number = int(entry.digits)
    arc = arcs.get(numbers.site_of(number))
    if state and not layout.plain:
        state = state.lower()
    oid = numbers.urn(arc, number) if arc else None
    written = (
        {int(other.digits): other.digits for other in layout.entries()}
        if (stated := relations.find_relations(text))
        else {}
    )
    found = ((s.relation, re.search(r"[0-9]+", s.target.removeprefix("../"))) for s in stated)
    links = (Link(relation, written.get(int(n[0]), n[0])) for relation, n in found if n)
    rfd = Rfd(
        entry.digits,
        title or entry.slug,
        state,
        oid,
        path,
        number in developed,
        date=fields.date_of(text),
        authors=fields.authors_of(text),
        links=tuple(dict.fromkeys(links)),
        noun=layout.noun,
    )
    return rfd, text


def duplicates(layout: Layout, entries: list[Entry]) -> list[Problem]:
    by_number: dict[int, list[Entry]] = {}
    for entry in entries:
        by_number.setdefault(int(entry.digits), []).append(entry)
    return [
        duplicate_id(f"RFD {same[0].digits}", "RFD", [*map(layout.main_file, same)], RENUMBER_HINT)
        for same in by_number.values()
        if len(same) > 1
    ]


def strays(layout: Layout) -> list[Problem]:
    message = "is not listed, since it isn't named NNN-slug.md; its number stays taken"
    hint = "to have it listed, rename it: digits, a hyphen, any words, and .md"
    return [Problem("bad-number", "warning", path, None, message, hint) for path in layout.strays()]


def own_register(registers: list[Register], site: int | str) -> Register:
    digit = numbers.typed_site(site)
    for register in registers:
        if register.site == digit:
            return register
    message = f"this repository has no register for site {digit}"
    raise InvalidInputError(message, "see where each site is: dibs rfd sites")


def refuse_second_author(registers: Iterable[Register], register: Register) -> None:
    for other in registers:
        if other.site == register.site:
            shared = min(other.rows.keys() & register.rows.keys(), default=None)
            what = f"the serial {shared}" if shared else f"site {other.site} ({other.arc})"
            raise FileError(
                register.path,
                f"authors {what}, and so does {other.path}",
                "a site has one register: keep one, and give the other a free digit",
                code="duplicate-site",
            )


def _entry_at(entries: list[Entry], typed: str) -> Entry | None:
    if "-" not in typed:
        return None
    names = typed.replace(os.sep, "/").rstrip("/").split("/")[-2:]
    return next((entry for entry in entries if entry.path.rpartition("/")[2] in names), None)
