"""Times whole processes against each other, and reports the figures."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

DIBS = str(Path(sys.executable).with_name("dibs"))
IMPORT_CLICK = [sys.executable, "-c", "import click"]

_READ_EVERY_FILE = """
import click, os, sys
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        file = os.open(f"{folder}/{name}", os.O_RDONLY)
        while len(os.read(file, 65536)) == 65536:
            pass
        os.close(file)
"""
# A child's peak memory starts at its parent's, so a small process in between reports it.
_PEAK_MEMORY = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Comparison(NamedTuple):
    seconds: float
    reference_seconds: float
    ratio: float


def run(figures):
    """Run a benchmark in a sealed scratch folder. `figures` yields whether each limit is met."""
    with TemporaryDirectory() as scratch:
        seal(scratch)
        met = list(figures(Path(scratch)))
    sys.exit(not all(met))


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

    Each command is a list of words, or a function that returns one for each run.
    """
    sides = (command, cwd), (reference, reference_cwd or cwd)
    pairs = [
        [seconds(words() if callable(words) else words, folder) for words, folder in sides]
        for _ in range(runs + 1)
    ]
    return median_of(pairs[1:])


def median_of(pairs):
    mine, theirs = zip(*pairs, strict=True)
    ratio = statistics.median(a / b for a, b in pairs)
    return Comparison(statistics.median(mine), statistics.median(theirs), ratio)


def peak_mib(command, cwd):
    helper = [sys.executable, "-S", "-c", _PEAK_MEMORY, *command]
    return float(subprocess.check_output(helper, cwd=cwd, stdin=subprocess.DEVNULL))


def report(name, value, target, unit="x", note="", at_least=False):
    """Print one figure beside its target, and say whether it is met."""
    met = value >= target if at_least else value <= target
    goal = f"{'at least' if at_least else 'at most'} {target}{unit}"
    _print_row(name, value, unit, goal, "ok" if met else "MISSED", note)
    return met


def report_ratio(name, comparison, target):
    return report(name, comparison.ratio, target, note=_times(comparison))


def report_aim(name, comparison, aim):
    """Print a ratio that fails nothing: it moves too much between machines to be a limit."""
    verdict = "ok" if comparison.ratio <= aim else "over"
    _print_row(name, comparison.ratio, "x", f"aim {aim}x", verdict, _times(comparison))


def _times(comparison):
    return f"{comparison.seconds * 1000:.1f} ms / {comparison.reference_seconds * 1000:.1f} ms"


def _print_row(name, value, unit, goal, verdict, note):
    print(f"{name:<52}{value:>8.2f}{unit:<5}{goal:<19}{verdict:<8}{note}", flush=True)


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
