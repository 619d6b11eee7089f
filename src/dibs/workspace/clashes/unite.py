"""Merging one record that a retitle has left in two files."""

from collections.abc import Iterator

from dibs.core.text import clean, restyle
from dibs.formats.conflicts import conflict_lines, find_conflict
from dibs.model.plan import Plan
from dibs.model.records import ListedByName, Merged, RecordKind, Sides
from dibs.workspace.merging.archive import Descent
from dibs.workspace.merging.driver import try_merge
from dibs.workspace.repairs import leave_unresolved


def unite(kind: RecordKind, plan: Plan, kept: str, dropped: str, descent: Descent) -> str | None:
    """Plan the merge, and return the file that goes; None if both stay.

    `kept` is the older, so its comments keep their places.
    """
    ours, theirs = (clean(plan.read_text_file(path)) for path in (kept, dropped))
    sides = Sides(
        descent.shared,
        ours,
        theirs,
        kind.home.git.merge_text,
        lambda: ours,
    )
    merged = try_merge(kind, kept, sides) or Merged(*sides.merge_text(sides.base, ours, theirs))
    headline = f"{kept} and {dropped} are one {kind.noun}, and disagree as below"
    same_id = kind.record_id(kept, ours) == kind.record_id(dropped, theirs)
    if same_id and kind.gist(kept, merged.text).title != kind.gist(kept, ours).title:
        kept, dropped = dropped, kept
    companions = dict(_companions(kind, plan, kept, dropped))
    disagreements = conflict_lines(merged.text) if _has_conflicts(merged) else []
    disagreements += (
        f"{path} differs from {twin}"
        for path, twin in companions.items()
        if isinstance(kind, ListedByName)
        and (text := plan.read(twin)) is not None
        and not kind.agree(text, plan.read(path) or "")
    )
    if disagreements:
        hint = "make them agree, then run it again: dibs refresh"
        leave_unresolved(plan, dropped, "\n".join([headline, *disagreements]), hint)
        return None
    plan.write(kept, restyle(plan.read_text_file(kept), merged.text))
    plan.remove(dropped)
    for path, twin in companions.items():
        if plan.read(twin) is None:
            plan.move(path, twin)
        else:
            plan.remove(path)
    if isinstance(kind, ListedByName):
        kind.settle(plan, kept)
    plan.report["notes"] += [f"{dropped} was merged into {kept}", *merged.notes]
    return dropped


def _companions(kind: RecordKind, plan: Plan, kept: str, dropped: str) -> Iterator[tuple[str, str]]:
    """The other files of a record that is a folder, each with its place in the one that stays."""
    source, target = dropped.rpartition("/")[0], kept.rpartition("/")[0]
    if isinstance(kind, ListedByName) and source != target:
        for path in plan.files_below(source):
            if path != dropped:
                yield path, target + path.removeprefix(source)


def _has_conflicts(merged: Merged) -> bool:
    """When both sides retitle, git leaves its markers in both files, which then agree."""
    return merged.conflicted or find_conflict(merged.text) is not None
