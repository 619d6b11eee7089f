"""A short tour of dibs, with real git, in a temporary folder. `make demo` runs it."""

import os
import shlex
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import dibs

FILED_AT_ONCE = {
    "export": ["bug", "Export stalls on an empty sheet", "--tag", "export"],
    "search": ["feature", "Search inside attachments", "--tag", "search"],
    "docs": ["chore", "Rewrite the quick start"],
}


def heading(text):
    click.secho(f"\n{text}", bold=True)


def announce(folder, command):
    click.secho(f"{folder.name}$ {shlex.join(command)}", dim=True)


def show(folder, *command, code=0):
    announce(folder, command)
    if subprocess.run(command, cwd=folder).returncode != code:
        sys.exit("The tour stops here: that command did not end as it should.")


def git(folder, *args):
    subprocess.run(["git", *args], cwd=folder, check=True, capture_output=True)


def commit(folder, message):
    git(folder, "add", "--all")
    git(folder, "commit", "--message", message)


def id_of(folder, word):
    return dibs.open(folder).search(word)[0].id


def file_in_parallel(main):
    heading("1. Three worktrees file tickets at the same moment, and merge without a conflict.")
    running = []
    for name in FILED_AT_ONCE:
        git(main, "worktree", "add", "--quiet", "-b", name, f"../{name}")
    for name, words in FILED_AT_ONCE.items():
        announce(main.with_name(name), command := ["dibs", "add", *words])
        running.append(subprocess.Popen(command, cwd=main.with_name(name), stdout=subprocess.PIPE))
    for name, process in zip(FILED_AT_ONCE, running, strict=True):
        click.echo(process.communicate()[0].decode(), nl=False)
        commit(main.with_name(name), "File a ticket")
    show(main, "git", "merge", "--quiet", "--no-edit", *FILED_AT_ONCE)
    for name in FILED_AT_ONCE:
        git(main.with_name(name), "merge", "main")


def comment_on_two_branches(main):
    heading("2. Two branches comment on one ticket, and both comments survive the merge.")
    export, docs, ticket = main.with_name("export"), main.with_name("docs"), id_of(main, "export")
    show(export, "dibs", "close", ticket)
    show(export, "dibs", "comment", ticket, "Fixed: with no rows, no end marker was written.")
    show(docs, "dibs", "comment", ticket, "The manual promises this works.", "--author", "docs")
    for worktree in (export, docs):
        commit(worktree, "Comment")
        show(main, "git", "merge", "--quiet", "--no-edit", worktree.name)
    show(main, "dibs", ticket)


def repair_a_clash(main):
    heading("3. Two clones, with their clocks held still, give one id to two tickets.")
    laptop = main.with_name("laptop")
    git(main, "clone", "--quiet", ".", laptop)
    show(main, "dibs", "add", "feature", "Retry failed uploads")
    commit(main, "File a ticket")
    show(laptop, "dibs", "add", "feature", "Dark mode")
    show(laptop, "dibs", "add", "Pick the dark colours", "--blocked-by", id_of(laptop, "dark"))
    commit(laptop, "File two tickets")

    heading("4. check finds the clash before the merge, and refresh repairs it, citations and all.")
    git(laptop, "fetch", "--quiet")
    show(laptop, "dibs", "check", code=1)
    show(laptop, "dibs", "refresh")
    commit(laptop, "Give a ticket a new id")
    show(main, "git", "pull", "--quiet", "--no-rebase", "--no-edit", "../laptop")
    show(main, "dibs", "check")
    show(main, "dibs", "list", "--where", f"blocked_by={id_of(main, 'mode')}")


def stand_up(main):
    heading("5. Work goes on in two worktrees and a clone, and status sees all of it from main.")
    search, docs, laptop = map(main.with_name, ("search", "docs", "laptop"))
    git(docs, "merge", "main")
    show(search, "dibs", "start", id_of(main, "attachments"))
    show(docs, "dibs", "close", id_of(main, "quick"))
    show(docs, "dibs", "add", "bug", "The install command is out of date")
    commit(docs, "Rewrite the quick start")
    git(laptop, "switch", "--quiet", "--create", "dark-mode")
    show(laptop, "dibs", "start", id_of(laptop, "mode"))
    commit(laptop, "Start on dark mode")
    git(main, "remote", "add", "laptop", "../laptop")
    show(main, "dibs", "status", "--fetch")
    show(main, "dibs", "board", "--all-branches")

    heading("6. After a squash, the log tells each event once, and writes the release notes.")
    git(main, "merge", "--quiet", "--squash", "docs")
    commit(main, "Rewrite the quick start")
    show(main, "dibs", "log", "--all-branches", "--limit", "6")
    show(main, "dibs", "log", "--format", "markdown")


def tour(root):
    for name in [name for name in os.environ if name.startswith(("DIBS_", "GIT_"))]:
        del os.environ[name]
    (root / "gitconfig").write_text("[user]\nname = demo\nemail = demo@example.org\n")
    os.environ.update(
        GIT_CONFIG_GLOBAL=str(root / "gitconfig"),
        GIT_CONFIG_NOSYSTEM="1",
        DIBS_NOW=datetime.now(UTC).isoformat(),
        PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    )
    main = root / "main"
    git(root, "init", "--quiet", "--initial-branch", "main", main)
    dibs.open(main).init()
    commit(main, "Start")
    file_in_parallel(main)
    comment_on_two_branches(main)
    repair_a_clash(main)
    stand_up(main)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        tour(Path(scratch).resolve())
