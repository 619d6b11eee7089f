"""Tickets that were written here, and given a `GitHub` field by hand."""

from dibs.importers.github import import_github

KEPT = "*Before this ticket was linked to GitHub, it said:*\n\n"


def thread(workspace, ticket):
    return [(c.author, c.re, c.body) for c in workspace.show(ticket).comments]


def test_a_ticket_that_is_linked_by_hand_keeps_its_own_text(repo, workspace, remote):
    issue = remote.add_issue("Theirs", body="Their report", comments=["Me too"])
    ticket = workspace.add("Mine", body="My analysis\n\n```\nleft open").id
    workspace.comment(ticket, "First")
    workspace.comment(ticket, "Second", re=1, author="Bo")
    path = workspace.edit(ticket, fields={"GitHub": "#1"}).path
    repo.write(path, repo.read(path).replace("- **Re**: #1\n", "- **Re**: #1\n- **Mood**: calm\n"))
    own = [
        ("Ada", None, "First"),
        ("Bo", 1, "Second"),
        ("Ada", None, f"{KEPT}### Mine\n\nMy analysis\n\n```\nleft open"),
    ]

    import_github(workspace, [1])
    card = workspace.show(ticket)
    assert (card.title, card.body) == ("Theirs", "Their report")
    assert thread(workspace, ticket) == [*own, ("gh:hubot", None, "Me too")]
    assert import_github(workspace, [1]).tickets[0].action == "unchanged"

    issue["body"] = "Their second report"
    remote.threads[1][0]["body"] = "Me three"
    import_github(workspace, [1])
    assert workspace.show(ticket).body == "Their second report"
    assert thread(workspace, ticket) == [*own, ("gh:hubot", None, "Me three")]
    assert "- **Mood**: calm\n" in repo.read(card.path)
    assert workspace.check().problems == ()


def test_a_title_alone_is_kept_too(workspace, remote):
    remote.add_issue("Theirs")
    ticket = workspace.add("Mine", fields={"GitHub": "1"}).id
    import_github(workspace, all=True)
    assert thread(workspace, ticket) == [("Ada", None, f"{KEPT}### Mine")]


def test_what_was_written_while_the_link_was_cut_survives_a_new_link(workspace, remote):
    remote.add_issue("Theirs", body="Report", comments=["Why?"])
    ticket = import_github(workspace, [1]).tickets[0].id
    workspace.edit(ticket, unset="GitHub")
    workspace.edit(ticket, body="My rewrite")
    workspace.comment(ticket, "Because", re=1)
    workspace.edit(ticket, author="Ada", fields={"GitHub": "#1"})
    remote.add_comment(1, "Thanks")

    for action in ("updated", "unchanged"):
        assert import_github(workspace, [1]).tickets[0].action == action
    assert [(re, body) for _, re, body in thread(workspace, ticket)] == [
        (None, "Why?"),
        (1, "Because"),
        (None, f"{KEPT}### Theirs\n\nMy rewrite"),
        (None, "Thanks"),
    ]
