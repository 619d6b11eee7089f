"""Importing from beads: how time and memory grow, and whether a killed import is finished."""

import json
import os
import pty
import random
import resource
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count

from bench.measure import DIBS, Comparison, git, report, report_ratio, run

SMALL, LARGE = 1_000, 10_000
WORDS = ("export", "sheet", "retry", "upload", "parser", "stalls", "empty", "board", "naïve", "✅")


def write_export(path, size):
    """Issues of about 4 KB. Most have comments and links, and half of the links point ahead."""
    chance = random.Random(size)

    def text(words):
        return " ".join(chance.choices(WORDS, k=words))

    def link(kind, number):
        return {"type": kind, "depends_on_id": f"bd-{number % size}"}

    with path.open("w", encoding="utf-8") as file:
        for n in range(size):
            links = [link("blocks", n + 1), link("related", n - 7), link("parent-child", n | 31)]
            issue = {
                "id": f"bd-{n}",
                "title": text(6),
                "description": text(450),
                "status": chance.choice(("open", "in_progress", "closed")),
                "priority": n % 5,
                "issue_type": chance.choice(("task", "bug", "feature")),
                "created_at": "2026-03-04T10:00:00Z",
                "created_by": "ada",
                "labels": chance.sample(WORDS, 2),
                "comments": [{"author": "bo", "text": text(60)} for _ in range(n % 3)],
                "dependencies": links if n % 4 != 3 else [],
            }
            print(json.dumps(issue, ensure_ascii=False), file=file)
    return [DIBS, "import", "beads", str(path)]


def on_terminal(command, folder):
    """The seconds that a command takes with a terminal for its messages, and what that showed."""
    screen, terminal = pty.openpty()
    start, shown = time.perf_counter(), []
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=terminal) as child:
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 65536):
                shown.append(chunk)
    os.close(screen)
    if child.returncode:
        raise SystemExit(f"{command} failed:\n{b''.join(shown).decode()}")
    return time.perf_counter() - start, b"".join(shown).decode()


def faults_after_kill(command, folder):
    """Kill an import halfway, run it again, and count the tickets that are missing or wrong."""
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as child:
        for _ in range(LARGE // 2):
            child.stdout.readline()
        child.kill()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    cards = json.loads(subprocess.check_output([DIBS, "list", "--json"], cwd=folder))
    by_number = {int(card["extra"]["Imported from"][3:]): card for card in cards}

    def id_of(n):
        return by_number.get(n % LARGE, {}).get("id")

    wrong = sum(
        (card["blocked_by"], card["parent"]) != ([id_of(n + 1)], id_of(n | 31))
        for n, card in by_number.items()
        if n % 4 != 3
    )
    return wrong + (LARGE - len(by_number)) + (len(cards) - len(by_number))


def figures(scratch):
    numbers = count()

    def new_repo():
        folder = scratch / f"repo-{next(numbers)}"
        git(scratch, "init", "--quiet", folder.name)
        return folder

    large, small = (write_export(scratch / f"{size}.jsonl", size) for size in (LARGE, SMALL))
    # The large import runs once, between the small ones, since each ticket waits for the disk.
    before, (seconds, shown), *after = [
        on_terminal(command, new_repo()) for command in (small, large, small, small)
    ]
    reference = statistics.median(each[0] for each in (before, *after))
    times = Comparison(seconds, reference, seconds / reference)
    yield report_ratio("import beads: 10,000 issues against 1,000", times, 12)
    bars = {part for part in shown.split("\r") if part.startswith("[")}
    yield report("states of its progress bar", len(bars), 20, unit="", at_least=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    yield report(
        "its peak memory", peak / 2 ** (20 if sys.platform == "darwin" else 10), 300, unit="MiB"
    )
    faults = faults_after_kill(large, new_repo())
    yield report("tickets missing or wrong after a kill and a rerun", faults, 0, unit="")


if __name__ == "__main__":
    run(figures)
