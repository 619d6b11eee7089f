"""Parsed files kept in memory by long-running processes, and checked against each file's stat."""

import os
import time
from collections.abc import Callable, Collection
from typing import Generic, TypeVar

Value = TypeVar("Value")

# File times are coarse, so a file this young could change again and keep its stat.
_SETTLED_NS = 50_000_000
_SETTLED_WHOLE_SECONDS_NS = 2_500_000_000


class FileMemo(Generic[Value]):
    """Remembers what `load` made of each path until that file or folder changes."""

    def __init__(self, load: Callable[[str], Value]) -> None:
        self._load = load
        self._known: dict[str, tuple[tuple[int, int, int, int], Value]] = {}

    def get(self, path: str) -> Value:
        try:
            status = os.stat(path)
        except OSError:
            return self._load(path)
        signature = (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
        known = self._known.get(path)
        if known and known[0] == signature:
            return known[1]
        changed = max(status.st_mtime_ns, status.st_ctime_ns)
        wait = _SETTLED_NS if changed % 1_000_000_000 else _SETTLED_WHOLE_SECONDS_NS
        settled = time.time_ns() - changed > wait
        value = self._load(path)
        if settled:
            self._known[path] = (signature, value)
        return value

    def keep_only(self, paths: Collection[str]) -> None:
        """Forget files that have gone."""
        if len(self._known) > len(paths):
            self._known = {path: known for path in paths if (known := self._known.get(path))}
