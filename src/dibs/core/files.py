"""Reading with limits, and the only code that writes files: each whole, and synced."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from dibs.core.errors import FileError, shell_word

MAX_FILE_SIZE = 16 * 1024 * 1024
TEMPORARY_PREFIX = ".tmp_dibs-"

_BINARY = getattr(os, "O_BINARY", 0)
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
# Without O_NONBLOCK, opening a named pipe would wait for ever.
_READ = os.O_RDONLY | _BINARY | getattr(os, "O_NONBLOCK", 0)
_FIRST_READ = 32 * 1024


def is_inside(path: str, root: str) -> bool:
    """Whether the real path `path` is the real path `root`, or below it."""
    return path == root or path.startswith(root.rstrip(os.sep) + os.sep)


def relative(path: str, root: str) -> str:
    """`path` from `root`, with `/` between its parts on every system."""
    return os.path.relpath(path, root).replace(os.sep, "/")


def confined(path: str, root: str) -> str:
    """The real path of `path`. Refuses one that a symlink leads out of the real path `root`."""
    real = os.path.realpath(path)
    if not is_inside(real, root):
        raise FileError(
            relative(path, root),
            f"is reached through a symlink that leads out of {root}",
            "replace the link with the file or folder itself",
        )
    return real


def names_in(folder: str) -> list[str]:
    """A folder's entries. git doesn't carry empty folders, so a missing one is empty."""
    try:
        return os.listdir(folder)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise _failure(folder, "listed", error) from None


def markdown_below(root: str) -> Iterator[str]:
    """The Markdown files below a folder, by their paths from it."""
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        prefix = "" if parent == root else f"{relative(parent, root)}/"
        yield from (prefix + name for name in names if name.lower().endswith(".md"))


def read(path: str, root: str | None = None) -> bytes:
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
        raise _failure(relative(path, root) if root else path, "read", error) from None


def _read_rest(descriptor: int, path: str, root: str | None) -> bytes:
    status = os.fstat(descriptor)
    if status.st_size > MAX_FILE_SIZE or not stat.S_ISREG(status.st_mode):
        raise _too_large(relative(path, root) if root else path)
    with open(descriptor, "rb", closefd=False) as file:
        return file.read()


def read_if_present(path: str, root: str | None = None) -> bytes | None:
    try:
        return read(path, root)
    except FileNotFoundError:
        return None


def read_state(path: str) -> bytes:
    """One of dibs's private files, which have no size limit. A missing one is empty."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise _failure(path, "read", error) from None


def check_size(data: bytes, path: str) -> bytes:
    """Refuse to make a record that could not be read back."""
    if len(data) > MAX_FILE_SIZE:
        raise _too_large(path)
    return data


def write(path: str, data: bytes, *, new_path: str | None = None) -> None:
    """Replace a file's bytes in one step, keeping its mode; with `new_path`, rename it too.

    The caller has checked where a symlink leads, by reading the file with a root.
    """
    with _staged(os.path.realpath(path), data) as temporary:
        # Name first, then bytes: if this is cut short, the same edit is still left to do.
        if new_path and new_path != path:
            move(path, new_path)
        target = os.path.realpath(new_path or path)
        os.replace(temporary, target)
        _sync_folder(target)


def create(path: str, data: bytes) -> None:
    """Make a file that appears whole or not at all. Never overwrites."""
    with _staged(path, data) as temporary:
        try:
            os.link(temporary, path)
        except OSError:
            # Some file systems have no hard links; there the lock keeps other writers out.
            _refuse_existing(path)
            os.rename(temporary, path)
        _sync_folder(path)


def move(path: str, new_path: str) -> None:
    """Rename a file or folder. Never overwrites."""
    with writing(path):
        if not _differ_only_in_case(path, new_path):
            _refuse_existing(new_path)
        os.makedirs(os.path.dirname(new_path), exist_ok=True)
        os.rename(path, new_path)
        _sync_folder(new_path)


def remove(path: str) -> None:
    """Remove a file if it is there."""
    with writing(path), suppress(FileNotFoundError):
        os.unlink(path)
        _sync_folder(path)


def make_folder(folder: str) -> None:
    with writing(folder):
        os.makedirs(folder, exist_ok=True)


def remove_empty_folders(folder: str, root: str) -> None:
    """Remove `folder` and then its parents, below `root`, for as long as they are empty."""
    with suppress(OSError):
        while folder != root and is_inside(folder, root):
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def remove_tree(folder: str) -> None:
    """Remove a folder that dibs made, with all that is in it."""
    import shutil

    with writing(folder), suppress(FileNotFoundError):
        shutil.rmtree(folder)


def write_unsynced(path: str, data: bytes) -> None:
    """Write a file that can be made again, such as a page of a site under construction."""
    with writing(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(data)


def append_line(path: str, line: str) -> None:
    """Add a line to a private log. Its newline comes first, so a torn line spoils no other."""
    with writing(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "ab") as file:
            file.write(f"\n{line}".encode())


def sweep(folder: str, names: Iterable[str]) -> None:
    """Remove the temporary files of a writer that was killed. The caller holds the lock."""
    for name in names:
        if name[0] == "." and name.startswith(TEMPORARY_PREFIX):
            with suppress(OSError):
                os.unlink(os.path.join(folder, name))


@contextmanager
def _staged(path: str, data: bytes) -> Iterator[str]:
    folder = os.path.dirname(path)
    temporary = os.path.join(folder, TEMPORARY_PREFIX + os.urandom(6).hex())
    with writing(path):
        os.makedirs(folder, exist_ok=True)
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


def _sync_folder(path: str) -> None:
    # The change is already made, so a file system that can't sync folders is no failure.
    with suppress(OSError):
        descriptor = os.open(os.path.dirname(path), os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _differ_only_in_case(path: str, other: str) -> bool:
    return path.casefold() == other.casefold() and os.path.basename(other) not in names_in(
        os.path.dirname(other)
    )


def _refuse_existing(path: str) -> None:
    if os.path.lexists(path):
        raise FileError(path, "already exists", "move that file away first", code="exists")


@contextmanager
def writing(path: str) -> Iterator[None]:
    """Turns the system's errors into ones that name the file."""
    try:
        yield
    except OSError as error:
        raise _failure(path, "written", error) from None


def _failure(path: str, action: str, error: OSError) -> FileError:
    hint = f"see what is there, then try again: ls -ld {shell_word(path)}"
    if error.errno == errno.ENOSPC:
        hint = "free some disk space, then try again"
    return FileError(path, f"can't be {action}: {error.strerror or error}", hint)


def _too_large(path: str) -> FileError:
    return FileError(
        path, "is over the limit of 16 MiB", "keep the bulk in a file of its own, and link to it"
    )
