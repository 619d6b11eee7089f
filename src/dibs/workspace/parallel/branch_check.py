"""What `check` says of a branch: its clashes with the base, and two traps that look like none."""

from collections.abc import Iterator, Sequence

from dibs.core.changes import Change, diff_changes, working_changes
from dibs.core.errors import shell_word
from dibs.core.merging import same_title
from dibs.core.problems import DUPLICATE_ID, Problem
from dibs.workspace.parallel.archive import Difference, Version
from dibs.workspace.parallel.branch import Branch


def branch_problems(branch: Branch) -> Iterator[Problem]:
    noun, base = branch.archive.kind.noun, branch.base.name
    for clash in branch.clashes:
        whose = f"on {base}" if clash.still_there else f"once on {base}"
        message = f"{clash.record_id} also names {clash.their_path} ({whose})"
        hint = f"give this branch's {noun} a new id: dibs refresh"
        yield Problem(DUPLICATE_ID, "error", clash.path, None, message, hint)
    for moved in branch.renumbered:
        if moved.record_id not in branch.new:
            message = f"{moved.record_id} is {moved.new_id} on {base}, where it lost a clash"
            hint = "follow it before merging, so that citations stay right: dibs refresh"
            yield Problem("renumbered-on-base", "warning", moved.path, None, message, hint)
    yield from _reused_ids(branch)
    yield from _false_renames(branch)


def _reused_ids(branch: Branch) -> Iterator[Problem]:
    archive = branch.archive
    pairs = {
        record_id: (before[0], after[0])
        for record_id, (before, after) in branch.changed.items()
        if len(before) == len(after) == 1
    }
    archive.load(version for pair in pairs.values() for version in pair)
    for record_id, (before, after) in pairs.items():
        if archive.text(before) == archive.text(after):
            continue
        old, new = archive.gist(before), archive.gist(after)
        if old.date and new.date and old.date != new.date and not same_title(old, new):
            message = f"{record_id} has another title and date than {before.path}: is it reused?"
            hint = (
                f"if this is another {archive.kind.noun}, give it its own id: "
                f"dibs refresh {shell_word(after.path)}"
            )
            yield Problem("reused-id", "warning", after.path, None, message, hint)


def _false_renames(branch: Branch) -> Iterator[Problem]:
    """git may take a deleted record and a new one for a rename, and merge edits into the new."""
    archive, since, base = branch.archive, branch.merge_bases[0], branch.base
    hint = f"merge so that only exact renames count: git merge -X find-renames=100% {base.name}"
    if _deletes_and_adds(branch.changed):
        changes = working_changes(archive.git, since, archive.paths, "-M", "--diff-filter=R")
        for old_id, change in _mispaired(branch, changes, on_disk=True):
            message = f"git takes this for a rename of the deleted {change.old_path}"
            if old_id in branch.base_changed and branch.base_changed[old_id].after:
                message += f", and would merge {base.name}'s edits of that one into it"
                yield Problem("false-rename", "error", change.path, None, message, hint)
            else:
                yield Problem("false-rename", "warning", change.path, None, message, hint)
    edited = {key for key, (before, after) in branch.changed.items() if before and after}
    if edited and _deletes_and_adds(branch.base_changed):
        changes = diff_changes(
            archive.git, since, base.commit, archive.paths, "-M", "--diff-filter=R"
        )
        for old_id, change in _mispaired(branch, changes, on_disk=False):
            if old_id in edited and all(m.record_id != old_id for m in branch.renumbered):
                message = (
                    f"{base.name} deleted this, and git would merge its edits into {change.path}"
                )
                yield Problem("false-rename", "error", change.old_path, None, message, hint)


def _deletes_and_adds(changed: dict[str, Difference]) -> bool:
    return not all(d.after for d in changed.values()) and not all(
        d.before for d in changed.values()
    )


def _mispaired(
    branch: Branch, changes: Sequence[Change], *, on_disk: bool
) -> Iterator[tuple[str, Change]]:
    archive = branch.archive
    pairs = {
        change: (
            Version(change.old_path, change.old),
            archive.on_disk(change.path) if on_disk else Version(change.path, change.new),
        )
        for change in changes
        if archive.kind.holds(change.old_path) and archive.kind.holds(change.path)
    }
    archive.load(version for pair in pairs.values() for version in pair)
    for change, (old, new) in pairs.items():
        old_id = archive.record_id(old)
        unrelated = old_id != archive.record_id(new) and archive.text(old) != archive.text(new)
        if old_id and unrelated and not same_title(archive.gist(old), archive.gist(new)):
            yield old_id, change
