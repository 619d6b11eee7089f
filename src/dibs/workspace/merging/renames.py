"""Renames that git sees between two different ids."""

from collections.abc import Iterator, Sequence

from dibs.git.base import find_bases
from dibs.git.command import pathspec
from dibs.git.log import Change, diff_changes
from dibs.model.merging import same_record
from dibs.workspace.merging.archive import Archive
from dibs.workspace.merging.by_id import Outcome
from dibs.workspace.merging.faults import Misdirected
from dibs.workspace.merging.reading import Repository
from dibs.workspace.merging.records import Record


def false_renames(
    repository: Repository, outcomes: Sequence[Outcome], since: str, ours: str
) -> Iterator[Change]:
    """Our side's files that git takes for another record's, renamed."""
    reader, matches = repository.reader, [outcome.match for outcome in outcomes]
    left = {m.base.path: m for m in matches if m.base and (m.ours and m.ours.path) != m.base.path}
    came = {
        m.ours.path: m.ours for m in matches if m.ours and (m.base and m.base.path) != m.ours.path
    }
    if all(match.ours and came.keys() == {match.ours.path} for match in left.values()) or not came:
        return
    changes = repository.changes(since, ours).values()
    repository.contents.load(blob for pair in changes for blob in pair if blob)
    old_slugs = {reader.slug(match.base) for match in left.values() if match.base}
    folder = [pathspec(repository.kind.folder)]
    for rename in diff_changes(repository.git, since, ours, folder, "-M", "--diff-filter=R"):
        match, new = left.get(rename.old_path), came.get(rename.path)
        if not (match and match.base and new) or new in (match.ours,) or new.id == match.base.id:
            continue
        # `refresh` and `rfd adopt` change ids and keep slugs, so git is right about those.
        was_retitled = match.ours and reader.slug(match.ours) not in old_slugs
        if was_retitled or reader.slug(new) != reader.slug(match.base):
            yield rename


def may_be_renumbered(
    repository: Repository, fault: Misdirected, ours: str, theirs: str, base: str | None
) -> bool:
    r"""Whether git may be right, although the merge by id can't follow the record.

    o---W       the base branch, which neither side has merged, adds the winner
     \
      L---R     L adds the loser, and R gives it a new id
       \
        E       edits it under the old id

    Between E and R alone, R looks just like a commit that deletes a record and adds its twin.
    """
    source, new = fault.source.expected.match, fault.wrong.expected.result
    reader, old = repository.reader, source.base
    if not (old and new) or (source.ours and source.theirs):
        return False
    if reader.slug(old) != reader.slug(new) or reader.gist(old).date != reader.gist(new).date:
        return False
    mover, other = (theirs, ours) if source.ours else (ours, theirs)
    in_one_commit = any(
        {old.path, new.path} <= {change.path for change in changes}
        for changes in repository.own_commits([mover], [other])
    )
    shared = repository.merge_bases([ours], [theirs]) if in_one_commit else []
    return in_one_commit and _had_a_rival(repository, old, base, shared)


def _had_a_rival(
    repository: Repository, record: Record, base: str | None, shared: Sequence[str]
) -> bool:
    """Whether the base branch gave the record's id to another, outside the `shared` history.

    What arrived within that is the record itself, perhaps under an earlier title.
    """
    archive, gist = Archive(repository.kind), repository.reader.gist(record)
    # With `--base` naming the branch that this one is stacked on, the winner is on the usual base.
    tips = {
        *filter(None, [base]),
        *(usual.commit for usual in find_bases(repository.kind.home, None)),
    }
    revisions = [*tips, *(f"^{commit}" for commit in shared)]
    events = archive.events(revisions, paths=[archive.files_of(record.path)]) if tips else {}
    arrivals = (v for event in events.get(record.id, ()) if not event.before for v in event.after)
    return any(not same_record(gist, archive.gist(version)) for version in arrivals)
