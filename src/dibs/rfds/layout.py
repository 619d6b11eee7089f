"""The documents in a repository's folder: which there are, and how they are named and cited."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from dibs.core import clock, files
from dibs.core.errors import FileError
from dibs.core.later import Later
from dibs.core.paths import TreePath
from dibs.core.text import fold, slugify
from dibs.formats.links import markdown_targets
from dibs.rfds import names, numbers
from dibs.rfds.citations import Cited, find_citations
from dibs.rfds.names import MAIN_NAMES as MAIN_NAMES
from dibs.rfds.names import Entry as Entry
from dibs.rfds.names import join as join
from dibs.rfds.names import parent as parent
from dibs.rfds.places import DRAFTS
from dibs.rfds.tree import Tree
from dibs.rfds.values import label_of

if TYPE_CHECKING:
    from urllib import parse as urls
else:
    urls = Later("urllib.parse")

DETAILS, SKILL = "DETAILS.md", "SKILL.md"
# The `D05` of `D05-x.md`, by which jp cites a draft.
_DRAFT_CODE = r"[A-Z][0-9]++(?![^\W_])"
_SHELVES = frozenset(
    {*DRAFTS, "archive", "archived", "old", "retired", "superseded", "deprecated", "obsolete"}
    | {"proposed", "accepted", "approved", "implemented", "rejected", "withdrawn"}
)
_NAME_IN_TEXT = r"(?<![\w-])((?:RFD|ADR|RFC) )?((?(1)[\w-]++|\w++-[\w-]++))"


class Layout(Tree):
    """One look at the working tree. Take another after a write."""

    def entries(self) -> list[Entry]:
        """The documents with a well-formed number, in order."""
        return [entry for entry in self.documents if entry.digits]

    @cached_property
    def documents(self) -> list[Entry]:
        """Those with numbers, then those named by date, then the drafts."""
        if self.plain:
            return self._plain_documents()
        found = self.numbered_folders(self.folder)
        found = [entry for entry in found if numbers.is_site_number(entry.digits)]
        # When git renames a folder, ignored files such as .DS_Store keep the old one in being.
        shared = {one.digits for one, other in pairwise(found) if one.digits == other.digits}
        return [entry for entry in found if entry.digits not in shared or self.markdown_in(entry)]

    def _plain_documents(self) -> list[Entry]:
        subfolders = self.subfolders(self.folder)
        found = [e for e in self._files if e.is_usual or not self.is_beside_its_document(e)]
        for name in subfolders:
            entry = names.plain_folder(self.folder, name)
            if entry and not self.is_beside_its_document(entry) and self._is_document(entry):
                found.append(entry)
        found.sort(key=lambda entry: (not entry.digits, int(entry.digits or 0), entry.path))
        for folder in (join(self.folder, name) for name in subfolders if fold(name) in DRAFTS):
            found += filter(None, (names.draft(folder, name) for name in self.names_in(folder)))
        return found

    @cached_property
    def _files(self) -> list[Entry]:
        subfolders = set(self.subfolders(self.folder))
        held = (name for name in self.names_in(self.folder) if name not in subfolders)
        found = filter(None, (names.plain_file(self.folder, name) for name in held))
        return [e for e in found if e.prefix[:1].isalpha()] if self._is_shared else list(found)

    @property
    def _is_shared(self) -> bool:
        """Whether the folder is the repository's top, where most files are no documents."""
        return self.folder == self.top and self._named_folder is None

    def _is_document(self, folder: Entry) -> bool:
        return self.is_rfd(folder) if self._is_shared else self.exists(self.main_file(folder))

    def is_beside_its_document(self, entry: Entry) -> bool:
        """Beside `0007-queues.md`, a `0007-queues/` or a `0007_notes.md` is no second ADR 7."""
        if entry.is_usual or not entry.digits:
            return False
        return entry.number in self._numbers_of_files[not entry.is_file]

    @cached_property
    def _numbers_of_files(self) -> tuple[set[int], set[int]]:
        """Of those with the usual name, and of all."""
        numbered = [entry for entry in self._files if entry.digits]
        return {e.number for e in numbered if e.is_usual}, {e.number for e in numbered}

    @cached_property
    def has_folders(self) -> bool:
        """Whether any document is a folder."""
        return any(not entry.is_file for entry in self.documents)

    def plain_entries(self, folder: TreePath, *, hexadecimal: bool = False) -> list[Entry]:
        """The files in any folder that are named like `0005-use-postgres.md`."""
        found = [
            entry
            for name in self.names_in(folder)
            if (entry := names.plain_file(folder, name, hexadecimal=hexadecimal))
            and entry.is_usual
            and not os.path.isdir(self.absolute(entry.path))
        ]
        return sorted(found, key=lambda entry: int(entry.digits, 16))

    def strays(self) -> dict[TreePath, int]:
        """What has a number in a plain folder, under a name that dibs doesn't read."""
        held = self.names_in(self.folder) if self.plain else []
        start, listed = join(self.folder, ""), self._by_path
        unlisted = (name for name in held if start + name not in listed)
        return {join(self.folder, name): n for name in unlisted if (n := names.stray_number(name))}

    @cached_property
    def shelved_numbers(self) -> set[int]:
        """Those of documents that were moved to a folder such as `archive/`, and aren't listed."""
        is_a_shelf = fold(self.folder.rpartition("/")[2]) in _SHELVES
        above, found = parent(self.folder) if is_a_shelf else self.folder, set()
        for shelf in (name for name in self.subfolders(above) if fold(name) in _SHELVES):
            for name in self.names_in(join(above, shelf)):
                # A draft has no number, and may well be called `404-pages.md`.
                entry = fold(shelf) not in DRAFTS and names.plain_file("", name)
                found.add(entry.number if entry and entry.digits else names.stray_number(name))
        return set(filter(None, found))

    def number_taken_by(self, name: str) -> int | None:
        """For a name in a plain folder, here or on any branch."""
        entry = names.plain_file(self.folder, name)
        if not entry and self.has_folders:
            path = join(self.folder, name)
            if path in self._by_path or not self.exists(path):
                entry = names.plain_folder(self.folder, name)
        return entry.number if entry and entry.digits else names.stray_number(name)

    @property
    def is_by_date(self) -> bool:
        """Whether a new document is named by its date, and takes no number."""
        if not self.plain or self.entries() or self.strays():
            return False
        return bool(self._files) or (
            self._named_folder is None and (self.log4brains_folder == self.folder)
        )

    def entry(self, digits: str, title: str, like: Entry | None = None) -> Entry:
        """Where a document belongs that is named like another; by default, like the newest."""
        slug = slugify(title)
        if not digits:
            prefix = self._files[-1].prefix if self._files else "00000000-"
            today = clock.today().isoformat()
            prefix = re.sub(
                r"\d{8}", today.replace("-", ""), re.sub(r"\d{4}-\d\d-\d\d", today, prefix)
            )
            return Entry("", slug, join(self.folder, f"{prefix}{slug}.md"), prefix, "")
        like = like or next(reversed(self.entries()), None)
        if self.plain and like:
            named = like._replace(digits=digits, slug=like.slug and slug)
            parse = names.plain_file if like.is_file else names.plain_folder
            found = parse(self.folder, named.stem + ".md" * like.is_file)
            if found and found.digits == digits:
                return found
        if not ((usual := names.plain_file("", f"{digits}-{slug}.md")) and usual.is_usual):
            slug = f"on-{slug}"  # `2026-03-04-outage` would read as a date
        return Entry(digits, slug, join(self.folder, f"{digits}-{slug}" + ".md" * self.plain))

    def read_main(self, entry: Entry) -> tuple[TreePath, str]:
        """The path and text of the document itself."""
        is_file = self.plain and entry.is_file
        for path in [entry.path] if is_file else [f"{entry.path}/{n}" for n in MAIN_NAMES]:
            try:
                return path, self.read(path)
            except FileNotFoundError:
                continue
        raise self.missing_readme(entry)

    def markdown_in(self, entry: Entry) -> list[str]:
        """The names of the Markdown files in an RFD's folder."""
        held = [] if self.plain and entry.is_file else files.names_in(self.absolute(entry.path))
        return sorted(name for name in held if name.endswith(".md") and name[0] != ".")

    def files_of(self, entry: Entry) -> list[TreePath]:
        """All the Markdown files that make up a document."""
        if self.plain and entry.is_file:
            return [entry.path]
        return [f"{entry.path}/{name}" for name in self.markdown_in(entry)]

    def texts(self) -> Iterator[tuple[Entry, TreePath, str]]:
        """Every Markdown file of every document that can be read: its entry, path and text."""
        for entry in self.documents:
            for path in self.files_of(entry):
                try:
                    yield entry, path, self.read(path)
                except (FileError, FileNotFoundError):
                    continue

    @staticmethod
    def missing_readme(entry: Entry) -> FileError:
        return FileError(
            entry.path,
            "has no README.md",
            f"remove the folder if git left it behind, or write one: # RFD {entry.digits}: Title",
            code="missing-readme",
        )

    def unregistered(self) -> FileError | None:
        """Why no number can be given where the folders are a site's: their register is gone."""
        if not self.plain or any(entry.is_file for entry in self.entries()):
            return None
        found = [*filter(self.is_rfd, self.numbered_folders(self.site_folder()))]
        # Numbers that have counted up from 1 are no site's, even when they pass 1000.
        counted = [
            e for e in found if numbers.is_decimal(e.digits) and e.number < numbers.SITE_SIZE
        ]
        if not found or (counted and all(entry.path in self._by_path for entry in found)):
            return None
        return FileError(
            found[0].path,
            "is an RFD's folder, but there is no register (SERIALS.usda) to number it",
            "bring the register back, or start one for these: dibs rfd adopt --help",
            code="missing-row",
        )

    @cached_property
    def noun(self) -> str:
        """What the documents are called here: `RFD`, `ADR` or `RFC`."""
        if not self.plain:
            return "RFD"
        name = self.folder.rpartition("/")[2].upper()
        newest = next(reversed(self.entries() or self.documents), None)
        above = parent(self.folder).rpartition("/")[2].upper().removesuffix("S")
        for words in (
            newest.prefix.upper() if newest else "",
            name,
            above * (above in names.NOUNS),
        ):
            if noun := next((noun for noun in names.NOUNS if noun in words), None):
                return noun
        with suppress(FileError):
            text = self.read_main(newest)[1] if newest else ""
            if heading := re.search(r"(?m)^# \[?(RFD|ADR|RFC)[ -]?[0-9]", text):
                return heading[1]
        return "RFC" if name == "TEXT" else "ADR"

    @property
    def cites_adrs(self) -> bool:
        """Whether `ADR 7` is a citation here."""
        is_for_rfds = "rfd" in self.folder.rpartition("/")[2].lower()
        return self.plain and (not is_for_rfds or self.noun == "ADR")

    @property
    def citing_words(self) -> list[str]:
        return ["RFD", *["ADR"] * self.cites_adrs, *["RFC"] * (self.noun == "RFC")]

    def label(self, entry: Entry) -> str:
        return label_of(self.noun, entry.id)

    def citations(self, text: str) -> list[Cited]:
        """The citations by number in `text`, in order."""
        found = find_citations(text, adr=self.cites_adrs, rfc=self.noun == "RFC")
        by_name = {start for start, _, _ in self.citations_by_name(text)}
        return sorted((c for c in found if c.start not in by_name), key=lambda cited: cited.start)

    def cited(self, text: str, path: TreePath) -> set[str]:
        """The ids of the documents that the file at `path` names by number, name or link."""
        found = [self.named(cited.digits) for cited in self.citations(text)]
        if "](" in text or "]:" in text:
            found += (self.linked(target.of(text), path) for target in markdown_targets(text))
        found += (entry for _, _, entry in self.citations_by_name(text))
        return {entry.id for entry in found if entry}

    def citations_by_name(self, text: str) -> Iterator[tuple[int, int, Entry]]:
        """Where `text` cites a document that has no number: `20240105-use-queues`, `RFD D05`."""
        if not self.documents or self.documents[-1].digits:
            return
        for word in re.finditer(_NAME_IN_TEXT, text):
            entry = self.named(word[2])
            # A draft may be called `notes`, so it is cited only after a word such as RFD.
            if entry and not entry.digits and (word[1] or not entry.is_draft):
                yield *word.span(), entry

    def named(self, reference: str) -> Entry | None:
        """The first document that `7`, `ADR-7` or a name stands for."""
        return next(iter(self.all_named(reference)), None)

    def all_named(self, reference: str) -> list[Entry]:
        name = reference.strip().removesuffix(".md")
        bare = re.sub(r"(?i)^(?:adr|rfd|rfc)s?[\s#-]*+", "", name)
        if numbers.is_decimal(bare):
            return self._by_name.get(int(bare), [])
        return self._by_name.get(name) or self._by_name.get(bare, [])

    @cached_property
    def _by_name(self) -> dict[int | str, list[Entry]]:
        found: dict[int | str, list[Entry]] = {}
        for entry in self.documents:
            keys: set[int | str] = {entry.stem, entry.number if entry.digits else entry.id}
            if code := entry.is_draft and re.match(_DRAFT_CODE, entry.slug):
                keys.add(code[0])
            for key in keys:
                found.setdefault(key, []).append(entry)
        return found

    @cached_property
    def _by_path(self) -> dict[TreePath, Entry]:
        return {entry.path: entry for entry in self.documents}

    def entry_holding(self, path: TreePath) -> Entry | None:
        """The document whose file or folder this is, or in whose folder it is."""
        while path and path not in self._by_path:
            path = parent(path)
        return self._by_path.get(path)

    def linked(self, address: str, path: TreePath) -> Entry | None:
        """The document that a link in the file at `path` leads to."""
        target = link_target(address, path)
        if target is None:
            return None
        # A link that is written for the published site has no `.md`, or `.html` in its place.
        return self.entry_holding(target) or self._by_path.get(f"{target.removesuffix('.html')}.md")

    def width(self, entries: Iterable[Entry]) -> int:
        """How many digits a plain number is padded to."""
        widths = [len(entry.digits) for entry in entries]
        if not widths:
            templates = filter(names.is_template, self.names_in(self.folder))
            widths = [len(parts[0]) for name in templates if (parts := numbers.split_name(name))]
        usual = 4 if self.cites_adrs else 3
        return max(sorted(set(widths)), key=widths.count, default=usual)


def link_target(address: str, path: TreePath) -> TreePath | None:
    """Where a link in the file at `path` leads; None if that is on another host."""
    if ":" in address or address.startswith("//"):
        return None
    target = urls.unquote(address.partition("?")[0])
    start = "" if target.startswith("/") else parent(path)
    return posixpath.normpath(posixpath.join(start, target.lstrip("/")))
