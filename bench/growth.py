"""How time and memory grow with ten times the tickets, notes, comments or length of a line."""

import os
import time

import dibs
from bench.generate import RARE_WORD
from bench.measure import DIBS, compare, peak_mib, report, run
from bench.tickets import ticket_repository
from bench.vault import write_notes
from dibs.git.command import Git
from dibs.model.card import Comment
from dibs.model.records import Sides
from dibs.tickets import edit
from dibs.tickets.merge.ticket import merge_ticket

MOST_GROWTH = 12
# Work within one process has no start-up to dilute it, and quadratic work would give 100.
MOST_GROWTH_OF_ONE_FILE = 20
#: Lines are made of these, repeated: each is the start of something that a parser looks for.
AWKWARD_PIECES = (
    "a",
    " ",
    "-",
    "`",
    "*",
    "- **",
    "\\",
    "<",
    "<!--",
    "T-",
    "T-005zd00 ",
    "RFD ",
    "#",
    "é",
)


def ticket_commands(ids):
    one = ids[len(ids) // 2]
    return {
        "show": ["show", one],
        "list": ["list"],
        "list --json": ["list", "--json"],
        "search": ["search", RARE_WORD],
        "board": ["board"],
        "projects": ["projects"],
        "check": ["check"],
        "refresh": ["refresh"],
        "add": ["add", "One more"],
        "comment": ["comment", one, "Seen."],
        "move --top": ["move", one, "--top"],
        "next --claim": ["next", "--claim"],
    }


def vault_commands(root, count):
    write_notes(root, count)
    one = dibs.open(root, vault=".").list(limit=1)[0].id
    words = {
        "list": ["list"],
        "show": ["show", one],
        "add": ["add", "One more"],
        "check": ["check"],
    }
    return {f"{name} in a vault": [*args, "--vault", "."] for name, args in words.items()}


def grown(small, large, small_commands, large_commands):
    for name, args in large_commands.items():
        few, many = [DIBS, *small_commands[name]], [DIBS, *args]
        timing = compare(many, few, large, 3, reference_cwd=small)
        memory = peak_mib(many, large), peak_mib(few, small)
        note = f"{timing.seconds * 1000:.0f} ms / {timing.reference_seconds * 1000:.0f} ms"
        yield report(f"{name}: time", timing.ratio, MOST_GROWTH, note=note)
        note = "{:.0f} MiB / {:.0f} MiB".format(*memory)
        yield report(f"{name}: memory", memory[0] / memory[1], MOST_GROWTH, note=note)


def work_on(root, body, comments):
    """The least processor time of a few rounds of all that is done to one ticket."""
    fields = {"Status": "Todo", "Kind": "Bug", "Authors": "Ada", "Date": "2026-12-01"}
    thread = [
        Comment(n, "Ada", "2026-12-01T09:15:00Z", n - 1, f"Step {n}.")
        for n in range(1, comments + 1)
    ]
    text = edit.append_comments(edit.render("Long", fields.items(), body), thread)
    ours, theirs = (
        edit.append_comments(text, [Comment(0, name, "2027", None, "Hi.")]) for name in "ab"
    )
    (root / "docs/ticket").mkdir(parents=True, exist_ok=True)
    workspace, times = dibs.open(root), []
    for _ in range(3):
        (root / "docs/ticket/005zd00-long.md").write_text(text)
        start = time.process_time()
        workspace.search("nowhere")
        workspace.check()
        workspace.comment("005zd00", "One more.")
        workspace.edit("005zd00", body=f"{body}.", tags="long")
        merge_ticket(Sides(text, ours, theirs, Git(os.curdir).merge_text, lambda: ours))
        times.append(time.process_time() - start)
    return min(times)


def one_file(root):
    def growth(name, small, large):
        note = f"{large * 1000:.0f} ms / {small * 1000:.0f} ms"
        return report(name, large / small, MOST_GROWTH_OF_ONE_FILE, note=note)

    yield growth("5,000 comments / 500", work_on(root, "", 500), work_on(root, "", 5000))
    lines = [
        [work_on(root, f"{piece * (size // len(piece))}x", 1) for size in (10**5, 10**6)]
        for piece in AWKWARD_PIECES
    ]
    worst = max(lines, key=lambda times: times[1] / times[0])
    yield growth(f"a line of 1 MB / 100 KB, the worst of {len(lines)} kinds", *worst)


def figures(scratch):
    yield from one_file(scratch / "one")
    print("100,000 records / 10,000")
    sizes = {scratch / "small": 10_000, scratch / "large": 100_000}
    yield from grown(*sizes, *(ticket_commands(ticket_repository(*size)) for size in sizes.items()))
    vaults = {root.with_suffix(".vault"): count for root, count in sizes.items()}
    yield from grown(*vaults, *(vault_commands(*size) for size in vaults.items()))


if __name__ == "__main__":
    run(figures)
