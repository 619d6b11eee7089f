"""The versions that one kind's records have in commits and in worktrees."""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.text import clean
from dibs.git.command import pathspec, pattern_starting
from dibs.git.log import Change, Commit, log_changes
from dibs.model.merging import same_record
from dibs.model.plan import raw_text
from dibs.model.records import Gist, RecordKind
from dibs.workspace.merging.reading import Repository


class Version(NamedTuple):
    path: str
    #: A blob, or the absolute path of a file on disk.
    source: str


class Difference(NamedTuple):
    """One id's files before and after a change. Unchanged files are in neither."""

    before: list[Version]
    after: list[Version]


class Event(NamedTuple):
    commit: Commit
    before: list[Version]
    after: list[Version]


class Archive:
    """Reads each version once, and many at a time where it can."""

    def __init__(self, kind: RecordKind) -> None:
        self.kind = kind
        self.git = kind.home.git
        self.paths = [pathspec(kind.folder)]
        self.repository = Repository(kind)
        self._texts: dict[str, str] = {}

    def files_of(self, path: str) -> str:
        """A pathspec for a record under any title: where the id is in the name, it comes first."""
        start = len(self.kind.folder) + bool(self.kind.folder)
        lead = path[:start] + path[start:].partition("-")[0].removesuffix(".md")
        return pathspec(path) if self.kind.id_in_text else pattern_starting(lead)

    def on_disk(self, path: str, root: str | None = None) -> Version:
        return Version(path, os.path.join(root or self.kind.home.root, path))

    def at(self, commits: Iterable[str], paths: Collection[str]) -> list[Version]:
        """Those of `paths` that each commit has. Their sources are `COMMIT:PATH`."""
        versions = [Version(path, f"{commit}:{path}") for commit in commits for path in paths]
        found = self.git.objects(version.source for version in versions)
        self._texts |= {name: clean(raw_text(data)) for name, data in found.items()}
        return [version for version in versions if version.source in found]

    def load(self, versions: Iterable[Version]) -> None:
        sources = {version.source for version in versions} - self._texts.keys()
        blobs = self.git.objects(source for source in sources if not os.path.isabs(source))
        for source in sources:
            data = _read(source) if os.path.isabs(source) else blobs.get(source, b"")
            self._texts[source] = clean(raw_text(data))

    def text(self, version: Version) -> str:
        if version.source not in self._texts:
            self.load([version])
        return self._texts[version.source]

    def gist(self, version: Version) -> Gist:
        return self.kind.gist(version.path, self.text(version))

    def record_id(self, version: Version) -> str | None:
        return self.kind.record_id(version.path, self.text(version) if self.kind.id_in_text else "")

    def same(self, ours: Collection[Version], theirs: Collection[Version]) -> bool:
        """Whether any version on one side is the same record as any on the other."""
        self.load([*ours, *theirs])
        if not set(map(self.text, ours)).isdisjoint(map(self.text, theirs)):
            return True
        mine, others = ({self.gist(v)[:2] for v in side} for side in (ours, theirs))
        return any(same_record(Gist(*one), Gist(*other)) for one in mine for other in others)

    def revives(self, ours: Collection[Version], deleted: Collection[Version]) -> bool:
        """Whether ours is a deleted ticket that was kept under a new title.

        A rebase past the deletion shows it as newly added, so only its text can tell.
        """
        self.load([*ours, *deleted])
        mine, others = (
            {(gist.description, gist.date) for gist in map(self.gist, side)}
            for side in (ours, deleted)
        )
        return self.kind.id_only_in_name and any(map(all, mine & others))

    def by_id(self, before: Sequence[Version], after: Sequence[Version]) -> dict[str, Difference]:
        if self.kind.id_in_text:
            self.load([*before, *after])
        differences: dict[str, Difference] = {}
        for side, versions in enumerate((before, after)):
            for version in versions:
                if record_id := self.record_id(version):
                    differences.setdefault(record_id, Difference([], []))[side].append(version)
        return differences

    def versions_in(self, changes: Iterable[Change]) -> Difference:
        own = [change for change in changes if self.kind.holds(change.path)]
        return Difference(
            [Version(change.path, change.old) for change in own if change.old],
            [Version(change.path, change.new) for change in own if change.new],
        )

    def events(
        self, revisions: Iterable[str], *flags: str, paths: Sequence[str] = ()
    ) -> dict[str, list[Event]]:
        """What commits did to each id, newest first."""
        commits = log_changes(self.git, revisions, paths or self.paths, "--topo-order", *flags)
        changed = [(commit, self.versions_in(commit.changes)) for commit in commits]
        if self.kind.id_in_text:
            self.load(version for _, sides in changed for side in sides for version in side)
        events: dict[str, list[Event]] = {}
        for commit, (before, after) in changed:
            for record_id, difference in self.by_id(before, after).items():
                events.setdefault(record_id, []).append(Event(commit, *difference))
        return events


def versions_of(events: Iterable[Event]) -> list[Version]:
    return list(dict.fromkeys(v for event in events for v in (*event.after, *event.before)))


def lineages(events: Sequence[Event]) -> list[list[Version]]:
    """The versions of one id, grouped by the edits that lead from one to another."""
    groups: list[list[Version]] = []
    for event in events:
        joined = versions_of([event])
        apart = [group for group in groups if set(group).isdisjoint(joined)]
        joined += [version for group in groups if group not in apart for version in group]
        groups = [*apart, joined]
    return groups


def slug_of(path: str) -> str:
    """The part of a file's name that a new id leaves alone."""
    folder, _, name = path.rpartition("/")
    if name in ("README.md", "index.md"):  # the record is its folder
        name = f"{folder.rpartition('/')[2]}/{name}"
    return name.partition("-")[2]


def _read(path: str) -> bytes:
    """A file that can't be read has its own problem; here it is only unlike any other."""
    try:
        return b"" if os.path.islink(path) else files.read(path)
    except (FileError, FileNotFoundError):
        return b""
