"""A project's columns, and its own word for each stage of work."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from dibs.core.text import fold, typed_line
from dibs.model.columns import (
    CANCELLED,
    OPEN,
    STAGES,
    TODO,
    Column,
    column_for,
    find_column,
    plain_word,
    require_column,
    staged,
    usual_column,
    with_undeclared,
)
from dibs.vault.dialect import Dialect
from dibs.vault.manifest import Manifest
from dibs.vault.notes import NoteFolder
from dibs.vault.usage import Usage

_MAIN = ("todo", "inprogress", "done")
# Of their stages, but not what `start` or `close` means.
_BYWAYS = {"review", "inreview", "testing", "needstesting", "archive", "archived"}


class Statuses:
    """For one command: the project's notes are asked at most once, and only if need be."""

    def __init__(self, manifest: Manifest, notes: NoteFolder, usage: Usage) -> None:
        self.columns = columns_of(manifest, usage.dialect)
        self._manifest = manifest
        self._notes = notes
        self._usage = usage

    @cached_property
    def used(self) -> Counter[str]:
        """How many notes state each status."""
        return self._notes.statuses()

    def column_of(self, status: str) -> Column:
        """Where a note with this status stands."""
        if found := find_column(self.columns, status):
            return found
        others = self.used if status != fold(status) else ()
        return usual_column(one_spelling([status, *others])[fold(status)])

    def is_same(self, status: str, other: str) -> bool:
        return len({fold(column_for(self.columns, each).name) for each in (status, other)}) == 1

    def named(self, typed: str, *, or_new: bool = False) -> str:
        """The status to write for one that a user gave: declared, or in use in the project."""
        is_declared = bool(self._manifest.places)
        if found := find_column(self.columns, typed):
            # Without an `index.md`, `in_progress` may be how the project spells that column.
            may_differ = not is_declared and typed != found.name and fold(typed) == fold(found.name)
            is_own = may_differ and typed in (*self.used, *self._programs_words().values())
            return typed if is_own else found.name
        if typed in self.used:
            return typed
        own = sorted(one_spelling(self.used).values())
        own += () if is_declared else self._programs_words().values()
        own = [name for name in own if not find_column(self.columns, name)]
        columns = with_undeclared(self.columns, own)
        if or_new and fold(typed) and not find_column(columns, typed):
            return typed_line(typed, "status")
        return require_column(columns, typed).name

    def word_for(self, meaning: str) -> str | None:
        """The project's status for a stage, or for `cancelled`, if anything shows one."""

        def fitting(words: Iterable[str | None]) -> list[str]:
            return [w for w in words if w and stands_for(column_for(self.columns, w), meaning)]

        dialect = self._usage.dialect
        if self._manifest.places:
            declared = fitting(column.name for column in self.columns)
            return next(iter(sorted(declared, key=lambda n: plain_word(n) not in _MAIN)), None)
        theirs = fitting([dialect.tasknotes.statuses.get(meaning)])
        if dialect.tasknotes_settings and theirs and self._usage.is_tasknotes():
            return theirs[0]
        if words := fitting(sorted(self.used)):
            return max(words, key=self.used.__getitem__)
        words = fitting(column.name for column in dialect.stated)
        return next(iter(words or fitting([self._programs_words().get(meaning)])), None)

    def first(self) -> str:
        """Where a new task goes."""
        buckets = self._manifest.buckets
        if not self._manifest.places:
            return self.word_for(OPEN) or TODO
        default = next((bucket for bucket in buckets if bucket.is_default), buckets[0])
        return (find_column(self._manifest.columns, TODO) or default).name

    def _programs_words(self) -> Mapping[str, str]:
        """The statuses of the program that wrote the notes, unless they use none of them."""
        words = self._usage.program.statuses
        return words if self.used.keys() & words.values() else {}


def columns_of(manifest: Manifest, dialect: Dialect) -> Sequence[Column]:
    """The columns of `index.md`, and a column for each status that the settings add."""
    if not dialect.columns:
        return manifest.columns
    columns = []
    for column in manifest.columns:
        stated = column.name not in manifest.stages and find_column(dialect.columns, column.name)
        if stated:
            meaning = CANCELLED if stated.is_cancelled else stated.stage
            columns.append(staged(column, meaning)._replace(is_queue=stated.is_queue))
        else:
            columns.append(column)
    for column in dialect.columns:
        is_usual = column._replace(title=column.name) == usual_column(column.name)
        if not find_column(columns, column.name) and not (manifest.places and is_usual):
            earlier = STAGES[: STAGES.index(column.stage) + 1]
            at = max((n for n, each in enumerate(columns, 1) if each.stage in earlier), default=0)
            columns.insert(at, column)
    return columns


def stands_for(column: Column, meaning: str) -> bool:
    if column.is_cancelled or meaning == CANCELLED:
        return column.is_cancelled and meaning == CANCELLED
    if meaning == OPEN:
        return column.is_queue and fold(column.name) != "none"
    return column.stage == meaning and plain_word(column.name) not in _BYWAYS


def one_spelling(statuses: Iterable[str]) -> dict[str, str]:
    """The name of the column that `Waiting` and `waiting` share, by their folded form.

    It is the last in sort order. So one that is folded already needs no look at the others.
    """
    return {fold(status): status for status in sorted(statuses)}
