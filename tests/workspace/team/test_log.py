import pytest

import dibs
from tests.support import mcp
from tests.support.team import at, commit, filed, on_branch, signed, squash
from tests.support.terminal import on_terminal, without_colour
from tests.support.web import serving


def told(repo, *args, **options):
    return [(e.event, e.author) for e in reversed(dibs.open(repo).log(*args, **options).events)]


@pytest.fixture
def ticket(repo):
    return filed(repo, "Retry")[0]


def on_main(repo, work, day):
    result = work(dibs.open(repo))
    commit(repo, "Ada", at(day))
    return result


def test_what_is_done_again_after_a_squash_is_news(repo, ticket):
    for hour, command in enumerate(("close", "reopen", "close")):
        on_branch(repo, "fix", lambda w, c=command: getattr(w, c)(ticket), when=at(24, hour))
    squash(repo, "fix", when=at(25))
    on_main(repo, lambda w: w.reopen(ticket), 26)
    on_main(repo, lambda w: w.close(ticket), 27)
    assert told(repo, all_branches=True) == [
        *[("filed", "Ada"), ("closed", "Bo"), ("reopened", "Bo"), ("closed", "Bo")],
        *[("reopened", "Ada"), ("closed", "Ada")],
    ]


def test_a_branch_that_goes_on_after_its_squash_tells_each_event_once(repo, ticket):
    new = on_branch(repo, "fix", lambda w: w.add("New", kind="bug"), when=at(24))
    on_branch(repo, "fix", lambda w: w.edit(new.id, title="Newer"), when=at(24, 10))
    on_branch(repo, "fix", lambda w: w.comment(ticket, "One.", author="Cy"), when=at(24, 11))
    on_branch(repo, "fix", lambda w: w.edit(ticket, tags="a"), when=at(24, 12))
    on_branch(repo, "fix", lambda w: w.edit(ticket, priority="high"), when=at(24, 13))
    squash(repo, "fix", when=at(25))
    repo.git("tag", "v1")
    repo.git("switch", "--quiet", "fix")
    repo.git("merge", "--quiet", "main", env=signed("Bo", at(26)))
    on_branch(repo, "fix", lambda w: w.comment(ticket, "Two.", author="Cy"), when=at(27))
    assert told(repo, new.id) == [("filed", "Bo"), ("changed", "Bo")]
    assert [event for event, _ in told(repo, ticket)] == [
        *["filed", "commented", "changed", "changed", "commented"]
    ]
    assert told(repo, since="v1") == told(repo, since="2026-11-25") == [("commented", "Cy")]


def test_two_who_start_one_ticket_are_both_told_of_and_status_warns(repo, ticket):
    on_branch(repo, "a", lambda w: w.start(ticket), "Al", at(24))
    on_branch(repo, "b", lambda w: w.start(ticket, force=True), "Bo", at(25))
    dibs.open(repo).release(ticket)
    assert told(repo, all_branches=True)[1:] == [("started", "Al"), ("started", "Bo")]
    assert [problem.message for problem in dibs.open(repo).status().problems] == [
        f"{ticket} was started by Al on a and by Bo on b"
    ]


def test_a_clash_is_two_cards_and_a_new_id_is_followed(repo, ticket):
    clone = repo.clone("clone")
    winner = on_main(repo, lambda w: w.add("Dark mode", kind="feature"), 24)
    clone.git("switch", "--quiet", "--create", "sign-in")
    assert on_main(clone, lambda w: w.add("Sign in", kind="feature"), 25).id == winner.id
    clone.git("fetch", "--quiet")
    [renamed] = on_main(clone, lambda w: w.refresh(), 26).renamed
    clone.git("merge", "--quiet", "origin/main", env=signed("Ada", at(27)))
    assert [(e.event, e.id, e.title) for e in dibs.open(clone).log(since="2026-11-24")] == [
        ("changed", renamed.new, "Sign in"),
        ("filed", renamed.new, "Sign in"),
        ("filed", winner.id, "Dark mode"),
    ]


