"""`check`, `next` and everyday commands, with 10,000 tickets and 600 branches."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import measure
from bench.generate import write_tickets
from bench.measure import DIBS, compare, git, report, report_ratio
from bench.tickets import COUNT

BRANCHES = 600
TICKET = (
    "# Work {n}\n\n- **Status**: Todo\n- **Kind**: Bug\n- **Authors**: Bo\n- **Date**: 2026-12-01\n"
)


def commit(branch, files, parent=None):
    """One commit, as git fast-import reads it."""
    lines = [f"commit refs/heads/{branch}", "committer Bo <bo@example.org> 1796000000 +0000"]
    lines += ["data 0", *([f"from {parent}"] if parent else [])]
    entries = (
        b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(data), data)
        for path, data in files.items()
    )
    return "\n".join(lines).encode() + b"\n" + b"".join(entries)


def repository(root, branches):
    """The tickets on main, and branches that each file one more. Returns the tickets' ids."""
    ids = write_tickets(root / "docs/ticket", COUNT)
    git(root, "init", "--quiet")
    tickets = {f"docs/ticket/{f.name}": f.read_bytes() for f in (root / "docs/ticket").iterdir()}
    commits = [commit("main", tickets)]
    for n in range(branches):
        ticket = {f"docs/ticket/1w{n:05}-work.md": TICKET.format(n=n).encode()}
        commits.append(commit(f"branch-{n}", ticket, "refs/heads/main"))
    git(root, "fast-import", "--quiet", stdin=b"".join(commits))
    git(root, "reset", "--quiet")
    measure.seconds([DIBS, "init"], root)
    save(root)
    return ids


def save(root):
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message", "Work")


def work_apart(root, on_main, on_work):
    for branch, args in (("main", on_main), ("work", on_work)):
        git(root, "switch", "--quiet", branch)
        measure.seconds([DIBS, *args], root)
        save(root)


def start_work(root, ids):
    """A branch with a new ticket and a comment, while main has moved on too."""
    git(root, "branch", "work")
    work_apart(root, ["add", "Filed on main"], ["add", "Filed on the branch"])
    work_apart(root, ["comment", ids[-1], "Seen."], ["comment", ids[-2], "Seen."])
    git(root, "gc", "--quiet")


def meet(root, ids):
    """Both sides change the same tickets, so that `check` has a merge to foretell."""
    work_apart(root, ["comment", ids[1], "Seen here."], ["comment", ids[1], "And here."])
    work_apart(root, ["edit", ids[2], "--title", "Renamed"], ["edit", ids[2], "--tag", "soon"])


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
            ids = repository(root, BRANCHES if root == many else 1)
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
        meet(many, ids)
        timing = compare([DIBS, "check"], floor, many, 7)
        met.append(report_ratio("check, with two tickets changed on both sides / floor", timing, 8))
        return all(met)


if __name__ == "__main__":
    sys.exit(not main())
