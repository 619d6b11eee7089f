"""Tickets that were given a new id elsewhere, while this branch knew them by the old one."""

from collections.abc import Iterator, Mapping, Sequence

from dibs.git.log import log_changes, working_changes
from dibs.model.records import Renumbering
from dibs.workspace.clashes.attribution import Loser
from dibs.workspace.clashes.branch import Branch
from dibs.workspace.clashes.lineage import Lineage, Past
from dibs.workspace.merging.archive import Archive, Version, slug_of, versions_of


def renumbered_on_base(branch: Branch) -> Iterator[Loser]:
    """Before the merge: the base has our ticket under a new id, and another in its place."""
    archive = branch.archive
    changes = branch.base_changed if archive.kind.id_only_in_name else {}
    arrivals = [
        k for k, d in changes.items() if d.after and not d.before and k not in branch.changed
    ]
    for record_id, (before, after) in changes.items() if arrivals else ():
        if record_id in branch.new:
            ours, held = branch.own_versions(record_id), branch.new[record_id]
        elif before and {v.path for v in before}.isdisjoint(v.path for v in after):
            ours = before
            held = branch.changed[record_id].after if record_id in branch.changed else before
        else:
            continue
        if not held or not after or archive.same(ours, branch.on_base(record_id)):
            continue
        for other_id in arrivals:
            if original(archive, ours, theirs := branch.on_base(other_id)):
                path, start = held[0].path, theirs[0].path.removesuffix(slug_of(theirs[0].path))
                change = Renumbering(record_id, other_id, path, start + slug_of(path))
                yield Loser(change, branch.base.merge_bases, contested=False)
                break


def renumbered_in_merges(branch: Branch) -> Iterator[Loser]:
    """After the merge: the file has followed, but lines written before it may have the old id."""
    archive, base = branch.archive, branch.base
    if not archive.kind.id_only_in_name or not base.merge_bases:
        return
    renamed = dict(_replaced_by_merges(branch))
    if not renamed:
        return
    records, past = archive.kind.working_records(), Past(archive, [base])
    for (old_id, old_path), new_id in renamed.items():
        lineage = Lineage(past, old_id, [old_path, *records.get(old_id, ())])
        rivals = records.get(old_id, [])
        if rivals and new_id in records and lineage.names(old_path).isdisjoint(rivals):
            change = Renumbering(old_id, new_id, old_path, records[new_id][0])
            yield Loser(change, base.merge_bases, rivals, lineage, settled=True)


def _replaced_by_merges(branch: Branch) -> Iterator[tuple[tuple[str, str], str]]:
    """The new id of each (id, path) that went in a merge of this branch's, or the present one."""
    archive, base = branch.archive, branch.base
    own = [*base.heads, f"^{base.commit}"]
    merges = log_changes(archive.git, own, archive.paths, "--merges", "-m", "--diff-filter=AD")
    steps = [commit.changes for commit in merges]
    if base.heads[1:]:
        steps += (working_changes(archive.git, head, archive.paths) for head in base.heads)
    for changes in steps:
        arrived: dict[str, list[Version]] = {}
        for change in changes:
            if not change.old and archive.kind.holds(change.path):
                version = (
                    Version(change.path, change.new) if change.new else archive.on_disk(change.path)
                )
                arrived.setdefault(slug_of(change.path), []).append(version)
        for gone in archive.versions_in(changes).before:
            for new in arrived.get(slug_of(gone.path), ()):
                old_id, new_id = str(archive.record_id(gone)), str(archive.record_id(new))
                if old_id != new_id and original(archive, [gone], [new]):
                    yield (old_id, gone.path), new_id


def twin_in_tree(
    archive: Archive, past: Past, records: Mapping[str, Sequence[str]], ours: Sequence[Version]
) -> tuple[str, Version] | None:
    """After a squash: the id under which our ticket has landed, and our version that did."""
    slugs = {slug_of(version.path) for version in ours}
    for mainline in past.landed if archive.kind.id_only_in_name else ():
        for other_id, events in mainline.items():
            theirs = [version for version in versions_of(events) if slug_of(version.path) in slugs]
            is_other = len(records.get(other_id, ())) == 1
            if theirs and is_other and (version := original(archive, ours, theirs)):
                return other_id, version
    return None


def original(
    archive: Archive, ours: Sequence[Version], theirs: Sequence[Version]
) -> Version | None:
    """The version of ours that one of theirs is a copy of, under another id.

    A title and a like description are not enough here: two people can fill in one template.
    """

    def essence(version: Version) -> object:
        gist = archive.gist(version)
        text = gist.description or archive.text(version)
        return gist.title, gist.date, text.replace(str(archive.record_id(version)), "")

    slugs = {slug_of(version.path) for version in ours}
    copies = {essence(version) for version in theirs if slug_of(version.path) in slugs}
    return next((version for version in ours if copies and essence(version) in copies), None)
