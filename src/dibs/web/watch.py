"""Tells listeners that files have changed. While nobody listens, nothing is watched."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

from watchfiles import awatch

from dibs.core.errors import DibsError
from dibs.core.paths import is_inside, upwards
from dibs.workspace.stores import Stores

_QUIET_MS, _LONGEST_WAIT_MS = 60, 400
_WITHOUT_NOTIFICATIONS_SECONDS = 1.0
_RECORD_SUFFIXES = (".md", ".usda", ".json")


class Watcher:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._listeners: set[asyncio.Event] = set()
        self._stop = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        self._closed = False

    async def changes(self) -> AsyncIterator[None]:
        """Yields once watching has begun, and after each burst of changes from then on."""
        changed = asyncio.Event()
        if self._listeners:
            changed.set()
        else:
            self._stop = asyncio.Event()
            task = asyncio.create_task(self._watch(self._stop))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        self._listeners.add(changed)
        try:
            while not self._closed and await changed.wait() and not self._closed:
                changed.clear()
                yield
        finally:
            self._listeners.remove(changed)
            if not self._listeners:
                self._stop.set()

    async def close(self) -> None:
        self._closed = True
        self._stop.set()
        self._announce()
        await asyncio.gather(*self._tasks)

    def _announce(self) -> None:
        for changed in self._listeners:
            changed.set()

    async def _watch(self, stop: asyncio.Event) -> None:
        while not (stop.is_set() or self._closed):
            try:
                await self._watch_until_folders_change(stop)
            except* FileNotFoundError:
                await asyncio.sleep(_QUIET_MS / 1000)
            except* (OSError, RuntimeError):  # no watches are left, or a name is not Unicode
                await asyncio.sleep(_WITHOUT_NOTIFICATIONS_SECONDS)

    async def _watch_until_folders_change(self, stop: asyncio.Event) -> None:
        folders = await asyncio.to_thread(self._folders)
        # This runs once awatch is waiting, and so covers whatever changed before that.
        asyncio.get_running_loop().call_soon(self._announce)
        async for changes in awatch(
            *folders,
            watch_filter=lambda _, path: _matters(path, folders),
            debounce=_LONGEST_WAIT_MS,
            step=_QUIET_MS,
            stop_event=stop,
            recursive=False,
            ignore_permission_denied=True,
        ):
            self._announce()
            # A folder that was removed and made again has lost its watch.
            if any(path in folders or os.path.isdir(path) for _, path in changes):
                return

    def _folders(self) -> set[str]:
        """Each folder by itself, since a repository may hold huge trees of other things."""
        folders = {self._stores.start}
        with suppress(DibsError):
            for folder, top in self._wanted():
                # git removes empty folders and makes them again, which only a parent shows.
                folders.update(above for above in upwards(folder) if is_inside(above, top))
        return set(filter(os.path.isdir, folders))

    def _wanted(self) -> Iterator[tuple[str, str]]:
        if vault := self._stores.vault:
            yield from (
                (vault.layout.absolute(name), vault.root) for name, _ in vault.layout.walk()
            )
        if not self._stores.vault_is_here:
            return
        tickets = self._stores.tickets
        yield tickets.folder.path, tickets.root
        if tickets.home.in_git:
            yield os.path.dirname(tickets.home.state_path("claims")), tickets.home.common_dir
        layout = self._stores.rfds.layout()
        inner = (e.path.rpartition("/")[0] if e.is_draft else e.path for e in layout.documents)
        for name in (layout.folder, *layout.register_folders, *inner):
            yield os.path.normpath(layout.absolute(name)), layout.root


def _matters(path: str, folders: set[str]) -> bool:
    return path.lower().endswith(_RECORD_SUFFIXES) or path in folders or os.path.isdir(path)
