"""Reading with limits, and the only code that writes files: each whole, and synced."""

import errno
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

from dibs.core.errors import ChangedMeanwhileError, FileError, shell_word
from dibs.core.later import Later
from dibs.core.paths import DiskPath, ShownPath, TreePath, confined, is_inside, relative, shown

if TYPE_CHECKING:
    import shutil

    from dibs.core import journal, writers
else:
    journal = Later("dibs.core.journal")
    shutil = Later("shutil")
    writers = Later("dibs.core.writers")

MAX_FILE_SIZE = 16 * 1024 * 1024
TEMPORARY_PREFIX = ".tmp_dibs-"

_BINARY = getattr(os, "O_BINARY", 0)
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
# Without O_NONBLOCK, opening a named pipe would wait for ever.
_READ = os.O_RDONLY | _BINARY | getattr(os, "O_NONBLOCK", 0)
_FIRST_READ = 32 * 1024
_TRIES = 5
# Windows' "access denied" and "sharing violation", which it gives while a file is held open.
_HELD_OPEN = (5, 32)
_PAUSES = (0.01, 0.05, 0.1, 0.25, 0.5)

Result = TypeVar("Result")
_unsynced: ContextVar[set[DiskPath] | None] = ContextVar("unsynced", default=None)


def names_in(folder: DiskPath) -> list[str]:
    """A folder's entries. git doesn't carry empty folders, so a missing one is empty."""
    try:
        return os.listdir(folder)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise _failure(folder, "listed", error) from None


def markdown_below(root: DiskPath) -> Iterator[TreePath]:
    """The Markdown files below a folder, by their paths from it."""
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        prefix = "" if parent == root else f"{relative(parent, root)}/"
        yield from (prefix + name for name in names if name.lower().endswith(".md"))


def read(path: DiskPath, root: DiskPath | None = None) -> bytes:
    """A file's bytes. With `root`, a file that is a symlink must stay inside it.

    A missing file raises FileNotFoundError, since each caller has its own answer to that.
    """
    try:
        if root is None:
            descriptor = os.open(path, _READ)
        elif not _NO_FOLLOW:
            descriptor = os.open(confined(path, root), _READ)
        else:
            try:
                descriptor = os.open(path, _READ | _NO_FOLLOW)
            except OSError:
                if not os.path.islink(path):
                    raise
                descriptor = os.open(confined(path, root), _READ)
        try:
            data = os.read(descriptor, _FIRST_READ)
            return data if len(data) < _FIRST_READ else data + _read_rest(descriptor, path, root)
        finally:
            os.close(descriptor)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not os.path.islink(path):
            raise
        raise _failure(shown(path, root), "read", error) from None


def _read_rest(descriptor: int, path: DiskPath, root: DiskPath | None) -> bytes:
    status = os.fstat(descriptor)
    if status.st_size > MAX_FILE_SIZE or not stat.S_ISREG(status.st_mode):
        raise _too_large(shown(path, root))
    with open(descriptor, "rb", closefd=False) as file:
        return file.read()


def read_if_present(path: DiskPath, root: DiskPath | None = None) -> bytes | None:
    try:
        return read(path, root)
    except FileNotFoundError:
        return None


