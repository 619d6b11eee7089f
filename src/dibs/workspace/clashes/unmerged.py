"""Records that a merge in progress has left in conflict, such as two at one path."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from dibs.core.errors import shell_word
from dibs.core.problems import Problem, unreadable
from dibs.core.text import clean, line_at, raw_text
from dibs.formats.conflicts import conflict_markers, first_opening
from dibs.git.stages import index_stages
from dibs.model.plan import Plan
from dibs.workspace.clashes.lineage import Past
from dibs.workspace.merging.archive import Archive, Version, versions_of
from dibs.workspace.merging.install import DRIVER_SETTING


class Collision(NamedTuple):
    path: str
    #: Raw text.
    loser: str
    winner: str
    #: The commit that the winner comes from.
    winner_head: str


def held_by_both(archive: Archive, *, with_base: bool) -> dict[str, tuple[str, str]]:
    """Our blob and theirs, for each record in conflict: those with a base too, only if asked."""
    return {
        path: (s["2"], s["3"])
        for path, s in _stages(archive).items()
        if s.keys() >= {"2", "3"} and (with_base or "1" not in s) and archive.kind.holds(path)
    }


def still_marked(archive: Archive, plan: Plan) -> list[str]:
    """The files that git could not merge, and that have markers once the plan is carried out."""
    return [p for p in _stages(archive) if first_opening(plan.read_text_file(p)) is not None]


def with_unmerged(archive: Archive, problems: list[Problem]) -> Iterator[Problem]:
    """`problems`, with what only git's index can tell about conflict markers."""
    stages = _stages(archive)
    for problem in problems:
        sides = stages.pop(problem.path, {}) if problem.code == "conflict-markers" else {}
        hint = _way_out(archive, problem.path, sides)
        yield replace(problem, hint=hint) if hint else problem
    # In fenced code, markers may be a quotation, so readers let them pass.
    for path in stages:
        text = archive.text(archive.on_disk(path))
        if (marker := first_opening(text)) is not None:
            yield unreadable(conflict_markers(path, line_at(text, marker)))


def _way_out(archive: Archive, path: str, blobs: dict[str, str]) -> str | None:
    """A better next step than resolving a conflict by hand, if there is one."""
    sides = {stage: Version(path, blob) for stage, blob in blobs.items()}
    if not sides.keys() >= {"2", "3"}:
        return None
    if "1" not in sides and archive.kind.holds(path):
        hint = f"these are two different {archive.kind.noun}s, so give one a new id: dibs refresh"
        return None if archive.same([sides["2"]], [sides["3"]]) else hint
    if has_driver(archive):
        # The driver has merged it by row already, so doing that again would change nothing.
        by_hand = "run dibs refresh; if markers are left, keep the right lines and remove them"
        return by_hand if archive.kind.is_index(path) else None
    # Merging again would discard whatever has been typed in the file since.
    every_side = "".join(map(archive.text, sides.values()))
    if not is_as_the_merge_left_it(archive.text(archive.on_disk(path)), every_side):
        return None
    again = f"git checkout -m {shell_word(f':/{path}')}"
    return f"this clone has no merge driver yet, so merge it again: dibs init && {again}"


def has_driver(archive: Archive) -> bool:
    return bool(archive.git.text("config", "--get", DRIVER_SETTING, ok=(0, 1)))


def base_of_removed(archive: Archive, paths: Collection[str]) -> Version | None:
    """The base of one of `paths`, if git has stopped because one side removed it and the other
    changed it. After `git stash pop`, nothing else says what was merged.
    """
    stages = _stages(archive)
    if archive.kind.home.in_git and archive.git.text(
        "rev-parse", "-q", "--verify", "AUTO_MERGE", ok=(0, 1)
    ):
        stages = _stages(archive, "--resolve-undo") | stages  # those that `git add` has cleared
    removed = (path for path in paths if "1" in stages.get(path, ()) and len(stages[path]) < 3)
    return next((Version(path, stages[path]["1"]) for path in removed), None)


def _stages(archive: Archive, which: str = "--unmerged") -> dict[str, dict[str, str]]:
    kind = archive.kind
    stages = index_stages(kind.home, [*archive.paths, *kind.index_pathspecs()], which)
    return {
        path: blobs for path, blobs in stages.items() if kind.holds(path) or kind.is_index(path)
    }


def collisions(past: Past, plan: Plan, pairs: dict[str, tuple[str, str]]) -> Iterator[Collision]:
    archive, stages = past.archive, _stages(past.archive)
    for path, blobs in pairs.items():
        ours, theirs = (Version(path, blob) for blob in blobs)
        record_id = archive.record_id(ours) or ""
        texts = [archive.text(ours)], [archive.text(theirs)]
        if archive.same([ours], [theirs]):
            continue
        staged = "".join(archive.text(Version(path, blob)) for blob in stages[path].values())
        if not is_as_the_merge_left_it(plan.read_text_file(path), staged):
            continue
        landed = [
            [
                base.commit
                for base, mainline in zip(past.bases, past.landed, strict=True)
                if side[0] in map(archive.text, versions_of(mainline.get(record_id, [])))
            ]
            for side in texts
        ]
        raw = archive.git.objects(blobs)
        our_raw, their_raw = (raw_text(raw[blob]) for blob in blobs)
        if landed[1] and not landed[0]:
            # A cherry-pick or a squash has no second head.
            yield Collision(path, our_raw, their_raw, (*past.heads[1:], *landed[1])[0])
        else:
            yield Collision(path, their_raw, our_raw, past.heads[0])


def is_as_the_merge_left_it(raw: str, both_sides: str) -> bool:
    """False once somebody has resolved the conflict, or typed in the file."""
    lines = without_markers(raw)
    return lines != set(clean(raw).split("\n")) and lines <= set(both_sides.split("\n"))


def without_markers(raw: str) -> set[str]:
    """A text's lines, other than those that mark a conflict."""
    return {line for line in clean(raw).split("\n") if not re.match(r"([<=>|])\1{6}", line)}
