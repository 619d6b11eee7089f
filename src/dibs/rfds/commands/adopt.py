"""Moves plain or hexadecimal numbers into a site, in one simultaneous mapping."""

import re
from collections.abc import Iterator

from dibs.core.errors import DuplicateIdError, InvalidInputError, NotFoundError
from dibs.core.paths import TreePath
from dibs.core.text import restyle, slugify
from dibs.formats.citations import Citation, LineFinder, rewrite
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.model.plan import Plan, command_line
from dibs.rfds import citations, names, numbers, planning
from dibs.rfds.commands import edits
from dibs.rfds.commands.sites import NewSite, reported
from dibs.rfds.document import fields, relinking, states
from dibs.rfds.document import head as document
from dibs.rfds.layout import DETAILS, MAIN_NAMES, Entry, Layout, join, parent
from dibs.rfds.sites.values import SiteChange
from dibs.rfds.store import RfdStore

#: The nearest of a site's states to the words that plain folders use.
_STATE_OF = {
    **dict.fromkeys(("draft", "wip"), "prediscussion"),
    **dict.fromkeys(("accepted", "approved", "active", "final"), "published"),
    **dict.fromkeys(("implemented", "done", "completed"), "committed"),
    **dict.fromkeys(("rejected", "deprecated", "withdrawn", "obsolete"), "abandoned"),
    **dict.fromkeys(("superseded", "superceded", "replaced"), "moved"),
    **{state: state for state in states.STATES},
}
_MOST_PLACES_LISTED = 10
_DELETED_AT_THE_END = 16
_NEEDLES = ("RFD", "ADR", "rfd-", "adr-", "rfd ", "adr ", "**Implements", "**Promoted")
_LOOSE = r"(?i)(?<![a-z0-9])(?:adr|rfd)s?[ _#-]{0,2}([0-9][0-9a-f]{0,8})(?![a-z0-9])"
# Stands for a heading's new number while the citations are mapped, so that it isn't mapped again.
# Text that has been decoded holds no NUL.
_OWN_NUMBER = "\0"


def adopt(store: RfdStore, new: NewSite, *, hexadecimal: bool, dry_run: bool) -> SiteChange:
    def make(plan: Plan) -> None:
        plan.report["dry_run"] = dry_run
        layout = store.layout()
        if not layout.plain:
            raise InvalidInputError(
                f"this repository has a register already, {layout.registers[0]}",
                "see its sites: dibs rfd sites",
            )
        adoption = _Adoption(plan, layout, new.site, hexadecimal=hexadecimal)
        adoption.rewrite_and_move()
        slugs = {move.new.number: move.new.slug for move in adoption.moves}
        deleted = {n: digits for n, digits in adoption.cited.items() if n not in slugs}
        new.plan(plan, layout, slugs, deleted)
        plan.report["notes"] += adoption.notes(store.readme_lines)
        plan.report["renamed"] = [
            *((m.old.digits, m.new.digits, adoption.new_main(m)) for m in adoption.moves),
            *((digits, str(number), None) for number, digits in sorted(deleted.items())),
        ]

    command = command_line("rfd", "adopt", *new.options, *["--hex"] * hexadecimal)
    plan = planning.run(store.home, command, make, dry_run=dry_run)
    if not dry_run:
        new.directory.finish(plan)
    return reported(plan, dry_run=dry_run)


