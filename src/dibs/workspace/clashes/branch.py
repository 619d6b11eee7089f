"""What this branch, uncommitted work included, and its base have each done to the records."""

import os
from functools import cached_property
from typing import NamedTuple

from dibs.git.base import Base
from dibs.git.log import diff_changes, working_changes
from dibs.model.merging import same_title
from dibs.workspace.merging.archive import (
    Archive,
    Difference,
    Event,
    Version,
    versions_of,
)
from dibs.workspace.merging.by_id import Outcome
from dibs.workspace.merging.reading import Worktree

# Reading a commit costs as much as listing the folder, so a long history of a big one is slow.
_BIG_FOLDER = 2000
_RECENT_HISTORY_SECONDS = 30 * 24 * 3600
# git tries every pattern on every file.
_MOST_NAMED = 20


class Clash(NamedTuple):
    record_id: str
    path: str
    #: The base's record with that id, and whether the base still has it.
    their_path: str
    still_there: bool


class Branch:
    def __init__(self, archive: Archive, base: Base) -> None:
        self.archive = archive
        self.base = base
        git = archive.git
        empty_tree = ("hash-object", "-t", "tree", "--stdin")
        self.merge_bases = base.merge_bases or (git.text(*empty_tree),)
        #: The ids whose files differ from the merge base's.
        self.changed, *others = map(self._changed_since, self.merge_bases)
        #: The ids that no merge base has, with their files.
        self.new = {
            record_id: after
            for record_id, (before, after) in self.changed.items()
            if not before and all(record_id in o and not o[record_id].before for o in others)
        }
        if self.new:
            # An id is inherited too if an unchanged file has it, as after merging the base in.
            holders = archive.kind.working_records()
            self.new = {k: v for k, v in self.new.items() if len(holders.get(k, ())) <= len(v)}

    def _changed_since(self, commit: str) -> dict[str, Difference]:
        archive = self.archive
        changes = working_changes(archive.git, commit, archive.paths)
        paths = dict.fromkeys([*(change.path for change in changes), *self._untracked])
        on_disk = (archive.on_disk(path) for path in paths if archive.kind.holds(path))
        after = [version for version in on_disk if os.path.lexists(version.source)]
        return archive.by_id(archive.versions_in(changes).before, after)

    @cached_property
    def _untracked(self) -> list[str]:
        args = ("ls-files", "-z", "--others", "--exclude-standard", "--", *self.archive.paths)
        return self.archive.git.fields(*args)

    @cached_property
    def base_changed(self) -> dict[str, Difference]:
        """The ids whose files the base has changed since the merge base."""
        if self.base.commit in self.merge_bases:
            return {}
        archive = self.archive
        changes = diff_changes(archive.git, self.merge_bases[0], self.base.commit, archive.paths)
        return archive.by_id(*archive.versions_in(changes))

    @cached_property
    def _own_events(self) -> dict[str, list[Event]]:
        return self.archive.events([*self.base.heads, f"^{self.base.commit}"], "-c")

    @cached_property
    def _base_events(self) -> dict[str, list[Event]]:
        return self._events_on_base()

    def _events_of_new_ids(self) -> dict[str, list[Event]]:
        """At least those. Where a file's name gives its id, git can leave out all the others."""
        if not self.archive.kind.id_only_in_name or len(self.new) > _MOST_NAMED:
            return self._base_events
        return self._events_on_base(*(self.archive.files_of(v[0].path) for v in self.new.values()))

    def _events_on_base(self, *paths: str) -> dict[str, list[Event]]:
        revisions = [self.base.commit]
        folder = os.path.join(self.archive.kind.home.root, self.archive.kind.folder)
        if (
            self.base.merge_bases
            and os.path.isdir(folder)
            and len(os.listdir(folder)) > _BIG_FOLDER
        ):
            revisions += self._too_old_to_clash()
        return self.archive.events(revisions, "-c", paths=paths)

    def _too_old_to_clash(self) -> list[str]:
        """Two ids only collide when made at the same time, so older commits hold no clash."""
        git = self.archive.git
        own = (event.commit.time for events in self._own_events.values() for event in events)
        began = min([*own, int(git.text("log", "-1", "--format=%ct", self.merge_bases[0]))])
        before = f"--before=@{max(began - _RECENT_HISTORY_SECONDS, 0)} +0000"
        return [f"^{old}" for old in git.text("rev-list", "-1", before, *self.merge_bases).split()]

    def own_versions(self, record_id: str) -> list[Version]:
        committed = versions_of(self._own_events.get(record_id, ()))
        return [*self.changed.get(record_id, Difference([], [])).after, *committed]

    @cached_property
    def clashes(self) -> list[Clash]:
        """The new ids that the base gives, or once gave, to other records."""
        events = self._events_of_new_ids() if self.new else {}
        sides = {
            record_id: (self.own_versions(record_id), versions_of(events[record_id]))
            for record_id in self.new
            if record_id in events
        }
        self.archive.load(version for pair in sides.values() for side in pair for version in side)
        clashes = (
            self._clash(record_id, theirs)
            for record_id, (ours, theirs) in sides.items()
            if not self.archive.same(ours, theirs)
        )
        return [
            c for c in clashes if c.still_there or not self.archive.revives(*sides[c.record_id])
        ]

    def _clash(self, record_id: str, theirs: list[Version]) -> Clash:
        at_tip = self.base_changed.get(record_id, Difference([], [])).after
        return Clash(
            record_id, self.new[record_id][0].path, (at_tip or theirs)[0].path, bool(at_tip)
        )

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """The merge by id of the working tree with the base."""
        here = Worktree(self.archive.kind.home.root, self.base.heads)
        return self.archive.repository.merge(here, self.base.commit, self.base.commit)

    def is_reused(self, record_id: str) -> bool:
        """Whether an inherited id has both another title and another date now."""
        before, after = self.changed.get(record_id, Difference([], []))
        archive = self.archive
        if len(before) != 1 or len(after) != 1 or archive.text(before[0]) == archive.text(after[0]):
            return False
        old, new = archive.gist(before[0]), archive.gist(after[0])
        return bool(old.date and new.date) and old.date != new.date and not same_title(old, new)

    def ids_on_base(self) -> set[str]:
        """Ids that the base has or had, and that the working tree may lack."""
        return {*self._base_events, *self.changed}
