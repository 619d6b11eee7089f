"""`dibs init`, and the command that git runs once it has."""

import shutil
import sys

import click

from dibs import Workspace
from dibs.cli.options import examples, workspace_options
from dibs.cli.output import Output
from dibs.workspace.merging.driver import merge_files
from dibs.workspace.merging.install import CONFLICT

_FALL_BACK = 4


@click.command(epilog=examples("dibs init && git add .gitattributes"))
@click.option("--undo", is_flag=True, help="Take the driver out again.")
@workspace_options
def init(workspace: Workspace, out: Output, undo: bool) -> None:
    """Let git merge tickets field by field in this clone."""
    changes = workspace.init(undo=undo)
    out.result({"changed": list(changes)}, changes or ["Nothing to change."])
    if not undo and not shutil.which("dibs"):
        out.warn("dibs is not on PATH, so git will merge without it", "add its folder to PATH")
    if not undo and any(".gitattributes" in change for change in changes):
        out.note("commit .gitattributes; every other clone runs dibs init once, too")


@click.command("merge-driver", hidden=True)
@click.argument("base")
@click.argument("ours")
@click.argument("theirs")
@click.argument("marker_size", type=int)
@click.argument("path")
def merge_driver(base: str, ours: str, theirs: str, marker_size: int, path: str) -> None:
    """Merge one file for git."""
    merged = merge_files(base, ours, theirs, marker_size, path)
    if merged is None:
        sys.exit(_FALL_BACK)
    for note in merged.notes:
        Output(as_json=False).note(f"{path}: {note}")
    sys.exit(CONFLICT if merged.conflicted else 0)
