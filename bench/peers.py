"""dibs beside Backlog.md, Jotter and the floors, on the same titles and texts."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import backlog_md, jotter, measure
from bench.generate import RARE_WORD, titles_and_bodies
from bench.measure import DIBS, IMPORT_CLICK, compare, peak_mib, report
from bench.tickets import ticket_repository

#: Each size, with how many times as fast as Backlog.md dibs aims to be there.
SIZES = {100: 3, 1000: 3, 10_000: 20}
LEAST_LEAD = 3
PROJECT_ROOT = Path(__file__).parents[1]
FIRST_LIST = """
import sys
from bench import jotter
with jotter.serving(sys.argv[1], sys.argv[2]) as api:
    assert len(api.get("/tasks").json()) == int(sys.argv[3])
"""


def commands(ids):
    """For each job: dibs's words, and Backlog.md's."""
    middle = len(ids) // 2
    return {
        "show": (["show", ids[middle]], ["task", "view", str(middle + 1), "--plain"]),
        "list": (["list"], ["task", "list", "--plain"]),
        "search": (["search", RARE_WORD], ["search", RARE_WORD, "--plain"]),
        "add": (["add", "Export stalls"], ["task", "create", "Export stalls", "--plain"]),
    }


def beside_floors(root, ids):
    read_floor = measure.read_floor(root / "docs/ticket")
    for job, (words, _) in commands(ids).items():
        name, floor = (
            ("the floor", read_floor)
            if job in ("list", "search")
            else ("import click", IMPORT_CLICK)
        )
        timing = compare([DIBS, *words], floor, root, 9)
        print(f"{job} takes {timing.seconds * 1000:.0f} ms, {timing.ratio:.2f} times {name}")


def beside_backlog(root, ids):
    program, project = backlog_md.find(), root.with_name("backlog")
    if not program:
        print(f"skipped: {backlog_md.NOT_INSTALLED}")
        return
    measure.git(root, "init", "--quiet", project)
    backlog_md.init(project)
    backlog_md.write_tasks(project, titles_and_bodies(len(ids)))
    measure.git(project, "add", "--all")
    measure.git(project, "commit", "--quiet", "--message", "File the tasks")
    for job, (ours, theirs) in commands(ids).items():
        runs = 5 if len(ids) > 1000 else 9
        timing = compare([program, *theirs], [DIBS, *ours], project, runs, reference_cwd=root)
        note = cost(timing, peak_mib([program, *theirs], project), peak_mib([DIBS, *ours], root))
        yield report(
            f"{job}: Backlog.md / dibs", timing.ratio, LEAST_LEAD, note=note, at_least=True
        )


def beside_jotter(python, vault, count):
    """Jotter is a server, so its side is from starting it to its first full list."""
    if not python:
        print("skipped: Jotter is not installed; set JOTTER_PYTHON to a Python 3.12")
        return
    (vault / "work").mkdir(parents=True)
    for n, (title, body) in enumerate(titles_and_bodies(count)):
        keys = f"type: task\nid: task-{n}\ntitle: {json.dumps(title)}\nstatus: todo"
        (vault / f"work/task-{n}.md").write_text(f"---\n{keys}\n---\n\n{body}\n")
    theirs = [sys.executable, "-c", FIRST_LIST, python, vault, str(count)]
    ours = [DIBS, "list", "--json", "--vault", vault]
    timing = compare(theirs, ours, PROJECT_ROOT, 3)
    note = cost(timing, peak_mib(theirs, PROJECT_ROOT), peak_mib(ours, PROJECT_ROOT))
    print(f"first list of a vault: Jotter / dibs is {timing.ratio:.1f}x, {note}")


def cost(timing, their_mib, our_mib):
    times = f"{timing.seconds * 1000:.0f} ms / {timing.reference_seconds * 1000:.0f} ms"
    return f"{times}, {their_mib:.0f} MiB / {our_mib:.0f} MiB"


def main():
    try:
        python = jotter.install()
    except SystemExit:
        python = None
    met = []
    with TemporaryDirectory() as scratch:
        measure.seal(scratch)
        for count, aim in SIZES.items():
            print(f"{count:,} records; the aim is {aim} times as fast as Backlog.md")
            root = Path(scratch, str(count), "dibs")
            ids = ticket_repository(root, count)
            beside_floors(root, ids)
            met += beside_backlog(root, ids)
            beside_jotter(python, root.with_name("vault"), count)
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
