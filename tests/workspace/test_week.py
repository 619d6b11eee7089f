"""Today is Tuesday 1 December 2026, in week 49."""

import os
import time
from datetime import datetime

import pytest

import dibs
from tests.support.terminal import on_terminal, without_colour
from tests.support.vaults import note

DATED = {
    "late": ("due_date: 2026-11-30", "planned_date: 2026-11-01"),
    "later-but-urgent": ("due_date: 2026-11-30", "priority: urgent"),
    "last-week": ("planned_date: 2026-W48",),
    "yesterday": ("planned_date: 2026-11-30",),
    "due-today": ("due_date: 2026-12-01", "planned_date: 2026-12-01"),
    "due-sunday": ("due_date: 2026-12-06",),
    "due-monday": ("due_date: 2026-12-07",),
    "today": ("planned_date: 2026-12-01", "tags: [home]"),
    "tomorrow": ("planned_date: 2026-12-02",),
    "this-week": ("planned_date: 2026-W49",),
    "next-week": ("planned_date: 2026-W50",),
    "this-month": ("planned_date: 2026-12",),
    "last-of-all": ("planned_date: 9999-W52",),
    "finished": ("due_date: 2026-11-01", "status: done"),
    "undated": ("status: todo",),
}


@pytest.fixture
def week(folder):
    for name, lines in DATED.items():
        folder.write(f"p/{name}.md", note(*lines))
    return dibs.open(folder, vault=".")


