"""The files that share one id: which of them are one record, and which record came first."""

import math
from collections.abc import Iterable, Mapping, Sequence

from dibs.git.base import Base
from dibs.workspace.clashes.merges import Merge
from dibs.workspace.merging.archive import Archive, Event, Version, slug_of, versions_of


class Past:
    """One kind's history on this branch and its base, read once for all the ids in question."""

    def __init__(self, archive: Archive, bases: Sequence[Base], heads: Sequence[str]) -> None:
        self.archive = archive
        self.bases = bases
        self.heads = heads
        self.events = archive.events(heads, "-m") if heads else {}
        #: What reached each base, and then this branch, in the order that it did.
        self.landed = [self._mainline(base.commit) for base in bases]
        self.mainlines = [*self.landed, *map(self._mainline, self.heads[:1])]

    def _mainline(self, tip: str) -> dict[str, list[Event]]:
        return self.archive.events([tip], "--first-parent", "-m")


class Lineage:
    def __init__(self, past: Past, record_id: str, paths: Sequence[str]) -> None:
        self._past = past
        self.archive = past.archive
        self.record_id = record_id
        self._events = past.events.get(record_id, [])
        self._known = {*paths, *(version.path for version in versions_of(self._events))}
        self._names = {path: {path} for path in self._known}
        self._plain = [event for event in self._events if len(event.commit.parents) < 2]
        self._retitles = [event for event in self._plain if self._follow(event)]
        at_head = self.archive.at(past.heads, self._known)
        on_disk = [self.archive.on_disk(path) for path in paths]
        self._join(_only_in(at_head, on_disk), _only_in(on_disk, at_head))

    def _follow(self, event: Event) -> bool:
        """Join two names if the commit is a retitle from one to the other."""
        gone, come = _only_in(event.before, event.after), _only_in(event.after, event.before)
        if gone and come:
            # A file whose slug comes back under another id was refreshed, not retitled.
            added = {slug_of(change.path) for change in event.commit.changes if not change.old}
            gone = [version for version in gone if slug_of(version.path) not in added - {""}]
        return self._join(gone, come)

    def _join(self, gone: Sequence[Version], come: Sequence[Version]) -> bool:
        if len(gone) != 1 or len(come) != 1:
            return False
        names = self._names[gone[0].path] | self._names[come[0].path]
        self._names |= dict.fromkeys(names, names)
        return True

    def names(self, path: str) -> set[str]:
        """Every name that the record at `path` has had."""
        return self._names[path]

    def held(self, commits: Iterable[str]) -> Mapping[str, set[str]]:
        """The id's files in each of `commits`."""
        held: dict[str, set[str]] = {commit: set() for commit in commits}
        for version in self.archive.at(held, self._known):
            if self.archive.record_id(version) == self.record_id:
                held[version.source.partition(":")[0]].add(version.path)
        return held

    def merges_that_joined(self, one: str, other: str) -> list[Merge]:
        """The merge commits that had both files, where each parent had only one; newest first."""
        commits = {e.commit.id: e.commit.parents for e in self._events if e.commit.parents[1:]}
        held = self.held(name for c, parents in commits.items() for name in (c, *parents))

        def has_both(commit: str) -> bool:
            paths = held[commit]
            return len(paths) > 1 and bool(paths & self.names(one) and paths & self.names(other))

        return [
            Merge(parents[0], parents[1])
            for commit, parents in commits.items()
            if has_both(commit) and not any(map(has_both, parents))
        ]

    def versions_before_retitle(self, one: str, other: str) -> list[Version]:
        """The versions up to the last commit that gave one of the two files its name."""
        last = next((e for e in self._retitles if {one, other} & {v.path for v in e.after}), None)
        if last is None:
            return []
        earlier = self._plain[self._plain.index(last) + 1 :]
        versions = dict.fromkeys([*last.before, *versions_of(earlier)])
        return [version for version in versions if version.path in self.names(one)]

    def added_beside(self, older: str, newer: str) -> tuple[Version, Version] | None:
        """Both files as first committed, if `newer` came after a change to `older`.

        Only such a change makes git stop at a retitle and keep the old file.
        """
        events = self._plain[::-1]
        added = next((n for n, e in enumerate(events) if e.after and e.after[0].path == newer), 0)
        earlier = [v for event in events[:added] for v in event.after if v.path == older]
        return (earlier[0], events[added].after[0]) if len(earlier) > 1 else None

    def versions(self, path: str) -> list[Version]:
        committed = [v for v in versions_of(self._events) if v.path in self.names(path)]
        return [self.archive.on_disk(path), *committed]

    def arrival(self, path: str) -> tuple[float, ...]:
        """Sorts records by when they reached the base, then this branch; uncommitted ones last."""
        positions = (self._position(mainline, path) for mainline in self._past.mainlines)
        committed = any(paths & self.names(path) for paths in self.held(self._past.heads).values())
        return (*positions, not committed)

    def has_landed(self, path: str) -> bool:
        return any(self._position(mainline, path) < math.inf for mainline in self._past.landed)

    def before_merge(self, path: str, rivals: Sequence[str]) -> list[str]:
        """The sides of merges, past or present, that had the record and none of its rivals."""
        merges = (event.commit.parents for event in self._events if event.commit.parents[1:])
        sides = {*self._past.heads, *(parent for parents in merges for parent in parents)}
        theirs = set().union(*map(self.names, rivals))
        return [
            c
            for c, held in self.held(sides).items()
            if held & self.names(path) and not held & theirs
        ]

    def commit_before(self, path: str) -> str | None:
        """The last commit on the base, or else this branch, before the record arrived there."""
        for mainline in self._past.mainlines:
            if (position := self._position(mainline, path)) < math.inf:
                return next(iter(mainline[self.record_id][-1 - int(position)].commit.parents), None)
        return next(iter(self._past.heads), None)

    def _position(self, mainline: Mapping[str, list[Event]], path: str) -> float:
        oldest_first = enumerate(reversed(mainline.get(self.record_id, [])))
        names = self.names(path)
        return next((n for n, e in oldest_first if names & {v.path for v in e.after}), math.inf)


def _only_in(side: Sequence[Version], other: Sequence[Version]) -> list[Version]:
    paths = {version.path for version in other}
    return list({version.path: version for version in side if version.path not in paths}.values())
