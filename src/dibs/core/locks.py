"""The operating system's lock on a file, which goes with the process that holds it."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from dibs.core.files import make_folder, writing
from dibs.core.later import Later
from dibs.core.paths import DiskPath

if TYPE_CHECKING:
    import fcntl

    import filelock
else:
    # Windows has no fcntl, and only Windows needs filelock.
    fcntl = Later("fcntl")
    filelock = Later("filelock")


class _HeldLocks(threading.local):
    def __init__(self) -> None:
        #: The locks that this thread holds, each with what is to be done once it is let go.
        self.paths: dict[str, list[Callable[[], object]]] = {}


_held = _HeldLocks()


@contextmanager
def locked(path: DiskPath) -> Iterator[None]:
    """Wait for the OS lock on `path`, and hold it. A thread that holds it may take it again."""
    if path in _held.paths:
        yield
        return
    afterwards: list[Callable[[], object]] = []
    try:
        with _os_lock(path):
            _held.paths[path] = afterwards
            try:
                yield
            finally:
                del _held.paths[path]
    finally:
        for action in afterwards:
            action()


def is_held(path: DiskPath) -> bool:
    return path in _held.paths


def after_release(path: DiskPath, action: Callable[[], object]) -> None:
    """Call `action` when this thread, which holds the lock, lets it go."""
    _held.paths[path].append(action)


@contextmanager
def _os_lock(path: DiskPath) -> Iterator[None]:
    make_folder(os.path.dirname(path))
    if sys.platform == "win32":
        with filelock.FileLock(path):
            yield
    else:
        with writing(path):
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            with writing(path):
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
