"""Warm MCP calls among 10,000 tickets, against starting Python: `python -m bench.mcp`."""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

from bench import measure
from bench.generate import write_tickets

TICKETS = 10_000
RUNS = 60
START_PYTHON = [sys.executable, "-c", "pass"]


async def compare_call(client, repo, tool, arguments):
    """The median ratio of a call's round trip to a start of Python, taken in turns."""
    pairs = []
    for _ in range(RUNS + 1):
        start = time.perf_counter()
        result = await client.call_tool(tool, arguments)
        elapsed = time.perf_counter() - start
        if result.is_error:
            raise SystemExit(f"{tool} failed:\n{result.content[0].text}")
        pairs.append((elapsed, measure.seconds(START_PYTHON, repo)))
    return measure.Comparison(
        statistics.median(mine for mine, _ in pairs[1:]),
        statistics.median(theirs for _, theirs in pairs[1:]),
        statistics.median(mine / theirs for mine, theirs in pairs[1:]),
    )


async def compare_calls(repo):
    server = StdioServerParameters(
        command=measure.DIBS, args=["mcp"], cwd=repo, env=dict(os.environ)
    )
    async with Client(server) as client:
        middle = await client.call_tool("ticket_list", {"offset": TICKETS // 2, "limit": 1})
        calls = {
            "ticket_show": {"id": middle.structured_content["cards"][0]["id"]},
            "ticket_create": {"title": "Export stalls on an empty sheet", "body": "It hangs."},
        }
        return {tool: await compare_call(client, repo, tool, calls[tool]) for tool in calls}


def main():
    with tempfile.TemporaryDirectory() as folder:
        measure.seal(folder)
        repo = Path(folder, "repo")
        measure.git(folder, "init", "repo")
        write_tickets(repo / "docs" / "ticket", TICKETS)
        comparisons = asyncio.run(compare_calls(repo))
    met = [
        measure.report_ratio(f"MCP {tool}, {TICKETS:,} tickets / starting Python", comparison, 1)
        for tool, comparison in comparisons.items()
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
