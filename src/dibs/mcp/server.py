"""The tools, behind the MCP SDK's server."""

import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from dibs.core.errors import DibsError
from dibs.mcp import cards, check, rfds, team
from dibs.mcp.arguments import read_arguments
from dibs.mcp.draining import drained
from dibs.mcp.roots import client_roots
from dibs.mcp.tool import Tool
from dibs.mcp.worktrees import Worktrees

TOOLS = {tool.name: tool for tool in (*cards.TOOLS, *rfds.TOOLS, check.TOOL, *team.TOOLS)}

_INSTRUCTIONS = (
    "dibs keeps this repository's tickets and RFDs (design documents) as Markdown files. Take work "
    "with ticket_next, record it with ticket_comment, finish with ticket_close, and run check "
    "before merging. dibs never commits: commit its files with your work. If you work in another "
    "worktree than the server's, pass directory in every call. Hints name `dibs` shell commands."
)


def serve(worktrees: Worktrees) -> None:
    """Answer on stdin and stdout until the client has hung up and has all its answers."""

    async def run() -> None:
        server = build_server(worktrees)
        async with (
            stdio_server() as (incoming, outgoing),
            outgoing,
            drained(incoming, outgoing.send) as streams,
        ):
            await server.run(*streams, server.create_initialization_options())

    try:
        anyio.run(run)
    except* (BrokenPipeError, anyio.BrokenResourceError, anyio.ClosedResourceError):
        pass  # the client left without waiting for its answer


def build_server(worktrees: Worktrees) -> Server[Any]:
    # Calls run off the event loop, since they may wait for the lock, and in the order they came.
    one_at_a_time = anyio.Lock()

    async def list_tools(_: Any, __: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_definition(tool) for tool in TOOLS.values()])

    async def call_tool(
        context: Any, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if call.name not in TOOLS:
            message = f"there is no tool {call.name!r}; use one of: {', '.join(TOOLS)}"
            raise MCPError(types.INVALID_PARAMS, message)
        async with one_at_a_time:
            roots = await client_roots(context, call) if worktrees.needs_roots else []
            if isinstance(roots, types.InputRequiredResult):
                return roots
            tool, given = TOOLS[call.name], call.arguments or {}
            return await anyio.to_thread.run_sync(_call, worktrees, roots, tool, given)

    return Server(
        "dibs",
        version=version("dibs"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _definition(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.effect == "reads",
        destructive_hint=tool.effect == "replaces",
        open_world_hint=not tool.arguments.keys().isdisjoint(("reserve", "fetch", "local")),
    )
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints
    )


def _call(
    worktrees: Worktrees, roots: Sequence[str], tool: Tool, given: Mapping[str, Any]
) -> types.CallToolResult:
    try:
        values = read_arguments(tool.name, given, tool.arguments, tool.required)
        directory, project = values.pop("directory", None), values.pop("project", None)
        workspace = worktrees.among(roots, directory).workspace(directory, project)
        answer = tool.run(workspace, **values)
    except DibsError as error:
        return _refusal(error)
    except OSError as error:
        return _refusal(DibsError(str(error), "mend that, then call the tool again"))
    content = _content(json.dumps(answer, ensure_ascii=False, separators=(",", ":")))
    return types.CallToolResult(content=[content], structured_content=json.loads(content.text))


def _refusal(error: DibsError) -> types.CallToolResult:
    return types.CallToolResult(content=[_content(f"error: {error.describe()}")], is_error=True)


def _content(text: str) -> types.TextContent:
    # A file's name need not be UTF-8, and a message that isn't would end the session.
    return types.TextContent(type="text", text=text.encode(errors="replace").decode())
