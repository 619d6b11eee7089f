"""Merge by id: what each record should be after a merge, however git would pair its files.

Nothing here reads a repository. `reading` gives these functions commits and worktrees.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from dibs.core.errors import DibsError
from dibs.core.paths import TreePath
from dibs.core.text import BOM, clean, restyle
from dibs.formats.line_merge import merge_lines
from dibs.model.records import Merged, MovedComment, RecordKind, Sides
from dibs.workspace.merging.matching import Match, RenumberedTwice, Rivals
from dibs.workspace.merging.records import Blob, Reader, Record


@dataclass(frozen=True, slots=True)
class Outcome:
    match: Match
    #: None if the record is deleted.
    result: Record | None

    @property
    def id(self) -> str:
        return (self.result or self.match.versions[0]).id

    @property
    def old_id(self) -> str | None:
        """The id that one side still uses, if the other has renumbered the record."""
        sides = (self.match.ours, self.match.theirs)
        return next((side.id for side in sides if side and side.id != self.id), None)


@dataclass(frozen=True, slots=True)
class Taken(Outcome):
    """Only one side added, changed or deleted the record, or both did the same."""


@dataclass(frozen=True, slots=True)
class Combined(Outcome):
    """Both sides changed the record, and the result has the changes of both."""

    notes: tuple[str, ...] = ()
    moved: tuple[MovedComment, ...] = ()


@dataclass(frozen=True, slots=True)
class Conflicted(Outcome):
    """The sides disagree. The result has markers in text, and our side of anything else."""

    notes: tuple[str, ...] = ()
    moved: tuple[MovedComment, ...] = ()
    #: The result's files that the sides disagree about.
    paths: tuple[TreePath, ...] = ()


@dataclass(frozen=True, slots=True)
class Kept(Outcome):
    """One side deleted the record and the other changed it. The result is the changed one."""


@dataclass(frozen=True, slots=True)
class Clashed(Outcome):
    """The sides gave one id to two records. The result is ours, and `match.theirs` stays too."""


@dataclass(frozen=True, slots=True)
class Merger:
    reader: Reader
    #: git's three-way merge of (base, ours, theirs): the text, and whether it holds conflicts.
    merge_text: Callable[[str, str, str], tuple[str, bool]]
    #: The clean text that the base branch has for a record, whose comments keep their numbers.
    landed: Callable[[Match], str | None] = lambda match: None

    def outcomes(self, matches: Iterable[Match]) -> list[Outcome]:
        matches = list(matches)
        contested = (m for m in matches if m.base != m.ours != m.theirs != m.base)
        self.reader.contents.load(
            blob for m in contested for record in m.versions for blob in record.files.values()
        )
        return [self.outcome(match) for match in matches]

    def outcome(self, match: Match) -> Outcome:
        if isinstance(match, RenumberedTwice) and self._has_landed(match.ours):
            match = replace(match, base=match.base_under_their_id)
        base, ours, theirs = match.base, match.ours, match.theirs
        if isinstance(match, Rivals):
            return Clashed(match, ours)
        if theirs in (base, ours):
            return Taken(match, ours)
        if ours == base:
            return Taken(match, theirs)
        if not (ours and theirs):
            return Kept(match, ours or theirs)
        return self._combined(match, ours, theirs)

    def _has_landed(self, record: Record | None) -> bool:
        text = self.landed(Match(None, record, None))
        return bool(record and text and self.reader.kind.record_id(record.path, text) == record.id)

    def _combined(self, match: Match, ours: Record, theirs: Record) -> Outcome:
        place = self._place(match.base, ours, theirs)
        named = place or ours
        notes = [] if place else [f"the other side has it at {theirs.path}"]
        disputed = [] if place else [ours.path]
        moved: list[MovedComment] = []
        files: dict[str, Blob] = {}
        for name in {**ours.files, **theirs.files}:
            blob, merged = self._file(match, name, named.path_of(name))
            notes += merged.notes
            moved += merged.moved
            if merged.conflicted:
                disputed.append(named.path_of(name))
            if blob:
                files[name] = blob
        result = Record(named.id, named.path, files)
        if disputed:
            paths = tuple(dict.fromkeys(disputed))
            return Conflicted(match, result, tuple(notes), tuple(moved), paths)
        return Combined(match, result, tuple(notes), tuple(moved))

    def _place(self, base: Record | None, ours: Record, theirs: Record) -> Record | None:
        """A version with the id and path that the result has; None if the sides disagree."""
        old = (base.id, base.path) if base else None
        if (theirs.id, theirs.path) in (old, (ours.id, ours.path)):
            return ours
        if (ours.id, ours.path) == old:
            return theirs
        # One side gave it a new id, and the other a new title.
        for renumbered, retitled in ((ours, theirs), (theirs, ours)):
            if base and renumbered.id != base.id == retitled.id:
                start, slug, end = renumbered.path.rpartition(self.reader.slug(base) or "\0")
                path = start + self.reader.slug(retitled) + end
                if slug and not self.reader.kind.id_in_text:
                    return Record(renumbered.id, path, {})
        return None

    def _file(self, match: Match, name: str, path: TreePath) -> tuple[Blob | None, Merged]:
        versions = (match.base, match.ours, match.theirs)
        base, ours, theirs = (record.files.get(name) if record else None for record in versions)
        if theirs in (base, ours) or ours == base:
            return theirs if ours == base else ours, Merged("")
        if not (ours and theirs):
            note = f"one side deleted {path} and the other changed it, so it was kept"
            return ours or theirs, Merged("", True, [note])
        contents = self.reader.contents
        raws = contents.raw(base) if base else "", contents.raw(ours), contents.raw(theirs)
        if not is_text(*raws):
            note = f"both sides changed {path}, which is not text, so it is ours"
            return ours, Merged("", True, [f"{note}; this prints theirs: git show {theirs[:12]}"])
        was, mine, other = map(clean, raws)
        sides = Sides(was, mine, other, self.merge_text, lambda: self.landed(match))
        merged = merge_file(self.reader.kind, path, sides)
        return contents.keep(in_merged_style(merged.text, *raws)), merged


def is_text(*versions: str) -> bool:
    """git merges no file that holds a zero byte, as a picture or UTF-16 does."""
    return not any("\0" in version for version in versions)


def merge_file(kind: RecordKind, path: TreePath, sides: Sides) -> Merged:
    """By field where the kind can read the three texts, and otherwise by line."""
    with suppress(DibsError):
        if by_field := kind.merge(path, sides):
            return by_field
    return Merged(*merge_lines(sides.merge_text, sides.base, sides.ours, sides.theirs))


def in_merged_style(text: str, base: str, ours: str, theirs: str) -> str:
    """Clean `text` with our BOM and line ends, or with theirs if only they changed them."""
    return restyle(theirs if _style(ours) == _style(base) != _style(theirs) else ours, text)


def _style(raw: str) -> tuple[bool, bool, bool]:
    return raw.startswith(BOM), "\r\n" in raw, raw.endswith("\n") or not raw