class _Adoption:
    def __init__(self, plan: Plan, layout: Layout, site: int, *, hexadecimal: bool) -> None:
        self._plan = plan
        self._layout = layout
        self._site = site
        self._hexadecimal = hexadecimal
        self._left_alone: list[str] = []
        self._leftovers: list[str] = []
        #: The new number of everything that is cited, and how it was written.
        self.cited: dict[int, str] = {}
        usual = layout.plain_entries(layout.folder, hexadecimal=hexadecimal)
        self._files = [*dict.fromkeys([*usual, *(e for e in layout.entries() if e.is_file)])]
        self.moves = self._mapping()
        self._written = {move.old.digits for move in self.moves}
        self._old_numbers = {
            m.old.digits.lstrip("0") for m in self.moves if m.old.digits != m.new.digits
        }

    def new_main(self, move: relinking.Renaming) -> str:
        return self._plan.final_path(self._layout.main_file(move.old))

    def rewrite_and_move(self) -> None:
        plan = self._plan
        for move in self.moves:
            edits.move(plan, self._layout, *move)
            planning.vacate(plan, move.old.path)
        finder = relinking.Relinker(self.moves, self._layout.exists)
        needles = [*_NEEDLES, *(name for m in self.moves for name in relinking.spellings(m.old))]
        moving = {path for move in self.moves for path in self._leaving_files(move)}
        headed = {path: move for move in self.moves for path in self._headed_files(move)}
        for path in sorted({*relinking.files_holding(plan.home, needles), *headed, *moving}):
            text = plan.read_text_file(path)
            if not (text or path in headed) or names.is_template(path.rpartition("/")[2]):
                continue
            if path in headed:
                text = restyle(
                    text, _headed(planning.read_clean(plan, path), path, headed[path].old)
                )
            changes = [*finder.edits(text, path, plan.final_path(path))]
            if path in moving:
                changes += _outside(
                    relinking.outward_edits(text, path, plan.final_path(path)), changes
                )
            changes += self._citation_edits(text, path)
            self._note_leftovers(text, path, changes, finder)
            text = rewrite(text, changes)
            if path in headed:
                text = text.replace(_OWN_NUMBER, headed[path].new.digits, 1)
            plan.write(path, text)

    def notes(self, limit: int) -> list[str]:
        notes = []
        if places := self._left_alone:
            notes.append(
                f"these citations have no place in the site, and are unchanged: {', '.join(places)}"
            )
        if unnumbered := [entry.path for entry in self._layout.documents if not entry.digits]:
            notes.append(f"these have no number, and stay where they are: {_listed(unnumbered)}")
        if places := self._leftovers:
            notes.append(f"these may mean an old number, and are unchanged: {_listed(places)}")
        mains = (self._layout.main_file(move.old) for move in self.moves)
        lengths = [planning.read_clean(self._plan, path).count("\n") for path in mains]
        if long := [length for length in lengths if length > limit]:
            notes.append(
                f"{len(long)} of the documents are over {limit} lines, which `dibs check` refuses: "
                f"move their bulk to DETAILS.md, or set readme_lines = {max(long)} under [rfds]"
            )
        return notes

    def _mapping(self) -> list[relinking.Renaming]:
        layout, folder = self._layout, self._layout.site_folder()
        folders = layout.numbered_folders(folder)
        if folder == layout.top or self._files:  # beside files, a folder may hold only images
            folders = [entry for entry in folders if layout.is_rfd(entry)]
        folders += [e for e in layout.entries() if not e.is_file and e not in folders]
        if not folders and not self._files:
            raise NotFoundError(
                f"there are no numbered documents in {folder} or {layout.folder}",
                "set `dir` under [rfds] in dibs.toml, or start afresh: dibs rfd init --help",
            )
        moves: dict[int, relinking.Renaming] = {}
        for old in [*folders, *self._files]:
            number = self._new_number(old)
            if number in moves:
                raise DuplicateIdError(
                    f"two documents would become RFD {number}, so nothing was changed",
                    "give one of them another number first: dibs refresh",
                    [moves[number].old.path, old.path],
                )
            slug = old.slug or slugify(document.title_of(layout.read_main(old)[1], old.digits))
            path = join(folder, f"{number}-{slug}")
            path += "" if old in folders else f"/{MAIN_NAMES[0]}"
            moves[number] = relinking.Renaming(old, Entry(str(number), slug, path))
        for path, stray in layout.strays().items():
            if not self._hexadecimal and numbers.into_site(str(stray), self._site) not in moves:
                raise InvalidInputError(
                    f"{path} has a number, but isn't named NNN-slug.md, and would be left out",
                    "rename it so, or move it out of that folder; then run this again",
                )
        return [moves[number] for number in sorted(moves)]

    def _new_number(self, old: Entry) -> int:
        number = numbers.into_site(old.digits, self._site, hexadecimal=self._hexadecimal)
        if number is not None:
            return number
        if not self._hexadecimal and not numbers.is_decimal(old.digits):
            hint = "if the numbers are hexadecimal, add --hex"
        else:
            hint = "a site holds the serials 0 to 999: renumber that document, or correct --site"
        raise InvalidInputError(f"{old.path} has no place in site {self._site}", hint)

    def _leaving_files(self, move: relinking.Renaming) -> list[str]:
        """The files that go to another folder, so that their relative links must change."""
        stays = parent(move.old.path) == parent(move.new.path) and not move.old.is_file
        return [] if stays else self._layout.files_of(move.old)

    def _cited_number(self, digits: str) -> int | None:
        number = numbers.into_site(digits, self._site, hexadecimal=self._hexadecimal)
        if number is None or not self._hexadecimal or digits.lower() in self._written:
            return number
        # The documents show how this site's numbers look. One that starts otherwise, or is all
        # decimal and far above the highest, is from an older numbering.
        is_alike = digits[0] == max(self._written)[0]
        is_near = number <= self.moves[-1].new.number + _DELETED_AT_THE_END
        return number if is_alike and (is_near or not digits.isdigit()) else None

    def _headed_files(self, move: relinking.Renaming) -> list[str]:
        main = self._layout.main_file(move.old)
        details = join(move.old.path, DETAILS)
        return [path for path in (main, details) if self._layout.exists(path)]

    def _citation_edits(self, text: str, path: TreePath) -> Iterator[Citation]:
        hexadecimal, line_at = self._hexadecimal, LineFinder(text).line_at
        adr = self._layout.cites_adrs and bool(self._layout.entries())
        for cited in (
            *citations.find_citations(text, adr=adr, hexadecimal=hexadecimal),
            *citations.field_numbers(text, hexadecimal=hexadecimal),
        ):
            number = self._cited_number(cited.digits)
            if number is None:
                self._left_alone.append(f"{cited.digits} ({path}:{line_at(cited.start)})")
                continue
            self.cited.setdefault(number, cited.digits)
            lead = text[cited.start : cited.digits_start]
            if lead.startswith("ADR"):
                lead = re.sub(r"^(RFDs?)[-#]?$", r"\1 ", "RFD" + lead[3:])
            yield Citation(cited.start, cited.end, f"{lead}{number}")

    def _note_leftovers(
        self, text: str, path: TreePath, changes: list[Citation], finder: relinking.Relinker
    ) -> None:
        """What is too unsure to rewrite, such as `adr-7` or a URL, is for the user to judge."""
        changed = {offset for change in changes for offset in range(change.start, change.end)}
        loose = (m for m in re.finditer(_LOOSE, text) if m[1].lstrip("0") in self._old_numbers)
        renamed = (m for m, move in finder.mentions(text) if move.old.path != move.new.path)
        line_at = LineFinder(text).line_at
        for match in (*loose, *renamed):
            if changed.isdisjoint(range(*match.span())):
                self._leftovers.append(f"{match[0]} ({path}:{line_at(match.start())})")


