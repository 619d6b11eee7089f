r"""Parting two records that are between one file's markers, where no commit names the other side.

    o---D   D deletes T-a and adds T-b, which git takes for a rename
     \
      E     E edits T-a: a patch for `git am`, or uncommitted work under `git checkout -m`

E's text may be nowhere but in git's index, so the three versions there are all there is to go by.
"""

from collections.abc import Iterator

from dibs.core.paths import TreePath
from dibs.git.stages import Stages
from dibs.workspace.clashes.lineage import Past
from dibs.workspace.clashes.mending import Mender, each_at_its_own_path
from dibs.workspace.clashes.unmerged import is_as_the_merge_left_it
from dibs.workspace.merging.archive import versions_of
from dibs.workspace.merging.by_id import Kept, Outcome, Taken
from dibs.workspace.merging.matching import Match
from dibs.workspace.merging.records import MAIN, Blob, Record


def part_marked_pairs(past: Past, mender: Mender, unmerged: Stages) -> Iterator[Outcome]:
    """Plan a file for each record of a pair, and yield what becomes of both."""
    reader, kind = past.archive.repository.reader, past.archive.kind
    present = kind.working_records()
    for path, stages in unmerged.items():
        marked = mender.on_disk([path])
        every_side = "".join(map(reader.contents.text, stages.values()))
        if not is_as_the_merge_left_it(marked.get(path, ""), every_side):
            continue
        if pair := _two_records(past, path, stages):
            added, kept = each_at_its_own_path(reader, pair)
            is_free = kept.result and not mender.on_disk([kept.result.path])
            if is_free and set(present.get(kept.id, ())) <= {path}:
                mender.put(added, marked)
                mender.put(kept, {})
                yield from (added, kept)


def _two_records(past: Past, path: TreePath, stages: dict[str, Blob]) -> list[Outcome]:
    """The record that one side added, and the one that it deleted and the other changed."""
    repository = past.archive.repository
    holders = {
        record_id: Record(record_id, version.path, {MAIN: version.source})
        for record_id, events in past.events.items()
        for version in versions_of(events)
        if version.source == stages["1"]
    }
    if len(holders) != 1:
        return []
    [base] = holders.values()
    ours_is_here = past.archive.at(past.heads[:1], [path])
    new, edited = (stages["2"], stages["3"]) if ours_is_here else (stages["3"], stages["2"])
    new_id, edited_id = (
        repository.reader.id_of(path, new),
        repository.reader.id_of(base.path, edited),
    )
    if not new_id or new_id == base.id or edited_id != base.id:
        return []
    added, kept = Record(new_id, path, {MAIN: new}), Record(base.id, base.path, {MAIN: edited})
    return [Taken(Match(None, None, added), added), Kept(Match(base, kept, None), kept)]
