"""Which claims still hold, by what worktrees, branches and the base say of their tickets."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from dibs.git.base import Base, default_base_name, find_base, find_bases
from dibs.git.command import pathspec
from dibs.git.home import Home
from dibs.model.columns import ACTIVE, CLOSED, OPEN
from dibs.tickets.folder import TicketFolder
from dibs.tickets.ids import id_in_name
from dibs.workspace.team.claim_file import ClaimFile, Held, Lease
from dibs.workspace.team.standing import stage_in_worktree, stage_of

#: This clone's copy of the remote's claims, and of the base as it stood beside them.
FETCHED = "refs/dibs/fetched/"


class Upkeep:
    """Knows the bases as they were when it was made."""

    def __init__(self, claims: ClaimFile, base: str | None = None) -> None:
        self._claims = claims
        self._folder = claims.folder
        named = base or claims.stores.config.base
        self.bases = find_bases(claims.home.repository, named)
        #: A shared claim lasts until other clones can see that its ticket is closed.
        self.shared_bases = self.bases
        if claims.remote and (published := _published_bases(claims, named)):
            self.shared_bases = published
            self.bases = _furthest(claims.home, [*self.bases, *published])

    def live(self, held: Mapping[str, Held]) -> dict[str, Held]:
        """Those that hold, as they stand now."""
        leases = self._claims.leases()
        held = {k: e._replace(ended=False) for k, e in held.items()}
        held = {k: e for k, e in held.items() if not self._claims.is_lost(e, leases)}
        local = {key: entry for key, entry in held.items() if not entry.shared}
        shared = {key: entry for key, entry in held.items() if entry.shared}
        live = _live_claims(self._folder, local, self.bases)
        live |= _live_claims(self._folder, shared, self.shared_bases)
        return {key: live[key] for key in held if key in live}

    def keep_up(self) -> dict[str, Held]:
        """Record which claims have ended, and return the others."""
        with self._claims.home.lock():
            held = self._claims.read()
            live = self.live(held)
            kept = {
                key: live.get(key) or entry._replace(ended=True)
                for key, entry in held.items()
                if key in live or is_worked_on(self._folder, entry)
            }
            if kept != held:
                self._claims.write(kept)
        return live

    def closed_for_all(self, tickets: Mapping[str, Held | Lease]) -> set[str]:
        """The tickets that the base has closed, as other clones see it."""
        stages = (stages_at(self._folder, base.commit, tickets) for base in self.shared_bases)
        return {key for each in stages for key, stage in each.items() if stage == CLOSED}

    def ended_leases(self, leases: Mapping[str, Lease]) -> set[str]:
        """Of other clones' claims, those that any clone may remove."""
        ours = {k: e for k, e in leases.items() if self._folder.name_of(e.path) and not e.reopened}
        return self.closed_for_all(ours)


def is_worked_on(folder: TicketFolder, entry: Held) -> bool:
    """Whether a worktree that holds or held the ticket has it in progress."""
    roots = (entry.claim.worktree, *entry.taken_from)
    return any(stage_in_worktree(folder, entry.claim.id, r, entry.path) == ACTIVE for r in roots)


def base_branch(claims: ClaimFile, named: str | None) -> str:
    """What the remote calls the base."""
    name = named or default_base_name(claims.home.repository) or "main"
    return name.removeprefix(f"{claims.remote}/").removeprefix("origin/")


def _published_bases(claims: ClaimFile, named: str | None) -> list[Base]:
    home, branch = claims.home.repository, base_branch(claims, named)
    refs = (f"refs/remotes/{claims.remote}/{branch}", f"{FETCHED}heads/{branch}")
    rows = home.git.text("for-each-ref", "--format=%(refname) %(objectname)", *refs).splitlines()
    commits = {commit for ref, _, commit in (row.partition(" ") for row in rows) if ref in refs}
    bases = filter(None, (find_base(home, commit) for commit in sorted(commits)))
    return _furthest(home, [base._replace(name=f"{claims.remote}/{branch}") for base in bases])


def _furthest(home: Home, bases: Sequence[Base]) -> list[Base]:
    by_commit = {base.commit: base for base in reversed(bases)}
    if len(by_commit) < 2:
        return list(by_commit.values())
    return [by_commit[c] for c in home.git.text("merge-base", "--independent", *by_commit).split()]


def _live_claims(
    folder: TicketFolder, held: Mapping[str, Held], bases: Sequence[Base]
) -> dict[str, Held]:
    """The claims whose worktree or branch has the ticket started, and no base has it closed."""
    if not held:
        return {}
    on_base = [stages_at(folder, base.commit, held) for base in bases]
    stages = {k: stage_in_worktree(folder, k, e.claim.worktree, e.path) for k, e in held.items()}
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
    return bool(fork) and CLOSED in stages_at(folder, fork, {entry.claim.id: entry}).values()


def _where_it_went(folder: TicketFolder, key: str, entry: Held) -> dict[str, Held]:
    """People claim first and then branch, or move the worktree; the claim goes with the work."""
    home, git, since = folder.home, folder.home.git, int(entry.since)
    for root in (home.root, *home.other_worktrees()):
        file = os.path.join(root, entry.path)
        is_recent = os.path.exists(file) and os.path.getmtime(file) >= since
        if is_recent and stage_in_worktree(folder, key, root, entry.path) == ACTIVE:
            return {
                key: entry._replace(
                    claim=replace(entry.claim, worktree=root, branch=Home(root).branch())
                )
            }
    refs = git.text("for-each-ref", "--format=%(refname)", "refs/heads").split()
    for name, data in git.objects(f"{ref}:{entry.path}" for ref in refs).items():
        ref = name.partition(":")[0]
        last_change = ("log", "-1", "--format=%ct", ref, "--", pathspec(entry.path))
        if stage_of(data, folder) != OPEN and int(git.text(*last_change) or 0) >= since:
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


def stages_at(
    folder: TicketFolder, commit: str, held: Mapping[str, Held | Lease]
) -> dict[str, str]:
    return _stages_in_git(folder, {key: (commit, entry.path) for key, entry in held.items()})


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
    return {key: stage_of(blobs[name], folder) for key, name in names.items() if name in blobs}
