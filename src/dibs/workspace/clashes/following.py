"""Records that were given a new id elsewhere, while this branch knew them by the old one."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from dibs.core.paths import TreePath
from dibs.workspace.clashes.branch import Branch
from dibs.workspace.clashes.lineage import Lineage, Past
from dibs.workspace.merging.archive import Version, versions_of
from dibs.workspace.merging.records import MAIN, Record, bare, equal_but_for_ids


class Followed(NamedTuple):
    """One record, as this branch has it and as the base has it under its new id."""

    here: Record
    there: Record


class Copy(NamedTuple):
    r"""A finished rebase or pick has added a record again that has landed under a new id.

    o---W---S---L'   S is the loser L and its renumbering, squashed; L' is L, replayed
    """

    landed_id: str
    #: The version that landed, but for its id.
    base: Record


def renumbered_on_base(branch: Branch) -> Iterator[Followed]:
    """What the merge by id will follow. See `RenumberedOnBase` for the graph."""
    reader = branch.archive.repository.reader
    arrivals = (key for key, sides in branch.base_changed.items() if not sides.before)
    for outcome in branch.outcomes if any(arrivals) else ():
        here, there = outcome.match.ours, outcome.match.theirs
        if not (here and there) or here.id != outcome.old_id or bare(here.id) == bare(there.id):
            continue
        # A note that has only gained or lost its `id` merges as it is.
        if here.path != there.path or not any(map(reader.is_only_a_path, (here, there))):
            yield Followed(here, there)


def landed_copy(
    past: Past, lineage: Lineage, path: TreePath, records: Mapping[str, Sequence[TreePath]]
) -> Copy | None:
    """Only equal text counts, since two people can fill in one template under one title."""
    archive, kind = past.archive, past.archive.kind

    def slug(version: Version) -> str:
        return kind.slug(version.path, archive.text(version) if kind.id_in_text else "")

    old_id = lineage.record_id
    ours = lineage.versions(path)
    slugs = set(map(slug, ours))
    for mainline in past.landed:
        for other_id, events in mainline.items():
            if other_id == old_id or len(records.get(other_id, ())) != 1:
                continue
            copies = {archive.text(v) for v in versions_of(events) if slug(v) in slugs}
            for version, copy in product(ours, copies):
                if equal_but_for_ids(text := archive.text(version), copy, old_id, other_id):
                    blob = archive.repository.contents.keep(text)
                    return Copy(other_id, Record(old_id, version.path, {MAIN: blob}))
    return None
