import pytest

from dibs import InvalidInputError
from dibs.importers.github import import_github
from dibs.importers.kinds import kind_from

FIRST_IMPORT = """\
# Export stalls

- **Status**: Todo
- **Kind**: Bug
- **Authors**: gh:octo
- **Date**: 2026-03-04
- **GitHub**: #1
- **Label**: bug
- **Label**: good, first issue

On an empty sheet.
Always.

## Comments

-----

- **From**: gh:hubot
- **Date**: 2026-03-04T23:30:00Z

Same here.
"""


def stamps(repo):
    files = (repo.path / "docs" / "ticket").iterdir()
    return {file.name: (file.stat().st_mtime_ns, file.stat().st_ino) for file in files}


def test_an_issue_becomes_a_ticket_with_its_thread(repo, remote):
    remote.add_issue(
        "Export stalls",
        body="On an empty sheet.\r\nAlways.\r\n",
        labels=["bug", "good, first issue"],
        comments=["Same here."],
    )
    done = repo.dibs("import", "github", "#1", env={"TZ": "Asia/Tokyo"})
    [card] = repo.json("list")
    assert repo.read(card["path"]) == FIRST_IMPORT
    assert done.stdout == f"{card['id']}\tadded\t#1\tExport stalls\n"
    assert done.stderr == "note: 1 added\n"
    row = {key: card[key] for key in ("id", "title", "path")} | {"source": "#1"}
    again = {"ok": True, "tickets": [row | {"action": "unchanged"}], "problems": []}
    assert repo.json("import", "github", "--all") == again


@pytest.mark.parametrize(
    ("state", "wanted"),
    [(None, {"#1": "todo"}), ("closed", {"#3": "done"}), ("all", {"#1": "todo", "#3": "done"})],
)
def test_all_takes_the_issues_of_a_state_and_no_pull_request(workspace, remote, state, wanted):
    remote.add_issue()
    remote.add_pull_request(comments=["Looks good."])
    remote.add_issue(state="closed")
    assert import_github(workspace, all=True, state=state).ok
    assert {card.details["github"]: card.column for card in workspace.list()} == wanted


@pytest.mark.parametrize(
    ("own_type", "labels", "kind"),
    [
        (None, ["Type: Bug"], "bug"),
        (None, ["C-bug", "enhancement"], "bug"),
        (None, ["🐛 bug"], "bug"),
        (None, ["kind/feature"], "feature"),
        (None, ["feature request"], "feature"),
        (None, ["not a bug", "debug"], ""),
        ("Feature", ["bug"], "feature"),
        ("Task", ["bug"], "bug"),
    ],
)
def test_the_kind_comes_from_the_type_or_else_the_labels(own_type, labels, kind):
    assert kind_from(own_type, labels) == kind


def test_null_bodies_and_deleted_users_arrive(workspace, remote):
    remote.add_issue(body=None, user=None, type={"name": "Feature"})
    remote.add_comment(1, None, user=None)
    card = workspace.show(import_github(workspace, [1]).tickets[0].id)
    assert (card.body, card.details["authors"], card.kind) == ("", "gh:ghost", "feature")
    assert [(comment.author, comment.body) for comment in card.comments] == [("gh:ghost", "")]


def test_a_long_thread_arrives_whole(workspace, remote):
    bodies = [f"Comment {n}" for n in range(250)]
    remote.add_issue(comments=bodies)
    card = workspace.show(import_github(workspace, [1]).tickets[0].id)
    assert [comment.body for comment in card.comments] == bodies


def test_a_later_import_replaces_the_text_and_leaves_local_triage(repo, workspace, remote):
    issue = remote.add_issue("Old", body="Old text", labels=["bug"], comments=["One", "Two"])
    ticket = import_github(workspace, [1]).tickets[0].id
    triage = {"kind": "chore", "tags": "mine", "untag": "bug", "fields": {"Assignee": "bo"}}
    path = workspace.edit(ticket, status="in-progress", **triage).path
    fields = repo.read(path).split("\n\n")[1].replace("\n", "\r\n")
    repo.write(path, repo.read(path).replace("\n", "\r\n"))

    issue |= {"title": "New", "body": None, "state": "closed", "labels": [{"name": "other"}]}
    del remote.threads[1][0]
    remote.add_comment(1, "Three")
    [updated] = import_github(workspace, [1]).tickets

    card = workspace.show(ticket)
    assert (updated.action, updated.path) == ("updated", f"docs/ticket/{ticket[2:]}-new.md")
    assert (card.title, card.body, [c.body for c in card.comments]) == ("New", "", ["Two", "Three"])
    assert repo.read(card.path).split("\r\n\r\n")[1] == fields


def test_a_comments_edit_arrives_although_the_issue_looks_the_same(workspace, remote):
    remote.add_issue(comments=["Tpyo"])
    ticket = import_github(workspace, all=True).tickets[0].id
    remote.threads[1][0]["body"] = "Typo"
    import_github(workspace, all=True)
    assert workspace.show(ticket).comments[0].body == "Typo"


