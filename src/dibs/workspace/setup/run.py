"""`dibs init`, with `--team` and `--agents`."""

import os
from collections.abc import Callable
from functools import partial

from dibs.core import files
from dibs.core.paths import DiskPath, relative
from dibs.core.text import decode, encode_like
from dibs.workspace.merging.install import install
from dibs.workspace.setup import agents as agent_files
from dibs.workspace.setup import settings
from dibs.workspace.stores import Stores

#: Takes a file's text and name. Gives its new text, and a sentence for each change.
Edit = Callable[[str, str], tuple[str, list[str]]]


def set_up(stores: Stores, *, team: bool, agents: bool, undo: bool) -> tuple[str, ...]:
    """Make the changes, and say what each was."""
    root, edits = stores.home.root, dict[DiskPath, Edit]()
    if team:
        add = partial(settings.add, settings=settings.recommended(stores))
        edits[settings.settings_file(stores)] = settings.remove if undo else add
    if agents:
        stores.home.require_worktree()
        guide, servers = os.path.join(root, "AGENTS.md"), os.path.join(root, ".mcp.json")
        edits[guide] = agent_files.remove_block if undo else agent_files.add_block
        edits[servers] = agent_files.remove_server if undo else agent_files.add_server
    # Whatever would refuse one file must do it before another has changed.
    for path, edit in edits.items():
        _edit(root, path, edit, write=False)
    said = list(install(stores, undo=undo)) if team or not agents else []
    for path, edit in edits.items():
        with stores.home.lock():
            said += files.redoing(partial(_edit, root, path, edit, write=True))
    return tuple(said)


def _edit(root: DiskPath, path: DiskPath, edit: Edit, *, write: bool) -> list[str]:
    name, seen = relative(path, root), files.read_if_present(path, root)
    text, said = edit(decode(seen or b"", name), name)
    if write and said:
        if text or os.path.islink(path):
            files.replace(path, encode_like(seen or b"", text), seen=seen)
        else:
            files.remove(path, seen=seen)
    return said
