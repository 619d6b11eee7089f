import pytest

import dibs
from dibs.tickets.board import TicketBoard
from tests.support.rfds import adr, codes, readme, refusal, rfds, start_site

PLAN = "## Implementation Plan\n\n### Phase 1: Read\n\nSee [it](p.png).\n\n### Phase 2: Write\n"


@pytest.fixture
def workspace(repo):
    return dibs.open(start_site(repo, "A"))


def test_an_rfd_is_in_development_only_while_its_ticket_is_in_progress(repo, workspace):
    card = workspace.add("Build it", implements="RFD 1000")
    before, seen = repo.read("rfd/1000-a/README.md"), []
    for move in (workspace.reopen, workspace.start, workspace.close):
        move(card.id)
        seen.append(
            (workspace.rfds.list()[0].in_development, workspace.rfds.show(1000).in_development)
        )
    assert seen == [(False, False), (True, True), (False, False)]
    assert repo.read("rfd/1000-a/README.md") == before


def test_show_gives_its_tickets_and_what_cites_it(workspace):
    builds = workspace.add("Build it", implements="1000")
    cites = workspace.comment(workspace.add("Ask").id, "As RFD\n1000 says")
    workspace.add("Buy 1000 things", implements="RFD 10001")
    workspace.rfds.new("B", body="Builds on [it](../1000-a/).")
    shown = workspace.rfds.show(1000)
    assert [ticket.id for ticket in shown.tickets] == [builds.id]
    assert [mention.id for mention in shown.cited_by] == ["RFD 1001", cites.id]


def test_each_phase_gets_one_ticket_and_never_two(repo, workspace):
    refusal(repo, workspace.rfds.tickets, 1000)
    repo.write("rfd/1000-a/README.md", readme(1000, "A", PLAN))
    assert [(p.title, p.id) for p in workspace.rfds.tickets(1000, dry_run=True)] == [
        ("Read", None),
        ("Write", None),
    ]
    read, write = workspace.rfds.tickets(1000)
    assert workspace.show(read.id).details["implements"] == "RFD 1000"
    assert workspace.show(read.id).body == "See [it](../../rfd/1000-a/p.png)."
    workspace.close(workspace.edit(read.id, title="Parse").id)
    longer = PLAN.replace("2: Write", "2: Think\n\n### Phase 3: Write")
    repo.write("rfd/1000-a/README.md", readme(1000, "A", longer))
    again = workspace.rfds.tickets(1000)
    assert [p.created for p in again] == [False, True, False]
    assert (again[0].id, again[2].id, len(workspace.list())) == (read.id, write.id, 3)


def test_promotion_starts_an_rfd_from_the_text_and_closes_the_ticket(repo, workspace):
    done = workspace.promote(workspace.add("Big idea", body="Short, with [a link](a.md).").id)
    assert (done.rfd.number, done.rfd.title, done.ticket.column) == ("1001", "Big idea", "done")
    assert done.ticket.details["promoted_to"] == "RFD 1001"
    shown = workspace.rfds.show(1001)
    assert "Short, with [a link](../../docs/ticket/a.md)." in shown.body
    assert (shown.files, shown.tickets[0].id) == ({}, done.ticket.id)


@pytest.mark.parametrize("opening", ["The gist.", "```\ncode", "Long\n" * 50])
def test_the_long_part_of_a_ticket_goes_in_details(repo, workspace, opening):
    body = opening + "\n\nMore." * 30 + "\n```" * opening.startswith("`")
    card = workspace.add("Big idea", body=body)
    assert (
        card.body in workspace.rfds.show(workspace.promote(card.id).rfd.number).files["DETAILS.md"]
    )
    assert codes(repo) == []


@pytest.mark.parametrize("plain", [False, True])
def test_a_retry_of_a_promotion_makes_no_second_rfd(repo, monkeypatch, plain):
    repo.write("doc/adr/0001-a.md", adr(1, "A")) if plain else start_site(repo, "A")
    workspace = dibs.open(repo)
    card = workspace.add("Big idea", body="The gist.")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(TicketBoard, "update", lambda *_: 1 / 0)
        workspace.promote(card.id)
    assert workspace.promote(card.id).rfd == workspace.promote(card.id).rfd == rfds(repo).list()[1]
    assert len(rfds(repo).list()) == 2
    assert "The gist." in repo.read(rfds(repo).list()[1].path)


def test_promotion_to_an_existing_rfd_writes_only_the_ticket(repo, workspace):
    card = workspace.add("Big idea")
    refusal(repo, workspace.promote, card.id, to=1500)
    assert workspace.promote(card.id, to=1000).ticket.details["promoted_to"] == "RFD 1000"
    assert len(workspace.rfds.list()) == 1
