"""The options that choose and order cards, and the same arguments over MCP."""

import pytest

from tests.support.mcp import in_process
from tests.support.tickets import put_ticket


@pytest.fixture
def board(repo):
    """Today is Tuesday, 1 December."""
    put_ticket(repo, "005zd00", "Low job", Priority="low", Due="2026-12-04", assignee="bob")
    put_ticket(repo, "005zd01", "High job", Priority="high", Due="2026-11-17", Assignee="Bob")
    put_ticket(repo, "005zd02", "Urgent job", Priority="urgent", Assignee="bob, cy")
    put_ticket(repo, "005zd03", "Plain job", Due="2026-12-05", Assignee="di")
    repo.commit()
    return repo


def names(cards):
    return " ".join(card["title"].split()[0] for card in cards)


QUESTIONS = [
    ("--priority urgent --priority HIGH", {"priority": ["urgent", "HIGH"]}, "High Urgent"),
    ("--priority none,low", {"priority": "none,low"}, "Low Plain"),
    (
        "--where priority=urgent --where priority=high",
        {"where": {"priority": ["urgent", "high"]}},
        "High Urgent",
    ),
    (
        "--where assignee=cy --where Assignee=di",
        {"where": {"assignee": "cy", "Assignee": "di"}},
        "Urgent Plain",
    ),
    ("--where due= --where due=friday", {"where": {"due": [None, "friday"]}}, "Low Urgent"),
    ("--due-before friday", {"due_before": "friday"}, "Low High"),
    ("--due-after -2w --due-before today", {"due_after": "-2w", "due_before": "today"}, "High"),
    ("--due-after +4d", {"due_after": "+4d"}, "Plain"),
    ("--sort priority", {"sort": "priority"}, "Urgent High Low Plain"),
    ("--sort -due", {"sort": ["-due"]}, "Plain Low High Urgent"),
    ("--sort assignee --sort -title", {"sort": "assignee,-title"}, "Urgent Low High Plain"),
]


@pytest.mark.parametrize(("options", "arguments", "answer"), QUESTIONS)
def test_every_command_and_tool_that_filters_gives_one_answer(board, options, arguments, answer):
    options, first = options.split(), answer.split()[0]
    assert names(board.json("list", *options)) == answer
    assert names(board.json("search", "job", *options)) == answer
    assert names(board.json("board", *options)[0]["cards"]) == answer
    assert names([board.json("next", *options)]) == first
    with in_process(board) as agent:
        assert names(agent.call("ticket_list", **arguments)["cards"]) == answer
        assert names([agent.call("ticket_next", claim=False, **arguments)]) == first


def test_rename_alone_names_the_file_after_the_title_and_opens_no_editor(board):
    board.write("dibs.toml", '[tickets]\nfile_names = "keep"\n')
    assert board.json("edit", "005zd00", "--title", "One")["path"].endswith("-low-job.md")
    assert board.json("edit", "005zd00", "--rename")["path"].endswith("/005zd00-one.md")
    with in_process(board) as agent:
        assert agent.call("ticket_edit", id="005zd00", title="Two")["path"].endswith("-one.md")
        assert agent.call("ticket_edit", id="005zd00", rename=True)["path"].endswith("-two.md")


@pytest.mark.parametrize(
    "line",
    [
        "list --where asignee=ada",
        "list --sort -asignee",
        "search job --sort asignee",
        "board --group-by asignee",
        "board --group-by asignee --where asignee=",
    ],
)
def test_a_key_that_no_card_has_gets_one_warning_with_the_nearest(board, line):
    assert board.dibs(*line.split()).stderr == (
        "warning: no card has the key 'asignee'\nhint: did you mean assignee?\n"
    )


def test_an_agent_is_told_of_an_unknown_key_too(board):
    with in_process(board) as agent:
        [warning] = agent.call("ticket_list", where={"asignee": "ada"})["warnings"]
    assert warning.endswith("did you mean assignee?")


def test_a_key_that_only_other_cards_have_is_no_slip(board):
    assert board.dibs("board", "--group-by", "assignee", "--kind", "chore").stderr == ""


def test_every_spelling_of_a_value_shares_the_lane_that_where_finds(board):
    lanes = {c["lane"]: c["cards"] for c in board.json("board", "--group-by", "assignee")[::3]}
    assert list(lanes) == ["bob", "cy", "di"]
    assert lanes["bob"] == board.json("list", "--where", "assignee=BOB")
    assert names(lanes["bob"]) == "Low High Urgent"


@pytest.mark.parametrize("line", ["list", "search job", "board"])
def test_a_ticket_folder_that_is_not_there_gets_a_warning(board, line):
    board.write("dibs.toml", '[tickets]\ndir = "docs/tikcet"\n')
    assert "docs/tikcet: is not there" in board.dibs(*line.split()).stderr
    with in_process(board) as agent:
        assert "[tickets] dir" in agent.call("ticket_list")["warnings"][0]
