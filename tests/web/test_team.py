import re

import pytest

import dibs
from tests.support.team import on_branch
from tests.support.tickets import put_ticket
from tests.support.web import eventually, serving, task_url

ALPHA, GAMMA = "T-0000001", "T-0000003"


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


def faces(api, project="tickets"):
    return {face["title"]: face for face in api.ok("GET", f"/ui/{project}")["cards"]}


def test_a_ticket_that_a_branch_has_started_counts_as_held_without_a_claim(work, api):
    clone = work.clone("clone")
    on_branch(clone, "agent", lambda there: there.start(ALPHA))
    work.git("fetch", "--quiet", clone.path, "agent:refs/remotes/origin/agent")
    [held] = api.ok("GET", f"/ui/tickets/held?id={ALPHA}")
    assert (held["who"], held["where"]) == ("Bo", "origin/agent")
    assert faces(api)["Alpha"]["away"] == "todo"


def test_each_card_of_a_clash_has_its_own_page(work, api):
    on_branch(work, "other", lambda _: put_ticket(work, "0000009", "Theirs", "Their text."))
    put_ticket(work, "0000009", "Ours", "Our words.")
    work.commit()
    shown = faces(api)
    assert "href" not in shown["Ours"]
    assert "Their text." in api.get(shown["Theirs"]["href"]).text
    assert "Our words." in api.get("/ticket/T-0000009").text
    assert api.get("/ticket/T-0000008").status_code == 404


def test_tasks_of_other_branches_open_even_in_a_project_that_is_not_here(work, api):
    def add(_):
        work.write("notes/Home/bread.md", "Rye.\n")
        work.write("notes/Garden/roses.md", "Prune them.\n")

    on_branch(work, "plans", add)
    assert faces(api, "Home")["bread"]["fixed"]
    assert "Rye." in api.get("/task/Home/bread").text
    assert "Prune them." in api.get("/task/Garden/roses").text
    assert api.get("/task/Nowhere/roses").status_code == 404


def test_a_deletion_and_a_conflict_on_a_branch_are_told(work, api):
    on_branch(work, "tidy", lambda there: (there.delete(ALPHA), there.edit(GAMMA, title="Theirs")))
    path = dibs.open(work).edit(GAMMA, title="Ours").path
    work.commit()
    assert [line["change"] for line in faces(api)["Alpha"]["elsewhere"]] == ["deleted"]
    told = api.get(f"/ui/tickets/{GAMMA}/elsewhere", params={"path": path}).text
    assert "Conflicts" in told
    assert "<ins>Theirs</ins>" in told


def test_the_board_and_overview_need_neither_git_nor_a_commit(folder):
    put_ticket(folder, "0000001", "Alpha")
    for _ in range(2):
        with serving(folder) as api:
            assert list(faces(api)) == ["Alpha"]
            page = api.get("/overview")
            assert (page.status_code, "Alpha" in page.text) == (200, True)
        folder.run("git", "init", "--quiet")


def test_git_is_not_asked_again_until_something_changes(work, api, tmp_path, monkeypatch):
    side = work.worktree("side")
    dibs.open(side).start(ALPHA)
    trace = tmp_path / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))

    def asks_git():
        trace.write_text("")
        assert faces(api)["Alpha"]["column"] == "in-progress"
        return bool(trace.read_text())

    assert asks_git()
    eventually(lambda: not asks_git())
    dibs.open(side).edit(GAMMA, title="Walrus")
    assert "Walrus" in faces(api)


def test_the_static_site_has_no_claims_and_no_other_branches(work):
    side = dibs.open(work.worktree("sidetrack"))
    side.start(ALPHA)
    side.add("Unpublished")
    work.dibs("site", "_site")
    pages = "".join(file.read_text() for file in (work.path / "_site").rglob("*.html"))
    assert "Alpha" in pages
    assert not re.search("sidetrack|Unpublished|Awaiting merge|/overview", pages)
