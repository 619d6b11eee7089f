"""`dibs import`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import click

import dibs
from dibs import Workspace
from dibs.cli.options import boardless_options, dry_run_option, examples
from dibs.cli.output import Output, complain
from dibs.cli.plain import safe_line
from dibs.core.errors import DibsError
from dibs.core.problems import Problem

if TYPE_CHECKING:
    from dibs.importers.results import Imported, ImportReport

_BAR_WIDTH = 30
_MOST_OF_A_KIND = 5
# Each of these tells where some text is, and a `replaced-edit` is not given a second time.
_NEVER_FOLDED = ("replaced-edit", "left-out")

_dir_option = click.option("--dir", "tickets_dir", metavar="DIR", help="Use another ticket folder.")


@click.group(
    "import", epilog=examples("dibs import github --all", "dibs import backlog backlog --dry-run")
)
def import_tickets() -> None:
    """Make tickets from GitHub issues, Backlog.md tasks or beads issues."""


def _numbers(_: click.Context, __: click.Parameter, values: Sequence[str]) -> list[int]:
    digits = [value.removeprefix("#") for value in values]
    for value in digits:
        if not (value.isdecimal() and len(value) < 10 and int(value)):
            raise click.BadParameter(f"{value!r} is not an issue's number")
    return list(map(int, digits))


@import_tickets.command(
    epilog=examples(
        "dibs import github 12 34", "dibs import github --all --state all --repo OWNER/NAME"
    )
)
@click.argument("numbers", nargs=-1, callback=_numbers, metavar="[NUMBER]...")
@click.option("--repo", metavar="OWNER/NAME", help="The repository; by default, origin's.")
@click.option("--all", "every", is_flag=True, help="Import every issue that is in --state.")
@click.option(
    "--state",
    type=click.Choice(["open", "closed", "all"]),
    help="Which issues --all takes; by default, open.",
)
@_dir_option
@boardless_options
def github(
    workspace: Workspace,
    out: Output,
    numbers: list[int],
    repo: str | None,
    every: bool,
    state: str | None,
) -> None:
    """Copy GitHub issues into tickets, or bring their text up to date.

    The token is read from GITHUB_TOKEN or GH_TOKEN, and the API's address from GITHUB_API_URL.
    """
    if bool(numbers) == bool(every or state):
        raise click.UsageError("give either issue numbers, or --all with or without --state")
    with _progress(out) as meter:
        report = dibs.import_github(
            workspace,
            numbers,
            repo=repo,
            all=every,
            state=state,
            progress=meter.show,
            waiting=out.note,
        )
    _finish(out, report)


@import_tickets.command(epilog=examples("dibs import backlog backlog --dry-run"))
@click.argument("folder", metavar="DIR")
@dry_run_option
@_dir_option
@boardless_options
def backlog(workspace: Workspace, out: Output, folder: str, dry_run: bool) -> None:
    """Turn the tasks of a Backlog.md folder into tickets."""
    with _progress(out) as meter:
        report = dibs.import_backlog(workspace, folder, dry_run=dry_run, progress=meter.show)
    _finish(out, report, dry_run)


@import_tickets.command(epilog=examples("dibs import beads .beads/issues.jsonl --dry-run"))
@click.argument("path")
@dry_run_option
@_dir_option
@boardless_options
def beads(workspace: Workspace, out: Output, path: str, dry_run: bool) -> None:
    """Turn the issues of a beads export, or of the folder that holds it, into tickets."""
    with _progress(out) as meter:
        report = dibs.import_beads(
            workspace, path, dry_run=dry_run, progress=meter.show, counted=meter.fill
        )
    _finish(out, report, dry_run)


class _Meter:
    """A line for each ticket as it is written and, on a terminal, a running count or a bar."""

    def __init__(self, out: Output) -> None:
        self._out = out
        self._is_seen = sys.stderr.isatty()
        self._read = 0
        self._bar = ""
        self._drawn = ""

    def show(self, ticket: "Imported") -> None:
        self._read += 1
        if not self._out.as_json and ticket.action != "unchanged":
            self.draw("")
            row = (ticket.id or "-", ticket.action, ticket.source, ticket.title)
            self._out.write(("  " if self._out.is_terminal else "\t").join(map(safe_line, row)))
        self.draw(self._bar or f"{self._read:,} read")

    def fill(self, done: int, steps: int) -> None:
        filled = "#" * (_BAR_WIDTH * done // steps)
        self._bar = f"[{filled:-<{_BAR_WIDTH}}] {100 * done // steps}%"
        self.draw(self._bar)

    def draw(self, text: str) -> None:
        if self._is_seen and text != self._drawn:
            # The cursor goes back to the start, so that the next line writes over this one.
            click.echo(f"{text:<{len(self._drawn)}}\r", nl=False, err=True)
            self._drawn = text


@contextmanager
def _progress(out: Output) -> Iterator[_Meter]:
    meter = _Meter(out)
    try:
        yield meter
    finally:
        meter.draw("")


def _folded(warnings: Iterable[Problem]) -> Iterator[Problem]:
    """Many warnings of one kind become the first of them, with a count."""
    by_code: dict[str, list[Problem]] = {}
    for warning in warnings:
        by_code.setdefault(warning.code, []).append(warning)
    for code, (first, *rest) in by_code.items():
        if len(rest) < _MOST_OF_A_KIND or code in _NEVER_FOLDED:
            yield from (first, *rest)
        else:
            count = f"{len(rest) + 1:,} of this kind in all; --json lists each"
            yield replace(first, message=f"{first.message} ({count})")


def _finish(out: Output, report: "ImportReport", dry_run: bool = False) -> None:
    if out.as_json:
        out.json(report.to_json())
    out.problems(list(_folded(p for p in report.problems if p.severity != "error")))
    for problem in report.problems:
        if problem.severity == "error":
            complain(DibsError(problem.describe(), problem.hint))
    counts = Counter(ticket.action for ticket in report.tickets)
    summary = ", ".join(f"{counts[action]:,} {action}" for action in sorted(counts))
    remark = " (a dry run: nothing was written)" if dry_run else ""
    out.note((summary or "nothing was imported") + remark)
    if not report.ok:
        sys.exit(1)
