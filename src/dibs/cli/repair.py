"""`dibs migrate`."""

from typing import TYPE_CHECKING

import click

from dibs import Workspace
from dibs.cli.options import base_option, dry_run_option, examples, workspace_options
from dibs.cli.output import Output

if TYPE_CHECKING:
    from dibs import Repair


@click.command(epilog=examples("dibs migrate --dry-run"))
@base_option
@dry_run_option
@workspace_options
def migrate(workspace: Workspace, out: Output, base: str | None, dry_run: bool) -> None:
    """Give counter-numbered tickets (T0042) their ids."""
    _report(out, workspace.migrate(base=base, dry_run=dry_run), dry_run, "Nothing to migrate.")


def _report(out: Output, repair: "Repair", dry_run: bool, if_nothing: str) -> None:
    lines = [f"{renamed.old} -> {renamed.new}  {renamed.path}" for renamed in repair.renamed]
    if dry_run and repair.changes:
        lines += ["", *repair.changes, "", "This was a dry run: nothing has changed."]
    if repair.undecided:
        lines += ["", "These citations were left alone. Correct any that mean a new id:"]
        lines += (f"  {place.path}:{place.line}" for place in repair.undecided)
    out.result(repair.to_json(), lines or ([] if repair.changes else [if_nothing]))
    for note in repair.notes:
        out.note(note)
