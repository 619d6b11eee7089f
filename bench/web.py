"""The server beside Jotter, the board's first paint, and the site's growth: python -m bench.web"""

import json
import os
import shutil
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from bench import jotter, lines
from bench.generate import write_tickets
from bench.measure import DIBS, compare, git, median_of, report, report_aim, report_ratio, run
from bench.vault import write_notes
from tests.support.browser import chromium
from tests.support.web import Client, serving_process

NOTES, FEW = 10_000, 100
LINES, IDLE_SECONDS = 50, 10
STARTS, LISTS, PAINTS = 5, 10, 7
_PAINTED = "() => performance.getEntriesByName('board-painted')[0]?.startTime"


@contextmanager
def serving(folder, *, is_vault=True):
    started = serving_process(folder, *(("--vault", folder) if is_vault else ()))
    with started as (process, printed), Client(printed["url"]) as client:
        yield process, client


def full_list(client, path):
    """When the last byte of the list had arrived."""
    response = client.get(path)
    arrived = time.perf_counter()
    if len(response.json()) != NOTES:
        raise SystemExit(f"{response.url} did not list all {NOTES} notes")
    return arrived


def list_seconds(client, path):
    start = time.perf_counter()
    return full_list(client, path) - start


def report_speedup(name, pairs, target):
    mine, theirs, ratio = median_of(pairs)
    note = f"{mine * 1000:.0f} ms; Jotter {theirs * 1000:.0f} ms"
    return report(name, 1 / ratio, target, note=note, at_least=True)


def beside_jotter(python, vault):
    """Each start of Jotter is on a fresh copy, since it leaves an index in the vault."""
    starts, lists = [], []
    for n in range(STARTS):
        copy = shutil.copytree(vault, vault.with_name(f"jotter-{n}"))
        start = time.perf_counter()
        with serving(vault) as (_, mine):
            my_start = full_list(mine, "/api/tasks") - start
            start = time.perf_counter()
            with jotter.serving(python, copy) as theirs:
                starts.append((my_start, full_list(theirs, "/tasks") - start))
                for _ in range(LISTS // STARTS):
                    lists.append((list_seconds(mine, "/api/tasks"), list_seconds(theirs, "/tasks")))
    return [
        report_speedup("start to the first full list, times as fast", starts, 4),
        report_speedup("warm full list, times as fast", lists, 3),
    ]


def paint_seconds(browser, client, project="project-0", *, has_lines=False):
    """From navigation to the first frame with cards, in a browser that has nothing cached."""
    with browser.new_context() as context:
        page = context.new_page()
        # The banner comes last, so after it the page has made all the requests that it will.
        with page.expect_response("**/api/problems", timeout=120_000):
            page.goto(f"{client.url}/board/{project}")
            painted = page.wait_for_function(_PAINTED).json_value()
        if json.loads(page.locator("#board-data").text_content())["lines"] != has_lines:
            raise SystemExit(f"the first paint of {project} was not of the cards that were meant")
    return painted / 1000


def peak_mib(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def cpu_seconds(process):
    """Its own, and that of the git processes that it has waited for."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def first_paint(vault, small_vault):
    with (
        serving(vault) as (process, large),
        serving(small_vault) as (_, small),
        chromium() as browser,
    ):
        runs = range(PAINTS + 1)
        pairs = [(paint_seconds(browser, large), paint_seconds(browser, small)) for _ in runs][1:]
        for n, task in enumerate(large.ok("GET", "/api/tasks?limit=5")):
            large.ok("PATCH", f"/api/projects/project-0/tasks/{task['id']}", {"title": f"Edit {n}"})
            for path in ("/api/tasks", "/ui/project-0", "/ui/project-0/search?q=edit"):
                large.get(path).raise_for_status()
            large.get(f"/task/project-0/{task['id']}").raise_for_status()
        peak = peak_mib(process)
    return [
        report_ratio(f"first paint, {NOTES:,} cards against {FEW}", median_of(pairs), 3),
        report("server's peak memory, after pages, lists and edits", peak, 300, " MiB"),
    ]


def team_board(scratch, count=NOTES):
    root, alone = lines.team(scratch / "team", count, live=LINES, over=LINES), scratch / "alone"
    write_tickets(alone / lines.TICKETS, FEW)
    git(alone, "init", "--quiet")
    lines.start(alone, 1)
    with (
        serving(root, is_vault=False) as (process, large),
        serving(alone, is_vault=False) as (_, small),
        chromium() as browser,
    ):

        def pair():
            with_lines = paint_seconds(browser, large, "tickets", has_lines=True)
            return with_lines, paint_seconds(browser, small, "tickets")

        pairs = [pair() for _ in range(PAINTS + 1)][1:]
        after_edits = []
        tasks = [client.ok("GET", "/api/tasks?limit=3") for client in (large, small)]
        for n, (task, other) in enumerate(zip(*tasks, strict=True)):
            for client, card in ((large, task), (small, other)):
                client.ok("PATCH", f"/api/projects/tickets/tasks/{card['id']}", {"tags": [f"e{n}"]})
            after_edits.append(pair())
            for path in (
                "/api/tasks",
                "/ui/tickets/search?q=e0",
                f"/ticket/{task['id']}",
                "/overview",
            ):
                large.get(path).raise_for_status()
        page = browser.new_page()
        with page.expect_response("**/api/problems", timeout=120_000):
            page.goto(f"{large.url}/board/tickets")
        before = cpu_seconds(process)
        page.wait_for_timeout(IDLE_SECONDS * 1000)
        idle, peak = (cpu_seconds(process) - before) / IDLE_SECONDS, peak_mib(process)
    title = f"first paint, {count:,} tickets and {LINES} lines of work against {FEW} and none"
    yield report_ratio(title, median_of(pairs), 3)
    report_aim("  straight after an edit that no open page has read", median_of(after_edits), 3)
    yield report("  the server's peak memory, with pages, lists and edits", peak, 400, " MiB")
    yield report("  its share of a core while the board is open and idle", idle * 100, 1, "%")


def site_growth(folder):
    sizes = {count: Path(folder, f"tickets-{count}") for count in (NOTES // 10, NOTES)}
    for count, root in sizes.items():
        write_tickets(root / "docs/ticket", count)
        git(root, "init")
    command = [DIBS, "site", "_site"]
    growth = compare(command, command, sizes[NOTES], runs=1, reference_cwd=sizes[NOTES // 10])
    return [report_ratio(f"site, {NOTES:,} tickets against {NOTES // 10:,}", growth, 12)]


def figures(scratch, jotter_python):
    vault, small_vault = scratch / "large", scratch / "small"
    write_notes(vault, NOTES)
    write_notes(small_vault, FEW)
    yield from beside_jotter(jotter_python, vault)
    yield from first_paint(vault, small_vault)
    yield from team_board(scratch)
    yield from site_growth(scratch)


if __name__ == "__main__":
    # Installing needs the real HOME.
    run(partial(figures, jotter_python=jotter.install()))
