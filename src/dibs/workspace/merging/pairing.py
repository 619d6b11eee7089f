"""What history says of the three texts that git hands to the merge driver."""

from collections.abc import Iterable, Mapping
from functools import cache

from dibs.git.log import log_changes
from dibs.model.merging import same_title
from dibs.model.records import RecordKind, Sides
from dibs.workspace.merging.archive import EVERYWHERE, Archive, Descent, Event, versions_of


class Versions:
    """The committed versions of the record at one path, read only if they are asked for."""

    def __init__(self, kind: RecordKind, path: str, files: Mapping[str, str]) -> None:
        """`files` names the temporary file that holds each of the texts."""
        self._archive = Archive(kind)
        self._path = path
        self._files = files
        self._events = cache(lambda: self._events_at([path]))

    def descent(self, sides: Sides) -> Descent:
        return self._archive.descent(self._events(), [sides.ours], [sides.theirs])

    def is_of_two_records(self, sides: Sides) -> bool:
        """Whether git paired a deleted record with a new one that only looks like it."""
        kind, archive = self._archive.kind, self._archive
        if kind.id_in_text:
            ids = {kind.record_id(self._path, text) for text in (sides.ours, sides.theirs)}
            if len(ids) == 1:
                return False
        if same_title(*(kind.gist(self._path, text) for text in (sides.ours, sides.theirs))):
            return False
        versions = versions_of(self._events())
        archive.load(versions)
        own = set(map(archive.text, versions))
        strangers = {sides.ours, sides.theirs} - own
        if not own or not strangers:
            return False
        if sides.base not in own:
            return self._began_as_another(self._events(), sides.base)
        # When both sides rename, git gives the old path, so their new ones must be looked up.
        histories = (self._events_at(self._paths_with(text)) for text in strangers)
        return any(events and self._began_as_another(events, sides.base) for events in histories)

    def _began_as_another(self, events: list[Event], base: str) -> bool:
        """A record that got a new id and then a new title has still had the base's title."""
        archive, versions = self._archive, versions_of(events)
        archive.load(versions)
        gist = archive.kind.gist(self._path, base)
        return not any(same_title(gist, archive.gist(version)) for version in versions)

    def _paths_with(self, text: str) -> set[str]:
        archive = self._archive
        blob = archive.git.text("hash-object", "--no-filters", "--", self._files[text])
        commits = log_changes(archive.git, (), archive.paths, *EVERYWHERE, f"--find-object={blob}")
        return {change.path for commit in commits for change in commit.changes}

    def _events_at(self, paths: Iterable[str]) -> list[Event]:
        patterns = [self._archive.files_of(path) for path in paths]
        by_id = self._archive.events((), *EVERYWHERE, paths=patterns) if patterns else {}
        return [event for events in by_id.values() for event in events]
