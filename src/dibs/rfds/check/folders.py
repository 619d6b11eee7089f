"""The rules that `dibs check` holds registers and folders to. It uses no network."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from dibs.core.errors import FileError, shell_word
from dibs.core.later import Later
from dibs.core.paths import TreePath
from dibs.core.problems import Problem, unreadable
from dibs.formats.citations import LineFinder
from dibs.formats.markdown import Fences
from dibs.git.base import Base
from dibs.rfds import citations, numbers
from dibs.rfds.check import history
from dibs.rfds.check.plain import check_plain
from dibs.rfds.layout import Entry, Layout, join
from dibs.rfds.register.reading import ALLOCATED, Register
from dibs.rfds.store import RfdStore, duplicates, refuse_second_author, strays

if TYPE_CHECKING:
    from dibs.rfds import overview
    from dibs.rfds.check import documents
    from dibs.rfds.sites import fetch
    from dibs.rfds.sites import sources as site_sources
else:
    documents = Later("dibs.rfds.check.documents")
    fetch = Later("dibs.rfds.sites.fetch")
    overview = Later("dibs.rfds.overview")
    site_sources = Later("dibs.rfds.sites.sources")

_NEARLY_NAMED = r"(?i)(?:rfd-?[0-9]|[0-9]++(?:[_ ]|$))[^.]*+"
_TAKE_A_NUMBER = "take a number for it, and move its text there: dibs rfd new TITLE"


def check(
    store: RfdStore, base: Base | None, texts: Iterable[tuple[str, str]] = ()
) -> list[Problem]:
    """Every broken rule. Ask even if RFDs are not in use: the only register may have gone."""
    try:
        layout = store.layout()
    except FileError as error:
        return [unreadable(error)]
    entries = layout.entries()
    problems = duplicates(layout, entries)
    registers = _read_registers(layout, problems)
    all_read = len(registers) == len(layout.registers)
    if base:
        problems += history.went_missing(store.home, layout, base, registers)
    if layout.documents:
        problems += overview.stale_indexes(store, layout)
    if layout.plain:
        return [*problems, *strays(layout), *check_plain(layout, texts)]
    problems += _misnamed(layout)
    problems += _rows_and_folders(layout, registers, entries, all_read=all_read)
    cited = list(texts)
    for entry in entries:
        problems += documents.check_document(store, layout, entry, cited)
    sources = _read_sources(store, layout, registers, problems)
    if sources and all_read:
        here = {entry.digits for entry in entries}
        for path, text in cited:
            problems += _unknown_citations(sources, here, path, text)
    return problems


def _read_registers(layout: Layout, problems: list[Problem]) -> list[Register]:
    registers: list[Register] = []
    for path in layout.registers:
        try:
            register = Register(layout.read(path), path)
            refuse_second_author(registers, register)
        except FileError as error:
            problems.append(unreadable(error))
            continue
        problems += map(unreadable, register.faults)
        registers.append(register)
    return registers


def _read_sources(
    store: RfdStore, layout: Layout, registers: list[Register], problems: list[Problem]
) -> "site_sources.Sources | None":
    try:
        sources = site_sources.Sources(store, offline=True).gather(layout, registers)
    except FileError as error:
        problems.append(unreadable(error))
        return None
    for failure in sources.failures:
        # What is wrong in another repository can't be mended by a change to this one.
        elsewhere = failure.code == fetch.MISSING or failure.path.startswith("../")
        problems.append(site_sources.as_warning(failure) if elsewhere else unreadable(failure))
    return sources


def _misnamed(layout: Layout) -> Iterator[Problem]:
    at_top = layout.folder == layout.top
    for entry in layout.numbered_folders(layout.folder):
        if not numbers.is_site_number(entry.digits) and (not at_top or layout.is_rfd(entry)):
            message = f"{entry.digits} is not a site's digit and three more decimal digits"
            yield Problem("bad-number", "error", entry.path, None, message, _TAKE_A_NUMBER)
    for name in layout.names_in(layout.folder):
        path = join(layout.folder, name)
        if re.fullmatch(_NEARLY_NAMED, name) and layout.is_rfd(Entry("", "", path)):
            message = "is an RFD's folder, but is not named NNNN-slug"
            yield Problem("bad-number", "error", path, None, message, _TAKE_A_NUMBER)
    for entry in [] if at_top else layout.plain_entries(layout.folder):
        message = "is a numbered file, but an RFD with a serial is a folder with a README.md"
        yield Problem("bad-number", "error", entry.path, None, message, _TAKE_A_NUMBER)


def _rows_and_folders(
    layout: Layout, registers: list[Register], entries: list[Entry], *, all_read: bool
) -> Iterator[Problem]:
    by_site = {register.site: register for register in registers}
    slugs: dict[int, list[str]] = {}
    for entry in entries:
        slugs.setdefault(entry.number, []).append(entry.slug)
    for entry in entries:
        register = by_site.get(numbers.site_of(entry.number))
        row = register.rows.get(entry.number) if register else None
        if register is None or row is None:
            if register or all_read:
                yield _no_row(entry, register)
        elif row.state != ALLOCATED:
            message = f"RFD {entry.digits} is {row.state} in {register.path}, yet has this folder"
            hint = "a serial is never reused; move the text to a fresh one: dibs rfd new TITLE"
            if row.slug == entry.slug and row.recorded_in is None:
                # Rows look alike, so git's own merge can put a new one in the wrong table.
                hint = "if a merge put its row there, move it to Allocated, and run: dibs init"
            yield Problem("retired-serial", "error", entry.path, None, message, hint)
        elif row.slug and row.slug != entry.slug and len(slugs[entry.number]) == 1:
            message = (
                f"RFD {entry.digits} has the slug {row.slug} here, but its folder is {entry.path}"
            )
            hint = f"set both from the title: dibs rfd retitle {entry.digits} TITLE"
            line = register.line_at(row.start)
            yield Problem("slug-mismatch", "error", register.path, line, message, hint)
    for register in registers:
        for serial, row in register.rows.items():
            if row.state == ALLOCATED and serial not in slugs:
                folder = join(layout.folder, f"{serial}-{row.slug}")
                message = f"RFD {serial} is allocated, but there is no folder {folder}"
                hint = (
                    f"bring it back (git restore {shell_word(folder)}); "
                    f"or retire it: dibs rfd delete {serial} --recorded-in NUMBER"
                )
                line = register.line_at(row.start)
                yield Problem("missing-folder", "error", register.path, line, message, hint)


def _no_row(entry: Entry, register: Register | None) -> Problem:
    if register:
        message = f"RFD {entry.digits} has no row in {register.path}"
    else:
        message = f"RFD {entry.digits} is site {entry.digits[0]}'s, which has no register here"
    return Problem("missing-row", "error", entry.path, None, message, _TAKE_A_NUMBER)


def _unknown_citations(
    sources: "site_sources.Sources", here: set[str], path: TreePath, text: str
) -> Iterator[Problem]:
    found = [*citations.find_citations(text), *citations.field_numbers(text)]
    unknown = [
        cited
        for cited in found
        if len(cited.digits) == 4 and cited.digits not in here and not _known(sources, cited.digits)
    ]
    if not unknown:
        return
    fences, lines = Fences(text), LineFinder(text)
    for cited in unknown:
        if cited.start not in fences:
            message = f"cites RFD {cited.digits}, which no register knows"
            hint = "correct the number; to see all of them: dibs rfd serials"
            line = lines.line_at(cited.start)
            yield Problem("unknown-rfd", "warning", path, line, message, hint)


def _known(sources: "site_sources.Sources", digits: str) -> bool:
    if digits[0] == "0":
        return any(_known(sources, f"{site}{digits[1:]}") for site in sources.registers)
    register = sources.registers.get(int(digits[0]))
    return int(digits) in register.rows if register else int(digits[0]) in sources.unread
