import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import bench.team
from bench.team.shell import Dibs
from bench.team.simulation import all_steps, simulate

ROOT = Path(bench.team.__file__).parents[2]
STEPS = 40


@pytest.fixture(scope="module")
def dibs():
    with Dibs(sys.executable) as dibs:
        yield dibs


@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_every_merge_is_right_or_was_named(dibs, seed):
    """Notes, tickets, RFDs and all three; with the driver and without it."""
    run = simulate(dibs, seed, all_steps(STEPS))
    assert not run.findings, run.told(run.findings[0])
    assert run.counts["merges"] and run.counts["records judged"]


def test_a_seed_and_its_printed_steps_make_the_same_commits(dibs, tmp_path):
    first = simulate(dibs, 9, all_steps(20))
    # In another process, sets come in another order.
    again = [sys.executable, "-m", "bench.team", "--replay", "9", "--steps", "20"]
    env = {**dibs.env, "PYTHONHASHSEED": "random"}
    assert subprocess.check_output(again, cwd=ROOT, env=env, text=True) == f"{first.script}\n"
    script = f"{first.script}\nfor name in ada bo cy; do git -C ~/$name rev-parse HEAD; done"
    env = {"PATH": dibs.env["PATH"], "TMPDIR": str(tmp_path)}
    replayed = subprocess.run(["sh", "-c", script], env=env, capture_output=True, text=True)
    assert tuple(replayed.stdout.split()[-3:]) == first.heads


def test_the_oracle_catches_a_driver_that_drops_one_side(tmp_path):
    for name, line in {
        "dibs": "exit 0",
        "python": f'exec {shlex.quote(sys.executable)} "$@"',
    }.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / name).chmod(0o755)
    with Dibs(tmp_path / "dibs") as careless:
        assert simulate(careless, 7, all_steps(STEPS)).finding("a clean merge is a right merge")


def test_the_simulation_shares_no_code_with_dibs():
    probe = "import sys, bench.team.simulation; sys.exit('dibs' in sys.modules)"
    subprocess.run([sys.executable, "-c", probe], cwd=ROOT, check=True)
