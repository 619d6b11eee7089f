"""Everyday commands beside those of the last release, in time and in memory."""

import shutil
from itertools import count

import dibs
from bench import released, rfds, vault
from bench.generate import RARE_WORD, WORDS
from bench.measure import compare, peak_mib, report, report_aim, report_ratio, run
from bench.tickets import ticket_repository

SIZES = (100, 10_000)
RUNS = 21
#: They do more than the release's, and `parallel` and `planning` hold them to limits of their own.
LIMITED_ELSEWHERE = ("check", "next", "close")


def card_commands(root, rare_word, **place):
    """Each gives the words for its nth run. No two runs of a write are alike, so each writes."""
    ids = [card.id for card in dibs.open(root, **place).list() if card.stage == "open"]
    return {
        "show": lambda n: ["show", ids[-1]],
        "list": lambda n: ["list"],
        "list --json": lambda n: ["list", "--json"],
        "list --ready": lambda n: ["list", "--ready"],
        "search for a rare word": lambda n: ["search", rare_word],
        "search for a common word": lambda n: ["search", "export"],
        "board": lambda n: ["board"],
        "check": lambda n: ["check"],
        "next": lambda n: ["next"],
        "add": lambda n: ["add", f"Export stalls {n}"],
        "edit --tag": lambda n: ["edit", ids[n], "--tag", f"{WORDS[n]}-soon"],
        "start": lambda n: ["start", ids[n]],
        "close": lambda n: ["close", ids[n]],
    }


def ticket_commands(root, size):
    ids = ticket_repository(root, size)
    return card_commands(root, RARE_WORD) | {"comment": lambda n: ["comment", ids[n], "Seen."]}


def vault_commands(root, size):
    vault.write_notes(root, size)
    return {
        name: lambda n, words=words: [*words(n), "--vault", "."]
        for name, words in card_commands(root, vault.RARE_WORD, vault=".").items()
    }


def rfd_commands(root, size):
    rfds.make_site(root, size)
    return {
        "rfd list": lambda n: ["rfd", "list"],
        "rfd show": lambda n: ["rfd", "show", "1001"],
        "check": lambda n: ["check"],
        "rfd new": lambda n: ["rfd", "new", f"Retry uploads {n}"],
    }


def each_run(program, words):
    runs = count()
    return lambda: [*program, *words(next(runs))]


def beside_release(programs, root, commands):
    """The release works in a copy of `root`, so that neither reads what the other wrote."""
    copy = shutil.copytree(root, root.with_name(f"{root.name}-copy"))
    for name, words in commands.items():
        today, release = (each_run(program, words) for program in programs)
        timing = compare(today, release, root, RUNS, reference_cwd=copy)
        if name in LIMITED_ELSEWHERE:
            report_aim(f"{name}: time", timing, released.MOST_TIME)
        else:
            yield report_ratio(f"{name}: time", timing, released.MOST_TIME)
        mine, theirs = peak_mib(today(), root), peak_mib(release(), copy)
        note = f"{mine:.0f} MiB / {theirs:.0f} MiB"
        yield report(f"{name}: memory", mine / theirs, released.MOST_MEMORY, note=note)


def figures(scratch):
    programs = released.programs(scratch)
    workspaces = [
        *(("tickets", ticket_commands, size) for size in SIZES),
        *(("notes", vault_commands, size) for size in SIZES),
        ("RFDs", rfd_commands, 800),
    ]
    for kind, commands, size in workspaces:
        print(f"{size:,} {kind}, today / {released.NAME}")
        root = scratch / f"{size}-{kind}"
        yield from beside_release(programs, root, commands(root, size))


if __name__ == "__main__":
    run(figures)
