"""Planning from the command line, over MCP and over REST."""

import pytest

from tests.support.mcp import in_process
from tests.support.tickets import put_ticket
from tests.support.web import serving

EPIC, API, DOCS, OLD = "T-0aaaaaa", "T-0bbbbbb", "T-0cccccc", "T-0dddddd"


@pytest.fixture
def plan(repo):
    put_ticket(repo, EPIC[2:], "Epic")
    put_ticket(repo, API[2:], "Api", Parent=EPIC, Assignee="ada")
    put_ticket(repo, DOCS[2:], "Docs", Parent=EPIC, Blocked_by=f"{API}, {OLD}, legal \x1b[2J")
    put_ticket(repo, OLD[2:], "Old", status="Done", Resolution="wont-fix")
    return repo


def test_the_graph_opens_each_card_once(plan):
    assert plan.dibs("graph").stdout.splitlines() == [
        f"{EPIC} Epic [todo, 0/2 closed]",
        f"├─ {API} Api [todo, ada]",
        f"└─ {DOCS} Docs [todo]",
        f"   ├─ waits on {API} Api [todo, ada]",
        f"   ├─ waited on {OLD} Old [wont-fix]",
        "   └─ waits on legal \ufffd[2J",
    ]
    assert f'"{API}" -> "{DOCS}";' in plan.dibs("graph", DOCS, "--format", "dot").stdout


def test_a_pipe_gets_a_cards_relatives_only_if_it_asks(plan):
    assert plan.json("show", DOCS)["blockers"][1] == {"id": OLD, "title": "Old", "column": "done"}
    assert "children" not in plan.json("show", EPIC)
    shown = plan.json("show", API, "--related")
    assert shown["blocks"] == [{"id": DOCS, "title": "Docs", "column": "todo"}]
    assert plan.dibs("show", EPIC, "--related").stdout.splitlines()[-3:] == [
        "Children (0 of 2 closed):",
        f"  {API}  todo  Api",
        f"  {DOCS}  todo  Docs",
    ]


def test_a_tree_keeps_the_fields_of_a_list(plan):
    rows = [line.split("\t") for line in plan.dibs("list", "--tree").stdout.splitlines()]
    assert [(row[0], row[3]) for row in rows[:2]] == [(EPIC, "Epic"), (API, "  Api")]
    assert [card["depth"] for card in plan.json("list", "--tree")] == [0, 1, 1, 0]


def test_an_agent_takes_a_release_from_its_epic_to_its_notes(repo):
    with in_process(repo) as agent:

        def create(title, **fields):
            return agent.call("ticket_create", title=title, **fields)["id"]

        epic = create("Release")
        chore, twin, extra = (create(title, parent=epic) for title in ("Chore", "Twin", "Extra"))
        bug = create("Bug", parent=epic, priority="urgent")
        docs = create("Docs", parent=epic, assignee=["me"])
        agent.call("ticket_edit", id=docs, block_on=[twin])
        agent.call("ticket_close", id=twin, duplicate_of=bug)
        agent.call("ticket_close", id=extra, resolution="wont-fix", message="Not this year.")
        assert agent.call("ticket_list", assignee="me")["cards"][0]["waiting_on"] == [bug]
        edge = {"source": bug, "target": docs, "kind": "blocks"}
        assert edge in agent.call("ticket_graph", id=epic)["edges"]
        assert bug in agent.call("ticket_next", claim=False)["notes"][0]
        for expected in (bug, docs, chore, epic):
            assert agent.call("ticket_next", mine=True, sort=["priority"])["id"] == expected
            assert "warnings" not in agent.call("ticket_close", id=expected)
        assert agent.call("ticket_show", id=epic, related=True)["progress"]["done"] == 5
        shipped = agent.call("ticket_list", parent=epic, where={"resolution": "completed"})
        assert [card["title"] for card in shipped["cards"]] == ["Docs", "Bug", "Chore"]


def test_rest_reads_and_changes_a_plan(plan):
    tasks = "/api/projects/tickets/tasks"
    with serving(plan) as api:

        def titles(**filters):
            return [task["title"] for task in api.get("/api/tasks", params=filters).json()]

        def change(card, **values):
            return api.patch(f"{tasks}/{card}", json=values)

        new = api.post(tasks, json={"title": "New", "parent": EPIC, "assignees": ["bo"]}).json()
        assert titles(parent=EPIC, assignee="bo,none") == ["Docs", "New"]
        assert (
            change(DOCS, unblock=[API], block_on=[new["id"]]).json()["waiting_on"][1] == new["id"]
        )
        assert change(EPIC, parent=API).status_code == 400
        closed = change(new["id"], bucket="done", duplicate_of=API, assignees=None).json()
        assert (closed["resolution"], closed["assignees"]) == ("duplicate", [])
        assert titles(resolution="duplicate,wont-fix") == ["New", "Old"]
        assert api.get(f"{tasks}/{API}/related").json()["blocks"][0]["id"] == DOCS
        assert api.get(f"{tasks}/{EPIC}/related").json()["progress"] == {"done": 1, "total": 3}
        graph = "/api/projects/tickets/graph"
        assert len(api.get(graph, params={"id": API}).json()["nodes"]) == 3
        assert api.get(graph, params={"format": "mermaid"}).text.startswith("flowchart")
        # A client may send back all that it was given.
        sent_back = {key: value for key, value in closed.items() if key != "position"}
        reopened = api.put(f"{tasks}/{new['id']}", json=sent_back | {"bucket": "todo"}).json()
        assert (reopened["resolution"], reopened["extra"]) == (None, {"Parent": EPIC})
