"""`dibs import`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

import dibs
from dibs import Workspace
from dibs.cli.options import boardless_options, dry_run_option, examples
from dibs.cli.output import Output, complain
from dibs.cli.plain import safe_line
from dibs.core.errors import DibsError

if TYPE_CHECKING:
    from dibs.importers.results import Imported, ImportReport

_dir_option = click.option("--dir", "tickets_dir", metavar="DIR", help="Use another ticket folder.")


@click.group(
    "import", epilog=examples("dibs import github --all", "dibs import backlog backlog --dry-run")
)
def import_tickets() -> None:
    """Make tickets from GitHub issues or Backlog.md tasks."""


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
    with _progress(out) as progress:
        report = dibs.import_github(
            workspace,
            numbers,
            repo=repo,
            all=every,
            state=state,
            progress=progress,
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
    with _progress(out) as progress:
        report = dibs.import_backlog(workspace, folder, dry_run=dry_run, progress=progress)
    _finish(out, report, " (a dry run: nothing was written)" if dry_run else "")


@contextmanager
def _progress(out: Output) -> Iterator[Callable[["Imported"], None]]:
    """A line for each ticket as it is written and, on a terminal, a running count."""
    counting = sys.stderr.isatty()
    done = 0

    def count(text: str) -> None:
        if counting:
            # The cursor goes back to the start, so that the next line writes over the count.
            click.echo(f"{text:<20}\r", nl=False, err=True)

    def show(ticket: "Imported") -> None:
        nonlocal done
        done += 1
        if not out.as_json and ticket.action != "unchanged":
            count("")
            row = (ticket.id or "-", ticket.action, ticket.source, ticket.title)
            out.write(("  " if out.is_terminal else "\t").join(map(safe_line, row)))
        count(f"{done:,} read")

    try:
        yield show
    finally:
        count("")


def _finish(out: Output, report: "ImportReport", remark: str = "") -> None:
    if out.as_json:
        out.json(report.to_json())
    out.problems([problem for problem in report.problems if problem.severity != "error"])
    for problem in report.problems:
        if problem.severity == "error":
            complain(DibsError(problem.describe(), problem.hint))
    counts = Counter(ticket.action for ticket in report.tickets)
    summary = ", ".join(f"{counts[action]:,} {action}" for action in sorted(counts))
    out.note((summary or "nothing was imported") + remark)
    if not report.ok:
        sys.exit(1)
