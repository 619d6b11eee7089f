"""A card's commits, across retitles and changes of id."""

import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from dibs.core import clock
from dibs.core.paths import relative
from dibs.git.log import diff_changes, log_changes
from dibs.model.card import FullCard
from dibs.model.columns import CLOSED, Column, column_for
from dibs.model.merging import same_record
from dibs.model.records import RecordKind
from dibs.workspace.merging.archive import Archive, Event, Version, versions_of
from dibs.workspace.results import Commit, History


def card_history(kind: RecordKind, root: str, card: FullCard, columns: Sequence[Column]) -> History:
    git, archive = kind.home.require_git("a card's history"), Archive(kind)
    path = relative(os.path.join(root, card.path), kind.home.root)
    events = list(_events(archive, path)) if git.commit("HEAD") else []
    archive.load(versions_of(events))

    def is_done(versions: list[Version]) -> bool:
        return any(column_for(columns, archive.gist(v).status).stage == CLOSED for v in versions)

    closings = (event for event in events if is_done(event.after) and not is_done(event.before))
    closed = next(map(_time, closings), None) if card.stage == CLOSED else None
    commits = (Commit(e.commit.id, e.commit.author, _time(e), e.commit.subject) for e in events)
    return History(tuple(commits), closed)


def _events(archive: Archive, path: str) -> Iterator[Event]:
    """Newest first. `git log --follow` would stray into other short records that look alike."""
    start = ["HEAD"]
    while start:
        flags = ("--no-merges", "--date-order")
        events = [
            Event(
                commit,
                [Version(change.path, change.old) for change in commit.changes if change.old],
                [Version(change.path, change.new) for change in commit.changes if change.new],
            )
            for commit in log_changes(archive.git, start, [archive.files_of(path)], *flags)
            if any(change.new for change in commit.changes)
        ]
        yield from events[:-1]
        earlier = _under_earlier_name(archive, events[-1]) if events else []
        yield from (oldest._replace(before=earlier) for oldest in events[-1:])
        if not earlier:
            return
        start, path = events[-1].commit.parents, earlier[0].path


def _under_earlier_name(archive: Archive, first: Event) -> list[Version]:
    """What the commit that added a file removed, if that was the same record."""
    if not first.commit.parents:
        return []
    span = (first.commit.parents[0], first.commit.id)
    changes = diff_changes(archive.git, *span, ["*.md"], "--diff-filter=D")
    removed = [Version(change.path, change.old) for change in changes]
    archive.load(removed)
    gist = archive.gist(first.after[0])
    return [version for version in removed if same_record(archive.gist(version), gist)][:1]


def _time(event: Event) -> str:
    return clock.stamp(datetime.fromtimestamp(event.commit.time, UTC))
