r"""Whether the three texts that git wants merged are one record's.

git pairs files by their content, and short tickets are much alike:

    o---D   one side deletes T-a and adds T-b, which git takes for a rename
     \
      E     the other edits T-a, and git would merge that into T-b
"""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dibs.core.paths import TreePath
from dibs.git.command import pathspec
from dibs.git.log import Change, Commit, log_changes
from dibs.model.merging import same_record
from dibs.model.records import RecordKind
from dibs.workspace.merging.matching import Match, Rivals, Squashed
from dibs.workspace.merging.reading import Repository
from dibs.workspace.merging.records import Blob, Record, main_file

PUT_RIGHT = "put each change under its own id: dibs refresh"


class Paired(NamedTuple):
    """What git hands the driver: where the result goes, and the versions. `base` may be empty."""

    path: TreePath
    base: Blob
    ours: Blob
    theirs: Blob

    @property
    def blobs(self) -> tuple[Blob, Blob, Blob]:
        return self.base, self.ours, self.theirs


class OneRecord(NamedTuple):
    #: What to merge from, which is git's base unless a squash or a pick left a later one.
    base: Blob


class Objection(NamedTuple):
    """Why the texts must not be merged."""

    reason: str
    hint: str


def judge(
    repository: Repository, paired: Paired, matches: Sequence[Match]
) -> OneRecord | Objection:
    """`matches` are those of the two commits that are being merged, or empty if not known."""
    for match in matches:
        if (name := _name_in(match, paired)) is None:
            continue
        if isinstance(match, Rivals):
            return _clash(repository)
        shared = match.base.files.get(name) if isinstance(match, Squashed) and match.base else None
        return OneRecord(shared or paired.base)
    ours = _holder([match.ours for match in matches], paired.ours)
    theirs = _holder([match.theirs for match in matches], paired.theirs)
    if ours and theirs and not repository.kind.is_index(paired.path):
        return _two_records(repository, ours, theirs)
    if _was_no_record(matches, paired) and bool(ours) != bool(theirs):
        return OneRecord(paired.base)
    return _judge_texts(repository, paired)


def _was_no_record(matches: Sequence[Match], paired: Paired) -> bool:
    r"""Whether the file became a record on one side, so that no other record's text is at stake.

    o---M   `dibs migrate` gives a counter ticket an id
     \
      E     edits it under its old name
    """
    sides = paired.ours, paired.theirs
    is_added = any(not m.base and _holder(m.versions, b) for m in matches for b in sides)
    return bool(paired.base) and is_added and not _holder([m.base for m in matches], paired.base)


def _name_in(match: Match, paired: Paired) -> str | None:
    """Which of the record's files git has paired, if both texts are this record's."""
    ours, theirs = (record.files if record else {} for record in (match.ours, match.theirs))
    for name, blob in ours.items():
        is_pair = (blob, theirs.get(name)) == (paired.ours, paired.theirs)
        if is_pair and any(record.path_of(name) == paired.path for record in match.versions):
            return name
    return None


def _holder(records: Sequence[Record | None], blob: Blob) -> Record | None:
    return next((record for record in records if record and blob in record.files.values()), None)


def _two_records(repository: Repository, ours: Record, theirs: Record) -> Objection:
    reader, noun = repository.reader, repository.kind.noun
    if ours.id != theirs.id and reader.slug(ours) == reader.slug(theirs):
        return Objection(f"git took {ours.id} and {theirs.id} for one {noun}", PUT_RIGHT)
    return Objection(f"git took two different {noun}s for one that was renamed", PUT_RIGHT)


def _clash(repository: Repository) -> Objection:
    reason = f"two different {repository.kind.noun}s have this id"
    return Objection(reason, "give one a new id: dibs refresh")


def _judge_texts(repository: Repository, paired: Paired) -> OneRecord | Objection:
    """A rebase, a pick, a revert and a stash don't name their commit, so doubt is a conflict."""
    kind, text = repository.kind, repository.contents.text
    if kind.is_index(paired.path):
        return OneRecord(paired.base)
    base_id, *side_ids = (kind.stated_id(text(blob) if blob else "") for blob in paired.blobs)
    ids_differ = len({base_id, *side_ids} - {None}) > 1
    if not paired.base:
        ours, theirs = (kind.gist(paired.path, text(b)) for b in (paired.ours, paired.theirs))
        return _clash(repository) if ids_differ or not same_record(ours, theirs) else OneRecord("")
    all_state_it = bool(base_id and all(side_ids))
    if all_state_it and not ids_differ and _base_is_a_rival(repository, paired):
        return _clash(repository)
    if not ids_differ and (all_state_it or _names_vouch_for(repository, paired)):
        return OneRecord(paired.base)
    reason = f"git may have taken two different {kind.noun}s for one that was renamed"
    return Objection(reason, PUT_RIGHT)


