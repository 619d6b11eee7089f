"""Ids for new tasks. The caller holds the lock."""

import os
from collections.abc import Callable
from contextlib import suppress

from dibs.core import clock, files
from dibs.core.errors import FileError
from dibs.git.home import Home
from dibs.vault import ids
from dibs.vault.layout import VaultTree
from dibs.vault.notes import NoteFolder


def issue_id(
    home: Home,
    scheme: str | None,
    title: str,
    is_taken: Callable[[str], bool],
    *,
    keep: bool = True,
) -> str:
    """A ULID or, if `scheme` says so, a slug. With `keep`, the next ULID will sort after it."""
    if scheme == "slug":
        return ids.free_slug(title, is_taken, os.urandom)
    state = home.state_path("last-ulid")
    ulid = ids.next_ulid(clock.now(), files.read_state(state).decode("latin-1"), os.urandom)
    while is_taken(ulid):
        ulid = ids.next_ulid(clock.now(), ulid, os.urandom)
    if keep:
        files.write_unsynced(state, ulid.encode())
    return ulid


def slugs_in_use(tree: VaultTree) -> set[str]:
    """Every project's ids and file names, caseless."""
    used: set[str] = set()
    for folder in tree.project_folders():
        with suppress(FileError):  # a list names that folder
            used.update(map(ids.caseless, NoteFolder(tree, folder, None, memo=False).index()))
    return used