def read_state(path: DiskPath) -> bytes:
    """One of dibs's private files, which have no size limit. A missing one is empty."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise _failure(path, "read", error) from None


def check_size(data: bytes, path: ShownPath) -> bytes:
    """Refuse to make a record that could not be read back."""
    if len(data) > MAX_FILE_SIZE:
        raise _too_large(path)
    return data


def replace(
    path: DiskPath, data: bytes, *, seen: bytes | None, new_path: DiskPath | None = None
) -> None:
    """Give a user's file new bytes in one step, keeping its mode; with `new_path`, rename it too.

    Raises ChangedMeanwhileError, with nothing changed, unless the file still holds `seen` (None
    for no file). The caller has checked where a symlink leads, by reading the file with a root.
    """
    new_path = new_path or path
    with _staged(os.path.realpath(path), data) as temporary:
        # Name first, then bytes: if this is cut short, the same edit is still left to do.
        if new_path != path:
            move(path, new_path, seen=seen)
        target = os.path.realpath(new_path)
        try:
            _if_unchanged(target, seen, lambda: os.replace(temporary, target))
        except ChangedMeanwhileError:
            if new_path != path:
                move(new_path, path)
            raise
    journal.note(journal.Written(new_path, seen, data))


def redoing(change: Callable[[], Result]) -> Result:
    """Run a change that reads a file and replaces it, again if an editor saved in between."""
    for _ in range(_TRIES - 1):
        with suppress(ChangedMeanwhileError):
            return change()
    return change()


def write(path: DiskPath, data: bytes) -> None:
    """Replace a file that nobody else edits, such as dibs's own state, in one step."""
    target = os.path.realpath(path)
    with _staged(target, data) as temporary:
        _patiently(lambda: os.replace(temporary, target))
        _sync_folder(target)


def create(path: DiskPath, data: bytes) -> None:
    """Make a file that appears whole or not at all. Never overwrites."""
    with _staged(path, data) as temporary:
        try:
            os.link(temporary, path)
        except OSError:
            # Some file systems have no hard links; there the lock keeps other writers out.
            _refuse_existing(path)
            os.rename(temporary, path)
        _sync_folder(path)
    journal.note(journal.Written(path, None, data))


def create_all(contents: Mapping[DiskPath, bytes]) -> None:
    """Make all of these files or, if one can't be made, none."""
    made = []
    try:
        with syncing_folders_once():
            for path, data in contents.items():
                create(path, data)
                made.append(path)
    except BaseException:
        for path in made:
            with suppress(FileError, ChangedMeanwhileError):
                remove(path, seen=contents[path])
        raise


def move(path: DiskPath, new_path: DiskPath, *, seen: bytes | None = None) -> None:
    """Rename a file or folder; with `seen`, only if it still holds that. Never overwrites."""
    with writing(path):
        if not _differ_only_in_case(path, new_path):
            _refuse_existing(new_path)
        if seen is not None:
            _require_unchanged(path, seen)
        os.makedirs(os.path.dirname(new_path), exist_ok=True)
        _patiently(lambda: os.rename(path, new_path))
        _sync_folder(new_path)
    journal.note(journal.Renamed(path, new_path))


def remove(path: DiskPath, *, seen: bytes | None = None) -> None:
    """Remove a file if it is there; with `seen`, only if it still holds that."""
    if seen is None and journal.is_recording():
        seen = read_if_present(path)
    with writing(path), suppress(FileNotFoundError):
        if seen is None:
            _patiently(lambda: os.unlink(path))
            _sync_folder(path)
        else:
            _if_unchanged(path, seen, lambda: os.unlink(path))
            journal.note(journal.Written(path, seen, None))


def make_folder(folder: DiskPath) -> None:
    with writing(folder):
        os.makedirs(folder, exist_ok=True)


def remove_empty_folders(folder: DiskPath, root: DiskPath) -> None:
    """Remove `folder` and then its parents, below `root`, for as long as they are empty."""
    with suppress(OSError):
        while folder != root and is_inside(folder, root):
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def remove_tree(folder: DiskPath) -> None:
    """Remove a folder that dibs made, with all that is in it."""
    with writing(folder), suppress(FileNotFoundError):
        shutil.rmtree(folder)


