"""Options, tools and labels come from the declared fields, and a doubtful value gets a warning."""

import pytest
import yaml

from dibs.mcp.server import TOOLS
from dibs.model.fields import FIELDS
from tests.support.commands import all_commands
from tests.support.mcp import in_process
from tests.support.terminal import on_terminal, without_colour
from tests.support.tickets import put_ticket

ID = "T-005zd00"


@pytest.fixture
def agent(repo):
    put_ticket(repo, "005zd00", "Export", Label="#hash")
    with in_process(repo) as connected:
        yield connected


@pytest.mark.parametrize("field", [f for f in FIELDS if f.argument], ids=lambda f: f.name)
def test_a_field_with_an_argument_has_an_option_and_a_schema(field):
    for command, tool in (("add", "ticket_create"), ("edit", "ticket_edit")):
        [option] = [p for p in all_commands()[command].params if p.name == field.argument]
        schema = TOOLS[tool].schema["properties"][option.opts[0][2:].replace("-", "_")]
        assert option.help == schema["description"] == field.help
        assert option.multiple == (schema["type"] == "array") == field.many


def test_a_day_can_be_a_word(repo, agent):
    assert repo.json("add", "New", "--due", "-2w")["due_date"] == "2026-11-17"
    assert repo.json("edit", ID, "--due", "Friday")["due_date"] == "2026-12-04"
    assert repo.json("edit", ID, "--set", "Due=+3d")["due_date"] == "2026-12-04"
    assert agent.call("ticket_create", title="New", due="tomorrow")["due_date"] == "2026-12-02"
    assert repo.json("edit", ID, "--due", "")["due_date"] is None
    assert "'soon' is not a day" in repo.refused("list", "--due-before", "soon")
    assert "'soon' is not a day" in agent.refused("ticket_edit", id=ID, due="soon")


def test_a_tag_is_the_same_with_and_without_its_hash(repo, agent):
    assert len(repo.json("list", "--tag", "hash")) == 1
    assert repo.json("edit", ID, "--untag", "hash")["tags"] == []
    repo.dibs("edit", ID, "--tag", "#hash,plain")
    assert agent.call("ticket_list", tag=["hash"])["total"] == 1
    assert agent.call("ticket_edit", id=ID, untag=["HASH", "#plain"])["tags"] == []


@pytest.mark.parametrize(("key", "value"), [("Priority", "bogus"), ("Due", "soon")])
def test_an_unusable_value_gets_a_warning_then_and_from_check(repo, agent, key, value):
    assert value in repo.dibs("add", "New", "--set", f"{key}={value}").stderr
    assert value in repo.dibs("edit", ID, "--set", f"{key}={value}").stderr
    assert [value in p["message"] for p in repo.json("check")["problems"]] == [True, True]
    assert value in agent.call("ticket_create", title="New", set={key: value})["warnings"][0]
    assert "other" in agent.call("ticket_edit", id=ID, set={key: "other"})["warnings"][0]
    assert "warnings" not in agent.call("ticket_edit", id=ID, unset=[key])


def test_a_terminal_has_the_declared_labels_and_a_pipe_those_that_scripts_know(folder):
    head = "color: red\nplanned_date: 2026-12-24\ncreated_at: 2026-12-01T09:00:00Z\nposition: 5"
    folder.write("Plan.md", f"---\n{head}\nupdated_at: 2026-12-01T10:00:00Z\n---\n")
    assert folder.dibs("show", "Plan", "--vault", ".").stdout.endswith(
        "\nPlanned date: 2026-12-24\nColor: red\nCreated at: 2026-12-01T09:00:00Z\n"
        "Updated at: 2026-12-01T10:00:00Z\nFile: Plan.md\n"
    )
    shown = without_colour(on_terminal(folder, "show", "Plan", "--vault", "."))
    labels = [line.split()[0] for line in shown.splitlines()[1:] if line.strip()]
    assert labels == ["Status", "Planned", "Colour", "Created", "Updated", "File"]


def test_a_change_of_case_alone_in_tags_is_saved(repo, agent):
    repo.dibs("edit", ID, "--set", "tags=export, UI")
    repo.dibs("edit", ID, "--set", "tags=Export, ui")
    assert repo.json("show", ID)["tags"] == ["Export", "ui"]
    agent.call("ticket_edit", id=ID, set={"tags": ["EXPORT", "Ui"]})
    assert repo.json("show", ID)["tags"] == ["EXPORT", "Ui"]


@pytest.mark.parametrize(
    ("written", "title"),
    [
        (">-\n  Poll for\n  uploads", "Poll for uploads"),
        ("'Don''t poll'", "Don't poll"),
        ('"Say \\"hi\\": ok"', 'Say "hi": ok'),
    ],
)
def test_an_adrs_title_is_read_and_written_as_yaml(repo, agent, written, title):
    repo.write("docs/decisions/0001-old.md", f"---\ntitle: {written}\n---\n\nText.\n")
    assert repo.json("rfd", "list")[0]["title"] == title
    assert agent.call("rfd_list")["rfds"][0]["title"] == title
    new = 'It\'s "late": #1'
    path = repo.json("rfd", "retitle", "1", new)["path"]
    assert yaml.safe_load(repo.read(path).split("---\n")[1]) == {"title": new}
