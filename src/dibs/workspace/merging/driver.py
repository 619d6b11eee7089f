"""The merge driver: what git runs when both sides have changed a record."""

import os
from collections.abc import Iterator
from functools import cache, partial

from dibs.core import files
from dibs.core.errors import DibsError
from dibs.core.text import BOM, clean, restyle
from dibs.git.base import find_bases
from dibs.model.merging import same_record
from dibs.model.plan import raw_bytes, raw_text
from dibs.model.records import Merged, RecordKind, Sides
from dibs.workspace.merging.archive import Archive
from dibs.workspace.merging.pairing import Versions
from dibs.workspace.stores import Stores


def merge_files(base: str, ours: str, theirs: str, marker_size: int, path: str) -> Merged | None:
    """Merge three temporary files into `ours`. None writes nothing, and asks for git's merge."""
    names = [os.path.abspath(name) for name in (base, ours, theirs)]
    raws = [raw_text(files.read(name)) for name in names]
    if any("\0" in raw for raw in raws):
        return None
    for kind, named_base in _kinds_at(path):
        if kind.holds(path) or kind.is_index(path):
            merge_text = partial(kind.home.git.merge_text, marker_size=marker_size)
            landed = cache(partial(_landed_text, kind, named_base, path))
            sides = Sides(clean(raws[0]), clean(raws[1]), clean(raws[2]), merge_text, landed)
            past = Versions(kind, path, dict(zip(map(clean, raws), names, strict=True)))
            merged = _merge(kind, path, sides, past, marker_size)
            if merged:
                # If only they changed the line ends, that is a change to keep.
                model = (
                    raws[2] if _habits(raws[1]) == _habits(raws[0]) != _habits(raws[2]) else raws[1]
                )
                files.write(names[1], raw_bytes(restyle(model, merged.text)))
                return merged
    return None


def _habits(raw: str) -> tuple[bool, bool, bool]:
    return raw.startswith(BOM), "\r\n" in raw, raw.endswith("\n") or not raw


def _kinds_at(path: str) -> Iterator[tuple[RecordKind, str | None]]:
    """The kinds in the settings, then those that `init --dir` or `--vault` may have meant."""
    folder = os.path.dirname(os.path.abspath(path))
    start = folder if os.path.isdir(folder) else os.curdir
    stores = Stores(start)
    for kind in stores.record_kinds(unused=True):
        yield kind, stores.config.base
    yield Stores(start, tickets_dir=folder).tickets.records(), stores.config.base
    if vault := Stores(start, vault=start).vault:
        yield vault.records(), stores.config.base


def _merge(
    kind: RecordKind, path: str, sides: Sides, past: Versions, marker_size: int
) -> Merged | None:
    if kind.is_index(path):
        return try_merge(kind, path, sides)
    descent = cache(partial(past.descent, sides))
    if sides.base and past.is_of_two_records(sides):
        note = (
            f"git took two different {kind.noun}s for one that was renamed; "
            "abort, and merge again with: -X find-renames=100%"
        )
        return Merged(_whole_conflict(sides, marker_size), True, [note])
    merged = try_merge(kind, path, sides) if sides.base else None
    if merged and not merged.conflicted:
        return merged
    # After a squash or a cherry-pick, the sides share a later version than git knows of.
    shared = descent().shared
    if shared and (retried := try_merge(kind, path, sides._replace(base=shared))):
        return merged if merged and retried.conflicted else retried
    if sides.base:
        return merged
    if same_record(kind.gist(path, sides.ours), kind.gist(path, sides.theirs)):
        return try_merge(kind, path, sides)
    first = "" if kind.id_only_in_name else "abort the merge, then "
    note = f"two different {kind.noun}s have this id; {first}give one a new id: dibs refresh"
    return Merged(_whole_conflict(sides, marker_size), True, [note])


def try_merge(kind: RecordKind, path: str, sides: Sides) -> Merged | None:
    try:
        return kind.merge(path, sides)
    except DibsError:
        return None


def _whole_conflict(sides: Sides, size: int) -> str:
    return f"{'<' * size} ours\n{sides.ours}{'=' * size}\n{sides.theirs}{'>' * size} theirs\n"


def _landed_text(kind: RecordKind, named_base: str | None, path: str) -> str | None:
    """The record as the base has it, if there is a base and it has it."""
    git = kind.home.git
    try:
        commit = find_bases(kind.home, named_base)[0].commit
    except (DibsError, IndexError):
        return None
    archive = Archive(kind)
    found = archive.at([commit], [path])
    if not found and not kind.id_in_text:
        wanted = kind.record_id(path, "")
        paths = filter(kind.holds, git.tree(commit, kind.folder))
        found = archive.at([commit], [p for p in paths if kind.record_id(p, "") == wanted])
    return archive.text(found[0]) if found else None
