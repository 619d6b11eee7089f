"""`dibs rfd retitle`, `state`, `link`, `delete` and `tickets`."""

import sys
from typing import TYPE_CHECKING

import click

from dibs import FileError, NotFoundError, Workspace
from dibs.cli.options import boardless_options, examples
from dibs.cli.output import Output
from dibs.cli.plain import safe_line
from dibs.cli.rfd.documents import print_changed
from dibs.core.errors import shell_word

if TYPE_CHECKING:
    from dibs.workspace.phase_tickets import PhaseTicket

_yes_option = click.option("-y", "--yes", is_flag=True, help="Don't ask.")


@click.command(epilog=examples('dibs rfd retitle 1015 "Stream the uploads"'))
@click.argument("number")
@click.argument("title")
@boardless_options
def retitle(workspace: Workspace, out: Output, number: str, title: str) -> None:
    """Change a title, with its folder, headings, row and links."""
    rfd = workspace.rfds.retitle(number, title)
    print_changed(out, rfd, rfd.path)


@click.command(epilog=examples("dibs rfd state 1015 published"))
@click.argument("number")
@click.argument("state")
@boardless_options
def state(workspace: Workspace, out: Output, number: str, state: str) -> None:
    """Set an RFD's state.

    With a register, STATE is prediscussion, ideation, discussion, published, committed, abandoned
    or moved. In a plain-numbered folder it is any word.
    """
    rfd = workspace.rfds.state(number, state)
    print_changed(out, rfd, rfd.state or state)


@click.command(epilog=examples("dibs rfd link 12 amends 7", "dibs rfd link 7 superseded-by 12"))
@click.argument("number")
@click.argument("relation")
@click.argument("other")
@boardless_options
def link(workspace: Workspace, out: Output, number: str, relation: str, other: str) -> None:
    """Write a relation into both of its RFDs.

    RELATION is supersedes, amends, extends or requires, or one of their reverses: superseded-by,
    amended-by, extended-by or required-by.
    """
    rfd = workspace.rfds.link(number, relation, other)
    print_changed(out, rfd, f"{relation} {other}")


@click.command(epilog=examples("dibs rfd delete 1015 --recorded-in 1070 --yes"))
@click.argument("number")
@click.option("--recorded-in", metavar="NUMBER", help="The RFD that says why; a register needs it.")
@_yes_option
@boardless_options
def delete(
    workspace: Workspace, out: Output, number: str, recorded_in: str | None, yes: bool
) -> None:
    """Remove an RFD, and retire its number for good."""
    try:
        rfd = workspace.rfds.show(number)
        citing = [*(card.id for card in rfd.tickets), *(other.id for other in rfd.cited_by)]
    except (FileError, NotFoundError):
        # One that can't be read, or whose folder is gone already, can still be retired.
        if not yes:
            raise
        citing = []
    if not yes and not sys.stdin.isatty():
        raise click.UsageError("there is no terminal to ask on: add --yes")
    names = list(dict.fromkeys(map(str, citing)))
    if names:
        out.warn(f"{rfd.label} is still cited", details=names)
    if not yes:
        click.confirm(safe_line(f"Delete {rfd.label} ({rfd.title})?"), abort=True, err=True)
    deleted = workspace.rfds.delete(number, recorded_in=recorded_in)
    out.result({"number": deleted, "cited_by": names}, [f"{deleted} deleted"])


@click.command(epilog=examples("dibs rfd tickets 1015 --yes"))
@click.argument("number")
@_yes_option
@boardless_options
def tickets(workspace: Workspace, out: Output, number: str, yes: bool) -> None:
    """Offer a ticket for each phase of the Implementation Plan."""
    phases = workspace.rfds.tickets(number, dry_run=not yes)
    waiting = sum(phase.id is None for phase in phases)
    if waiting and out.is_terminal and sys.stdin.isatty():
        _print_phases(out, phases)
        click.confirm(f"File {waiting} ticket{'s' * (waiting > 1)}?", abort=True, err=True)
        phases, waiting = workspace.rfds.tickets(number), 0
    _print_phases(out, phases)
    if waiting:
        out.note("no ticket was filed", f"file them: dibs rfd tickets {shell_word(number)} --yes")


def _print_phases(out: Output, phases: "tuple[PhaseTicket, ...]") -> None:
    if out.as_json:
        out.json([phase.to_json() for phase in phases])
        return
    rows = [
        (p.id or "-", "filed" if p.created else "exists" if p.id else "offered", p.phase, p.title)
        for p in phases
    ]
    out.table(rows, ("Ticket", "", "Phase", "Title"))
