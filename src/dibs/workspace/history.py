"""A card's commits, across retitles and changes of id."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime

from dibs.core import clock, files
from dibs.core.cards import DONE, FullCard
from dibs.core.changes import Change, diff_changes, log_changes
from dibs.core.changes import Commit as RawCommit
from dibs.core.git import Git, pathspec
from dibs.core.merging import same_record
from dibs.core.plan import raw_text
from dibs.core.records import Gist, RecordKind
from dibs.core.text import clean, fold
from dibs.workspace.results import Commit, History


def card_history(kind: RecordKind, root: str, card: FullCard) -> History:
    git = kind.home.require_git("a card's history")
    path = files.relative(os.path.join(root, card.path), kind.home.root)
    versions = list(_versions(kind, git, path)) if git.commit("HEAD") else []
    blobs = git.objects(change.new for _, change in versions if change.new)
    closed = None
    for commit, change in versions if fold(card.column) == DONE else ():
        if fold(_gist(kind, change.path, blobs.get(change.new, b"")).status) != DONE:
            break
        closed = _time(commit)
    commits = (Commit(c.id, c.author, _time(c), c.subject) for c, _ in versions)
    return History(tuple(commits), closed)


def _versions(kind: RecordKind, git: Git, path: str) -> Iterator[tuple[RawCommit, Change]]:
    """Newest first. `git log --follow` would stray into other short records that look alike."""
    start = ["HEAD"]
    following: str | None = path if git.objects([f"HEAD:{path}"]) else _committed_name(kind, path)
    while following and start:
        commits = log_changes(git, start, [pathspec(following)], "--no-merges", "--topo-order")
        versions = [(c, c.changes[0]) for c in commits if c.changes and c.changes[0].new]
        yield from versions
        if not versions:
            return
        oldest, added = versions[-1]
        start = oldest.parents
        following = _earlier_name(kind, git, oldest, added) if start else None


def _committed_name(kind: RecordKind, path: str) -> str | None:
    """The name in HEAD of a record that has been retitled since."""
    if kind.id_in_text:
        return None
    paths = filter(kind.holds, kind.home.git.tree("HEAD", kind.folder))
    return next((old for old in paths if kind.record_id(old, "") == kind.record_id(path, "")), None)


def _earlier_name(kind: RecordKind, git: Git, commit: RawCommit, added: Change) -> str | None:
    removed = diff_changes(git, commit.parents[0], commit.id, ["*.md"], "--diff-filter=D")
    blobs = git.objects([added.new, *(change.old for change in removed)])

    def record_id(path: str, blob: str) -> str | None:
        return kind.record_id(path, clean(raw_text(blobs[blob]))) if kind.holds(path) else None

    gist = _gist(kind, added.path, blobs[added.new])
    own_id = record_id(added.path, added.new)
    retitled = (c.path for c in removed if own_id and record_id(c.path, c.old) == own_id)
    renumbered = (c.path for c in removed if same_record(_gist(kind, c.path, blobs[c.old]), gist))
    return next(retitled, None) or next(renumbered, None)


def _gist(kind: RecordKind, path: str, data: bytes) -> Gist:
    return kind.gist(path, clean(raw_text(data)))


def _time(commit: RawCommit) -> str:
    return clock.stamp(datetime.fromtimestamp(commit.time, UTC))
