"""Runs `dibs next --claim` in each clone that is named, all at once.

Each racer is a process of its own, but forked, so that dibs is loaded only once. The clocks of
every second one are an hour ahead. The answers are in `answer.json`, and the process ids in
`pid`, both in the clone's git directory. This prints how each racer ended.
"""

import os
import sys
from pathlib import Path

import dibs.cli.claims
import dibs.workspace.team.next  # noqa: F401
from dibs.cli.main import main


def start(clone, hour):
    if pid := os.fork():
        return pid
    os.chdir(clone)
    os.environ["DIBS_NOW"] = f"2026-12-01T{hour:02}:15:00Z"
    Path(".git/pid").write_text(str(os.getpid()))
    os.dup2(os.open(".git/answer.json", os.O_WRONLY | os.O_CREAT), 1)
    sys.argv[1:] = ["next", "--claim", "--json"]
    sys.exit(main())


racers = [start(clone, 9 + n % 2) for n, clone in enumerate(sys.argv[1:])]
print(*(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) for pid in racers))
