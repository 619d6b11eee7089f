"""Everyday commands on 10,000 tickets, against starting Python and reading every file."""

from pathlib import Path

from bench import measure
from bench.generate import RARE_WORD, WORDS, write_tickets
from bench.measure import DIBS, IMPORT_CLICK, compare, report, report_aim, run

COUNT = 10_000


def ticket_repository(root, count):
    """A repository with `count` committed tickets. Returns their ids."""
    ids = write_tickets(Path(root, "docs/ticket"), count)
    measure.git(root, "init", "--quiet")
    measure.git(root, "add", "--all")
    measure.git(root, "commit", "--quiet", "--message", "File the tickets")
    return ids


def figures(scratch):
    root = scratch / "repo"
    ids = ticket_repository(root, COUNT)
    floor = measure.read_floor(root / "docs/ticket")
    print(f"{COUNT:,} tickets")
    cases = [
        ("show / import click", ["show", ids[COUNT // 2]], IMPORT_CLICK, 1.5, 41),
        ("list / floor", ["list"], floor, 2, 15),
        ("search for a rare word / floor", ["search", RARE_WORD], floor, 2, 15),
        ("search for a common word / floor", ["search", WORDS[0]], floor, 2, 15),
        ("add / import click", ["add", "Export stalls"], IMPORT_CLICK, 1.75, 41),
    ]
    for name, args, reference, aim, runs in cases:
        report_aim(name, compare([DIBS, *args], reference, root, runs), aim)
    peak = max(measure.peak_mib([DIBS, *args], root) for _, args, *_ in cases)
    yield report("peak memory of any of them", peak, 100, " MiB")


if __name__ == "__main__":
    run(figures)
