"""The `dibs rfd` commands that concern sites and their registers."""

from collections.abc import Sequence
from typing import Any

import click

from dibs import Workspace
from dibs.cli.options import boardless_options, combined, dry_run_option, examples
from dibs.cli.output import Output
from dibs.rfds.sites.values import Serial, Site, SiteChange

_MERGING = (
    "plain git finds a conflict in the register when two branches each add an RFD",
    "have it merge them row by row, once in each clone: dibs init",
)
_new_site_options = combined(
    click.option("--site", type=int, required=True, metavar="N", help="A free digit, 1 to 9."),
    click.option("--name", required=True, metavar="NAME", help="Whose site it is."),
    click.option("--pen", required=True, metavar="PEN", help="Your Private Enterprise Number."),
    click.option("--pen-layer", metavar="PATH|URL", help="The layer that lists all your sites."),
)
_hex_option = click.option("--hex", is_flag=True, help="The older numbers are hexadecimal.")
_site_argument = click.argument("site", type=int)


@click.command(epilog=examples("dibs rfd init --site 1 --name acme --pen 32473"))
@_new_site_options
@boardless_options
def init(workspace: Workspace, out: Output, **options: Any) -> None:
    """Start a site's register."""
    change = workspace.rfds.init(**options)
    site = change.site
    _report(out, change, [f"site {site.site} ({site.arc}) keeps its serials in {site.register}"])
    out.note(*_MERGING)


@click.command(epilog=examples("dibs rfd adopt --site 1 --name acme --pen 32473 --dry-run"))
@_new_site_options
@_hex_option
@dry_run_option
@boardless_options
def adopt(workspace: Workspace, out: Output, dry_run: bool, **options: Any) -> None:
    """Move plain or hexadecimal numbers into a new site."""
    change = workspace.rfds.adopt(dry_run=dry_run, **options)
    lines = [
        f"{old} -> {new}  {path or '(cited, but has no document: entered as deleted)'}"
        for old, new, path in change.renamed
    ]
    if dry_run:
        lines += ["", *change.preview, "", "This was a dry run: nothing has changed."]
    _report(out, change, lines)
    if not dry_run:
        out.note(*_MERGING)


@click.command(epilog=examples("dibs rfd sites"))
@boardless_options
def sites(workspace: Workspace, out: Output) -> None:
    """List the sites, with their states and the room left in each."""
    found = workspace.rfds.sites()
    _print_sites(out, found)
    out.problems(found.problems)
    if not found and not found.problems:
        out.note("there is no register here", "start one: dibs rfd init --help")


@click.command(epilog=examples("dibs rfd serials", "dibs rfd serials ../manuals/SERIALS.usda"))
@click.argument("registers", nargs=-1, metavar="[PATH|URL]...")
@click.option("--skip-missing", is_flag=True, help="Only warn of a register that can't be read.")
@boardless_options
def serials(
    workspace: Workspace, out: Output, registers: tuple[str, ...], skip_missing: bool
) -> None:
    """List every serial of every site, or of these registers."""
    found = workspace.rfds.serials(*registers, skip_missing=skip_missing)
    if out.as_json:
        out.json([serial.to_json() for serial in found])
    else:
        _print_serials(out, found)
    out.problems(found.problems)
    if not found and not found.problems:
        out.note("no register has a serial", "for the documents of a plain folder: dibs rfd list")


@click.command(epilog=examples("dibs rfd resolve 'RFD 1015'", "dibs rfd resolve --hex 107c"))
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@click.option("--site", type=int, metavar="N", help="The site of an older number such as 0123.")
@_hex_option
@boardless_options
def resolve(workspace: Workspace, out: Output, words: tuple[str, ...], **options: Any) -> None:
    """Find the serial that a number, citation or OID stands for."""
    serial = workspace.rfds.resolve(" ".join(words), **options)
    if out.as_json:
        out.json(serial.to_json())
    else:
        _print_serials(out, [serial])


@click.command(epilog=examples("dibs rfd freeze 1"))
@_site_argument
@boardless_options
def freeze(workspace: Workspace, out: Output, site: int) -> None:
    """Let a site issue no more serials; those it has stay valid."""
    _report(out, workspace.rfds.freeze(site), [f"site {site} is frozen"])


@click.command(epilog=examples("dibs rfd unfreeze 1"))
@_site_argument
@boardless_options
def unfreeze(workspace: Workspace, out: Output, site: int) -> None:
    """Let a frozen site issue serials again."""
    change = workspace.rfds.unfreeze(site)
    _report(out, change, [f"site {site} is {change.site.state}"])


@click.command(epilog=examples("dibs rfd upgrade"))
@boardless_options
def upgrade(workspace: Workspace, out: Output) -> None:
    """Turn a register of arrays into one row for each serial."""
    changed = workspace.rfds.upgrade()
    lines = [f"{site.register} now has a row for each serial" for site in changed]
    out.result([site.to_json() for site in changed], lines or ["Nothing to upgrade."])


def _report(out: Output, change: SiteChange, lines: list[str]) -> None:
    out.result(change.to_json(), [*lines, *change.to_do])
    for note in change.notes:
        out.warn(note)


def _print_sites(out: Output, found: Sequence[Site]) -> None:
    if out.as_json:
        out.json([site.to_json() for site in found])
        return
    cells = ((s.site, s.name, s.state, s.room, s.arc, s.register) for s in found)
    rows = [["-" if cell is None else str(cell) for cell in row] for row in cells]
    out.table(rows, ("Site", "Name", "State", "Room", "Arc", "Register"))


def _print_serials(out: Output, found: Sequence[Serial]) -> None:
    rows = [(s.number, s.state, s.slug or "-", s.oid, s.recorded_in or "-") for s in found]
    out.table(rows, ("Number", "State", "Slug", "OID", "Recorded in"))
