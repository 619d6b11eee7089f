"""The real Backlog.md, for comparisons and for the import's tests.

`python -m bench.backlog_md` installs it from npm, into BACKLOG_MD_DIR or the user's cache.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

VERSION = "1.52.0"
NOT_INSTALLED = "Backlog.md is not installed: python -m bench.backlog_md"

# Read on import, before a benchmark or a test moves HOME.
_USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
FOLDER = Path(os.environ.get("BACKLOG_MD_DIR") or _USER_CACHE / "dibs-bench" / f"backlog-{VERSION}")

_OFFLINE = (
    *("--check-branches", "false", "--include-remote", "false"),
    *("--auto-open-browser", "false", "--integration-mode", "none"),
)
_TASK = """\
---
id: TASK-{number}
title: {title}
status: {status}
assignee: []
created_date: '2026-12-01 09:15'
labels: []
dependencies: []
ordinal: {number}000
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
{body}
<!-- SECTION:DESCRIPTION:END -->
"""


def find():
    """The native program, which starts sooner than npm's wrapper; None if it isn't installed."""
    programs = sorted(FOLDER.glob("node_modules/backlog.md-*/backlog*"))
    return str(programs[0]) if programs else None


def install():
    if not find():
        npm = shutil.which("npm") or sys.exit("Backlog.md is installed with npm, which is missing")
        FOLDER.mkdir(parents=True, exist_ok=True)
        quietly = ("--ignore-scripts", "--no-audit", "--no-fund", "--loglevel", "error")
        command = [npm, "install", "--prefix", str(FOLDER), *quietly, f"backlog.md@{VERSION}"]
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    return find() or sys.exit("Backlog.md has no program for this system")


def run(project, *args):
    """What the program prints."""
    done = subprocess.run(
        [find() or sys.exit(NOT_INSTALLED), *args],
        cwd=project,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    if done.returncode:
        raise RuntimeError(f"backlog {' '.join(args)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def init(project, *options):
    """Start a backlog in a git repository, with remotes and other branches left alone."""
    run(project, "init", "Project", "--defaults", *_OFFLINE, *options)


def write_tasks(project, tasks):
    """Write TASK-1 onwards, from (title, body) or (title, body, status). Call `init` first."""
    folder = Path(project, "backlog", "tasks")
    folder.mkdir(parents=True, exist_ok=True)
    for number, (title, body, *status) in enumerate(tasks, 1):
        text = _TASK.format(
            number=number,
            title=json.dumps(title, ensure_ascii=False),
            status=status[0] if status else "To Do",
            body=body.strip("\n"),
        )
        slug = re.sub(r"\W+", "-", title)[:60].strip("-") or "untitled"
        (folder / f"task-{number} - {slug}.md").write_bytes(text.encode())


if __name__ == "__main__":
    print(install())
