"""Filing 1,000 tickets in one batch, beside filing one: python -m bench.batch"""

import json

from bench.generate import write_tickets
from bench.measure import DIBS, compare, git, report_ratio, run

TICKETS, LINES = 10_000, 1000


def figures(scratch):
    root = scratch / "tickets"
    write_tickets(root / "docs/ticket", TICKETS)
    git(root, "init", "--quiet")
    lines = [{"title": f"Step {n}", "ref": f"step-{n}", "tag": ["plan"]} for n in range(LINES)]
    for n, line in enumerate(lines[1:-1], 1):
        line |= {"parent": "step-0", "blocked_by": [f"step-{n + 1}"], "assignee": ["me"]}
    plan = scratch / "plan.jsonl"
    plan.write_text("\n".join(map(json.dumps, lines)))
    timing = compare([DIBS, "add", "--batch", plan], [DIBS, "add", "One"], root, runs=3)
    yield report_ratio(f"a batch of {LINES:,} in a chain / one add", timing, 30)


if __name__ == "__main__":
    run(figures)
