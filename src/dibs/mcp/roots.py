"""Asking the client which folders it works in."""

from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext

_PATIENCE_SECONDS = 10


async def client_roots(
    context: ServerRequestContext[Any], call: types.CallToolRequestParams
) -> list[str] | types.InputRequiredResult:
    """The folders, or the answer that makes the client call again with them."""
    session = context.session
    if not (session.client_capabilities and session.client_capabilities.roots is not None):
        return []
    answer: object
    if session.can_send_request:
        try:
            request = types.ListRootsRequest()
            answer = await session.send_request(request, types.ListRootsResult, _PATIENCE_SECONDS)
        except (MCPError, ValueError):
            return []
    elif call.input_responses is None:
        # Since 2026-07-28, the protocol has no requests from the server.
        return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
    else:
        answer = call.input_responses.get("roots")
    roots = answer.roots if isinstance(answer, types.ListRootsResult) else []
    addresses = (urlsplit(str(root.uri)) for root in roots)
    return [url2pathname(a.path) for a in addresses if a.netloc in ("", "localhost")]
