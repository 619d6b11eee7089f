import json
import os
import sys

import pytest
from jsonschema import Draft202012Validator
from mcp import MCPError

import dibs

HEAD = "- **Status**: Todo\n- **Kind**: Bug\n- **Authors**: Ada\n- **Date**: 2026-12-01\n"


def test_the_definitions_are_valid_and_stay_under_16_kb(agent):
    tools = agent.tools()
    assert {tool.name for tool in tools} == {
        *(f"ticket_{verb}" for verb in ("create", "list", "show", "comment", "close", "edit")),
        *("ticket_create_many", "ticket_tick", "ticket_graph", "ticket_next", "status", "log"),
        *("rfd_create", "rfd_list", "rfd_show", "rfd_link", "check"),
    }
    sent = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    assert len(json.dumps(sent)) < 16_000
    for tool in tools:
        Draft202012Validator.check_schema(tool.input_schema)
        assert 40 < len(tool.description) < 200
        assert "directory" in tool.input_schema["properties"]
    readers = {tool.name for tool in tools if tool.annotations.read_only_hint}
    assert readers == {
        "ticket_list",
        "ticket_show",
        "ticket_graph",
        "status",
        "log",
        "rfd_list",
        "rfd_show",
        "check",
    }


def test_every_argument_of_every_tool_reaches_the_library(repo, agent):
    samples = {"string": "x", "array": ["x"], "object": {"k": "x"}, "boolean": False, "integer": 1}
    for tool in agent.tools():
        schema = tool.input_schema["properties"]
        given = {name: samples[value["type"]] for name, value in schema.items()}
        given |= (
            {"directory": ".", "project": "tickets"} if "project" in given else {"directory": "."}
        )
        result = agent.result(tool.name, **given)
        assert not result.is_error or "\nhint: " in result.content[0].text


def test_a_list_of_long_tickets_is_one_short_page_with_a_total_and_the_warning(repo, agent):
    for n in range(500):
        repo.write(f"docs/ticket/{n:07}-long.md", f"# Long {n}\n\n{HEAD}\n{'word ' * 2000}\n")
    repo.write("docs/ticket/0000007-long.md", "<<<<<<< ours\n# A\n=======\n# B\n>>>>>>> theirs\n")

    assert len(agent.result("ticket_list").content[0].text) < 8000
    first = agent.call("ticket_list")
    assert (first["total"], len(first["cards"]), first["next_offset"]) == (499, 20, 20)
    [warning] = first["warnings"]
    assert "0000007-long.md:1: has conflict markers" in warning

    cards, offset = [], 0
    while offset is not None:
        page = agent.call("ticket_list", limit=200, offset=offset)
        cards, offset = cards + page["cards"], page["next_offset"]
    assert cards == repo.json("list")


def test_many_problems_are_paged_too_with_errors_first(repo, agent):
    for n in range(40):
        repo.write(f"docs/ticket/{n:07}-a.md", f"# A\n\n{HEAD}\nSee T-0zzzzz{n % 10}.\n")
        repo.write(f"docs/ticket/{n + 100:07}-b.md", "")
    assert agent.call("ticket_list")["warnings"][-1].startswith("and 30 more")
    report = agent.call("check")
    assert (report["ok"], report["total"], report["next_offset"]) == (False, 80, 20)
    assert {problem["severity"] for problem in report["problems"]} == {"error"}


def test_a_card_is_the_one_that_the_command_line_prints(repo, agent):
    blocker = agent.call("ticket_create", title="First")["id"]
    made = agent.call(
        "ticket_create",
        title="Second",
        body="Some text.",
        kind="feature",
        tag=["a", "b,c"],
        blocked_by=[blocker],
        author="bot",
        set={"Assignee": "ada", "Points": 3},
    )
    shown = agent.call("ticket_show", id=made["id"])
    assert shown == repo.json("show", made["id"]) | {"file": str(repo.path / made["path"])}
    assert shown == made | {"body": "Some text.", "comments": []}
    assert (shown["tags"], shown["blocked"], shown["authors"]) == (["a", "b", "c"], True, "bot")

    edited = agent.call("ticket_edit", id=made["id"], untag="b", unset="Points", blocked_by=[])
    assert (edited["tags"], edited["extra"]) == (["a", "c"], {"Assignee": "ada"})
    assert not edited["blocked"]


