"""The error for an id that no task has, with the tasks that may have been meant."""

from collections.abc import Iterable, Iterator
from itertools import islice

from dibs.core.errors import FileError, NotFoundError
from dibs.vault.ids import SUFFIX, caseless
from dibs.vault.notes import Note, NoteFolder

_SHOWN = 8


def not_found(owner: str, typed: str, folders: Iterable[NoteFolder], hint: str) -> NotFoundError:
    """`hint` is given if nothing is near. People type a path, a file's name, or an id's start."""
    start = caseless(typed.strip().rpartition("/")[2]).removesuffix(SUFFIX)
    found = (note for folder in folders for note in _starting_with(start, folder))
    near = [f"{note.id}  {note.path}" for note in islice(found, _SHOWN)] if start else []
    hint = "give one of these ids exactly" if near else hint
    return NotFoundError(f"{owner} has no task {typed!r:.200}", hint, near)


def _starting_with(start: str, folder: NoteFolder) -> Iterator[Note]:
    try:
        index = folder.index()
    except FileError:  # a list names that folder
        return
    names = {name for key in index if caseless(key).startswith(start) for name in index[key]}
    yield from (note for note in map(folder.read, sorted(names)) if note and folder.admits(note))
