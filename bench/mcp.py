"""Warm MCP calls among 10,000 tickets, against the last release's and against starting Python."""

import asyncio
import os
import sys
import time

from mcp import Client, StdioServerParameters

from bench import released
from bench.generate import write_tickets
from bench.measure import git, median_of, report_aim, report_ratio, run, seconds

TICKETS = 10_000
RUNS = 60
START_PYTHON = [sys.executable, "-c", "pass"]


def connect(program, repo):
    command, *args = program
    env = dict(os.environ)
    return Client(StdioServerParameters(command=command, args=[*args, "mcp"], cwd=repo, env=env))


async def call_seconds(client, tool, arguments):
    start = time.perf_counter()
    result = await client.call_tool(tool, arguments)
    elapsed = time.perf_counter() - start
    if result.is_error:
        raise SystemExit(f"{tool} failed:\n{result.content[0].text}")
    return elapsed


async def compare_calls(clients, calls):
    met = []
    async with clients[0] as today, clients[1] as release:
        for tool, arguments in calls.items():
            to_release, to_python = [], []
            for _ in range(RUNS + 1):
                # Both calls follow a start of Python, so that both find the same cold caches.
                python = seconds(START_PYTHON, None)
                mine = await call_seconds(today, tool, arguments)
                seconds(START_PYTHON, None)
                to_release.append((mine, await call_seconds(release, tool, arguments)))
                to_python.append((mine, python))
            report_aim(f"{tool} / starting Python", median_of(to_python[1:]), 1)
            name = f"{tool} / {released.NAME}"
            met.append(report_ratio(name, median_of(to_release[1:]), released.MOST_TIME))
    return met


def figures(scratch):
    repos = scratch / "one", scratch / "other"
    for repo in repos:
        ids = write_tickets(repo / "docs/ticket", TICKETS)
        git(repo, "init")
    calls = {
        "ticket_show": {"id": ids[TICKETS // 2]},
        "ticket_create": {"title": "Export stalls on an empty sheet", "body": "It hangs."},
    }
    print(f"{TICKETS:,} tickets")
    return asyncio.run(compare_calls(list(map(connect, released.programs(scratch), repos)), calls))


if __name__ == "__main__":
    run(figures)
