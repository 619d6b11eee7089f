"""Tells listeners that files have changed. While nobody listens, nothing is watched."""

import asyncio
import os
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import suppress

from watchfiles import awatch

from dibs.core.errors import DibsError
from dibs.core.paths import is_inside, upwards
from dibs.workspace.stores import Stores
from dibs.workspace.team.watched import Watched, watched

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
            self._begin(self._watch(self._stop))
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

    def _begin(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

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
        own, lines = places = await asyncio.to_thread(self._places)
        folders, outdated = own | lines.folders, asyncio.Event()

        async def catch_up() -> None:
            """Runs once awatch is waiting, and so covers whatever changed before that."""
            self._announce()
            if await asyncio.to_thread(self._places) != places:
                outdated.set()

        def matters(_: object, path: str) -> bool:
            is_record = os.path.dirname(path) in own and path.lower().endswith(_RECORD_SUFFIXES)
            return is_record or lines.matters(path) or path in folders or os.path.isdir(path)

        self._begin(catch_up())
        async for changes in awatch(
            *folders,
            watch_filter=matters,
            debounce=_LONGEST_WAIT_MS,
            step=_QUIET_MS,
            stop_event=_Either(stop, outdated),
            recursive=False,
            ignore_permission_denied=True,
        ):
            self._announce()
            # A folder that was removed and made again has lost its watch.
            if any(path in folders or os.path.isdir(path) for _, path in changes):
                return
            # A new worktree is told of by a file, which may come after its folders.
            if any(os.path.basename(path) == "gitdir" for _, path in changes):
                return

    def _places(self) -> tuple[set[str], Watched]:
        lines = Watched(frozenset(), frozenset())
        with suppress(DibsError, OSError):
            lines = watched(self._stores)
        return self._folders(), lines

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


class _Either(asyncio.Event):
    """Set as soon as it or one of two others is. awatch only asks, and never waits for it."""

    def __init__(self, *others: asyncio.Event) -> None:
        super().__init__()
        self._others = others

    def is_set(self) -> bool:
        return super().is_set() or any(other.is_set() for other in self._others)
