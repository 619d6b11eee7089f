"""Reading a repository's RFDs. Changes are in `commands`, and the rules in `check`."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from dibs.core.config import Config
from dibs.core.errors import (
    DuplicateIdError,
    FileError,
    InvalidInputError,
    NotFoundError,
    did_you_mean,
)
from dibs.core.later import Later
from dibs.core.paths import TreePath
from dibs.core.problems import Problem, duplicate_id, unreadable
from dibs.core.text import fold
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.git.home import Home
from dibs.rfds import names, numbers, search
from dibs.rfds.citations import Cited
from dibs.rfds.document import fields, relations, states
from dibs.rfds.document import head as document
from dibs.rfds.layout import Entry, Layout, link_target, parent
from dibs.rfds.places import Places
from dibs.rfds.values import FoundRfd, Link, Results, Rfd

if TYPE_CHECKING:
    from urllib import parse as urls

    from dibs.rfds.register import reading
    from dibs.rfds.register.reading import Register
else:
    urls = Later("urllib.parse")
    reading = Later("dibs.rfds.register.reading")

RENUMBER_HINT = "give the newer one a fresh number: dibs refresh"

Listed = TypeVar("Listed", bound=Rfd)


class RfdStore:
    """Every call looks at the files afresh."""

    def __init__(self, home: Home, config: Config, places: Places) -> None:
        self._places = places
        self.home = home
        self.config = config

    @property
    def readme_lines(self) -> int:
        return int(self.config.rfds.get("readme_lines", 40))

    def layout(self) -> Layout:
        return Layout(self.home, self.config, self._places)

    def in_use(self) -> bool:
        return self.layout().is_in_use

    def citations(self, text: str, layout: Layout | None = None) -> list[Cited]:
        """The citations in `text`, in order. For many texts, take one `layout` and pass it."""
        return (layout or self.layout()).citations(text)

    def citation_url(self, number: str, slug: str | None = None) -> str | None:
        """Where the settings send a citation of another site, if they do and all is known."""
        source = self.config.rfds.get("sources", {}).get(number[:1], {})
        url: str = source.get("url", "") if numbers.is_site_number(number) else ""
        if not url or ("{slug}" in url and not slug):
            return None
        return url.replace("{number}", number).replace("{slug}", urls.quote(slug or "", safe=""))

    def registers(self, layout: Layout, problems: list[Problem] | None = None) -> list[Register]:
        """This repository's registers. One with a fault raises, unless `problems` takes it."""
        found: list[Register] = []
        for path in layout.registers:
            try:
                register = reading.read_register(layout.read(path), path)
                refuse_second_author(found, register)
                found.append(register)
            except FileError as error:
                if problems is None:
                    raise
                problems.append(unreadable(error))
        return sorted(found, key=lambda register: register.site)

    def scan(self, developed: Collection[int] = (), *, brief: bool = False) -> Results[Rfd]:
        """Every RFD that can be read, by number. `developed` are those in development."""
        layout = self.layout()
        results: Results[Rfd] = Results()
        reader = _Reader(layout, self._arcs(layout, results.problems), developed, brief)
        for entry in layout.documents:
            try:
                results.append(Rfd(**reader.values(entry, *layout.read_main(entry))))
            except FileError as error:
                results.problems.append(unreadable(error))
        results.problems += duplicates(layout, layout.entries()) + strays(layout)
        if unregistered := layout.unregistered():
            results.problems.append(unreadable(unregistered))
        return results

    def search(
        self, words: Sequence[str], developed: Collection[int] = (), *, brief: bool = False
    ) -> Results[FoundRfd]:
        layout = self.layout()
        results: Results[FoundRfd] = Results()
        reader = _Reader(layout, self._arcs(layout, results.problems), developed, brief)
        for entry, texts in search.matching(layout, words, results.problems):
            path = layout.main_file(entry)
            try:
                text = texts.pop(path, None) or layout.read_main(entry)[1]
                passage = search.passage([text, *texts.values()], words)
                results.append(FoundRfd(**reader.values(entry, path, text), passage=passage))
            except FileError as error:
                results.problems.append(unreadable(error))
        results.problems = [*dict.fromkeys(results.problems), *strays(layout)]
        return results

    def get(self, reference: int | str, developed: Collection[int] = ()) -> tuple[Rfd, str]:
        """One RFD, and the text of its main file."""
        layout = self.layout()
        return self._one(layout, self.find(layout, reference), developed)

    def at(self, path: TreePath) -> Rfd:
        """The RFD whose main file was just written, even if another has its number."""
        layout = self.layout()
        return self._one(layout, layout.entry_holding(path) or self.find(layout, path), ())[0]

    def _one(self, layout: Layout, entry: Entry, developed: Collection[int]) -> tuple[Rfd, str]:
        path, text = layout.read_main(entry)
        reader = _Reader(layout, self._arcs(layout, []), developed, brief=False)
        return Rfd(**reader.values(entry, path, text)), text

    def other_folders(self) -> list[Problem]:
        """A warning, if documents are in more folders than the one that is read."""
        layout = self.layout()
        if not (rivals := layout.rivals()):
            return []
        message = f"is read, but there are documents in {', '.join(r or '.' for r in rivals)} too"
        hint = 'say which folder is meant, in dibs.toml: [rfds] dir = "FOLDER"'
        return [Problem("several-folders", "warning", layout.folder or ".", None, message, hint)]

    def _arcs(self, layout: Layout, problems: list[Problem]) -> dict[int, str]:
        return {register.site: register.arc for register in self.registers(layout, problems)}

    def find(self, layout: Layout, reference: int | str) -> Entry:
        """The one document that a number, a citation, an OID, a name or a path stands for."""
        entries = layout.entries()
        named = _by_name_or_path(layout, str(reference))
        if named and not named[0].digits:
            return _only(layout, named, "name it by its path")
        if named:
            reference = named[0].digits
        elif not entries and layout.documents:
            nearest = did_you_mean(str(reference)[:200], (entry.id for entry in layout.documents))
            hint = f"did you mean {nearest}?" if nearest else "see their names: dibs rfd list"
            raise NotFoundError(f"there is no {layout.noun} {str(reference)[:200]}", hint)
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
        return _only(layout, found, RENUMBER_HINT)

    def texts(self, layout: Layout) -> Iterator[tuple[Entry, TreePath, str]]:
        return layout.texts()

    def _not_found(self, layout: Layout, digits: str) -> NotFoundError:
        registers = self.registers(layout, [])
        row = next((r.rows[int(digits)] for r in registers if int(digits) in r.rows), None)
        if row and row.state == reading.ALLOCATED:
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
        return NotFoundError(
            f"there is no {layout.noun} {digits}", "see which there are: dibs rfd list"
        )


