"""One side of a merge, and what became of each of the base's records there."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from dibs.core.paths import TreePath
from dibs.git.log import Change
from dibs.model.merging import same_record
from dibs.workspace.merging.records import MAIN, Blob, Reader, Record, Tree, bare

#: What each of a side's own commits changed, newest first. These are the commits that the other
#: side lacks, and no other history has a say in a merge.
OwnCommits = Sequence[Sequence[Change]]
ById = defaultdict[str, list[Record]]


class Side(NamedTuple):
    tree: Tree
    #: Called only if the answer matters.
    own_commits: Callable[[], OwnCommits] = tuple


class Work:
    """What one side has done to the base's records."""

    def __init__(self, reader: Reader, inherited: list[Record], side: Side) -> None:
        self._reader = reader
        self._side = side
        self._inherited = group_by_id(inherited)
        self._now = group_by_id(reader.records(side.tree))
        self._doubled = {
            key for side in (self._inherited, self._now) for key, found in side.items() if found[1:]
        }
        self._heirs: dict[str, Record] = {}
        for old in inherited:
            if new := self._renumbered(old) or self._moved(old) or self._identified(old):
                self._pass_on(old, new)
        for old in inherited:
            self._pass_on(old, next((r for r in self._now[old.id] if r.path == old.path), None))
        for old in inherited:
            # What is left under the id has another name, so it was retitled.
            left = [r for r in self._inherited[old.id] if r.path not in self._heirs]
            if left == [old] and len(self._now[old.id]) == 1:
                self._pass_on(old, self._now[old.id][0])

    @property
    def added(self) -> list[Record]:
        return [record for records in self._now.values() for record in records]

    def follow(self, old: Record, renumbered: Record | None) -> None:
        """Take the record to be here too if this side has already adopted the other's new id."""
        if renumbered and renumbered.id != old.id:
            slugs = {self._reader.slug(record) for record in (old, renumbered)}
            for record in list(self._now[renumbered.id]):
                if self._reader.slug(record) in slugs:
                    self._pass_on(old, record)

    def heir(self, old: Record) -> Record | None:
        return self._heirs.get(old.path)

    def _pass_on(self, old: Record, new: Record | None) -> None:
        if new and old.path not in self._heirs and new in self._now[new.id]:
            self._heirs[old.path] = new
            self._now[new.id].remove(new)

    def _renumbered(self, old: Record) -> Record | None:
        r"""The record under its new id, if it lost its old one to another.

        o---W-------M   this side: W adds the winner
         \         /
          L---R---'     L, the merge base, adds the loser, and R renumbers it
           \
            E           the other side edits it under its old id
        """
        if not self._arrivals or old in self._now[old.id]:
            return None
        slug = self._reader.slug(old)
        same_slug = self._arrivals.get(slug, [])
        if not same_slug and self._has_gone(old):
            same_slug = self._retitled_arrivals.get(slug, [])
        return same_slug[0] if len(same_slug) == 1 and self._id_went_to_another(old) else None

    def _has_gone(self, old: Record) -> bool:
        return all(record.path != old.path for record in self._now[old.id])

    def _id_went_to_another(self, old: Record) -> bool:
        """A new name under the id doesn't show this, since a retitle looks the same."""
        if len(self._inherited[old.id]) > 1:
            return self._has_gone(old)
        gist = self._reader.gist
        # What comes back after a deletion, as with a revert, is the same record.
        own = [gist(version) for version in (old, *self._removed[old.id])]
        arrivals = map(gist, self._first_versions[old.id])
        return any(not any(same_record(first, each) for each in own) for first in arrivals)

    def _moved(self, old: Record) -> Record | None:
        """A task that took its `id` along to another project, with its title or its text."""
        reader = self._reader
        if not reader.kind.id_in_text or self._now[old.id] or reader.is_only_a_path(old):
            return None
        same = [
            record
            for record in self._arrived
            if bare(record.id) == bare(old.id)
            if reader.slug(record) == reader.slug(old) or record.files == old.files
        ]
        return same[0] if len(same) == 1 else None

    def _identified(self, old: Record) -> Record | None:
        """A note that stayed at its path, and gained or lost its `id`."""
        if not self._reader.kind.id_in_text or self._now[old.id]:
            return None
        new = next((record for record in self._arrived if record.path == old.path), None)
        return new if new and any(map(self._reader.is_only_a_path, (old, new))) else None

    @cached_property
    def _arrived(self) -> list[Record]:
        """The records with new ids."""
        return [record for record in self.added if not self._inherited[record.id]]

    @cached_property
    def _arrivals(self) -> dict[str, list[Record]]:
        """The records with new ids, by slug."""
        arrivals: dict[str, list[Record]] = {}
        for record in self._arrived:
            arrivals.setdefault(self._reader.slug(record), []).append(record)
        return arrivals

    @cached_property
    def _retitled_arrivals(self) -> dict[str, list[Record]]:
        """The records with new ids, by the slug that each arrived with."""
        arrivals: dict[str, list[Record]] = {}
        for record in self._arrived:
            for first in self._first_versions[record.id][-1:]:
                arrivals.setdefault(self._reader.slug(first), []).append(record)
        return arrivals

    @cached_property
    def own_commits(self) -> OwnCommits:
        return self._side.own_commits()

    @cached_property
    def _steps(self) -> list[tuple[list[Record], list[Record]]]:
        """The main files that each own commit changed, before and after."""
        reader = self._reader
        commits = [[c for c in commit if reader.kind.holds(c.path)] for commit in self.own_commits]
        if reader.kind.id_in_text:
            reader.contents.load(b for cs in commits for c in cs for b in (c.old, c.new) if b)
        return [
            (
                reader.records({change.path: change.old for change in changes if change.old}),
                reader.records({change.path: change.new for change in changes if change.new}),
            )
            for changes in commits
        ]

    @cached_property
    def _first_versions(self) -> ById:
        """The records that own commits brought in under an id, and didn't merely rename."""
        first: list[Record] = []
        for before, after in self._steps:
            known = {record.id for record in before}
            first += (record for record in after if record.id not in known)
        return group_by_id(first)

    @cached_property
    def _removed(self) -> ById:
        """The records that own commits took away from an id, and didn't merely rename."""
        removed: list[Record] = []
        for before, after in self._steps:
            left = {record.id for record in after}
            removed += (record for record in before if record.id not in left)
        return group_by_id(removed)

    @cached_property
    def _committed(self) -> ById:
        return group_by_id(record for _, after in self._steps for record in after)

    def versions(self, record: Record) -> list[Record]:
        """The record, then the main files that own commits have held under its id."""
        return [record, *self._committed[record.id]]

    def former_versions(self, record: Record) -> list[Record]:
        """Its main files from before own commits gave it this id, newest first."""
        reader, first = self._reader, self.versions(record)[-1]
        for old in self._given_up.get(reader.slug(first), ()):
            if old.id != record.id and reader.text_under(old.id, first) == reader.text(old):
                held = [v for before, after in self._steps for v in (*after, *before)]
                return [version for version in held[held.index(old) :] if version.id == old.id]
        return []

    @cached_property
    def _given_up(self) -> dict[str, list[Record]]:
        """By slug, the versions in own commits whose id no longer goes with that slug."""
        slug = self._reader.slug
        standing = {(record.id, slug(record)) for record in self._reader.records(self._side.tree)}
        found: dict[str, list[Record]] = {}
        for version in (v for before, after in self._steps for v in (*after, *before)):
            if (version.id, slug(version)) not in standing:
                found.setdefault(slug(version), []).append(version)
        return found

    def folder_versions(self, record: Record) -> dict[str, list[Blob]]:
        """The versions of each other file in a record's folder, newest first."""
        versions = {name: [blob] for name, blob in record.files.items()}
        for path, blob in self.written() if self._reader.kind.folder_of(record.path) else ():
            place = self._reader.place(path, blob)
            if place and place[0] == record.id:
                versions.setdefault(place[1], []).append(blob)
        del versions[MAIN]
        return versions

    def written(self) -> list[tuple[TreePath, Blob]]:
        """Every file that own commits wrote, newest first."""
        return [(c.path, c.new) for changes in self.own_commits for c in changes if c.new]

    def gave_twice(self, record_id: str) -> bool:
        return len({self._reader.slug(first) for first in self._first_versions[record_id]}) > 1

    def has_two_under(self, record_id: str) -> bool:
        return record_id in self._doubled


def group_by_id(records: Iterable[Record]) -> ById:
    found: ById = defaultdict(list)
    for record in records:
        found[record.id].append(record)
    return found
