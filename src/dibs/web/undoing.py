"""Remembers what each of the pages' recent writes did, so that it can be undone."""

import secrets

from fastapi import APIRouter, Request, Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dibs.core import journal
from dibs.core.errors import NotFoundError
from dibs.core.journal import Deed, Written
from dibs.web.api.served import Boards
from dibs.web.responses import answer
from dibs.workspace import undo

router = APIRouter(include_in_schema=False)
#: A request that has it gets it back, with the name under which its write can be undone.
_HEADER = "dibs-undo"
_MOST_WRITES, _MOST_BYTES = 100, 64 * 1024 * 1024


class Undoable:
    def __init__(self, app: ASGIApp, writes: dict[str, list[Deed]]) -> None:
        self._app = app
        self._writes = writes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or _HEADER not in Headers(scope=scope):
            return await self._app(scope, receive, send)

        async def send_with_name(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] < 400 and deeds:
                MutableHeaders(scope=message)[_HEADER] = self._remember(deeds)
            await send(message)

        with journal.recording() as deeds:
            return await self._app(scope, receive, send_with_name)

    def _remember(self, deeds: list[Deed]) -> str:
        name, writes = secrets.token_hex(8), self._writes
        writes[name] = deeds
        while len(writes) > _MOST_WRITES or (len(writes) > 1 and _size(writes) > _MOST_BYTES):
            del writes[next(iter(writes))]
        return name


def _size(writes: dict[str, list[Deed]]) -> int:
    written = (deed for deeds in list(writes.values()) for deed in deeds)
    return sum(
        len(d.before or b"") + len(d.after or b"") for d in written if isinstance(d, Written)
    )


@router.delete("/ui/all/writes/{name}")
def undo_write(boards: Boards, request: Request, name: str) -> Response:
    writes: dict[str, list[Deed]] = request.app.state.writes
    if name not in writes:
        hint = "the server keeps only its latest changes; a committed file is in git"
        raise NotFoundError("that change can no longer be undone", hint)
    undo.undo(boards.stores, undo.of_records(boards.stores, writes[name]))
    writes.pop(name, None)
    return answer({})
