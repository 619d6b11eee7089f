"""`dibs refresh` and `dibs migrate`."""

import sys
from typing import TYPE_CHECKING

import click

from dibs import DibsError, Workspace
from dibs.cli.options import base_option, dry_run_option, examples, workspace_options
from dibs.cli.output import Output, complain
from dibs.core.errors import shell_word

if TYPE_CHECKING:
    from dibs import Repair

_MOST_NAMED = 5


@click.command(
    epilog=examples("dibs refresh --dry-run", "dibs refresh docs/ticket/02wt0kx-copy.md")
)
@click.argument("paths", nargs=-1, type=click.Path(), metavar="[PATH]...")
@base_option
@dry_run_option
@workspace_options
def refresh(
    workspace: Workspace, out: Output, paths: tuple[str, ...], base: str | None, dry_run: bool
) -> None:
    """Put a merge right, and give the loser of a clash a new id."""
    _report(out, workspace.refresh(*paths, base=base, dry_run=dry_run), dry_run, "No clashes.")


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
    out.result(
        repair.to_json(), lines or ([] if repair.changes or repair.unresolved else [if_nothing])
    )
    for note in repair.notes:
        out.note(note)
    if repair.new_files and not dry_run and not out.as_json:
        paths = " ".join(shell_word(f":/{path}") for path in repair.new_files[:_MOST_NAMED])
        hint = "see them: git status" if repair.new_files[_MOST_NAMED:] else f"git add {paths}"
        out.note("some files are new to git, so stage them before you commit", hint)
    for problem in repair.unresolved:
        message, *details = problem.message.split("\n")
        complain(DibsError(message, problem.hint, details))
    if repair.unresolved:
        sys.exit(1)
