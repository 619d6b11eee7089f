"""A write over REST among 10,000 tickets, against the same among 100."""

import time

from bench.measure import median_of, report_ratio, run
from bench.tickets import ticket_repository
from tests.support.web import Client, serving_process, task_url

MANY, FEW = 10_000, 100
RUNS = 41


def patch_seconds(client, url, tag):
    start = time.perf_counter()
    task = client.ok("PATCH", url, {"tags": [tag]})
    elapsed = time.perf_counter() - start
    if task["tags"] != [tag]:
        raise SystemExit(f"PATCH {url} did not set the tag")
    return elapsed


def figures(scratch):
    ids = [ticket_repository(scratch / str(size), size)[size // 2] for size in (MANY, FEW)]
    with (
        serving_process(scratch / str(MANY)) as (_, large),
        serving_process(scratch / str(FEW)) as (_, small),
        Client(large["url"]) as many,
        Client(small["url"]) as few,
    ):
        sides = [
            (client, task_url(client.ok("GET", "/api/projects")[0]["id"], card_id))
            for client, card_id in zip((many, few), ids, strict=True)
        ]
        pairs = [[patch_seconds(*side, f"tag-{n}") for side in sides] for n in range(RUNS + 1)]
    yield report_ratio(f"PATCH of one tag, {MANY:,} tickets / {FEW}", median_of(pairs[1:]), 3)


if __name__ == "__main__":
    run(figures)
