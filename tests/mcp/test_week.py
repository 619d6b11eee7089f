"""Today is Tuesday 1 December 2026."""

import pytest

from tests.support.mcp import in_process


@pytest.fixture
def agent(repo):
    repo.write("dibs.toml", '[vault]\ndir = "notes"\nnew_ids = "slug"\n')
    repo.write("notes/Home/gate.md", "# Mend the gate\n")
    with in_process(repo) as connected:
        yield connected


def test_an_agent_runs_a_week(agent):
    agent.call("ticket_create", title="Bins #home today", quick=True, repeat="weekly")
    agent.call("ticket_edit", id="Mend the gate", plan="yesterday")
    rows = agent.call("ticket_list", agenda="today")["cards"]
    assert [(row["agenda"], row["id"]) for row in rows] == [
        ("slipped", "gate"),
        ("planned", "bins"),
    ]
    assert agent.call("ticket_list", agenda="week", tag=["home"])["total"] == 1

    assert agent.call("ticket_close", id="bins")["next_date"] == "2026-12-08"
    assert agent.call("ticket_close", id="bins", end_series=True)["stage"] == "closed"
    assert [row["id"] for row in agent.call("ticket_list", closed_since="7d")["cards"]] == ["bins"]


def test_an_agenda_names_a_filter_that_it_cannot_use(agent):
    result = agent.result("ticket_list", agenda="today", search="gate")
    assert result.is_error and "search" in result.content[0].text
