"""Runs every benchmark, or those that are named. Fails if a target is missed."""

import subprocess
import sys

BENCHMARKS = ("tickets", "parallel", "vault", "rfds", "mcp", "web", "peers", "growth", "team")

missed = []
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n== {name}", flush=True)
    # A process each, since each seals its own environment.
    if subprocess.run([sys.executable, "-m", f"bench.{name}"]).returncode:
        missed.append(name)
sys.exit(f"\nMissed a target, or failed: {', '.join(missed)}" if missed else 0)
