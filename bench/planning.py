"""Planning commands on 10,000 tickets, with chains 5,000 deep and 500 parents."""

import random
from datetime import timedelta

from bench import measure
from bench.generate import PEOPLE, titles_and_bodies
from bench.measure import DIBS, IMPORT_CLICK, compare, report_aim, report_ratio, run
from dibs.tickets import edit
from dibs.tickets.allocation import EPOCH, BackdatedIds

COUNT = 10_000
DEPTH = 5_000
PARENTS = 500


def write_plan(folder, ties):
    """Open tickets. `ties` gives one's parent and blocker, as numbers, from its own number."""
    folder.mkdir(parents=True)
    chance, free = random.Random(0), BackdatedIds(())
    ids = [free.take(EPOCH + timedelta(days=100) * n / COUNT) for n in range(COUNT)]
    for n, (title, body) in enumerate(titles_and_bodies(COUNT)):
        parent, blocker = ties(n)
        fields = [
            ("Status", "Todo"),
            ("Kind", "Feature"),
            ("Authors", chance.choice(PEOPLE)),
            ("Date", "2026-12-01"),
            *([("Blocked by", ids[blocker])] if blocker is not None else []),
            *([("Parent", ids[parent])] if parent is not None else []),
            *([("Assignee", chance.choice(PEOPLE))] if chance.random() < 0.3 else []),
        ]
        (folder / ids[n].file_name(title)).write_bytes(edit.render(title, fields, body).encode())
    return ids


def blockers_in_a_chain(n):
    """The first 500 share the others between them, and the last 5,000 wait on each other."""
    return n % PARENTS if n >= PARENTS else None, n - 1 if n > COUNT - DEPTH else None


def parents_in_a_chain(n):
    """The same, but the last 5,000 are each part of the one before."""
    parent, previous = blockers_in_a_chain(n)
    return previous or parent, None


def figures(scratch):
    for ties in (blockers_in_a_chain, parents_in_a_chain):
        root = scratch / ties.__name__
        ids = write_plan(root / "docs/ticket", ties)
        measure.git(root, "init", "--quiet")
        measure.git(root, "add", "--all")
        measure.git(root, "commit", "--quiet", "--message", "File the plan")
        floor, parents = measure.read_floor(root / "docs/ticket"), iter(ids[1:PARENTS])
        print(f"{COUNT:,} tickets, {ties.__name__.replace('_', ' ')}")
        for name, command, limit in (
            ("next", [DIBS, "next"], 4),
            ("list --tree", [DIBS, "list", "--tree"], 4),
            ("graph", [DIBS, "graph"], 4),
            ("graph, of the chain's end", [DIBS, "graph", ids[-1]], 4),
            ("show --related, of a parent", [DIBS, "show", ids[0], "--related"], 1.75),
            ("close, of a parent", lambda each=parents: [DIBS, "close", next(each)], 1.75),
        ):
            yield report_ratio(f"{name} / floor", compare(command, floor, root, 7), limit)
        timing = compare([DIBS, "show", ids[-1]], IMPORT_CLICK, root, 15)
        report_aim("piped show, of the chain's end / import click", timing, 1.5)


if __name__ == "__main__":
    run(figures)
