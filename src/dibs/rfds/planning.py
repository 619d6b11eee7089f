"""Every change to RFDs is a saved plan, so one that is cut short can be run again to finish."""

import os
from collections.abc import Callable
from contextlib import suppress

from dibs.core import files
from dibs.core.errors import DibsError, FileError
from dibs.core.paths import TreePath
from dibs.core.text import decode, raw_bytes, restyle
from dibs.git.home import Home
from dibs.model.plan import Plan, run_plan
from dibs.rfds.layout import Layout
from dibs.rfds.register.reading import Register

_VACATED = "vacated"


def run(home: Home, command: str, make: Callable[[Plan], None], *, dry_run: bool = False) -> Plan:
    with home.lock():
        plan = run_plan(home, command, make, dry_run=dry_run)
        for folder in [] if dry_run else plan.report.get(_VACATED, []):
            # A plan knows only files, and a folder that is left behind would still hold its number.
            for inner, _, _ in os.walk(os.path.join(home.root, folder), topdown=False):
                files.remove_empty_folders(inner, home.root)
    _refuse_skipped(plan)
    return plan


def begin(plan: Plan, layout: Layout) -> Layout:
    """Show the plan the registers before a command reads them, so that it sees a later save."""
    for path in layout.registers:
        with suppress(FileError):  # whoever needs that register says so
            plan.read(path)
    return layout


def vacate(plan: Plan, folder: TreePath) -> None:
    """Have `run` remove a folder once the plan has emptied it."""
    plan.report.setdefault(_VACATED, []).append(folder)


def _refuse_skipped(plan: Plan) -> None:
    if plan.skipped:
        raise DibsError(
            f"`dibs {plan.command}` is done, but for these files: unreadable, or changed meanwhile",
            "see what is left to do in them: dibs check",
            plan.skipped,
        )


def read_clean(plan: Plan, path: TreePath) -> str:
    return decode(raw_bytes(plan.read(path) or ""), path)


def write_clean(plan: Plan, path: TreePath, text: str) -> None:
    """Plan new text for a file, which keeps its BOM and line ends."""
    plan.write(path, restyle(plan.read(path) or "", text))


def edit(plan: Plan, path: TreePath, change: Callable[[str], str]) -> None:
    """Plan a change to a file's clean text, if there is such a file."""
    if plan.read(path) is not None:
        try:
            text = change(read_clean(plan, path))
        except FileError as error:
            raise error.at(path) from None
        write_clean(plan, path, text)


def write_register(plan: Plan, register: Register) -> None:
    write_clean(plan, register.path, register.text)
