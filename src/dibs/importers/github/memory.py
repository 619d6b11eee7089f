"""What a clone remembers of its imports, in its private folder. None of it is needed."""

from dibs.core import files
from dibs.core.hashing import short_hash
from dibs.git.home import Home, path_key
from dibs.importers.github.issues import Issue, Texts
from dibs.tickets.folder import TicketFolder


class Checkpoint:
    """The threads that an unfinished import has read.

    Without this, a repository with more threads than the rate limit has requests could never be
    imported: each run would spend them all on the same ones. A finished import leaves none.
    """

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


class SeenTexts:
    """Hashes of the texts that GitHub has given. Any other text in a ticket may be a hand edit."""

    def __init__(self, home: Home) -> None:
        self._path = home.state_path("github-texts")
        self._hashes: dict[str, set[str]] = {}
        for line in files.read_state(self._path).decode(errors="replace").split("\n"):
            number, *hashes = line.split(" ")
            self._hashes.setdefault(number, set()).update(hashes)

    def has_issue(self, issue: Issue) -> bool:
        return str(issue.number) in self._hashes

    def has(self, issue: Issue, text: str) -> bool:
        return _hash(text) in self._hashes.get(str(issue.number), ())

    def add(self, issue: Issue, texts: Texts) -> None:
        known = self._hashes.setdefault(str(issue.number), set())
        pieces = (texts.title, texts.body, *(comment.body for comment in texts.comments))
        if new := set(map(_hash, pieces)) - known:
            files.append_line(self._path, " ".join([str(issue.number), *sorted(new)]))
            known |= new


def _hash(text: str) -> str:
    # An editor that trims lines, or wraps them again, has changed no text.
    return short_hash(" ".join(text.split()).encode())
