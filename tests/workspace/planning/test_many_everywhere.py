"""Batches, edits of several cards and ticks, over MCP and REST."""

from tests.support.mcp import in_process
from tests.support.web import serving

PLAN = [{"title": "Part", "parent": "e", "body": "- [ ] a\n- [ ] b"}, {"title": "Epic", "ref": "e"}]


def test_over_mcp(repo):
    with in_process(repo) as agent:
        assert "line 2" in agent.refused("ticket_create_many", tickets=[PLAN[1], {"titl": "A"}])
        part, epic = agent.call("ticket_create_many", tickets=PLAN)["cards"]
        assert (part["parent"], epic["title"]) == (epic["id"], "Epic")
        ticked = agent.call("ticket_tick", id=part["id"], boxes=[2])
        assert ticked["checklist"] == {"done": 1, "total": 2}
        assert "no box 3" in agent.refused("ticket_tick", id=part["id"], boxes=[3])
        agent.call("ticket_edit", id=part["id"], also=[epic["id"]], tag=["ods"])
    assert [card["tags"] for card in repo.json("list")] == [["ods"], ["ods"]]


def test_over_rest(repo):
    with serving(repo) as api:
        project = "/api/projects/tickets"
        part, epic = api.post(f"{project}/batch", json={"tasks": PLAN}).json()
        ticked = api.ok("POST", f"{project}/tasks/{part['id']}/tick", {"boxes": [1, 2]})
        assert (ticked["checklist"]["done"], ticked["parent"]) == (2, epic["id"])
        edit = {"ids": [part["id"], epic["id"]], "changes": {"bucket": "done"}, "add_tags": ["a"]}
        edited = api.ok("PATCH", f"{project}/tasks", edit)
        assert [(task["stage"], task["tags"]) for task in edited] == [("closed", ["a"])] * 2
        edit = {"ids": [part["id"], "T-0000000"], "changes": {"bucket": "todo"}}
        assert api.patch(f"{project}/tasks", json=edit).status_code == 404
    assert repo.json("list", "--open") == []
