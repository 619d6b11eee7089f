"""The clone's record of which worktree took which ticket. Reading it starts no git."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from dibs.core import files
from dibs.core.later import Later
from dibs.core.paths import TreePath
from dibs.model.card import Claim
from dibs.tickets.folder import TicketFolder

if TYPE_CHECKING:
    import json
else:
    json = Later("json")


class Held(NamedTuple):
    claim: Claim
    #: The ticket's file when it was claimed: the first place to look for it.
    path: TreePath
    #: By the system's clock, as files and commits are dated.
    since: float


class ClaimFile:
    """The claims on one ticket folder. Whoever writes them holds the lock."""

    def __init__(self, folder: TicketFolder) -> None:
        self._home = folder.home
        key = folder.name.replace("%", "%25").replace("/", "%2F")
        self._file = f"claims-{key}.json"

    def read(self) -> dict[str, Held]:
        data = files.read_state(self._home.state_path(self._file)) if self._home.in_git else b""
        if not data:
            return {}

        try:
            return {
                ticket_id: Held(
                    Claim(ticket_id, row["worktree"], row["branch"], row["time"]),
                    row["path"],
                    row["since"],
                )
                for ticket_id, row in json.loads(data).items()
            }
        except (ValueError, KeyError, TypeError, AttributeError):
            return {}  # private state holds no record, so damage to it must stop no command

    def write(self, held: Mapping[str, Held]) -> None:

        path = self._home.state_path(self._file)
        rows = {
            key: {**entry.claim.to_json(), "path": entry.path, "since": entry.since}
            for key, entry in held.items()
        }
        if rows:
            files.write(path, json.dumps(rows).encode())
        else:
            files.remove(path)