def _listed(places: list[str]) -> str:
    return ", ".join(places[:_MOST_PLACES_LISTED]) + ", …" * (len(places) > _MOST_PLACES_LISTED)


def _headed(text: str, path: TreePath, old: Entry) -> str:
    """The text with the heading, and the state, that a site's document has."""
    refuse_conflict_markers(text, path)
    is_details = path.endswith(f"/{DETAILS}")
    title = document.title_of(text, old.digits, old.slug) or old.slug or old.stem
    line = f"# RFD {_OWN_NUMBER}{' details' * is_details}: {title}"
    if heading := document.find_heading(text, old.digits, old.slug):
        text = heading.line.replaced(text, line)
    else:
        start = fields.content_start(text)
        text = f"{text[:start]}{line}\n\n{text[start:]}"
    return text if is_details else _with_site_state(text)


def _outside(changes: Iterator[Citation], made: list[Citation]) -> list[Citation]:
    starts = {change.start for change in made}
    return [change for change in changes if change.start not in starts]


def _with_site_state(text: str) -> str:
    """Give the document a `**State:**` line. A status in another style stays as it is written."""
    state = states.find_state(text)
    word = state.word if state else ""
    nearest = _STATE_OF.get(word.lower(), "discussion")
    if not fields.find_field(text, "state"):
        return document.with_line_below_heading(text, f"**State:** {nearest}")
    if state is None or word.lower() in states.STATES:
        return text
    return state.span.replaced(text, f"{nearest} ({state.value})")
