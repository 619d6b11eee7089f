"""Commits' changes, sorted by the record that they are to, whatever its name and id were."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dibs.core.paths import TreePath
from dibs.git.log import Commit
from dibs.model.merging import same_record
from dibs.workspace.merging.records import Reader, Record, bare


class Step(NamedTuple):
    commit: Commit
    before: Record | None
    after: Record | None


@dataclass(eq=False, slots=True)
class Story:
    """One record's steps on all branches, oldest first."""

    steps: list[Step] = field(default_factory=list)


def stories_in(reader: Reader, commits: Sequence[Commit]) -> list[Story]:
    """`commits` are newest first, and none comes before its children."""
    _load_what_tells_records_apart(reader, commits)
    stories: list[Story] = []
    by_path: dict[tuple[str, TreePath], Story] = {}
    by_id: dict[str, list[Story]] = {}
    for commit in reversed(commits):
        for step in _steps(reader, commit):
            record = step.before or step.after
            assert record
            story = by_path.get((record.id, record.path)) if step.before else None
            story = story or _among(reader, by_id.get(record.id, ()), record)
            if story is None:
                stories.append(story := Story())
            story.steps.append(step)
            for version in filter(None, (step.before, step.after)):
                by_path[version.id, version.path] = story
                if story not in by_id.setdefault(version.id, []):
                    by_id[version.id].append(story)
    return stories


def _among(reader: Reader, stories: Sequence[Story], record: Record) -> Story | None:
    """The story of which `record` is a copy, as a squash makes one; not that of a rival."""
    for story in stories:
        versions = (r for step in story.steps for r in (step.before, step.after) if r)
        gist = reader.gist(record)
        if any(r.files == record.files or same_record(reader.gist(r), gist) for r in versions):
            return story
    return None


def _steps(reader: Reader, commit: Commit) -> Iterator[Step]:
    changes = [change for change in commit.changes if reader.kind.holds(change.path)]
    old = {r.path: r for r in reader.records({c.path: c.old for c in changes if c.old})}
    arrived = []
    for record in reader.records({c.path: c.new for c in changes if c.new}):
        if record.path in old:
            yield Step(commit, old.pop(record.path), record)
        else:
            arrived.append(record)
    # A retitle keeps the id, and a new id or project keeps the slug and the text.
    by_id = {bare(record.id): record for record in old.values()}
    by_slug = {reader.slug(record): record for record in old.values()}
    for record in arrived:
        was = by_id.get(bare(record.id))
        if old and (renumbered := by_slug.get(reader.slug(record))):
            is_same = same_record(reader.gist(renumbered), reader.gist(record))
            was = renumbered if is_same else was
        yield Step(commit, old.pop(was.path, None) if was else None, record)
    yield from (Step(commit, record, None) for record in old.values())


def _load_what_tells_records_apart(reader: Reader, commits: Sequence[Commit]) -> None:
    """In one batch. A ticket's text is needed only if its name is new, and its id or slug isn't."""
    kind = reader.kind
    changes = [change for commit in commits for change in commit.changes if kind.holds(change.path)]
    if not kind.id_in_text:
        added = Counter(kind.record_id(change.path, "") for change in changes if not change.old)
        seen = {kind.record_id(change.path, "") for change in changes if change.old}
        removed = {kind.slug(change.path, "") for change in changes if not change.new}

        def is_doubtful(path: TreePath) -> bool:
            record_id = kind.record_id(path, "")
            return added[record_id] + (record_id in seen) > 1 or kind.slug(path, "") in removed

        changes = [change for change in changes if is_doubtful(change.path)]
    reader.contents.load(blob for change in changes for blob in (change.old, change.new) if blob)