@pytest.mark.parametrize(
    ("filters", "titles"),
    [
        ({"search": "EMPTY sheet"}, ["Stalls"]),
        ({"status": "done"}, ["Old"]),
        ({"kind": ["bug", "feature"], "open": True}, ["Stalls", "Waits"]),
        ({"tag": "export"}, ["Stalls"]),
        ({"where": {"points": 3}}, ["Waits"]),
        ({"where": {"points": None}, "search": ""}, ["Stalls", "Old"]),
        ({"ready": True, "limit": None}, ["Stalls"]),
    ],
)
def test_filters_work_as_on_the_command_line(repo, agent, filters, titles):
    workspace = dibs.open(repo)
    workspace.add("Stalls", kind="bug", tags="export", body="On an empty sheet.")
    workspace.add("Waits", kind="feature", blocked_by="a review", fields={"Points": "3"})
    workspace.add("Old", kind="bug", status="done")
    assert [card["title"] for card in agent.call("ticket_list", **filters)["cards"]] == titles


def test_a_refusal_has_the_command_lines_words_and_hint(repo, agent):
    ticket = agent.call("ticket_create", title="One")["id"]
    for tool, arguments, command in [
        ("ticket_close", {"id": ticket[:7]}, ["close", ticket[:7]]),
        ("ticket_create", {"title": "A", "kind": "epic"}, ["add", "A", "--kind=epic"]),
        (
            "ticket_comment",
            {"id": ticket, "body": "A", "re": 4},
            ["comment", ticket, "A", "--re=4"],
        ),
        ("rfd_show", {"number": "7"}, ["rfd", "show", "7"]),
    ]:
        assert agent.refused(tool, **arguments) + "\n" == repo.refused(*command)


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("ticket_create", {}, "ticket_create needs title"),
        ("ticket_create", {"title": "A", "tags": ["a"]}, "did you mean tag?"),
        ("ticket_create", {"title": ["A"]}, "make it a string"),
        ("ticket_create", {"title": "A", "set": "a=b"}, "make it an object"),
        ("ticket_create", {"title": "A\0"}, "NUL"),
        ("ticket_create", {"title": "A", "project": "typo"}, "no project 'typo'"),
        ("ticket_list", {"limit": 5000}, "from 0 to 200"),
        ("ticket_list", {"offset": -1}, "from 0 up"),
        ("ticket_next", {"claim": "no"}, "true or false"),
        ("ticket_edit", {"id": "T-0000000"}, "nothing to change"),
    ],
)
def test_bad_arguments_are_named_and_write_nothing(repo, agent, tool, arguments, said):
    assert said in agent.refused(tool, **arguments)
    assert repo.snapshot() == {}


def test_an_unknown_tool_is_a_protocol_error(agent):
    with pytest.raises(MCPError, match="no tool 'ticket_delete'"):
        agent.result("ticket_delete")


def test_next_can_look_without_claiming_and_says_when_nothing_is_ready(agent):
    ticket = agent.call("ticket_create", title="Only", body="Do this.")["id"]
    assert agent.call("ticket_next", claim=False)["claimed_by"] is None
    assert agent.call("ticket_next", kind="bug")["id"] is None
    taken = agent.call("ticket_next")
    assert (taken["id"], taken["body"], taken["column"]) == (ticket, "Do this.", "in-progress")
    assert "nothing is ready" in agent.call("ticket_next")["notes"][0]


def test_an_edit_on_disk_shows_at_once_and_a_stale_version_is_refused(repo, agent):
    made = agent.call("ticket_create", title="Before")
    agent.call("ticket_list")
    repo.write(made["path"], repo.read(made["path"]).replace("Before", "Behind"))
    assert agent.call("ticket_list")["cards"][0]["title"] == "Behind"
    stale = {"id": made["id"], "body": "New", "if_version": made["version"]}
    assert "has changed" in agent.refused("ticket_edit", **stale)


if sys.platform == "linux":  # other systems refuse such a name

    def test_a_file_name_that_is_not_utf8_breaks_no_answer(repo, agent):
        repo.write(os.fsdecode(b"docs/ticket/0000001-gr\xf6\xdfe.md"), f"# Size\n\n{HEAD}")
        assert agent.call("ticket_list")["cards"][0]["path"] == "docs/ticket/0000001-gr??e.md"


def test_values_that_a_client_sends_as_strings_of_json_mean_the_same(agent):
    card = agent.call("ticket_create", title="One", tag='["a", "b"]', set='{"Assignee": "bo"}')
    assert (card["tags"], card["extra"]) == (["a", "b"], {"Assignee": "bo"})
    assert agent.call("ticket_list", open="true", limit=5.0)["total"] == 1


def test_a_page_of_no_rows_counts_them_and_leads_to_no_other(agent):
    agent.call("ticket_create", title="One")
    assert agent.call("ticket_list", limit=0) == {"total": 1, "next_offset": None, "cards": []}
