"""The threads that an unfinished import has read.

Without this, a repository with more threads than the rate limit has requests could never be
imported: each run would spend them all on the same ones. A finished import leaves none.
"""

from dibs.core import files
from dibs.git.home import path_key
from dibs.importers.github.issues import Issue
from dibs.tickets.folder import TicketFolder


class Checkpoint:
    def __init__(self, folder: TicketFolder, request: str) -> None:
        self._path = folder.home.state_path(f"github-import-{path_key(f'{folder.path} {request}')}")
        self._lines = set(files.read_state(self._path).decode(errors="replace").split("\n"))

    def has(self, issue: Issue, version: str) -> bool:
        """Whether the issue, and the ticket of that version, are both as the last run left them."""
        return _line(issue, version) in self._lines

    def add(self, issue: Issue, version: str) -> None:
        files.append_line(self._path, _line(issue, version))

    def clear(self) -> None:
        files.remove(self._path)


def _line(issue: Issue, version: str) -> str:
    return f"{issue.number} {issue.updated_at} {issue.comment_count} {version}"