class _Reader(NamedTuple):
    layout: Layout
    arcs: dict[int, str]
    developed: Collection[int]
    #: Whether to leave out the date, the authors and the links, which take longest to read.
    brief: bool

    def values(self, entry: Entry, path: TreePath, text: str) -> dict[str, Any]:
        """Those of an `Rfd`, from its main file."""
        refuse_conflict_markers(text, path)
        title, state = document.title_and_state(text, entry.digits, entry.slug)
        arc = self.arcs.get(numbers.site_of(entry.number)) if self.arcs else None
        if state and not self.layout.plain:
            state = state.lower()
        values: dict[str, Any] = {
            "number": entry.id,
            "title": title or entry.slug or entry.stem,
            "state": state or ("Draft" if entry.is_draft else None),
            "oid": numbers.urn(arc, entry.number) if arc else None,
            "path": path,
            "in_development": bool(entry.digits) and entry.number in self.developed,
            "noun": self.layout.noun,
            "draft": entry.is_draft,
        }
        if not self.brief:
            date, authors = fields.date_and_authors(text)
            links = tuple(stated_links(self.layout, text, path))
            values.update(date=date or entry.day, authors=authors, links=links)
        return values


def stated_links(layout: Layout, text: str, path: TreePath) -> dict[Link, relations.Stated]:
    """The relations that the document at `path` states, and where."""
    links: dict[Link, relations.Stated] = {}
    for stated in relations.find_relations(text):
        number = (
            _linked(layout, stated.target, path)
            if stated.is_address
            else _named(layout, stated.target)
        )
        if number:
            links.setdefault(Link(stated.relation, number), stated)
    return links


def _linked(layout: Layout, address: str, path: TreePath) -> str | None:
    if entry := layout.linked(address, path):
        return entry.id
    target = link_target(address, path)
    name = (target or address).rpartition("/")[2]
    if target is None:  # a URL, as one that is copied from the repository's own pages
        return (
            entry.id
            if (entry := layout.named(name)) and entry.stem in name and entry.slug
            else None
        )
    gone = names.plain_file(layout.folder, name) if parent(target) == layout.folder else None
    return _named(layout, gone.id) if gone else None


def _named(layout: Layout, written: str) -> str | None:
    cited = re.fullmatch(r"(?i)(adr|rfd|rfc)s?[\s#-]*+(\w++)", written)
    if cited and cited[1].upper() not in layout.citing_words:
        return None
    entry = layout.named(written)
    return entry.id if entry else cited[2] if cited else written


def in_states(rfds: Results[Listed], wanted: Sequence[str]) -> Results[Listed]:
    """Those in any of some states. One that looks mistyped is named among the problems."""
    if not wanted:
        return rfds
    folded = set(map(fold, wanted))
    found = (r for r in rfds if fold(r.state or "") in folded or (r.draft and "draft" in folded))
    results = Results(found, rfds.problems)
    known = {*states.USUAL_STATES, *(rfd.state.lower() for rfd in rfds if rfd.state)}
    for state in wanted:
        if fold(state) not in map(fold, known):
            nearest = did_you_mean(state.lower()[:80], sorted(known))
            hint = f"did you mean {nearest}?" if nearest else "see their states: dibs rfd list"
            message = f"none has the state {state!r:.80}"
            results.problems.append(Problem("unknown-state", "warning", "", None, message, hint))
    return results


def duplicates(layout: Layout, entries: list[Entry]) -> list[Problem]:
    by_number: dict[int, list[Entry]] = {}
    for entry in entries:
        by_number.setdefault(int(entry.digits), []).append(entry)
    return [
        duplicate_id(
            layout.label(same[0]), layout.noun, [*map(layout.main_file, same)], RENUMBER_HINT
        )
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


def _by_name_or_path(layout: Layout, typed: str) -> list[Entry]:
    parts = typed.replace(os.sep, "/").rstrip("/").split("/")
    if len(parts) == 1:
        return layout.all_named(typed)
    tail = "/" + "/".join(parts[-2:])
    exact = [entry for entry in layout.documents if f"/{entry.path}".endswith(tail)]
    return exact or [e for e in layout.documents if e.path.rpartition("/")[2] in parts[-2:]]


def _only(layout: Layout, found: list[Entry], hint: str) -> Entry:
    if len(found) > 1:
        message = f"{layout.label(found[0])} names {len(found)} documents"
        raise DuplicateIdError(message, hint, [entry.path for entry in found])
    return found[0]
