"""The last release, taken out of git's history, to run beside the code in this worktree."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

RELEASE = "2cc5b50f406f889f754f7511845120ee7a350f2a"
NAME = RELEASE[:7]
#: How many times the release's time and memory an everyday command may take.
MOST_TIME, MOST_MEMORY = 1.15, 1.25

_PROJECT = Path(__file__).parents[1]
_START = """\
import sys
sys.path.insert(0, {source!r})
from {module} import {function}
sys.exit({function}())
"""


def programs(scratch):
    """The words that start today's dibs, and the release.

    Both have the same Python, libraries and kind of folder, so only dibs's own code differs.
    """
    today, release = scratch / "today", scratch / "release"
    shutil.copytree(_PROJECT / "src", today / "src", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(_PROJECT / "pyproject.toml", today)
    archive = scratch / "release.zip"
    if subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=_PROJECT).returncode:
        raise SystemExit(f"This clone lacks {NAME}. If it is shallow, run: git fetch --unshallow")
    shutil.unpack_archive(archive, release)
    return _program(today), _program(release)


def _program(folder):
    """Starts where that version's installed command does."""
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    module, function = project["scripts"]["dibs"].split(":")
    start = _START.format(source=str(folder / "src"), module=module, function=function)
    (folder / "start.py").write_text(start)
    return [sys.executable, str(folder / "start.py")]