def test_importing_unchanged_issues_again_writes_nothing(repo, workspace, remote):
    remote.add_issue("  A <b> {{ x }} ", body="\n\n```\nopen\r\n\n", comments=["", "-----\n"])
    remote.add_issue("Plain")
    import_github(workspace, all=True)
    before = stamps(repo)
    again = import_github(workspace, all=True)
    assert [ticket.action for ticket in again.tickets] == ["unchanged", "unchanged"]
    assert stamps(repo) == before


def test_an_imported_ticket_refuses_local_text_and_points_to_github(repo, workspace, remote):
    remote.add_issue(comments=["One"])
    ticket = import_github(workspace, [1]).tickets[0].id
    for command in (["comment", ticket, "Hi"], ["edit", ticket, "--body", "Mine"]):
        assert "dibs import github 1" in repo.refused(*command)
    for change in (
        lambda: workspace.edit(ticket, title="Mine"),
        lambda: workspace.redact(ticket, 1),
    ):
        with pytest.raises(InvalidInputError, match="GitHub issue #1"):
            change()
    workspace.edit(ticket, unset="GitHub")
    assert workspace.comment(ticket, "Mine now").comments[-1].body == "Mine now"


def test_check_warns_when_two_branches_imported_one_issue(repo, workspace, remote):
    issue = remote.add_issue("Old")
    other = repo.worktree("other")
    for worktree in (repo, other):
        worktree.dibs("import", "github", "1")
        worktree.commit()
    repo.git("merge", "--quiet", "--no-edit", "other")
    [problem] = repo.json("check")["problems"]
    assert (problem["code"], problem["severity"]) == ("duplicate-github", "warning")

    issue["title"] = "New"
    assert [problem.code for problem in import_github(workspace, [1]).problems] == [problem["code"]]
    assert [card.title for card in workspace.list()] == ["New", "New"]


def test_a_ticket_that_cant_be_read_is_not_imported_again(repo, workspace, remote):
    remote.add_issue(comments=["One"])
    remote.add_issue()
    for ticket in import_github(workspace, all=True).tickets:
        repo.write(ticket.path, f"{repo.read(ticket.path)}<<<<<<< a\n=======\n>>>>>>> b\n")
    remote.add_issue("Third")
    report = import_github(workspace, all=True)
    assert ["conflict markers" in problem.message for problem in report.problems] == [True, True]
    assert [ticket.source for ticket in report.tickets] == ["#3"]
    assert len(stamps(repo)) == 3


def test_another_repositorys_issue_never_overwrites_a_ticket(repo, workspace, github, remote):
    remote.add_issue("Ours")
    github.add_repository("acme/lib").add_issue("Theirs", created_at="2025-01-01T00:00:00Z")
    import_github(workspace, [1])
    assert "another repository" in repo.refused("import", "github", "1", "--repo", "acme/lib")
    repo.dibs("import", "github", "1", "--repo", "acme/lib", "--dir", "lib-tickets")
    assert [card["title"] for card in repo.json("list", "--dir", "lib-tickets")] == ["Theirs"]


def test_missing_deleted_and_pull_request_numbers_are_named_and_the_rest_arrive(repo, remote):
    remote.add_pull_request()
    remote.delete_issue(remote.add_issue()["number"])
    remote.add_issue("Real")
    said = repo.dibs("import", "github", 1, 2, 9, 3, code=1).stderr
    assert [line for line in said.splitlines() if line.startswith("error")] == [
        "error: acme/app#1 is a pull request",
        "error: acme/app#2 was deleted, or its repository has no issues",
        "error: acme/app#9 was not found",
    ]
    assert [card["title"] for card in repo.json("list")] == ["Real"]


def test_a_transferred_issue_is_followed_and_keeps_its_number_here(workspace, github, remote):
    remote.add_issue("Stays")
    remote.add_issue("Moves", comments=["Before"])
    import_github(workspace, all=True)
    library = github.add_repository("acme/lib")
    remote.transfer_issue(2, library)
    library.add_comment(1, "After")

    report = import_github(workspace, [2])
    assert report.ok
    assert report.problems[0].message.endswith("acme/lib/issues/1")
    cards = [workspace.show(card.id) for card in workspace.list()]
    rows = [(card.details["github"], card.title, len(card.comments)) for card in cards]
    assert rows == [("#1", "Stays", 0), ("#2", "Moves", 2)]


def test_a_renamed_repository_is_followed(workspace, github, remote):
    for _ in range(101):
        remote.add_issue()
    github.rename_repository(remote, "acme/renamed")
    assert len(import_github(workspace, all=True).tickets) == 101


@pytest.mark.parametrize("words", [[], ["1", "--all"], ["1", "--state", "all"], ["one"], ["0"]])
def test_wrong_usage_makes_no_request(repo, github, remote, words):
    repo.refused("import", "github", *words, code=2)
    assert github.requests == []
