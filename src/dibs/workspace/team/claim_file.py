"""The clone's record of which worktree took which ticket. Reading it starts no git."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from dibs.core import files
from dibs.core.later import Later
from dibs.core.paths import DiskPath, TreePath
from dibs.model.card import Claim
from dibs.workspace.stores import Stores

if TYPE_CHECKING:
    import json
else:
    json = Later("json")

_LEASE_HOURS = 24
_TIMEOUT_SECONDS = 20


class Held(NamedTuple):
    """A claim that a worktree of this clone made."""

    claim: Claim
    #: The ticket's file when it was claimed: the first place to look for it.
    path: TreePath
    #: By the system's clock, as files and commits are dated.
    since: float
    #: When its holder last wrote to the ticket or renewed the claim.
    worked: str = ""
    #: Whether it belongs on the remote. With no `token`, it has yet to get there.
    shared: bool = False
    token: str = ""
    #: An ended claim is kept while somebody still works on the ticket, so that they can be told.
    ended: bool = False
    #: The worktrees that held the ticket before it was taken over.
    taken_from: tuple[DiskPath, ...] = ()


class Lease(NamedTuple):
    """A claim as the remote has it."""

    claim: Claim
    path: TreePath
    #: Random, and the same through every renewal. Only the clone that made it counts it as its own.
    token: str
    renewed: str
    #: Whether its holder has closed the ticket.
    finished: bool = False
    #: Whether the base had the ticket closed already when it was claimed.
    reopened: bool = False
    commit: str = ""

    def to_json(self) -> dict[str, Any]:
        claim, own = self.claim, self._asdict()
        del own["claim"]
        named = {"holder": claim.holder, "branch": claim.branch, "expires": claim.expires}
        return {**named, "time": claim.time, **own}

    @classmethod
    def from_json(cls, ticket_id: str, row: Mapping[str, Any]) -> "Lease":
        """Other clones write these, so a value of the wrong type counts as missing."""

        def text(key: str) -> str:
            value = row.get(key)
            return value.encode(errors="replace").decode() if isinstance(value, str) else ""

        branch, holder, expires = (text(key) or None for key in ("branch", "holder", "expires"))
        claim = Claim(ticket_id, "", branch, text("time"), holder, expires)
        flags = row.get("finished") is True, row.get("reopened") is True
        return cls(claim, text("path"), text("token"), text("renewed"), *flags, text("commit"))


class Leases(NamedTuple):
    """What the remote had when it was last heard from."""

    by_id: dict[str, Lease]
    #: The tokens that this clone has sent, each with the system's time of sending.
    sent: dict[str, float]

    def of_other_clones(self) -> dict[str, Lease]:
        return {key: lease for key, lease in self.by_id.items() if lease.token not in self.sent}


class ClaimFile:
    """The claims on one ticket folder, and their settings. Whoever writes them holds the lock."""

    def __init__(self, stores: Stores) -> None:
        self.stores = stores
        self.folder = stores.tickets.folder
        self.home = self.folder.home
        settings = stores.config.claims
        #: Where claims are shared; "" if they stay in this clone.
        self.remote: str = settings.get("remote", "") if self.home.common_dir else ""
        self.lease_seconds: int = settings.get("lease_hours", _LEASE_HOURS) * 3600
        self.timeout: int = settings.get("timeout_seconds", _TIMEOUT_SECONDS)
        self._key = self.folder.name.replace("%", "%25").replace("/", "%2F")

    def read(self) -> dict[str, Held]:
        """This clone's claims, with those that are kept though they have ended."""
        try:
            return {key: _held(key, row) for key, row in self._load("claims").items()}
        except (ValueError, KeyError, TypeError, AttributeError):
            return {}  # private state holds no record, so damage to it must stop no command

    def write(self, held: Mapping[str, Held]) -> None:
        rows = {key: entry._asdict() | entry.claim.to_json() for key, entry in held.items()}
        for row in rows.values():
            del row["claim"], row["stale"]
        self._save("claims", rows)

    def leases(self) -> Leases:
        try:
            data = self._load("leases") if self.remote else {}
            by_id = {key: Lease.from_json(key, row) for key, row in data.get("by_id", {}).items()}
            return Leases(by_id, {key: float(at) for key, at in data.get("sent", {}).items()})
        except (ValueError, TypeError, AttributeError):
            return Leases({}, {})

    def write_leases(self, leases: Leases) -> None:
        by_id = {key: lease.to_json() for key, lease in leases.by_id.items()}
        self._save("leases", {"by_id": by_id, "sent": leases.sent})

    def is_lost(self, entry: Held, leases: Leases) -> bool:
        """Whether the remote has dropped this claim, or has another's in its place."""
        lease = leases.by_id.get(entry.claim.id)
        if not (self.remote and entry.shared):
            return False
        if entry.token:
            return not lease or lease.token != entry.token
        return bool(lease and lease.token not in leases.sent)

    def _load(self, name: str) -> Any:
        data = files.read_state(self._path(name)) if self.home.common_dir else b""
        return json.loads(data) if data else {}

    def _save(self, name: str, rows: Mapping[str, Any]) -> None:
        if rows:
            files.write(self._path(name), json.dumps(rows).encode())
        else:
            files.remove(self._path(name))

    def _path(self, name: str) -> DiskPath:
        return self.home.state_path(f"{name}-{self._key}.json")


def _held(ticket_id: str, row: Mapping[str, Any]) -> Held:
    """The first release wrote no holder, and none of the fields that have defaults."""
    place = row["worktree"], row["branch"], row["time"]
    claim = Claim(ticket_id, *place, row.get("holder"), row.get("expires"))
    entry = Held(claim, **{key: row[key] for key in Held._fields[1:] if key in row})
    return entry._replace(taken_from=tuple(entry.taken_from))
