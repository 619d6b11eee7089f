"""Keeps the server's input open until every request that it has read is answered.

Left to itself, the SDK cancels them all when its input ends.
"""

from collections import Counter
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.shared.message import SessionMessage

Incoming = SessionMessage | Exception
_HUNG_UP = types.ErrorData(code=types.INTERNAL_ERROR, message="the client has hung up")


@asynccontextmanager
async def drained(
    incoming: AsyncIterable[Incoming], send: Callable[[SessionMessage], Awaitable[None]]
) -> AsyncIterator[
    tuple[MemoryObjectReceiveStream[Incoming], MemoryObjectSendStream[SessionMessage]]
]:
    """The streams for the server to use in their place."""
    to_server, server_reads = anyio.create_memory_object_stream[Incoming]()
    server_writes, from_server = anyio.create_memory_object_stream[SessionMessage]()
    unanswered = Counter[str]()
    asked_of_client: set[types.RequestId] = set()
    changed = anyio.Event()

    async def pass_in() -> None:
        nonlocal changed
        async with to_server:
            async for item in incoming:
                message = item.message if isinstance(item, SessionMessage) else None
                if isinstance(message, types.JSONRPCRequest):
                    unanswered[str(message.id)] += 1
                elif isinstance(message, types.JSONRPCNotification):
                    if message.method == "notifications/cancelled":  # which gets no answer
                        unanswered.pop(str((message.params or {}).get("requestId")), None)
                elif message and message.id is not None:
                    asked_of_client.discard(message.id)
                await to_server.send(item)
            while +unanswered:
                if asked_of_client:
                    error = types.JSONRPCError(
                        jsonrpc="2.0", id=asked_of_client.pop(), error=_HUNG_UP
                    )
                    await to_server.send(SessionMessage(error))
                else:
                    changed = anyio.Event()
                    await changed.wait()

    async def pass_out() -> None:
        async with from_server:
            async for item in from_server:
                message = item.message
                if isinstance(message, types.JSONRPCRequest):
                    asked_of_client.add(message.id)
                await send(item)
                is_answer = isinstance(message, types.JSONRPCResponse | types.JSONRPCError)
                if is_answer and unanswered[key := str(getattr(message, "id", ""))]:
                    unanswered[key] -= 1
                changed.set()

    async with anyio.create_task_group() as tasks, server_writes:
        tasks.start_soon(pass_in)
        tasks.start_soon(pass_out)
        yield server_reads, server_writes
