"""Imported tickets whose files were then edited by hand."""

import pytest

import dibs
from dibs import import_backlog, import_github


@pytest.fixture
def ticket(workspace, remote):
    remote.add_issue("Theirs", body="Their report", comments=["Me too", "And me"])
    return import_github(workspace, [1]).tickets[0]


def edit(repo, ticket, old, new):
    repo.write(ticket.path, repo.read(ticket.path).replace(old, new))


@pytest.mark.parametrize("old", ["Theirs", "Their report", "Me too", "And me"])
def test_a_second_import_warns_of_a_hand_edit_and_keeps_it(repo, workspace, ticket, old):
    edit(repo, ticket, old, "Mine")
    repo.commit()
    (problem,) = import_github(workspace, [1]).problems
    assert (problem.code, problem.severity) == ("replaced-edit", "warning")
    assert f"kept as {ticket.id}#1" in problem.message
    card = workspace.show(ticket.id)
    kept, *thread = (comment.body for comment in card.comments)
    assert (card.title, card.body, thread) == ("Theirs", "Their report", ["Me too", "And me"])
    assert "Mine" in kept
    again = import_github(workspace, [1])
    assert (again.tickets[0].action, again.problems) == ("unchanged", ())


def test_each_hand_edit_is_kept(repo, workspace, ticket):
    for mine in ("First thought", "Second thought"):
        edit(repo, ticket, "Their report", mine)
        assert "warning" in repo.dibs("import", "github", "1").stderr
    assert "First thought" in repo.read(ticket.path) and "Second thought" in repo.read(ticket.path)


def test_a_change_on_github_is_no_hand_edit(repo, workspace, remote, ticket):
    edit(repo, ticket, "Their report", "Their\nreport  ")
    remote.threads[1][0]["body"] = "Me three"
    assert import_github(workspace, [1]).problems == ()
    assert [c.body for c in workspace.show(ticket.id).comments] == ["Me three", "And me"]


@pytest.mark.parametrize("committed", [True, False])
def test_a_clone_that_never_saw_the_issue_says_where_the_text_is(repo, ticket, committed):
    repo.commit()
    clone = repo.clone("clone")
    edit(clone, ticket, "Their report", "Mine")
    if committed:
        clone.commit()
    (problem,) = import_github(dibs.open(clone), [1], repo="acme/app").problems
    assert ("Mine" in clone.read(ticket.path)) != committed
    assert not committed or "Mine" in clone.git(*problem.message.split()[-2:])


def test_a_second_import_from_backlog_md_leaves_a_hand_edit_in_place(repo, workspace):
    repo.write("backlog/tasks/task-1 - A.md", "---\nid: TASK-1\ntitle: A\n---\nTheir report\n")
    ticket = import_backlog(workspace, "backlog").tickets[0]
    edit(repo, ticket, "Their report", "Mine")
    assert import_backlog(workspace, "backlog").tickets[0].action == "unchanged"
    assert workspace.show(ticket.id).body == "Mine"
