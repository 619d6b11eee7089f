"""Runs the simulated team on many seeds, or prints one seed's steps as a script for sh."""

import argparse
import sys
from collections import Counter

from bench import measure
from bench.team import retitles
from bench.team.shell import Dibs
from bench.team.simulation import STEPS, Setup, all_steps, shrink, simulate

SEEDS = 200


def survey(dibs, seeds, steps):
    counts, failed, misses = Counter(), [], Counter()
    for seed in seeds:
        run = simulate(dibs, seed, steps)
        counts += run.counts
        misses.update(miss.rule for miss in run.misses)
        for finding in filter(None, (*run.misses, run.fault)):
            print(f"seed {seed} ({Setup.of(seed, dibs).name}), {_described(finding)}", flush=True)
        if run.fault:
            failed.append(seed)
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
    print(run.script)
    if finding:
        print("\n".join(f"# {line}" for line in _described(finding).splitlines()))
    return not finding


def _described(finding):
    return f'step {finding.step} breaks "{finding.rule}": {finding.detail}'


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.team", description=__doc__)
    parser.add_argument("--seeds", type=int, default=SEEDS, help="how many to run")
    parser.add_argument("--first", type=int, default=1, help="the seed to begin with")
    parser.add_argument("--steps", type=int, default=STEPS, help="for each seed")
    parser.add_argument("--dibs", default=sys.executable, help="another dibs, or its Python")
    parser.add_argument("--replay", type=int, metavar="SEED", help="print its steps")
    parser.add_argument("--shrink", action="store_true", help="only those that a failure needs")
    args = parser.parse_args()
    with Dibs(args.dibs) as dibs:
        if args.replay is not None:
            return replay(dibs, args.replay, all_steps(args.steps), args.shrink)
        if args.seeds == SEEDS:
            retitles.report(dibs)
        return survey(dibs, range(args.first, args.first + args.seeds), all_steps(args.steps))


if __name__ == "__main__":
    sys.exit(not main())
