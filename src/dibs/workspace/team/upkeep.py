"""Which claims still hold, by what worktrees, branches and the base say of their tickets."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from dibs.core import files
from dibs.core.errors import DibsError
from dibs.core.text import decode
from dibs.git.base import Base, find_bases
from dibs.git.command import pathspec
from dibs.git.home import Home
from dibs.model.card import Claim
from dibs.model.columns import ACTIVE, CLOSED, OPEN
from dibs.tickets.board import TicketBoard
from dibs.tickets.folder import TicketFolder, names_with_id
from dibs.tickets.format import parse_head
from dibs.tickets.ids import TicketId, id_in_name
from dibs.tickets.reading import values_of
from dibs.workspace.team.claim_file import ClaimFile, Held


def keep_up(board: TicketBoard, base: str | None) -> dict[str, Claim]:
    """Drop the claims that no longer hold, and return the others."""
    bases = find_bases(board.home, base)
    claims = ClaimFile(board.folder)
    with board.home.lock():
        held = claims.read()
        live = live_claims(board.folder, held, bases)
        if live != held:
            claims.write(live)
    return {ticket_id: entry.claim for ticket_id, entry in live.items()}


def if_live(folder: TicketFolder, entry: Held, base: str | None) -> Held | None:
    """The claim as it stands now, unless it no longer holds."""
    key = entry.claim.id
    return live_claims(folder, {key: entry}, find_bases(folder.home, base)).get(key)


def live_claims(
    folder: TicketFolder, held: Mapping[str, Held], bases: Sequence[Base]
) -> dict[str, Held]:
    """The claims whose worktree or branch has the ticket started, and no base has it closed."""
    on_base = [_stages_at(folder, base.commit, held) for base in bases]
    stages = {k: _stage_in_worktree(folder, k, e.claim.worktree, e.path) for k, e in held.items()}
    for base, base_stages in zip(bases, on_base, strict=True):
        held = {
            key: entry
            for key, entry in held.items()
            if base_stages.get(key) != CLOSED
            or (stages[key] == ACTIVE and _was_reopened(folder, base, entry))
        }
    branches = {
        key: (f"refs/heads/{entry.claim.branch}", entry.path)
        for key, entry in held.items()
        if stages[key] in (OPEN, CLOSED) and entry.claim.branch
    }
    committed = _stages_in_git(folder, branches)
    merged = _merged_branches(folder, bases) if CLOSED in committed.values() else set()
    live = {}
    for key, entry in held.items():
        if committed.get(key) == CLOSED and entry.claim.branch in merged:
            continue  # the base had it done, and has reopened it
        if stages[key] != OPEN or committed.get(key, OPEN) != OPEN:
            live[key] = entry
        elif all(each.get(key, OPEN) == OPEN for each in on_base):
            live |= _where_it_went(folder, key, entry)
    return live


def _was_reopened(folder: TicketFolder, base: Base, entry: Held) -> bool:
    """Whether the claim's branch already had the ticket done, as the base has, and went on."""
    branch = f"refs/heads/{entry.claim.branch}"
    fork = folder.home.git.text("merge-base", base.commit, branch, ok=(0, 1, 128))
    return bool(fork) and CLOSED in _stages_at(folder, fork, {entry.claim.id: entry}).values()


def _where_it_went(folder: TicketFolder, key: str, entry: Held) -> dict[str, Held]:
    """People claim first and then branch, or move the worktree; the claim goes with the work."""
    home, git, since = folder.home, folder.home.git, int(entry.since)
    for root in (home.root, *home.other_worktrees()):
        file = os.path.join(root, entry.path)
        is_recent = os.path.exists(file) and os.path.getmtime(file) >= since
        if is_recent and _stage_in_worktree(folder, key, root, entry.path) == ACTIVE:
            return {
                key: entry._replace(
                    claim=replace(entry.claim, worktree=root, branch=Home(root).branch())
                )
            }
    refs = git.text("for-each-ref", "--format=%(refname)", "refs/heads").split()
    for name, data in git.objects(f"{ref}:{entry.path}" for ref in refs).items():
        ref = name.partition(":")[0]
        last_change = ("log", "-1", "--format=%ct", ref, "--", pathspec(entry.path))
        if _stage(data) != OPEN and int(git.text(*last_change) or 0) >= since:
            return {
                key: entry._replace(
                    claim=replace(entry.claim, branch=ref.removeprefix("refs/heads/"))
                )
            }
    return {}


def _merged_branches(folder: TicketFolder, bases: Sequence[Base]) -> set[str]:
    args = ("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    return {
        n for base in bases for n in folder.home.git.text(*args, f"--merged={base.commit}").split()
    }


def _stages_at(folder: TicketFolder, commit: str, held: Mapping[str, Held]) -> dict[str, str]:
    return _stages_in_git(folder, {key: (commit, entry.path) for key, entry in held.items()})


def _stage_in_worktree(folder: TicketFolder, ticket_id: str, root: str, path: str) -> str:
    try:
        data = files.read_if_present(os.path.join(root, path), root)
        if data is None:
            there = os.path.join(root, folder.name)
            for name in names_with_id(TicketId(ticket_id), files.names_in(there)):
                data = files.read_if_present(os.path.join(there, name), root)
    except DibsError:
        return OPEN
    return OPEN if data is None else _stage(data)


def _stages_in_git(folder: TicketFolder, places: Mapping[str, tuple[str, str]]) -> dict[str, str]:
    """Tickets' stages, each from its own (ref, likely path). Those not found are left out."""
    git = folder.home.git
    names = {key: f"{ref}:{path}" for key, (ref, path) in places.items()}
    blobs = git.objects(names.values())
    retitled = {key: ref for key, (ref, _) in places.items() if names[key] not in blobs}
    for ref in git.objects(retitled.values()):
        for path, blob in git.tree(ref, folder.name).items():
            ticket_id = id_in_name(folder.name_of(path) or "")
            if ticket_id and retitled.get(ticket_id) == ref:
                names[ticket_id] = blob
    blobs |= git.objects(name for key, name in names.items() if key in retitled)
    return {key: _stage(blobs[name]) for key, name in names.items() if name in blobs}


def _stage(data: bytes) -> str:
    try:
        return values_of(parse_head(decode(data, ""))).column.stage
    except DibsError:
        return "unreadable"  # in the middle of a merge, say: somebody is at work on it