def write_unsynced(path: DiskPath, data: bytes) -> None:
    """Write a file that can be made again, such as a page of a site under construction."""
    with writing(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(data)


def append_line(path: DiskPath, line: str) -> None:
    """Add a line to a private log. Its newline comes first, so a torn line spoils no other."""
    with writing(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "ab") as file:
            file.write(f"\n{line}".encode())


def sweep(folder: DiskPath, names: Iterable[str]) -> None:
    """Remove the temporary files of a writer that was killed. The caller holds the lock."""
    for name in names:
        if name[0] == "." and name.startswith(TEMPORARY_PREFIX):
            with suppress(OSError):
                os.unlink(os.path.join(folder, name))


@contextmanager
def _staged(path: DiskPath, data: bytes) -> Iterator[DiskPath]:
    temporary = _temporary_beside(path)
    with writing(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        try:
            with open(temporary, "xb") as file:
                with suppress(FileNotFoundError):
                    os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            yield temporary
        finally:
            with suppress(OSError):
                os.unlink(temporary)


def _if_unchanged(path: DiskPath, seen: bytes | None, discard: Callable[[], None]) -> None:
    """Run `discard`, which replaces or removes the file, unless an editor has saved it."""

    def look_and_discard() -> None:
        _require_unchanged(path, seen)
        discard()

    # An editor that has the file open may write just after the look. Where there are hard links,
    # a second name keeps the old file within reach, so that it can be put back.
    old = _temporary_beside(path)
    with suppress(OSError):
        os.link(path, old)
    try:
        _patiently(look_and_discard)
        _sync_folder(path)
        for pause in _PAUSES:
            if not writers.has_any(old):
                break
            time.sleep(pause)
        if read_if_present(old) not in (seen, None):
            os.replace(old, path)
            raise _changed(path)
    finally:
        with suppress(OSError):
            os.unlink(old)


def _require_unchanged(path: DiskPath, seen: bytes | None) -> None:
    if read_if_present(path) != seen:
        raise _changed(path)


def _patiently(action: Callable[[], None]) -> None:
    """On Windows, wait a little for a reader or a virus scanner to let go of the file."""
    for pause in _PAUSES:
        try:
            return action()
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _HELD_OPEN:
                raise
        time.sleep(pause)
    return action()


def _temporary_beside(path: DiskPath) -> DiskPath:
    return os.path.join(os.path.dirname(path), TEMPORARY_PREFIX + os.urandom(6).hex())


@contextmanager
def syncing_folders_once() -> Iterator[Callable[[], None]]:
    """For many writes that are reported together. Gives a function that syncs those made so far.

    Each file's bytes are still synced first, so a power cut may undo a write but tears none.
    """
    folders: set[DiskPath] = set()

    def sync() -> None:
        while folders:
            _sync_now(folders.pop())

    token = _unsynced.set(folders)
    try:
        yield sync
    finally:
        _unsynced.reset(token)
        sync()


def _sync_folder(path: DiskPath) -> None:
    if (unsynced := _unsynced.get()) is None:
        _sync_now(os.path.dirname(path))
    else:
        unsynced.add(os.path.dirname(path))


def _sync_now(folder: DiskPath) -> None:
    # The change is already made, so a file system that can't sync folders is no failure.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _differ_only_in_case(path: DiskPath, other: DiskPath) -> bool:
    return path.casefold() == other.casefold() and os.path.basename(other) not in names_in(
        os.path.dirname(other)
    )


def _refuse_existing(path: DiskPath) -> None:
    if os.path.lexists(path):
        raise FileError(path, "already exists", "move that file away first", code="exists")


@contextmanager
def writing(path: DiskPath) -> Iterator[None]:
    """Turns the system's errors into ones that name the file."""
    try:
        yield
    except OSError as error:
        raise _failure(path, "written", error) from None


def _failure(path: ShownPath, action: str, error: OSError) -> FileError:
    hint = f"see what is there, then try again: ls -ld {shell_word(path)}"
    if error.errno == errno.ENOSPC:
        hint = "free some disk space, then try again"
    return FileError(path, f"can't be {action}: {error.strerror or error}", hint)


def _changed(path: ShownPath) -> ChangedMeanwhileError:
    return ChangedMeanwhileError(
        f"{path} was saved by another program meanwhile, so it was left as it is",
        "look at it, then try again",
    )


def _too_large(path: ShownPath) -> FileError:
    return FileError(
        path, "is over the limit of 16 MiB", "keep the bulk in a file of its own, and link to it"
    )