def test_a_deleted_ticket_keeps_its_log_and_bad_input_is_named(repo, ticket):
    on_main(repo, lambda w: w.delete(ticket), 24)
    assert told(repo, ticket.lower()) == [("filed", "Ada"), ("deleted", "Ada")]
    assert told(repo, ticket, since="today") == []
    assert told(repo, ticket, since="7d") == [("deleted", "Ada")]
    with pytest.raises(dibs.NotFoundError, match="there is no ticket T-0000001"):
        told(repo, "T-0000001")
    for bad in ("someday", "--all"):
        with pytest.raises(dibs.InvalidInputError, match="neither a day nor a branch"):
            told(repo, since=bad)


def test_release_notes_keep_titles_as_text_and_leave_out_what_was_not_completed(repo):
    shipped, dropped, reopened = filed(
        repo, "<b> in `a<b>` [x](y) *z*", "No", "Not yet", kind="bug"
    )
    on_main(
        repo, lambda w: [w.close(shipped, reopened), w.close(dropped, resolution="wont-fix")], 24
    )
    on_main(repo, lambda w: w.reopen(reopened), 25)
    assert dibs.open(repo).log().release_notes() == (
        f"## Bug fixes\n\n- \\<b> in `a<b>` \\[x\\](y) \\*z\\* ({shipped})\n"
    )


def test_every_interface_gives_the_same_answer(repo, ticket):
    on_branch(repo, "fix", lambda w: w.close(ticket))
    new = on_branch(repo, "fix", lambda w: w.add("New", kind="bug"))
    status, log = repo.json("status"), repo.json("log", "--all-branches")
    elsewhere = repo.json("show", new.id, "--all-branches")["elsewhere"]
    listed = [(card["id"], card["awaiting_merge"]) for card in repo.json("list", "--all-branches")]
    assert listed == [(new.id, False), (ticket, True)]
    assert list(log[0]) == ["event", "id", "title", "author", "time", "commit", "branch"]
    with mcp.in_process(repo) as agent:
        answer = agent.call("status")
        assert answer.pop("totals")["awaiting_merge"] == 1
        assert answer == status
        assert agent.call("log", all_branches=True, limit=2) == {"events": log[:2], "more": True}
        assert ticket in agent.call("log", all_branches=True, notes=True)["notes"]
        assert agent.call("ticket_show", id=new.id, all_branches=True)["elsewhere"] == elsewhere
        cards = agent.call("ticket_list", all_branches=True)["cards"]
        assert [(card["id"], card["awaiting_merge"]) for card in cards] == listed
    with serving(repo) as client:
        assert client.ok("GET", "/api/status") == status
        assert client.ok("GET", "/api/log?all_branches=true") == log
        task = f"/api/projects/tickets/tasks/{new.id}"
        assert client.ok("GET", f"{task}?all_branches=true")["elsewhere"] == elsewhere
        assert "branch fix" in client.ok("PATCH", task, {"title": "X"}, status=404)["detail"]
        for path in ("/api/tasks", "/api/projects/tickets/tasks"):
            tasks = client.ok("GET", f"{path}?all_branches=true")
            assert [(each["id"], each["awaiting_merge"]) for each in tasks] == listed
            assert [each["column"] for each in client.ok("GET", path)] == ["todo"]


def test_status_fits_the_screen_and_counts_what_it_leaves_out(repo):
    ids = filed(
        repo, *(f"A title too long for a narrow screen 日本語, number {n}" for n in range(40))
    )
    on_branch(repo, "team/a-branch-with-a-very-long-name", lambda w: w.start(*ids[:25]))
    lines = without_colour(on_terminal(repo, "status", LINES="20", COLUMNS="60")).splitlines()
    assert len(lines) == 18
    assert max(map(len, lines)) <= 60
    assert lines[0].startswith("In progress  10 of 25  dibs list")
    assert "Ready  5 of 15  dibs list --ready" in lines
