"""The note files of one folder: reading them all, and finding one by its id."""

import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from itertools import chain, islice
from zlib import crc32

from dibs.core import clock, files
from dibs.core.errors import FileError, NotFoundError
from dibs.core.memo import FileMemo
from dibs.core.paths import DiskPath, TreePath, confined
from dibs.core.text import clean, decode
from dibs.formats.yaml import frontmatter
from dibs.model.board import Overlay, overlaid_names
from dibs.vault.declared import declared_id, likely_id
from dibs.vault.dialect import Dialect
from dibs.vault.ids import SUFFIX, caseless, composed, is_id, is_unicode
from dibs.vault.layout import VaultTree, join, stem_of
from dibs.vault.task import Task

# How long the answer to "is this id here?" serves the read or write that follows it.
_RECENT_SECONDS = 2.0
_SHOWN = 8
# A command on one note needs to know which others have these keys. Looking for an id opens every
# file anyway, so they are watched for then.
_BLOCKING, _COMPLETED = b"blocking", b"completedDate"


class Note:
    """One file. It has a `task` or, if it can't be read, an `error`; it always has an id."""

    __slots__ = ("data", "error", "id", "name", "path", "task")

    def __init__(self, name: str, path: TreePath, data: bytes, outcome: Task | FileError) -> None:
        self.name = name
        #: From the vault's root.
        self.path = path
        self.data = data
        self.task: Task | None = None
        self.error: FileError | None = None
        if isinstance(outcome, Task):
            self.task, self.id = outcome, outcome.id
        else:
            self.error, self.id = outcome.at(path), declared_id(self.text) or stem_of(name)

    @property
    def text(self) -> str:
        return clean(self.data.decode(errors="replace"))

    def readable(self) -> Task:
        if self.task is None:
            assert self.error
            raise self.error.at(self.path)
        return self.task

    def meets(self, requirement: str, dialect: Dialect) -> bool:
        if self.task:
            return self.task.meets(requirement)
        # A broken note is named unless it is plain that it was never on the board.
        if not self.data:
            return True
        if requirement.startswith("#"):
            return caseless(requirement[1:]) in caseless(self.text)
        return dialect.key_in(frontmatter.key_lines(self.text), requirement) is not None


class _Search:
    """Which files might have an id, a moment ago, in a folder of these names."""

    def __init__(self, task_id: str, names: list[str], candidates: list[str]) -> None:
        self.candidates = candidates
        self._question = (task_id, names)
        self._expires = time.monotonic() + _RECENT_SECONDS

    def answers(self, task_id: str, names: list[str]) -> bool:
        return (task_id, names) == self._question and time.monotonic() < self._expires


