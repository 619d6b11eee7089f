"""Merging one record that a retitle has left in two files."""

from collections.abc import Iterator

from dibs.core.plan import Plan
from dibs.core.records import ListedByName, Merged, RecordKind, Sides
from dibs.core.text import clean, restyle
from dibs.workspace.parallel.driver import try_merge
from dibs.workspace.parallel.lineage import Lineage


def unite(kind: RecordKind, plan: Plan, lineage: Lineage, one: str, other: str) -> str | None:
    """Plan the merge, and return the file that goes. None if they conflict: both stay."""
    kept, dropped = sorted((one, other), key=lineage.arrival)
    ours, theirs = (clean(plan.read_text_file(path)) for path in (kept, dropped))
    landed = ours if lineage.has_landed(kept) else None
    base, merge_text = lineage.shared_text(one, other), kind.home.git.merge_text
    sides = Sides(base, ours, theirs, merge_text, lambda: landed)
    merged = try_merge(kind, kept, sides) or Merged(*merge_text(base, ours, theirs))
    if kind.gist(kept, merged.text).title != kind.gist(kept, ours).title:
        kept, dropped = dropped, kept
    companions = dict(_companions(kind, plan, kept, dropped))
    disagreements = list(_conflicts(merged.text)) if merged.conflicted else []
    disagreements += (
        f"{path} differs from {twin}"
        for path, twin in companions.items()
        if isinstance(kind, ListedByName)
        and (text := plan.read(twin)) is not None
        and not kind.agree(text, plan.read(path) or "")
    )
    if disagreements:
        headline = f"{one} and {other} are one {kind.noun}, and disagree as below"
        hint = "make them agree, then run it again: dibs refresh"
        plan.report["unresolved"].append("\n".join([f"{headline}; {hint}", *disagreements]))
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


def _conflicts(text: str) -> Iterator[str]:
    inside = False
    for line in text.split("\n"):
        inside |= line.startswith("<<<<<<<")
        if inside:
            yield line
        inside &= not line.startswith(">>>>>>>")