@pytest.fixture
def zone(monkeypatch):
    def set_zone(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield set_zone
    monkeypatch.undo()
    time.tzset()


def ids(cards):
    return " ".join(card.id for card in cards)


@pytest.mark.parametrize(
    ("span", "due", "planned"),
    [
        ("today", "due-today", "today this-week this-month"),
        ("tomorrow", "", "tomorrow this-week this-month"),
        ("week", "due-today due-sunday", "today tomorrow this-week this-month"),
        (
            "month",
            "due-today due-sunday due-monday",
            "today tomorrow this-week next-week this-month",
        ),
    ],
)
def test_each_open_card_is_in_the_first_list_that_fits(week, span, due, planned):
    assert {name: ids(cards) for name, cards in week.agenda(span).lists().items()} == {
        "overdue": "later-but-urgent late",
        "slipped": "last-week yesterday",
        "due": due,
        "planned": planned,
    }


def test_an_agenda_is_filtered_and_names_what_it_could_not_read(week, folder):
    folder.write("p/broken.md", note("due_date: [2026"))
    agenda = week.agenda(tags="home")
    assert (ids(agenda.overdue), ids(agenda.planned)) == ("", "today")
    assert [problem.path for problem in agenda.problems] == ["p/broken.md"]
    with pytest.raises(dibs.InvalidInputError, match="no agenda for 'year'"):
        week.agenda("year")


@pytest.mark.parametrize(("name", "due"), [("AHEAD-14", "due-sunday"), ("BEHIND+12", "")])
def test_today_is_the_users_own(week, zone, monkeypatch, name, due):
    monkeypatch.setenv("DIBS_NOW", "2026-12-05T13:00:00Z")
    zone(name)
    assert ids(week.agenda().due) == due


def test_a_task_planned_for_later_is_not_ready(week):
    waiting = {card.id for card in week.list(open=True)} - {c.id for c in week.list(ready=True)}
    assert waiting == {"tomorrow", "next-week", "last-of-all"}


def test_the_agenda_covers_tickets_and_every_project_that_is_not_archived(repo):
    repo.write("dibs.toml", '[vault]\ndir = "v"\n')
    for project in ("home", "old"):
        repo.write(f"v/{project}/{project}.md", note("due_date: 2026-12-01"))
    repo.write("v/old/index.md", note("archived: true"))
    (repo.path / "docs/ticket").mkdir(parents=True)
    workspace = dibs.open(repo)
    ticket = workspace.add("Ship", plan="today")
    assert repo.dibs("agenda").stdout.splitlines() == [
        "due\thome\ttodo\t-\thome\tdue:2026-12-01 [home]",
        f"planned\t{ticket.id}\ttodo\tchore\tShip\tplanned:2026-12-01 [tickets]",
    ]
    found = repo.json("agenda", "week")
    assert list(found) == ["overdue", "slipped", "due", "planned"]
    assert found["planned"][0]["planned_date"] == "2026-12-01"
    assert ids(workspace.project("old").agenda().due) == "old"


def test_a_ticket_is_planned_in_words_and_waits_for_its_week(repo):
    workspace = dibs.open(repo)
    ticket = workspace.add("Ship", plan="next week")
    assert "- **Planned date**: 2026-W50\n" in repo.read(ticket.path)
    assert workspace.next().card is None
    workspace.edit(ticket.id, plan="")
    assert workspace.next().card.id == ticket.id
    with pytest.raises(dibs.InvalidInputError):
        workspace.edit(ticket.id, plan="soon")


def test_quick_add_goes_to_the_default_project_and_says_what_it_understood(repo):
    repo.write("dibs.toml", '[vault]\ndir = "v"\ndefault_project = "inbox"\nnew_ids = "slug"\n')
    repo.write("v/work/a.md", "# A\n")
    (repo.path / "docs/ticket").mkdir(parents=True)
    assert repo.dibs("add", "--quick", "Pay rent #home p2 tomorrow !friday").stdout == (
        "pay-rent inbox/pay-rent.md\n  Title: Pay rent\n  Tags: home\n  Priority: high\n"
        "  Planned: 2026-12-02\n  Due: 2026-12-04\n"
    )
    assert dibs.open(repo).add("Plain p1").project == "tickets"
    assert dibs.open(repo, vault="v").add("Plain").project == "inbox"
    assert dibs.open(repo, project="work").add("Call p1", quick=True).project == "work"
    assert dibs.open(repo, vault="v/work").add("Call p1", quick=True).project == "_root"


def test_what_is_given_by_name_counts_before_a_quick_title(folder):
    workspace = dibs.open(folder)
    card = workspace.add("Call #a p4 friday", quick=True, priority="urgent", tags="b")
    assert (card.title, card.priority, card.tags) == ("Call", "urgent", ("a", "b"))
    assert card.details["planned_date"] == "2026-12-04"
    with pytest.raises(dibs.InvalidInputError, match="leaves no title"):
        workspace.add("#a today", quick=True)


def touched(file, day):
    os.utime(file, (datetime.fromisoformat(day).timestamp(),) * 2)


def test_a_closing_is_dated_by_the_note_or_else_by_its_file(folder, zone):
    zone("AHEAD-14")
    for name, line, modified in (
        ("completed", "completedDate: 2026-11-30", "2026-01-01"),
        ("old", "completedDate: 2026-11-29\ndateModified: 2026-12-01T08:00:00Z", "2026-12-01"),
        ("updated", "updated_at: 2026-11-29T10:00:00Z", "2026-01-01"),
        ("stale", "updated_at: 2026-11-29T09:59:00Z", "2026-12-01"),
        ("touched", "completedDate: recently", "2026-11-30"),
        ("untouched", "", "2026-11-29"),
    ):
        touched(folder.write(f"p/{name}.md", note("status: done", line)), modified)
    folder.write("p/open.md", note("completedDate: 2026-12-01"))
    for day in ("2026-11-30", "monday", "-1d", "1d"):
        found = dibs.open(folder, vault=".").list(closed_since=day)
        assert ids(found) == "completed touched updated"


@pytest.mark.parametrize("place", [{}, {"vault": "."}], ids=["tickets", "vault"])
def test_git_dates_a_closing_that_the_file_does_not(repo, monkeypatch, place):
    def commit(day):
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            monkeypatch.setenv(name, f"{day}T00:30:00Z")
        repo.commit("Work")

    workspace = dibs.open(repo, **place)
    old, edited, retitled, recent, uncommitted, _ = (workspace.add(t).id for t in "ABCDEF")
    workspace.close(old, edited, retitled)
    commit("2026-11-01")
    workspace.close(recent)
    workspace.edit(edited, title="Edited")
    commit("2026-11-30")
    workspace.edit(retitled, title="Retitled")
    workspace.close(uncommitted)
    for file in repo.path.rglob("*.md"):
        touched(file, "2026-12-01")
    assert {c.id for c in workspace.list(closed_since="2026-11-30")} == {recent, uncommitted}
    assert ids(workspace.list(closed_since="today")) == uncommitted
    assert len(workspace.list(closed_since="1900-01-01")) == 5


def test_a_shallow_clone_does_not_pass_old_closings_off_as_new(repo):
    workspace = dibs.open(repo)
    workspace.close(workspace.add("Old").id)
    repo.commit()
    repo.commit("Later")
    repo.git("clone", "--quiet", "--depth=1", repo.path.as_uri(), "../shallow")
    found = dibs.open(repo.path.parent / "shallow").list(closed_since="2000-01-01")
    assert (found.cards, [problem.code for problem in found.problems]) == ([], ["shallow-clone"])


def test_on_a_terminal_each_list_has_a_heading(week, folder):
    lines = without_colour(on_terminal(folder, "agenda", "--vault", ".")).splitlines()
    assert [line for line in lines if line.istitle()] == ["Overdue", "Slipped", "Due", "Planned"]
    empty = on_terminal(folder, "agenda", "--vault", ".", "--tag", "none")
    assert without_colour(empty).strip() == "Nothing is due or planned today."
