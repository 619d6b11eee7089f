"""Commits, looked up by the records that they touch."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from dibs.core.paths import TreePath
from dibs.git.log import Change, Commit
from dibs.workspace.merging.records import MAIN, Reader, Record, Tree
from dibs.workspace.merging.side import OwnCommits


class CommitIndex:
    """`commits` are newest first, and so is every answer."""

    def __init__(self, reader: Reader, commits: Sequence[Commit]) -> None:
        self._reader = reader
        self._commits = commits

    def steps(self) -> OwnCommits:
        return [commit.changes for commit in self._commits if commit.changes]

    def touching(self, files: Tree) -> list[Commit]:
        """Those that changed the records in `files`, with their other changes left out."""
        return self._find(self._keys(*file)[0] for file in files.items())

    def near(self, files: Iterable[tuple[TreePath, str]]) -> list[Commit]:
        """The same, with the records that may be these under a new id."""
        return self._find(key for file in files for key in self._keys(*file))

    def _find(self, keys: Iterable[str]) -> list[Commit]:
        found: dict[int, list[Change]] = {}
        for place, change in sorted({entry for key in keys for entry in self._index.get(key, ())}):
            found.setdefault(place, []).append(change)
        return [self._commits[place]._replace(changes=changes) for place, changes in found.items()]

    @cached_property
    def _index(self) -> dict[str, list[tuple[int, Change]]]:
        index: dict[str, list[tuple[int, Change]]] = {}
        for place, commit in enumerate(self._commits):
            for change in commit.changes:
                keys = map(partial(self._keys, change.path), filter(None, (change.old, change.new)))
                for key in {key for pair in keys for key in pair}:
                    index.setdefault(key, []).append((place, change))
        return index

    def _keys(self, path: TreePath, blob: str) -> tuple[str, str]:
        """A file's id, and its slug. No id starts with a line break, so the two can't meet."""
        record_id = self._reader.id_of(path, blob) or path
        return record_id, "\n" + self._reader.slug(Record(record_id, path, {MAIN: blob}))
