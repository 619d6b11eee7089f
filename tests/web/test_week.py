"""Today is Tuesday 1 December 2026."""

import pytest

from tests.support.vaults import note

BINS = "/api/projects/Home/tasks/bins"


@pytest.fixture
def bins(work):
    rule = "repeat: {every: 1, unit: week, from: due}"
    work.write("notes/Home/bins.md", note(rule, "due_date: 2026-12-01", "position: 5"))


def ids(agenda):
    return {name: [task["id"] for task in tasks] for name, tasks in agenda.items()}


def test_the_agenda_is_that_of_the_command(work, api):
    api.patch("/api/projects/tickets/tasks/T-0000001", json={"planned_date": "tomorrow"})
    expected = {"overdue": ["rent"], "slipped": [], "due": ["milk"], "planned": ["T-0000001"]}
    assert ids(api.get("/api/agenda?span=week").json()) == expected
    assert ids(work.json("agenda", "week")) == expected
    only_food = ids(api.get("/api/agenda?span=week&tag=food").json())
    assert only_food == {**expected, "overdue": [], "planned": []}
    assert api.get("/api/agenda?span=year").status_code == 400


def test_a_quick_add_can_be_seen_before_it_is_made(work, api):
    text, before = "Pay rent #home p2 tomorrow !friday", work.snapshot()
    seen = api.get("/api/quick", params={"text": text}).json()
    assert (seen["title"], seen["due_date"], work.snapshot()) == ("Pay rent", "2026-12-04", before)
    made = api.post("/api/quick", json={"text": text, "project": "Shop"})
    assert (made.status_code, made.json()["project"]) == (201, "Shop")
    assert {key: made.json()[key] for key in seen} == seen
    assert api.post("/api/quick", json={"text": text, "project": "Shpo"}).status_code == 404


@pytest.mark.parametrize("path", [BINS, BINS + "/move"])
def test_a_repeating_task_moves_on_and_keeps_its_place(bins, api, path):
    task = api.patch(path, json={"bucket": "done", "position": 77}).json()
    assert (task["bucket"], task["position"], task["next_date"]) == ("todo", 5, "2026-12-08")


def test_a_rule_is_set_in_words_and_a_series_is_ended(bins, api):
    task = api.patch(BINS, json={"repeat": "every friday"}).json()
    assert (task["repeat"], task["recurrence"]) == (None, "FREQ=WEEKLY;BYDAY=FR")
    task = api.patch(BINS, json={"bucket": "done", "end_series": True}).json()
    assert (task["stage"], "next_date" in task) == ("closed", False)


def test_tasks_are_filtered_by_when_they_were_closed(work, api):
    for name, day in (("new", "2026-11-30"), ("old", "2026-11-29")):
        work.write(f"notes/Shop/{name}.md", note("status: done", f"completedDate: {day}"))
    found = api.get("/api/projects/Shop/tasks?closed_since=monday").json()
    assert [task["id"] for task in found] == ["new"]
