"""Runs the simulated team on many seeds, or prints one seed's steps as a script for sh."""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from queue import SimpleQueue

from bench import measure
from bench.team import retitles
from bench.team.shell import Dibs
from bench.team.simulation import STEPS, all_steps, shrink, simulate

SEEDS = 200


def run_all(path, seeds, steps, jobs):
    """Each seed's run, in order. The work is done in other processes, so threads are enough."""
    idle = SimpleQueue()

    def run(seed):
        dibs = idle.get()
        try:
            return simulate(dibs, seed, steps)
        finally:
            idle.put(dibs)

    with ExitStack() as stack:
        for _ in range(jobs):
            idle.put(stack.enter_context(Dibs(path)))
        yield from stack.enter_context(ThreadPoolExecutor(jobs)).map(run, seeds)


def survey(path, seeds, steps, jobs):
    counts, failed, misses = Counter(), [], Counter()
    for seed, run in zip(seeds, run_all(path, seeds, steps, jobs), strict=True):
        counts += run.counts
        misses.update(miss.rule for miss in run.misses)
        for finding in run.findings:
            print(f"seed {seed} ({run.setup.name}), {finding}", flush=True)
        if run.fault:
            failed.append(run)
    if failed:
        print(f"\nThe steps of the first seed with a fault:\n{failed[0].told(failed[0].fault)}")
    print(f"\n{len(seeds)} seeds of {len(steps)} steps")
    for name, count in sorted(counts.items()):
        print(f"  {count:>6}  {name}")
    if failed or misses:
        print("For a seed's steps: python -m bench.team --replay SEED --shrink")
    needless = misses["no needless conflict"]
    return all(
        [
            measure.report("seeds with a fault", len(failed), 0, ""),
            measure.report("false errors of check", misses["no false error"], 0, ""),
            measure.report('needless conflicts with "keep" and the driver', needless, 0, ""),
        ]
    )


def replay(dibs, seed, steps, shrinks):
    run = simulate(dibs, seed, steps)
    finding = run.fault or next(iter(run.misses), None)
    if finding and shrinks:
        run = simulate(dibs, seed, shrink(dibs, seed, steps, finding))
        finding = run.finding(finding.rule)
    print(run.told(finding) if finding else run.script)
    return not finding


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.team", description=__doc__)
    parser.add_argument("--seeds", type=int, default=SEEDS, help="how many to run")
    parser.add_argument("--first", type=int, default=1, help="the seed to begin with")
    parser.add_argument("--steps", type=int, default=STEPS, help="for each seed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="seeds to run at once")
    parser.add_argument("--dibs", default=sys.executable, help="another dibs, or its Python")
    parser.add_argument("--replay", type=int, metavar="SEED", help="print its steps")
    parser.add_argument("--shrink", action="store_true", help="only those that a failure needs")
    args = parser.parse_args()
    with Dibs(args.dibs) as dibs:
        if args.replay is not None:
            return replay(dibs, args.replay, all_steps(args.steps), args.shrink)
        if args.seeds == SEEDS:
            retitles.report(dibs)
    seeds = range(args.first, args.first + args.seeds)
    return survey(args.dibs, seeds, all_steps(args.steps), args.jobs)


if __name__ == "__main__":
    sys.exit(not main())