def _base_is_a_rival(repository: Repository, paired: Paired) -> bool:
    r"""Whether a pick edits another record that states the same id as ours, at the same path.

    o---W---E   E is picked
     \
      L         HEAD, whose history has no version of W's record
    """
    kind, contents = repository.kind, repository.contents

    def is_like_base(blob: Blob) -> bool:
        return same_record(*(kind.gist(paired.path, contents.text(b)) for b in (paired.base, blob)))

    if is_like_base(paired.ours) or not repository.git.commit("HEAD"):
        return False
    commits = log_changes(repository.git, ["HEAD"], [pathspec(kind.folder)], "-c")
    changes = [change for commit in commits for change in commit.changes if change.new]
    if any(change.new == paired.base for change in changes):
        return False
    own = {change.new for change in changes if _is_under_id(kind, change.path, paired.path)}
    contents.load(own)
    return not any(map(is_like_base, own))


def _names_vouch_for(repository: Repository, paired: Paired) -> bool:
    return _head_vouches_for(repository, paired) and not _patch_takes_away(repository, paired.path)


def _patch_takes_away(repository: Repository, path: TreePath) -> bool:
    """Whether `git am` or `git rebase --apply` is applying a patch that leaves this id no file.

    These give the driver our side's path, where other commands give the result's.
    """
    kind, git = repository.kind, repository.git
    patch = os.path.join(kind.home.git_dir, "rebase-apply", "patch")
    if kind.id_in_text or not os.path.isfile(patch):
        return False
    named = {row.split("\t", 2)[-1] for row in git.fields("apply", "--numstat", "-z", patch)}
    deleted = re.findall(r"(?m)^ ?delete mode \d+ (.+)", git.text("apply", "--summary", patch))
    return not any(_is_under_id(kind, place, path) for place in named.difference(deleted))


def _head_vouches_for(repository: Repository, paired: Paired) -> bool:
    """Whether HEAD, which is our side, has both our text and the base's under the result's id."""
    kind, path = repository.kind, paired.path
    if not main_file(kind, path) or not repository.git.commit("HEAD"):
        return True
    tree = repository.git.tree("HEAD", kind.folder)
    # Our text is in no commit if a stash is applied over staged changes.
    places = [place for place, blob in tree.items() if blob == paired.ours] or tree
    if not any(_is_under_id(kind, place, path) for place in places):
        return False
    commits = log_changes(repository.git, ["HEAD"], [pathspec(kind.folder)], "-c")
    changes = [change for commit in commits for change in commit.changes]
    own = [change for change in changes if change.new and _is_under_id(kind, change.path, path)]
    twins = list(_vanished_twins(kind, commits, own, paired))
    if any(twin.old == paired.base for twin in twins):
        return False
    if any(c.new == paired.base and (c in own or not main_file(kind, c.path)) for c in changes):
        return True
    # The base's text is from a commit that HEAD lacks, such as an earlier step of a rebase.
    versions, others = {paired.ours, *(c.new for c in own)}, {twin.old for twin in twins}
    repository.contents.load(versions | others)

    def identity(blob: Blob) -> tuple[str, str]:
        gist = kind.gist(path, repository.contents.text(blob))
        return gist.title, gist.date

    return identity(paired.base) in set(map(identity, versions)) - set(map(identity, others))


def _is_under_id(kind: RecordKind, place: TreePath, path: TreePath) -> bool:
    """Whether a file's name gives it the id of the record at `path`."""
    if place == path or kind.id_in_text:
        return place == path
    one, other = main_file(kind, place), main_file(kind, path)
    return bool(one and other and kind.record_id(one, "") == kind.record_id(other, ""))


def _vanished_twins(
    kind: RecordKind, commits: Sequence[Commit], own: Sequence[Change], paired: Paired
) -> Iterator[Change]:
    r"""Other records' removed files, which git could have paired with this record's.

    o---D---A   HEAD: D deletes or retitles T-a, and A adds T-b with the title that T-a had
     \
      E         edits T-a, and is picked
    """
    slugs = set() if kind.id_in_text else {kind.slug(c.path, "") for c in own if kind.holds(c.path)}
    for change in (change for commit in commits for change in commit.changes):
        gone = change.path
        if change.new or not main_file(kind, gone) or _is_under_id(kind, gone, paired.path):
            continue
        is_alike = change.old == paired.base or (slugs and kind.slug(gone, "") in slugs)
        if is_alike and not _was_given_twice(kind, commits, gone):
            yield change


def _was_given_twice(kind: RecordKind, commits: Sequence[Commit], path: TreePath) -> bool:
    """Whether two records arrived under this file's id, so that it was renumbered, not deleted."""
    of_id = (
        [c for c in commit.changes if kind.holds(c.path) and _is_under_id(kind, c.path, path)]
        for commit in commits
    )
    arrivals = (changes for changes in of_id if not any(change.old for change in changes))
    return len({change.path for changes in arrivals for change in changes}) > 1
