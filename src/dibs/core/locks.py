"""The operating system's lock on a file, which goes with the process that holds it."""

import os
import sys
import threading
from collections.abc import Iterator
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
        self.paths: set[str] = set()


_held = _HeldLocks()


@contextmanager
def locked(path: DiskPath) -> Iterator[None]:
    """Wait for the OS lock on `path`, and hold it. A thread that holds it may take it again."""
    if path in _held.paths:
        yield
        return
    with _os_lock(path):
        _held.paths.add(path)
        try:
            yield
        finally:
            _held.paths.remove(path)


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
