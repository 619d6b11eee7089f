"""Clashes with work that hasn't landed either: other branches, and other worktrees."""

import os
from collections.abc import Iterator

from dibs.core import files
from dibs.core.errors import shell_word
from dibs.core.problems import DUPLICATE_ID, Problem
from dibs.git.command import Git
from dibs.workspace.clashes.branch import Branch
from dibs.workspace.merging.archive import Archive, Version, lineages

_MOST_NAMED = 3


def unmerged_clashes(branch: Branch) -> Iterator[Problem]:
    """Starts a few git processes for each clash, and none for each branch."""
    archive = branch.archive
    reported = {clash.record_id for clash in branch.clashes}
    wanted = branch.new.keys() - reported
    if not wanted:
        return
    tips = archive.git.branches()
    merged = (f"^{commit}" for commit in (branch.base.commit, *branch.base.heads))
    events = archive.events([*set(tips.values()), *merged], "-c")
    uncommitted = _in_other_worktrees(archive, wanted)
    for record_id in sorted(wanted & (events.keys() | uncommitted.keys())):
        ours = branch.own_versions(record_id)
        rivals: dict[str, list[str]] = {}
        for versions in lineages(events.get(record_id, ())):
            if archive.same(ours, versions):
                ours += versions
            else:
                for name, path in _on_tips(archive, tips, versions):
                    rivals.setdefault(path, []).append(name)
        for root, version in uncommitted.get(record_id, ()):
            if version.path not in rivals and not _is_ours(archive, ours, root, version):
                rivals[version.path] = [f"worktree {root}"]
        own_path = branch.new[record_id][0].path
        for path, places in rivals.items():
            more = f" and {len(places) - _MOST_NAMED} more" if places[_MOST_NAMED:] else ""
            message = f"{record_id} also names {path} (on {', '.join(places[:_MOST_NAMED])}{more})"
            hint = f"the one that lands second needs a new id: dibs refresh {shell_word(own_path)}"
            yield Problem(DUPLICATE_ID, "warning", own_path, None, message, hint)


def _on_tips(
    archive: Archive, tips: dict[str, str], versions: list[Version]
) -> list[tuple[str, str]]:
    """The branches that still have one of `versions`."""
    texts = set(map(archive.text, versions))
    found = archive.at(set(tips.values()), {version.path for version in versions})
    held = {v.source.partition(":")[0]: v.path for v in found if archive.text(v) in texts}
    return [(name, held[commit]) for name, commit in tips.items() if commit in held]


def _in_other_worktrees(archive: Archive, wanted: set[str]) -> dict[str, list[tuple[str, Version]]]:
    kind = archive.kind
    found: dict[str, list[tuple[str, Version]]] = {}
    for root in kind.home.other_worktrees():
        prefix = f"{kind.folder}/" if kind.folder else ""
        paths = (prefix + path for path in files.markdown_below(os.path.join(root, kind.folder)))
        for version in (archive.on_disk(path, root) for path in paths if kind.holds(path)):
            if (record_id := archive.record_id(version)) in wanted:
                found.setdefault(record_id, []).append((root, version))
    return found


def _is_ours(archive: Archive, ours: list[Version], root: str, version: Version) -> bool:
    if archive.same(ours, [version]):
        return True
    # It may be this record, retitled there and not yet committed.
    head = Git(root).commit("HEAD")
    return bool(head) and archive.same(ours, archive.at([str(head)], {v.path for v in ours}))
