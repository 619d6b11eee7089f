"""Listens on a port, and serves until it is interrupted."""

import asyncio
import errno
import secrets
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import FrameType

import uvicorn
from fastapi import FastAPI

from dibs.core.errors import DibsError, InvalidInputError
from dibs.web.app import create_app
from dibs.workspace.stores import Stores

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 3427
_GRACE_SECONDS = 5


class Server(uvicorn.Server):
    """It has its port from the moment that it is made. Without `port`, any will do."""

    def __init__(
        self, stores: Stores, project: str | None, host: str = LOOPBACK, port: int | None = None
    ) -> None:
        stores.boards(project)  # a vault or project that isn't there is refused now
        self.token = None if host == LOOPBACK else secrets.token_urlsafe(24)
        self._wake: Callable[[], object] = lambda: None
        self._socket = _listen(host, port)
        self._app: FastAPI = create_app(stores, project, self.token)
        name = socket.gethostname() if host in ("0.0.0.0", "::", "") else host
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{self._socket.getsockname()[1]}/"
        super().__init__(
            uvicorn.Config(
                self._app,
                log_level="error",
                access_log=False,
                lifespan="off",
                ws="none",
                proxy_headers=False,
                server_header=False,
                date_header=False,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
        )

    @property
    def link(self) -> str:
        """The address to give a browser."""
        return f"{self.url}?token={self.token}" if self.token else self.url

    def run_until_stopped(
        self,
        open_browser: Callable[[str], object] | None = None,
        after_first_reading: Callable[[], object] = lambda: None,
    ) -> None:
        threading.Thread(target=self._read_ahead, args=[after_first_reading], daemon=True).start()
        if open_browser:
            threading.Thread(target=open_browser, args=[self.link], daemon=True).start()
        with self._socket, suppress(KeyboardInterrupt):
            self.run([self._socket])

    def stop(self) -> None:
        """May be called from any thread."""
        self.should_exit = True
        self._wake()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        self._wake()

    async def main_loop(self) -> None:
        # uvicorn's own loop looks at `should_exit` ten times a second, even when idle.
        stopped = asyncio.Event()
        self._wake = partial(asyncio.get_running_loop().call_soon_threadsafe, stopped.set)
        await self.on_tick(0)
        if not self.should_exit:
            await stopped.wait()
        self._wake = lambda: None

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Event streams never end by themselves.
        await self._app.state.watcher.close()
        await super().shutdown(sockets)

    def _read_ahead(self, afterwards: Callable[[], object]) -> None:
        snapshots = self._app.state.snapshots
        try:
            for board in snapshots.stores.boards(self._app.state.project):
                snapshots.of(board)
        except DibsError:
            pass  # the first request meets the same fault, and shows it
        finally:
            afterwards()


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server(
            (host, DEFAULT_PORT if port is None else port), family=family
        )
    except (OSError, TypeError, UnicodeError) as error:
        if getattr(error, "errno", None) != errno.EADDRINUSE:
            raise InvalidInputError(
                f"can't listen on {host}: {getattr(error, 'strerror', None) or error}",
                "give an address of this machine, and a port above 1023",
            ) from None
        if port is None:
            return _listen(host, 0)
        hint = "take any free one: dibs serve --port 0"
        raise InvalidInputError(f"port {port} is in use", hint) from None
    # Connections inherit this; without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
