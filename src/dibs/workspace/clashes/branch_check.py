"""What `check` says of a branch: its clashes with the base, and two traps that look like none."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from dibs.core.errors import shell_word
from dibs.core.later import Later
from dibs.core.problems import DUPLICATE_ID, Problem
from dibs.model.plan import Plan
from dibs.model.records import Renumbering
from dibs.workspace.clashes.attribution import Citing
from dibs.workspace.clashes.branch import Branch
from dibs.workspace.clashes.following import Followed, renumbered_on_base
from dibs.workspace.clashes.mending import written
from dibs.workspace.clashes.merges import Merges
from dibs.workspace.clashes.outdated import (
    comments_that_would_move,
    outdated_comments,
    outdated_ids,
)
from dibs.workspace.results import Location

if TYPE_CHECKING:
    from dibs.workspace.clashes import losers
else:
    losers = Later("dibs.workspace.clashes.losers")

_RENUMBERED = "renumbered-on-base"
_MOVED = "moved-comment"
_FOLLOW = "follow the new id: dibs refresh"


def branch_problems(branch: Branch) -> Iterator[Problem]:
    noun, base = branch.archive.kind.noun, branch.base.name
    followed = list(renumbered_on_base(branch))
    old_ids = {each.here.id for each in followed}
    for clash in (clash for clash in branch.clashes if clash.record_id not in old_ids):
        whose = f"on {base}" if clash.still_there else f"once on {base}"
        message = f"{clash.record_id} also names {clash.their_path} ({whose})"
        hint = f"give this branch's {noun} a new id: dibs refresh"
        yield Problem(DUPLICATE_ID, "error", clash.path, None, message, hint)
    for each in followed:
        yield from _not_yet_followed(branch, each)
    yield from _comments_that_would_move(branch)
    yield from _reused_ids(branch)


def outdated_citations(merges: Merges) -> Iterator[Problem]:
    """What the merges that have been made left for `refresh` to rewrite."""
    kind = merges.repository.kind
    plan = Plan(kind.home, "check")
    for found in outdated_ids(merges, plan):
        yield _cites_old_id(kind.noun, Location(found.path, found.line), found.old, found.new)
    for found in outdated_comments(merges, plan):
        message = f"cites {found.old}, but a merge has made that comment {found.new}"
        hint = "follow the comment: dibs refresh"
        yield Problem(_MOVED, "warning", found.path, found.line, message, hint)


def on_own_file(branch: Branch, problem: Problem) -> Problem:
    """Put a duplicate id on the file that this branch added, where a pull request will show it."""
    if problem.code != DUPLICATE_ID:
        return problem
    added = (v.path for sides in branch.changed.values() if not sides.before for v in sides.after)
    return replace(problem, path=next((p for p in added if p in problem.message), problem.path))


def _not_yet_followed(branch: Branch, followed: Followed) -> Iterator[Problem]:
    kind, (here, there) = branch.archive.kind, followed
    old, new = written(here.id), written(there.id)
    message = f"{old} is {new} on {branch.base.name}, where it lost a clash"
    severity: Literal["error", "warning"] = "error" if here.id in branch.new else "warning"
    yield Problem(_RENUMBERED, severity, here.path, None, message, _FOLLOW)
    loser = losers.RenumberedOnBase(
        Renumbering(old, new, here.path, there.path), branch.base.merge_bases
    )
    citing = Citing(kind, Plan(kind.home, "check"), loser.change)
    by_id = {place for place, citation in citing.citations if not loser.is_named_by(citation)}
    for place in sorted(loser.judge(citing).loser & by_id):
        yield _cites_old_id(kind.noun, place, old, new)


def _cites_old_id(noun: str, place: Location, old: str, new: str) -> Problem:
    message = f"cites {old}, but the {noun} that it meant is now {new}"
    hint = f"reword the line if it means the other {noun}, or else {_FOLLOW}"
    return Problem(_RENUMBERED, "error", place.path, place.line, message, hint)


def _comments_that_would_move(branch: Branch) -> Iterator[Problem]:
    if branch.changed.keys().isdisjoint(branch.base_changed):
        return
    reader, base = branch.archive.repository.reader, branch.base
    plan = Plan(reader.kind.home, "check")
    for found in comments_that_would_move(reader, plan, branch.outcomes, base.commit):
        message = f"cites {found.old}, which will be {found.new} once {base.name} is merged in"
        hint = f"merge, then follow the comment: git merge {shell_word(base.name)}; dibs refresh"
        yield Problem(_MOVED, "warning", found.path, found.line, message, hint)


def _reused_ids(branch: Branch) -> Iterator[Problem]:
    kept = {key: sides for key, sides in branch.changed.items() if sides.before and sides.after}
    branch.archive.load(version for sides in kept.values() for side in sides for version in side)
    for record_id in filter(branch.is_reused, kept):
        before, after = (side[0].path for side in kept[record_id])
        message = f"{record_id} has another title and date than {before}: is it reused?"
        noun = branch.archive.kind.noun
        hint = f"if this is another {noun}, give it its own id: dibs refresh {shell_word(after)}"
        yield Problem("reused-id", "warning", after, None, message, hint)
