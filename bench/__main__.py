"""Runs every benchmark, or those that are named. Fails if a limit is missed."""

import subprocess
import sys
from pkgutil import iter_modules

import bench

#: Every other module here is a benchmark.
HELPERS = {"__main__", "backlog_md", "generate", "jotter", "jotter_interop", "measure", "released"}
BENCHMARKS = [module.name for module in iter_modules(bench.__path__) if module.name not in HELPERS]

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"No benchmark is called {min(unknown)}. There are: {', '.join(BENCHMARKS)}")
missed = []
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n== {name}", flush=True)
    # A process each, since each seals its own environment.
    if subprocess.run([sys.executable, "-m", f"bench.{name}"]).returncode:
        missed.append(name)
sys.exit(f"\nMissed a limit, or failed: {', '.join(missed)}" if missed else 0)
