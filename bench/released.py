"""The last release, taken out of git's history, to run beside the code in this worktree."""

import shutil
import subprocess
import sys
from pathlib import Path

RELEASE = "2cc5b50f406f889f754f7511845120ee7a350f2a"
NAME = RELEASE[:7]
#: How many times the release's time and memory an everyday command may take.
MOST_TIME, MOST_MEMORY = 1.15, 1.25

_PROJECT = Path(__file__).parents[1]
_START = """\
import sys
sys.path.insert(0, {source!r})
from dibs.cli.main import main
sys.exit(main())
"""


def programs(scratch):
    """The words that start today's dibs, and the release.

    Both have the same Python, libraries and kind of folder, so only dibs's own code differs.
    """
    today, release = scratch / "today", scratch / "release"
    shutil.copytree(_PROJECT / "src", today / "src", ignore=shutil.ignore_patterns("__pycache__"))
    archive = scratch / "release.zip"
    if subprocess.run(["git", "archive", "-o", archive, RELEASE, "src"], cwd=_PROJECT).returncode:
        raise SystemExit(f"This clone lacks {NAME}. If it is shallow, run: git fetch --unshallow")
    shutil.unpack_archive(archive, release)
    return _program(today), _program(release)


def _program(folder):
    (folder / "start.py").write_text(_START.format(source=str(folder / "src")))
    return [sys.executable, str(folder / "start.py")]