class NoteFolder:
    def __init__(
        self, layout: VaultTree, folder: TreePath, require: str | None, *, memo: bool
    ) -> None:
        self.folder = folder
        self._layout = layout
        self._require = require
        self._prefix = os.path.join(layout.absolute(folder), "")
        self._keeps_memo = memo
        self._memo: tuple[date, FileMemo[Note | None]] | None = None
        self._recent: _Search | None = None
        #: The files that held a watched word when all were last opened.
        self._sightings: list[str] | None = None
        self._overlay: Overlay = {}

    def with_files(self, overlay: Overlay) -> "NoteFolder":
        """The folder with an overlay. It shares what this one remembers of the files on disk."""
        other = NoteFolder(self._layout, self.folder, self._require, memo=self._keeps_memo)
        other._memo, other._overlay = self._memo, overlay
        return other

    def absolute(self, name: str) -> DiskPath:
        return self._prefix + name

    def admits(self, note: Note) -> bool:
        return not self._require or note.meets(self._require, self._layout.dialect)

    def read_all(self) -> Iterator[Note]:
        """The notes that are on the board."""
        notes = self._read_each(self._names())
        return filter(self.admits, notes) if self._require else notes

    def mentioning(self, words: Sequence[str]) -> Iterator[Note]:
        """The board's notes in a fixed but mixed order, so that the first few are a fair sample.

        With `words`, only those whose file holds one of them, in any case. Of one with spaces,
        the parts may stand anywhere.
        """
        needles = [word.encode() for word in words]
        if needles and self._sightings is not None and {_BLOCKING, _COMPLETED}.issuperset(needles):
            names = self._sightings
        else:
            names = self._names()
        in_parts = [needle.lower().split() for needle in needles]
        for name in sorted(names, key=lambda name: crc32(os.fsencode(name))):
            if needles:
                holds = self._bytes(name).lower().__contains__
                if not any(all(map(holds, parts)) for parts in in_parts):
                    continue
            if (note := self.read(name)) and self.admits(note):
                yield note

    def statuses(self) -> Counter[str]:
        """How many of the board's notes state each status."""
        if self._keeps_memo or self._require:
            tasks = (note.task for note in self.read_all() if note.task)
            return Counter(task.status for task in tasks if task.raw("status"))
        # Notes whose status is typed alike have the same one, so one of them is parsed for all.
        names = "|".join(map(re.escape, self._layout.dialect.spellings("status")))
        lines = re.compile(rf"""\n["']?(?:{names})["']? *+:.*+(?:\n[- ].*+)*""".encode())
        alike: dict[tuple[bytes, ...], list[str]] = {}
        for name in self._names():
            data = self._bytes(name)
            alike.setdefault(tuple(lines.findall(data, 0, data.find(b"\n---", 3))), []).append(name)
        counts: Counter[str] = Counter()
        for group in (group for typed, group in alike.items() if typed):
            task = next((note.task for note in map(self.read, group) if note and note.task), None)
            if task and task.raw("status"):
                counts[task.status] += len(group)
        return counts

    def read(self, name: str) -> Note | None:
        """One note, straight from the disk; None if it has gone."""
        return self._load(name, clock.today())

    def find(self, task_id: str, *, ask_again: bool = False) -> list[Note]:
        """The notes with this id. With `ask_again`, the next search needn't read every file."""
        wanted = composed(task_id)
        if not is_id(wanted):
            return []
        names = self._names()
        recent, self._recent = self._recent, None
        if recent and not ask_again and recent.answers(wanted, names):
            candidates = recent.candidates
        else:
            candidates = sorted(self._index(names).get(wanted, ()))
        notes = [note for note in map(self.read, candidates) if note and self.admits(note)]
        # A broken note also answers to its file's name, which is all that a list could show.
        found = [n for n in notes if composed(n.id) == wanted] or [n for n in notes if n.error]
        if found and ask_again and not self._keeps_memo:
            self._recent = _Search(wanted, names, candidates)
        return found

    def paths_by_id(self) -> Callable[[str], TreePath | None]:
        """Gives the path of the note with an id. The files are opened when it is first asked."""
        index = cache(self.index)

        def path_of(task_id: str) -> TreePath | None:
            notes = map(self.read, sorted(index().get(task_id, ())))
            return next((n.path for n in notes if n and composed(n.id) == task_id), None)

        return path_of

    def index(self) -> dict[str, list[str]]:
        """The names of the files that may have each id, on the board or not."""
        return self._index(self._names())

    def _index(self, names: list[str]) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for name, declared in self._declared(names):
            stem = composed(stem_of(name))
            index.setdefault(stem, []).append(name)
            if declared and declared != stem and composed(declared) != stem:
                index.setdefault(composed(declared), []).append(name)
        return index

    def _names(self) -> list[str]:
        # The folder was real when the vault was listed, but a server outlives that.
        confined(self._prefix, self._layout.root)
        return overlaid_names(self._layout.note_names(self.folder), self._overlay)

    def _declared(self, names: list[str]) -> Iterator[tuple[str, str | None]]:
        if self._keeps_memo:
            notes = list(self._read_each(names))
            self._sightings = [note.name for note in notes if _holds_watched(note.data)]
            yield from ((note.name, note.id) for note in notes)
            return
        sightings = []
        for name in names:
            data = self._bytes(name)
            if _holds_watched(data):
                sightings.append(name)
            yield name, likely_id(data)
        self._sightings = sightings

    def _bytes(self, name: str) -> bytes:
        try:
            return self._data(name)
        except (FileError, FileNotFoundError):
            return b""

    def _read_each(self, names: list[str]) -> Iterator[Note]:
        today = clock.today()
        if not self._keeps_memo:
            return filter(None, (self._load(name, today) for name in names))
        if not self._memo or self._memo[0] != today:  # "tomorrow" in a note depends on the day
            self._memo = today, FileMemo(lambda path: self._load(os.path.basename(path), today))
        paths = [self._prefix + name for name in names if name not in self._overlay]
        self._memo[1].keep_only(paths)
        overlaid = (self._load(name, today) for name in names if name in self._overlay)
        return filter(None, chain(map(self._memo[1].get, paths), overlaid))

    def _load(self, name: str, today: date) -> Note | None:
        path, data = join(self.folder, name), b""
        try:
            data = self._data(name)
            task = Task(decode(data, path), stem_of(name), today, self._layout.dialect)
            if "\\" in task.id or not is_unicode(path):
                raise FileError(path, "has a name that can't be an id", "rename the file")
            if not (task.details["created_at"] and task.details["updated_at"]):
                _fill_in_times(task, self._modified(name))
        except FileNotFoundError:
            return None
        except FileError as error:
            return Note(name, path, data, error)
        return Note(name, path, data, task)

    def _data(self, name: str) -> bytes:
        data = self._overlay.get(name)
        return files.read(self._prefix + name, self._layout.root) if data is None else data

    def _modified(self, name: str) -> float:
        if name in self._overlay:
            return clock.now().timestamp()
        return os.stat(self._prefix + name).st_mtime


def _holds_watched(data: bytes) -> bool:
    end = data.find(b"\n---", 3)
    return data.find(_BLOCKING, 0, end) >= 0 or data.find(_COMPLETED, 0, end) >= 0


def not_found(owner: str, typed: str, folders: Iterable[NoteFolder], hint: str) -> NotFoundError:
    """The error for an id that no task has: the tasks that may be meant or, if none, `hint`."""
    # People type a path, a file's name, or an id's start.
    start = caseless(typed.strip().rpartition("/")[2]).removesuffix(SUFFIX)
    found = (note for folder in folders for note in _starting_with(start, folder))
    near = [f"{note.id}  {note.path}" for note in islice(found, _SHOWN)] if start else []
    hint = "give one of these ids exactly" if near else hint
    return NotFoundError(f"{owner} has no task {typed!r:.200}", hint, near).for_card(typed)


def _starting_with(start: str, folder: NoteFolder) -> Iterator[Note]:
    try:
        index = folder.index()
    except FileError:  # a list names that folder
        return
    names = {name for key in index if caseless(key).startswith(start) for name in index[key]}
    yield from (note for note in map(folder.read, sorted(names)) if note and folder.admits(note))


def _fill_in_times(task: Task, modified: float) -> None:
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(max(modified, 0)))
    task.details["created_at"] = task.details["created_at"] or stamp
    task.details["updated_at"] = task.details["updated_at"] or stamp
