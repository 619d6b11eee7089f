"""Two different records that a merge in progress found at one path."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dibs.core.plan import Plan, raw_text
from dibs.core.text import clean
from dibs.workspace.parallel.archive import Archive, Version, versions_of
from dibs.workspace.parallel.lineage import Past


class Collision(NamedTuple):
    path: str
    #: Raw text.
    loser: str
    winner: str
    #: The commit that the winner comes from.
    winner_head: str


def added_by_both(archive: Archive) -> dict[str, tuple[str, str]]:
    """Our blob and theirs, for each record in conflict that has no common version."""
    if not archive.kind.home.in_git:
        return {}
    stages: dict[str, dict[str, str]] = {}
    for row in archive.git.fields("ls-files", "-z", "--unmerged", "--", *archive.paths):
        meta, _, path = row.partition("\t")
        _, blob, stage = meta.split(" ")
        if archive.kind.holds(path):
            stages.setdefault(path, {})[stage] = blob
    return {path: (s["2"], s["3"]) for path, s in stages.items() if s.keys() == {"2", "3"}}


def collisions(past: Past, plan: Plan, pairs: dict[str, tuple[str, str]]) -> Iterator[Collision]:
    archive = past.archive
    for path, blobs in pairs.items():
        ours, theirs = (Version(path, blob) for blob in blobs)
        record_id = archive.record_id(ours) or ""
        texts = [archive.text(ours)], [archive.text(theirs)]
        related = archive.latest_shared(past.events.get(record_id, []), *texts)
        if related or archive.same([ours], [theirs]):
            continue
        if not _is_as_the_merge_left_it(plan.read_text_file(path), "".join(texts[0] + texts[1])):
            continue
        landed = set(map(archive.text, versions_of(past.mainlines[0].get(record_id, []))))
        ours_wins = len(past.heads) < 2 or (texts[0][0] in landed and texts[1][0] not in landed)
        raw = archive.git.objects(blobs)
        loser, winner = (raw_text(raw[blob]) for blob in (blobs[::-1] if ours_wins else blobs))
        yield Collision(path, loser, winner, past.heads[0 if ours_wins else 1])


def _is_as_the_merge_left_it(raw: str, both_sides: str) -> bool:
    """False once somebody has resolved the conflict, or typed in the file."""
    lines = set(clean(raw).split("\n"))
    markers = {line for line in lines if re.match(r"([<=>|])\1{6}", line)}
    return bool(markers) and lines - markers <= set(both_sides.split("\n"))
