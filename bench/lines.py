"""`status`, `log` and `--all-branches` among many branches, and Backlog.md's check of branches."""

import os
import time
from pathlib import Path

from bench import backlog_md, generate, measure
from bench.measure import DIBS, git

DAY = 24 * 3600
#: The branches that are over have ended at an even pace over this many days.
DAYS_OF_HISTORY = 120
TICKETS = "docs/ticket"
COMMANDS = {
    "status": [DIBS, "status"],
    "list --all-branches": [DIBS, "list", "--all-branches"],
}


class History:
    """Writes commits with `git fast-import`, since there are thousands."""

    def __init__(self, root):
        self.root = root
        self.stream = []
        self.marks = 0
        self.main = self.earlier = git(root, "rev-parse", "main")

    def commit(self, branch, parent, days_ago, files, merged=None):
        self.marks += 1
        who = generate.PEOPLE[self.marks % len(generate.PEOPLE)]
        signature = f"{who} <{who}@example.org> {int(time.time() - days_ago * DAY)} +0000"
        head = f"commit refs/heads/{branch}\nmark :{self.marks}\ncommitter {signature}\n"
        merge = f"merge {merged}\n" if merged else ""
        self.stream.append(f"{head}data 4\nWork\nfrom {parent}\n{merge}".encode())
        for path, text in files.items():
            data = text.encode()
            self.stream.append(f"M 644 inline {path}\ndata {len(data)}\n".encode() + data + b"\n")
        if branch == "main":
            self.earlier, self.main = self.main, f":{self.marks}"
        return f":{self.marks}"

    def write(self):
        git(self.root, "fast-import", "--quiet", stdin=b"".join(self.stream))
        git(self.root, "reset", "--quiet", "--hard", "main")
        git(self.root, "pack-refs", "--all")
        settle(self.root)


def settle(root):
    """Or git reads every file again, since it may have changed in the second that it was made."""
    time.sleep(1.1)
    git(root, "update-index", "--really-refresh", "--force-write-index")


def start(root, days):
    git(root, "add", "--all")
    os.environ["GIT_COMMITTER_DATE"] = f"{int(time.time() - (days + 1) * DAY)} +0000"
    git(root, "commit", "--quiet", "--message", "Start", "--date", os.environ["GIT_COMMITTER_DATE"])
    del os.environ["GIT_COMMITTER_DATE"]


def add_branches(root, folder, words, live, over, days=DAYS_OF_HISTORY):
    """Each branch starts a card of its own, and then closes it or adds to its text.

    Of those that are over, a third each were merged, squashed, and given up. The live ones were
    cut during the last two weeks. `words` are how the files say to do, started and done.
    """
    todo, started, done = words
    texts = ((file, file.read_text()) for file in sorted(Path(root, folder).iterdir()))
    cards = iter([(f"{folder}/{file.name}", text) for file, text in texts if todo in text])
    start(root, days)
    history = History(root)
    ended = [(days * (1 - n / over), ("merged", "squashed", "old")[n % 3], n) for n in range(over)]
    cut = [(14 * (1 - n / live), "live", n) for n in range(live)]
    for days_ago, fate, n in sorted([*ended, *cut], reverse=True):
        path, text = next(cards)
        name, when = f"{fate}-{n}", days_ago + 31 * (fate == "old")
        # Half of them were cut before the last change to main, so that they land among others.
        start_at = history.earlier if n % 2 else history.main
        tip = history.commit(name, start_at, when, {path: text.replace(todo, started)})
        goes_on = fate == "live" and n % 3
        last = {
            path: text.replace(todo, started) + "More.\n" if goes_on else text.replace(todo, done)
        }
        tip = history.commit(name, tip, when, last)
        if fate in ("merged", "squashed"):
            history.commit("main", history.main, when, last, tip if fate == "merged" else None)
    history.write()


def team(root, tickets, live, over, days=DAYS_OF_HISTORY):
    generate.write_tickets(root / TICKETS, tickets)
    git(root, "init", "--quiet")
    words = [f"**Status**: {word}" for word in ("Todo", "In Progress", "Done")]
    add_branches(root, TICKETS, words, live, over, days)
    return root


def git_processes(command, root):
    """Counted from git's own trace."""
    trace = root.with_name("trace")
    os.environ["GIT_TRACE"] = str(trace)
    measure.seconds(command, root)
    del os.environ["GIT_TRACE"]
    count = trace.read_text().count("trace: built-in: git ")
    trace.unlink()
    return count


def many_branches(scratch):
    root = team(scratch / "many", 10_000, live=50, over=550)
    few = team(scratch / "few", 200, live=5, over=12)
    floor = measure.read_floor(root / TICKETS)
    for name, command in COMMANDS.items():
        title = f"{name}, 10,000 tickets, 600 branches"
        yield measure.report_ratio(title, measure.compare(command, floor, root, runs=7), 8)
        yield measure.report("  its memory", measure.peak_mib(command, root), 200, " MiB")
        counts = [git_processes(command, each) for each in (root, few)]
        note = f"{counts[0]}, and {counts[1]} with 17 branches"
        yield measure.report("  git processes added", counts[0] - counts[1], 0, "", note)
    command = [DIBS, "log", "--all-branches", "--since", "-7d"]
    measure.report_aim("log of a week", measure.compare(command, floor, root, runs=3), 8)
    for n in range(5):
        git(root, "worktree", "add", "--quiet", scratch / f"worktree-{n}", f"live-{n}")
        settle(scratch / f"worktree-{n}")
    comparison = measure.compare(COMMANDS["status"], floor, root, runs=3)
    measure.report_aim("status, with 5 of the branches in worktrees", comparison, 8)


def against_backlog_md(scratch):
    if not (program := backlog_md.find()):
        print(backlog_md.NOT_INSTALLED)
        yield False
        return
    ours, theirs = team(scratch / "ours", 1000, live=50, over=0), scratch / "theirs"
    theirs.mkdir()
    git(theirs, "init", "--quiet")
    backlog_md.init(theirs)
    backlog_md.run(theirs, "config", "set", "checkActiveBranches", "true")
    statuses = ["To Do"] * 4 + ["In Progress"] + ["Done"] * 5
    texts = enumerate(generate.titles_and_bodies(1000))
    backlog_md.write_tasks(theirs, [(*text, statuses[n % 10]) for n, text in texts])
    words = [f"status: {word}" for word in ("To Do", "In Progress", "Done")]
    add_branches(theirs, "backlog/tasks", words, live=50, over=0)
    command = [DIBS, "board", "--all-branches"]
    found = measure.compare([program, "board"], command, theirs, runs=5, reference_cwd=ours)
    note = f"{found.seconds:.2f} s / {found.reference_seconds:.2f} s"
    title = "Backlog.md's board / ours, 1,000 cards, 50 branches"
    yield measure.report(title, found.ratio, 10, note=note, at_least=True)


def figures(scratch):
    yield from many_branches(scratch)
    yield from against_backlog_md(scratch)


if __name__ == "__main__":
    measure.run(figures)
