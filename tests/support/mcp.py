"""The MCP SDK's own client, behind plain function calls."""

import json
import os
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client, types

from dibs.mcp.server import build_server
from dibs.mcp.worktrees import Worktrees
from tests.support.repos import DIBS


class Agent:
    def __init__(self, portal, client):
        self._portal = portal
        self._client = client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def result(self, tool, **arguments):
        return self._portal.call(self._client.call_tool, tool, arguments)

    def call(self, tool, **arguments):
        """The answer; checks that clients that read only text get the same one."""
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refused(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content[0].text
        assert "\nhint: " in result.content[0].text
        return result.content[0].text


def over_stdio(folder, *options, mode="auto", roots=None):
    """An agent that talks to the installed command, started in `folder`."""

    async def list_roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri()) for root in roots])

    asks = {} if roots is None else {"list_roots_callback": list_roots}
    server = StdioServerParameters(
        command=DIBS, args=["mcp", *options], cwd=os.fspath(folder), env=dict(os.environ)
    )
    return _agent(lambda: Client(stdio_client(server, sys.__stderr__), mode=mode, **asks))


def in_process(folder, **places):
    """An agent with a server in this process, which saves a second of imports."""
    return _agent(lambda: Client(build_server(Worktrees(os.fspath(folder), **places))))


@contextmanager
def _agent(new_client):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(portal.call(new_client)) as client,
    ):
        yield Agent(portal, client)
