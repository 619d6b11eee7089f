"""The merge driver: what git runs when both sides have changed a file that it has paired."""

import os
from collections.abc import Iterator
from functools import cache, partial

from dibs.core import files
from dibs.core.errors import DibsError
from dibs.core.paths import DiskPath, TreePath
from dibs.core.text import raw_bytes, raw_text
from dibs.git.base import find_bases
from dibs.model.records import Merged, RecordKind, Sides
from dibs.workspace.merging.by_id import in_merged_style, is_text, merge_file
from dibs.workspace.merging.matching import Match
from dibs.workspace.merging.pairing import Objection, Paired, judge
from dibs.workspace.merging.reading import Repository
from dibs.workspace.merging.records import MAIN, Record
from dibs.workspace.stores import Stores

#: `git merge` sets a variable of this name, followed by the commit, for each one that it merges.
_MERGED_HEAD = "GITHEAD_"


def merge_files(base: str, ours: str, theirs: str, marker_size: int, path: str) -> Merged | None:
    """Merge three temporary files into `ours`. None writes nothing, and asks for git's merge."""
    names = [os.path.abspath(name) for name in (base, ours, theirs)]
    raws = [raw_text(files.read(name)) for name in names]
    if not is_text(*raws):
        return None
    for repository, named_base in _repositories_at(path):
        if repository.owns(path):
            paired = _paired(repository, path, names, raws)
            merged = _merge(repository, paired, named_base, marker_size)
            files.write(names[1], raw_bytes(in_merged_style(merged.text, *raws)))
            return merged
    return None


def _repositories_at(path: TreePath) -> Iterator[tuple[Repository, str | None]]:
    """For the kinds in the settings, then those that `init --dir` or `--vault` may have meant."""
    folder = os.path.dirname(os.path.abspath(path))
    start = folder if os.path.isdir(folder) else os.curdir
    stores = Stores(start)

    def kinds() -> Iterator[RecordKind]:
        yield from stores.record_kinds(unused=True)
        yield Stores(start, tickets_dir=folder).tickets.records()
        if vault := Stores(start, vault=start).vault:
            yield vault.records()

    return ((Repository(kind), stores.config.base) for kind in kinds())


def _paired(
    repository: Repository, path: TreePath, names: list[DiskPath], raws: list[str]
) -> Paired:
    blobs = repository.git.text("hash-object", "--no-filters", "--", *names).split()
    base, ours, theirs = map(repository.contents.keep, raws, blobs)
    return Paired(path, base if raws[0] else "", ours, theirs)


def _merge(
    repository: Repository, paired: Paired, named_base: str | None, marker_size: int
) -> Merged:
    contents = repository.contents
    ours, theirs = contents.text(paired.ours), contents.text(paired.theirs)
    verdict = judge(repository, paired, _matches_in_progress(repository))
    if isinstance(verdict, Objection):
        opening, middle, closing = (mark * marker_size for mark in "<=>")
        whole = f"{opening} ours\n{ours}{middle}\n{theirs}{closing} theirs\n"
        return Merged(whole, True, [f"{verdict.reason}; {verdict.hint}"])
    base = contents.text(verdict.base) if verdict.base else ""
    merge_text = partial(repository.git.merge_text, marker_size=marker_size)
    landed = cache(partial(_landed_text, repository, named_base, paired))
    return merge_file(repository.kind, paired.path, Sides(base, ours, theirs, merge_text, landed))


def _matches_in_progress(repository: Repository) -> list[Match]:
    """The records of the two commits that `git merge` is merging; none under other commands."""
    merged = [n.removeprefix(_MERGED_HEAD) for n in os.environ if n.startswith(_MERGED_HEAD)]
    if len(merged) != 1:
        return []
    # On Windows, the names of variables come in capitals.
    ours, theirs = repository.git.commit("HEAD"), repository.git.commit(merged[0].lower())
    return repository.matches(ours, theirs) if ours and theirs else []


def _landed_text(repository: Repository, named_base: str | None, paired: Paired) -> str | None:
    """The record as the base branch has it, which says only whose comments keep their numbers."""
    try:
        commit = find_bases(repository.kind.home, named_base)[0].commit
    except (DibsError, IndexError):
        return None
    record_id = repository.reader.id_of(paired.path, paired.ours) or paired.path
    return repository.text_at(commit, Record(record_id, paired.path, {MAIN: paired.ours}))
