import pytest

import dibs
from tests.support.web import task_url

ALPHA = "T-0000001"


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ((), {"bucket": "in-progress"}),
        (("move",), {"bucket": "in-progress"}),
        (("move",), {"after": "T-0000004"}),
        (("move",), {"bucket": "in-progress", "position": 1}),
    ],
)
def test_only_force_starts_a_ticket_that_another_holds(work, api, route, body):
    dibs.open(work.worktree("side")).start(ALPHA)
    url, before = task_url("tickets", ALPHA, *route), work.snapshot()
    [held] = api.ok("GET", f"/ui/tickets/held?id={ALPHA}&id=T-0000002")
    assert (held["id"], held["where"]) == (ALPHA, "side")
    api.ok("PATCH", url, body, 409)
    assert work.snapshot() == before
    task = api.ok("PATCH", f"{url}?force=true", body)
    assert (task["bucket"], task["claimed_by"]["branch"]) == ("in-progress", "main")
