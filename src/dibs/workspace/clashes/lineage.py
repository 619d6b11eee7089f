"""The files that share one id: which of them are one record, and which record came first."""

import math
from collections.abc import Iterable, Mapping, Sequence

from dibs.git.base import Base, current_heads
from dibs.workspace.merging.archive import (
    EVERYWHERE,
    Archive,
    Descent,
    Event,
    Version,
    slug_of,
    versions_of,
)


class Past:
    """One kind's whole history, read once for all the ids that `refresh` looks into."""

    def __init__(self, archive: Archive, bases: Sequence[Base]) -> None:
        self.archive = archive
        self.bases = bases
        self.heads = current_heads(archive.kind.home) if archive.kind.home.in_git else ()
        self.events = archive.events(self.heads, *EVERYWHERE) if self.heads else {}
        #: What reached each base, and then this branch, in the order that it did.
        self.landed = [self._mainline(base.commit) for base in bases]
        self.mainlines = [*self.landed, *map(self._mainline, self.heads[:1])]

    def _mainline(self, tip: str) -> dict[str, list[Event]]:
        return self.archive.events([tip], "--first-parent", "-m")


class Lineage:
    def __init__(self, past: Past, record_id: str, paths: Sequence[str]) -> None:
        self._past = past
        self._archive = past.archive
        self._record_id = record_id
        self._events = past.events.get(record_id, [])
        self._known = {*paths, *(version.path for version in versions_of(self._events))}
        self._names = {path: {path} for path in self._known}
        self._deleted: set[str] = set()
        for event in self._events:
            self._follow(event)
        at_head = self._archive.at(past.heads, self._known)
        on_disk = [self._archive.on_disk(path) for path in paths]
        self._join(_only_in(at_head, on_disk), _only_in(on_disk, at_head), surely=True)

    def _follow(self, event: Event) -> None:
        """Join the names that one commit shows to be one record's."""
        commit = event.commit
        gone, come = _only_in(event.before, event.after), _only_in(event.after, event.before)
        if gone:
            # A file whose slug comes back under another id was refreshed, not retitled.
            added_slugs = {slug_of(change.path) for change in commit.changes if not change.old}
            gone = [version for version in gone if slug_of(version.path) not in added_slugs]
        if gone and come:
            self._join(gone, come, surely=len(commit.parents) < 2)
        elif gone:
            self._deleted.update(version.path for version in gone if len(commit.parents) < 2)
            # This is what uniting two files of one record looks like.
            self._join(gone, self._archive.at([commit.id], self._known), surely=False)

    def _join(self, gone: Sequence[Version], come: Sequence[Version], *, surely: bool) -> None:
        """With `surely`, one file that goes and one that comes are joined whatever they say."""
        for old in gone:
            alike = come
            if not surely or len(gone) > 1 or len(come) > 1:
                text = self._archive.gist(old).description
                alike = [
                    new for new in come if text and self._archive.gist(new).description == text
                ]
            if len(alike) == 1:
                names = self._names[old.path] | self._names[alike[0].path]
                self._names |= dict.fromkeys(names, names)

    def names(self, path: str) -> set[str]:
        """Every name that the record at `path` has had."""
        return self._names[path]

    def held(self, commits: Iterable[str]) -> Mapping[str, set[str]]:
        """The id's files in each of `commits`."""
        held: dict[str, set[str]] = {commit: set() for commit in commits}
        for version in self._archive.at(held, self._known):
            if self._archive.record_id(version) == self._record_id:
                held[version.source.partition(":")[0]].add(version.path)
        return held

    def is_one_record(self, one: str, other: str) -> bool:
        """Whether two files are one record that a merge left under two names."""
        if not self._past.heads:
            return False
        if other in self.names(one):
            return True
        if self._were_side_by_side(one, other):
            return False
        sides = self.versions(one), self.versions(other)
        was_deleted = not self._deleted.isdisjoint(self.names(one) | self.names(other))
        return self._archive.same(*sides) or (was_deleted and self._archive.revives(*sides))

    def _were_side_by_side(self, one: str, other: str) -> bool:
        """Whether one was made next to the other, as a copy is, and not brought by a merge."""
        ours, theirs = self.names(one), self.names(other)
        plain = [e.commit for e in self._events if len(e.commit.parents) < 2]
        held = self.held([*self._past.heads, *(c for p in plain for c in (p.id, *p.parents))])

        def has_both(commit: str) -> bool:
            return bool(held[commit] & ours and held[commit] & theirs)

        committed = set().union(*(held[head] for head in self._past.heads))
        return not (committed & ours and committed & theirs) or any(
            has_both(commit.id) and not any(map(has_both, commit.parents)) for commit in plain
        )

    def versions(self, path: str) -> list[Version]:
        committed = [v for v in versions_of(self._events) if v.path in self.names(path)]
        return [self._archive.on_disk(path), *committed]

    def descent(self, one: str, other: str) -> Descent:
        """How two files of one record came about."""
        archive = self._archive
        sides = (
            map(archive.text, [archive.on_disk(path), *archive.at(self._past.heads, [path])])
            for path in (one, other)
        )
        return archive.descent(self._events, *sides)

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
                return next(
                    iter(mainline[self._record_id][-1 - int(position)].commit.parents), None
                )
        return next(iter(self._past.heads), None)

    def _position(self, mainline: Mapping[str, list[Event]], path: str) -> float:
        oldest_first = enumerate(reversed(mainline.get(self._record_id, [])))
        names = self.names(path)
        return next((n for n, e in oldest_first if names & {v.path for v in e.after}), math.inf)


def _only_in(side: Sequence[Version], other: Sequence[Version]) -> list[Version]:
    paths = {version.path for version in other}
    return list({version.path: version for version in side if version.path not in paths}.values())
