"""`dibs init`, and the command that git runs once it has."""

import os
import shutil
import sys
from typing import TYPE_CHECKING

import click

from dibs import Workspace
from dibs.cli.options import examples, workspace_options
from dibs.cli.output import Output
from dibs.core.later import Later
from dibs.workspace.api import stores_of
from dibs.workspace.merging.driver import merge_files
from dibs.workspace.merging.install import CONFLICT

if TYPE_CHECKING:
    from dibs.workspace.setup import settings
else:
    settings = Later("dibs.workspace.setup.settings")

_FALL_BACK = 4


@click.command(epilog=examples("dibs init && git add .gitattributes", "dibs init --team --agents"))
@click.option("--team", is_flag=True, help="Also add the settings that suit a team.")
@click.option("--agents", is_flag=True, help="Tell agents of dibs, in AGENTS.md and .mcp.json.")
@click.option("--undo", is_flag=True, help="Take out again what the same options put in.")
@workspace_options
def init(workspace: Workspace, out: Output, team: bool, agents: bool, undo: bool) -> None:
    """Let git merge tickets field by field in this clone."""
    changes = workspace.init(team=team, agents=agents, undo=undo)
    out.result({"changed": list(changes)}, changes or ["Nothing to change."])
    for setting in settings.chosen_otherwise(stores_of(workspace)[0]) if team and not undo else ():
        out.note(setting)
    if not undo and not shutil.which("dibs"):
        cost = "git will merge without it" if team or not agents else "agents can't start it"
        out.warn(f"dibs is not on PATH, so {cost}", "add its folder to PATH")
    if not undo and any(".gitattributes" in change for change in changes):
        has_more = team or any(change.startswith("wrote") for change in changes)
        changed = "these files" if has_more else ".gitattributes"
        out.note(f"commit {changed}; every other clone runs dibs init once, too")


@click.command("merge-driver", hidden=True)
@click.argument("base")
@click.argument("ours")
@click.argument("theirs")
@click.argument("marker_size", type=int)
@click.argument("path")
def merge_driver(base: str, ours: str, theirs: str, marker_size: int, path: str) -> None:
    """Merge one file for git."""
    # A merge must come out the same in every shell, whichever vault its user works in.
    os.environ.pop("DIBS_VAULT", None)
    merged = merge_files(base, ours, theirs, marker_size, path)
    if merged is None:
        sys.exit(_FALL_BACK)
    for note in merged.notes:
        Output(as_json=False).note(f"{path}: {note}")
    sys.exit(CONFLICT if merged.conflicted else 0)
