"""What went missing from the registers since the merge base. A working tree alone can't show it."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from dibs.core.errors import FileError, shell_word
from dibs.core.problems import DUPLICATE_ID, Problem
from dibs.core.text import decode
from dibs.git.base import Base
from dibs.git.command import pathspec
from dibs.git.home import Home
from dibs.rfds.layout import Entry, Layout, join
from dibs.rfds.register.reading import ALLOCATED, Register
from dibs.rfds.tree import is_register_name


def went_missing(
    home: Home, layout: Layout, base: Base, registers: list[Register]
) -> list[Problem]:
    now = {register.site: register for register in registers}
    unreadable = set(layout.registers) - {register.path for register in registers}
    problems: list[Problem] = []
    inherited: set[int] = set()
    has_moved_on = registers and base.merge_bases and base.commit not in base.merge_bases
    at_tip = list(registers_at(home, layout, base.commit, registers)) if has_moved_on else []
    for commit in base.merge_bases:
        for before in registers_at(home, layout, commit, registers):
            inherited.update(before.rows)
            after = now.get(before.site)
            if after:
                problems += compare(before, after, _lost_in_clashes(before, after, at_tip))
            elif before.path not in unreadable:
                message = f"the register of site {before.site} is gone, with all that it issued"
                hint = (
                    f"bring it back: git restore --source {commit[:12]} {shell_word(before.path)}"
                )
                problems.append(Problem("register-gone", "error", before.path, None, message, hint))
    for theirs in at_tip:
        if ours := now.get(theirs.site):
            problems += _against_tip(layout, ours, theirs, inherited, base.name)
    return list(dict.fromkeys(problems))


def _lost_in_clashes(before: Register, after: Register, at_tip: Sequence[Register]) -> set[int]:
    """Serials that the base has given to other RFDs, where this branch has followed the move."""
    tip = {serial: row.slug for theirs in at_tip for serial, row in theirs.rows.items()}
    followed = {row.slug for serial, row in after.rows.items() if tip.get(serial) == row.slug}
    return {
        serial
        for serial, row in before.rows.items()
        if row.slug in followed and tip.get(serial, row.slug) != row.slug
    }


def registers_at(
    home: Home, layout: Layout, commit: str, known: Sequence[Register] = ()
) -> Iterator[Register]:
    """Those of a commit's registers that can be read. One that is `known` isn't parsed again."""
    folders = [pathspec(f"{folder}/" if folder else "") for folder in layout.register_folders]
    paths = home.git.fields("ls-tree", "-z", "--name-only", commit, "--", *folders)
    names = [f"{commit}:{path}" for path in paths if is_register_name(path.rpartition("/")[2])]
    for name, data in home.git.objects(names).items():
        path = name.partition(":")[2]
        with suppress(FileError):
            text = decode(data, path)
            yield next((same for same in known if same.text == text), None) or Register(text, path)


def compare(before: Register, after: Register, lost: Collection[int] = ()) -> Iterator[Problem]:
    """The rules for one step of a register's history."""

    def error(code: str, offset: int, message: str, hint: str) -> Problem:
        return Problem(code, "error", after.path, after.line_at(offset), message, hint)

    if before.arc != after.arc and before.rows:
        message = f"site {after.site}'s arc was {before.arc}, so every OID under it is lost"
        yield error("serial-gone", 0, message, f"put the arc back: {before.arc}")
    for serial, row in before.rows.items():
        if serial in lost:
            continue
        if serial not in after.rows:
            named = f" ({row.slug})" if row.slug else ""
            yield error(
                "serial-gone",
                after.scope.start,
                f"the serial {serial}{named} is in no table now, and a serial is never removed",
                f"put its row back; to retire it: dibs rfd delete {serial} --recorded-in NUMBER",
            )
        elif row.state != ALLOCATED and after.rows[serial].state == ALLOCATED:
            yield error(
                "serial-reused",
                after.rows[serial].start,
                f"the serial {serial} was {row.state}, and is allocated again",
                "put its row back, and move the text to a fresh number: dibs rfd new TITLE",
            )
    for serial in sorted(after.rows.keys() - before.rows.keys()) if before.frozen else ():
        yield error(
            "frozen-site",
            after.rows[serial].start,
            f"the serial {serial} is new, but site {after.site} is frozen on the base",
            f"use an active site, or first land on its own: dibs rfd unfreeze {after.site}",
        )


def _against_tip(
    layout: Layout, ours: Register, theirs: Register, inherited: set[int], base: str
) -> Iterator[Problem]:
    """What comparing documents can't find: the base's row may have no document at all."""
    for serial in sorted(ours.rows.keys() - inherited):
        row, other = ours.rows[serial], theirs.rows.get(serial)
        line = ours.line_at(row.start)
        if other and row.state == ALLOCATED and other.state != ALLOCATED and other.slug != row.slug:
            message = f"RFD {serial} is new here, but {base} has that serial as {other.state}"
            entry = Entry(str(serial), row.slug or "", join(layout.folder, f"{serial}-{row.slug}"))
            hint = (
                f"give this one a fresh number: dibs refresh {shell_word(layout.main_file(entry))}"
            )
            yield Problem(DUPLICATE_ID, "error", ours.path, line, message, hint)
        elif not other and theirs.frozen and not ours.frozen:
            message = f"RFD {serial} is new here, but {base} has frozen site {ours.site} since"
            hint = "move its text to an active site: dibs rfd sites"
            yield Problem("frozen-site", "warning", ours.path, line, message, hint)
