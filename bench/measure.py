"""Times whole processes against each other."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

DIBS = str(Path(sys.executable).with_name("dibs"))
IMPORT_CLICK = [sys.executable, "-c", "import click"]

_READ_EVERY_FILE = """
import click, os, sys
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        with open(os.path.join(folder, name), "rb") as file:
            file.read()
"""
# A child's peak memory starts at its parent's, so a small process in between reports it.
_PEAK_MEMORY = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(os.wait4(child.pid, 0)[2].ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


class Comparison(NamedTuple):
    seconds: float
    reference_seconds: float
    ratio: float


def read_floor(folder):
    """A Python process that imports click and reads every file below `folder` once."""
    return [sys.executable, "-c", _READ_EVERY_FILE, str(folder)]


def seconds(command, cwd):
    start = time.perf_counter()
    done = subprocess.run(
        command,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    elapsed = time.perf_counter() - start
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr.decode()}")
    return elapsed


def compare(command, reference, cwd, runs=15, reference_cwd=None):
    """The median ratio of alternating runs, after one of each to warm the file cache.

    `command` is a list of words, or a function that returns one for each run.
    """
    pairs = [
        (
            seconds(command() if callable(command) else command, cwd),
            seconds(reference, reference_cwd or cwd),
        )
        for _ in range(runs + 1)
    ][1:]
    return Comparison(
        statistics.median(mine for mine, _ in pairs),
        statistics.median(theirs for _, theirs in pairs),
        statistics.median(mine / theirs for mine, theirs in pairs),
    )


def peak_mib(command, cwd):
    helper = [sys.executable, "-S", "-c", _PEAK_MEMORY, *command]
    return float(subprocess.check_output(helper, cwd=cwd, stdin=subprocess.DEVNULL))


def report(name, value, target, unit="x", note="", at_least=False):
    """Print one figure beside its target, and say whether it is met."""
    met = value >= target if at_least else value <= target
    goal = f"{'at least' if at_least else 'at most'} {target}{unit}"
    print(
        f"{name:<52}{value:>8.2f}{unit:<5}{goal:<19}{'ok' if met else 'MISSED':<8}{note}",
        flush=True,
    )
    return met


def report_ratio(name, comparison, target):
    note = f"{comparison.seconds * 1000:.0f} ms / {comparison.reference_seconds * 1000:.0f} ms"
    return report(name, comparison.ratio, target, note=note)


def seal(folder):
    """Keep the machine's git settings and dibs's state out of the measurement."""
    home = Path(folder, "home")
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Ada\nemail = ada@example.org\n"
        "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
    )
    for name in [name for name in os.environ if name.startswith(("DIBS_", "GIT_", "XDG_"))]:
        del os.environ[name]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.update(HOME=str(home), GIT_CONFIG_NOSYSTEM="1")
    os.environ["PATH"] = f"{Path(DIBS).parent}{os.pathsep}{os.environ['PATH']}"


def git(cwd, *args, stdin=b""):
    done = subprocess.run(["git", *args], cwd=cwd, input=stdin, capture_output=True, check=True)
    return done.stdout.decode().strip()
