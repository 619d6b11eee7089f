"""`check`, `next` and everyday commands, with 10,000 tickets and 600 branches."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import measure
from bench.measure import DIBS, compare, git, report, report_ratio
from bench.tickets import COUNT, ticket_repository

BRANCHES = 600
TICKET = (
    "# Work {n}\n\n- **Status**: Todo\n- **Kind**: Bug\n- **Authors**: Bo\n- **Date**: 2026-12-01\n"
)


def add_branches(root, count):
    """Each branch files one ticket of its own."""
    stream = ""
    for n in range(count):
        text = TICKET.format(n=n)
        stream += (
            f"commit refs/heads/branch-{n}\ncommitter Bo <bo@example.org> 1796000000 +0000\n"
            f"data 0\nfrom refs/heads/main^0\nM 100644 inline docs/ticket/1w{n:05}-work.md\n"
            f"data {len(text)}\n{text}\n"
        )
    git(root, "fast-import", "--quiet", stdin=stream.encode())


def start_work(root, ids):
    """A branch with a new ticket and a comment, while main has moved on too."""
    git(root, "branch", "work")
    for branch, changed in (("main", ids[-1]), ("work", ids[-2])):
        git(root, "switch", "--quiet", branch)
        measure.seconds([DIBS, "add", f"Filed on {branch}"], root)
        measure.seconds([DIBS, "comment", changed, "Seen."], root)
        git(root, "add", "--all")
        git(root, "commit", "--quiet", "--message", "Work")
    git(root, "gc", "--quiet")


def git_processes(root, *args):
    trace = root.with_name("trace")
    trace.write_text("")
    env = {**os.environ, "GIT_TRACE": str(trace)}
    subprocess.run([DIBS, *args], cwd=root, env=env, stdout=subprocess.DEVNULL, check=True)
    return trace.read_text().count("built-in: git")


def main():
    with TemporaryDirectory() as scratch:
        measure.seal(scratch)
        many, few = Path(scratch, "many"), Path(scratch, "few")
        for root in (many, few):
            ids = ticket_repository(root, COUNT)
            add_branches(root, BRANCHES if root == many else 1)
            start_work(root, ids)
        floor = measure.read_floor(many / "docs/ticket")
        print(f"{COUNT:,} tickets and {BRANCHES} branches")
        met = [
            report_ratio("check / floor", compare([DIBS, "check"], floor, many, 7), 8),
            report_ratio(
                "next --claim / floor", compare([DIBS, "next", "--claim"], floor, many), 3
            ),
        ]
        for root in (many, few):
            shutil.rmtree(root / ".git/dibs")
        for args in (["list"], ["show", ids[0]], ["add", "One more"]):
            timing = compare([DIBS, *args], [DIBS, *args], many, 21, reference_cwd=few)
            met.append(report_ratio(f"{args[0]} with {BRANCHES} branches / with one", timing, 1.1))
        started, fewest = (git_processes(root, "check", "--all-branches") for root in (many, few))
        met.append(
            report("git processes of check --all-branches", started, fewest, "", "as with one")
        )
        timing = compare([DIBS, "check", "--all-branches"], floor, many, 3)
        print(f"check --all-branches takes {timing.ratio:.1f} times the floor")
        return all(met)


if __name__ == "__main__":
    sys.exit(not main())
