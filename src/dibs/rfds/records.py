"""RFDs as `check`, `refresh` and the merge driver see them: the `RecordKind` protocol."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from dibs.core.errors import FileError, InvalidInputError
from dibs.core.later import Later
from dibs.core.text import decode
from dibs.formats.citations import Citation
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.formats.line_merge import merge_lines
from dibs.formats.links import target_after
from dibs.git.command import glob_escape
from dibs.git.home import Home
from dibs.model.plan import Plan
from dibs.model.records import Gist, Merged, Renumbering, Sides
from dibs.rfds import citations, names, numbers, planning
from dibs.rfds.citations import Cited
from dibs.rfds.document import fields, relinking, templates
from dibs.rfds.document import head as document
from dibs.rfds.layout import DETAILS, MAIN_NAMES, Entry, join, parent
from dibs.rfds.register.reading import Register
from dibs.rfds.store import RfdStore
from dibs.rfds.tree import is_register_name

if TYPE_CHECKING:
    from dibs.rfds.check import history
    from dibs.rfds.commands import allocation, edits
    from dibs.rfds.document import plain_style
    from dibs.rfds.register import merge as register_merge
    from dibs.rfds.register import reindex
else:
    history = Later("dibs.rfds.check.history")
    allocation = Later("dibs.rfds.commands.allocation")
    edits = Later("dibs.rfds.commands.edits")
    plain_style = Later("dibs.rfds.document.plain_style")
    register_merge = Later("dibs.rfds.register.merge")
    reindex = Later("dibs.rfds.register.reindex")

_HEAD_LINE = r"(?i)#|[-*+ ]*+(?:state|status|date|authors?)[*]*+:"


class RfdRecords:
    id_in_text = False
    id_only_in_name = False

    def __init__(self, store: RfdStore) -> None:
        self._store = store
        self._layout = store.layout()
        self._given: set[int] = set()

    @property
    def noun(self) -> str:
        return self._layout.noun

    @property
    def home(self) -> Home:
        return self._store.home

    @property
    def folder(self) -> str:
        return self._layout.folder

    def holds(self, path: str) -> bool:
        return self._entry(path) is not None

    def record_id(self, path: str, text: str) -> str | None:
        entry = self._entry(path)
        return self._id(entry.number) if entry else None

    def folder_of(self, path: str) -> str | None:
        prefix = join(self.folder, "")
        name, _, inside = path.removeprefix(prefix).partition("/")
        if not inside or not path.startswith(prefix):
            return None
        return prefix + name if self.holds(f"{prefix}{name}/{MAIN_NAMES[0]}") else None

    def stated_id(self, text: str) -> str | None:
        heading = document.find_heading(text)
        digits = heading.number.of(text) if heading else ""
        return self._id(int(digits)) if numbers.is_decimal(digits) else None

    def slug(self, path: str, text: str) -> str:
        entry = self._entry(path)
        return entry.slug if entry else ""

    def gist(self, path: str, text: str) -> Gist:
        entry = self._entry(path)
        digits = entry.digits if entry else ""
        title, state = document.title_and_state(text, digits, entry.slug if entry else "")
        date = fields.written(text, "date")
        # What every new document starts with would make any two of one title look alike.
        lines = (line.strip() for line in document.body_of(text, digits).split("\n"))
        own = [
            line
            for line in lines
            if line not in self._boilerplate and line != state and not re.match(_HEAD_LINE, line)
        ]
        title = title or (entry.slug if entry else "")
        return Gist(title, "\n".join(own).strip(), date, state or "")

    def working_records(self) -> dict[str, list[str]]:
        layout = self._store.layout()
        found: dict[str, list[str]] = {}
        for entry in layout.entries():
            if layout.exists(path := layout.main_file(entry)):
                found.setdefault(self._id(entry.number), []).append(path)
        return found

    def renumber(
        self, plan: Plan, path: str, taken: Collection[str], *, dry_run: bool, to: str | None = None
    ) -> Renumbering:
        layout, old = self._layout, self._required_entry(path)
        _refuse_two_in_one(plan, path)
        register = None if layout.plain else self._register(plan, old)
        sequence = allocation.Numbering(self.home, layout, register)
        ids = (_digits(name) for name in taken)
        others = {int(digits) for digits in ids if numbers.is_decimal(digits)}
        given = to and int(_digits(to))
        number = given or allocation.next_number(self._store, sequence, others | self._given)
        self._given.add(number)
        if not (dry_run or to):
            sequence.issue(number)
        digits = sequence.written(number)
        name = old.path.rpartition("/")[2].replace(old.digits, digits, 1)
        new = old._replace(digits=digits, path=join(layout.folder, name))
        for headed in [path] if old.is_file else [path, join(old.path, DETAILS)]:
            planning.edit(plan, headed, lambda text: document.with_number(text, old.digits, digits))
        edits.move(plan, layout, old, new)
        return Renumbering(self._id(old.number), self._id(number), path, plan.final_path(path))

    def reindex(self, plan: Plan, change: Renumbering, is_ours: bool, shared: str | None) -> None:
        if self._layout.plain:
            return
        old, new = self._required_entry(change.path), self._required_entry(change.new_path)
        rivals = (e for e in self._layout.entries() if e.number == old.number and e != old)
        staying = (e for e in rivals if self._stays(plan, self._layout.main_file(e)))
        register = self._register(plan, old)
        # An RFD that has been united with its landed copy has a row already.
        is_listed = (row := register.rows.get(new.number)) and row.slug == new.slug
        register = reindex.renumbered(register, old, new.number, next(staying, None))
        if is_listed:
            register = reindex.with_slug(register, new)
        if is_ours or shared:
            found = history.registers_at(self.home, self._layout, shared) if shared else ()
            other = next((other for other in found if other.site == register.site), None)
            register = reindex.with_records_moved(register, old.number, new.number, other)
        planning.write_register(plan, register)

    def settle(self, plan: Plan, kept: str, given_up: Collection[str]) -> None:
        if not self._layout.plain:
            entry = self._required_entry(kept)
            register = self._register(plan, entry, entry)
            for old in map(self._required_entry, given_up):
                register = reindex.without_second_number(register, old, entry.number)
            planning.write_register(plan, register)

    def is_index(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return is_register_name(name) and folder in self._layout.register_folders

    def index_pathspecs(self) -> Sequence[str]:
        folders = self._layout.register_folders
        return [f":(glob){glob_escape(join(folder, ''))}SERIALS*.usda" for folder in folders]

    def needles(self, change: Renumbering) -> Sequence[str]:
        digits = _digits(change.old)
        if not self._layout.plain:
            return [digits]
        spellings = relinking.spellings(self._required_entry(change.path))
        return [*self._layout.citing_words, *spellings, "**Implements", "**Promoted"]

    def citations(self, change: Renumbering, path: str, text: str) -> Iterable[Citation]:
        old = self._required_entry(change.path)
        new = self._entry(change.new_path) or old
        exact = list(
            relinking.Relinker([relinking.Renaming(old, new)], self._layout.exists).edits(
                text, path, path
            )
        )
        ends = {citation.end for citation in exact}
        found = [
            Citation(cited.digits_start, cited.end, document.padded_like(cited.digits, new.digits))
            for cited in self._cited(text)
            if int(cited.digits) == old.number
            and cited.end not in ends
            and not self._labels_another(text, cited.end, old)
        ]
        return sorted([*exact, *found])

    def merge_patterns(self) -> Sequence[str]:
        layout = self._layout
        # A site's patterns are given even before there is one, so that `init` is needed only once.
        patterns = [_pattern(layout.site_folder(), f"/{name}") for name in (*MAIN_NAMES, DETAILS)]
        if layout.plain and layout.exists(layout.folder):
            patterns.append(_pattern(layout.folder, ".md"))
        for entry in layout.entries() if layout.plain else ():
            if not entry.is_usual:
                name = f"{glob_escape(join(layout.folder, entry.prefix))}[0-9]*"
                endings = [".md"] if entry.is_file else [f"/{main}" for main in MAIN_NAMES]
                patterns += (name + ending for ending in endings)
        return ["SERIALS.usda", "SERIALS-*.usda", *dict.fromkeys(patterns)]

    def merge(self, path: str, sides: Sides) -> Merged | None:
        if not self.is_index(path):
            return Merged(*merge_lines(sides.merge_text, sides.base, sides.ours, sides.theirs))
        return register_merge.merge(path, sides)

    def _id(self, number: int) -> str:
        return f"{self.noun} {str(number).zfill(self._width)}"

    @cached_property
    def _width(self) -> int:
        return self._layout.width(self._layout.entries()) if self._layout.plain else 4

    def _entry(self, path: str) -> Entry | None:
        """The document whose main file is at `path`."""
        layout = self._layout
        folder, _, name = path.rpartition("/")
        if layout.plain and folder == self.folder:
            entry = names.plain_file(folder, name)
        elif name not in MAIN_NAMES or not folder or parent(folder) != self.folder:
            return None
        elif not layout.plain:
            parts = numbers.split_name(folder.rpartition("/")[2])
            return Entry(*parts, folder) if parts and numbers.is_site_number(parts[0]) else None
        elif layout.has_folders or not layout.documents:
            entry = names.plain_folder(self.folder, folder.rpartition("/")[2])
        else:
            return None
        # One with no number can't clash, and git merges it like any other file.
        is_record = entry and entry.digits and not layout.is_beside_its_document(entry)
        return entry if is_record else None

    def _required_entry(self, path: str) -> Entry:
        if entry := self._entry(path):
            return entry
        raise InvalidInputError(f"{path} is not an RFD's main file", "see them all: dibs rfd list")

    @staticmethod
    def _stays(plan: Plan, path: str) -> bool:
        return plan.final_path(path) == path

    def _cited(self, text: str) -> Iterator[Cited]:
        yield from self._layout.citations(text)
        yield from citations.field_numbers(text)
        for arc in self._arcs:
            yield from citations.find_oids(text, arc)

    @staticmethod
    def _labels_another(text: str, offset: int, old: Entry) -> bool:
        """Whether this is `[RFD 1005](../1005-other/)`, a link to the number's other document."""
        target = target_after(text, offset)
        address = target.of(text) if target else ""
        return f"{old.digits}{old.gap or '-'}" in address and old.stem not in address

    @cached_property
    def _arcs(self) -> list[str]:
        return [register.arc for register in self._registers(Plan(self.home, ""), [])]

    @cached_property
    def _boilerplate(self) -> set[str]:
        lines = {templates.PROBLEM_PROMPT, templates.DECISION_PROMPT, templates.DETAILS_POINTER}
        with suppress(FileError, FileNotFoundError):
            if self._layout.plain and (template := plain_style.find_template(self._layout)):
                lines.update(line.strip() for line in self._layout.read(template).split("\n"))
        return lines

    def _register(self, plan: Plan, entry: Entry, kept: Entry | None = None) -> Register:
        failures: list[FileError] = []
        for register in self._registers(plan, failures, kept):
            if register.site == numbers.site_of(entry.number):
                return register
        if failures:
            raise failures[0]
        message = f"this repository has no register for site {entry.digits[0]}"
        raise InvalidInputError(message, "see what is wrong: dibs check")

    def _registers(
        self, plan: Plan, failures: list[FileError], kept: Entry | None = None
    ) -> Iterator[Register]:
        for path in self._layout.registers:
            try:
                yield reindex.read_both_sides(
                    planning.read_clean(plan, path), path, self._merge_stage, kept
                )
            except FileError as error:
                failures.append(error)

    def _merge_stage(self, path: str) -> Register | None:
        """A conflicted register as both sides inherited it, which git keeps during a merge."""
        found = self.home.git.objects([f":1:{path}"]) if self.home.in_git else {}
        return next((Register(decode(data, path), path) for data in found.values()), None)


def _digits(record_id: str) -> str:
    return record_id.rpartition(" ")[2]


def _pattern(folder: str, ending: str) -> str:
    return f"{glob_escape(folder)}/[0-9]*-*{ending}"


def _refuse_two_in_one(plan: Plan, path: str) -> None:
    """Such a file may hold both documents, and a new number would take both away."""
    try:
        refuse_conflict_markers(planning.read_clean(plan, path), path)
    except FileError as error:
        error.hint = "settle them, or renumber before the merge: git merge --abort && dibs refresh"
        raise
