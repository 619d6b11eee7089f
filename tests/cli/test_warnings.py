"""A card's warnings reach the user, whichever command or tool returned the card."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from dibs import Workspace
from dibs.cli.main import dibs
from dibs.core.problems import Problem
from tests.support.mcp import in_process
from tests.support.tickets import put_ticket

ID = "T-005zd00"
DOUBT = Problem("doubt", "warning", "", None, "this is doubtful", "look again")


def doubted(result):
    if isinstance(result, tuple):
        return tuple(map(doubted, result))
    for name in ("card", "ticket"):
        if hasattr(result, name):
            return replace(result, **{name: doubted(getattr(result, name))})
    return replace(result, warnings=(DOUBT,))


def add_doubt(monkeypatch, method):
    """The method does its work, and its card comes back with a warning."""
    real = getattr(Workspace, method)
    monkeypatch.setattr(Workspace, method, lambda *args, **named: doubted(real(*args, **named)))


@pytest.fixture(autouse=True)
def ticket(repo):
    put_ticket(repo, "005zd00", "Export")


@pytest.mark.parametrize(
    "line",
    [
        "add New",
        f"show {ID}",
        f"edit {ID} --tag a",
        f"start {ID}",
        f"close {ID}",
        f"reopen {ID}",
        f"move {ID} --top",
        f"comment {ID} Seen",
        f"delete {ID} --yes",
        f"promote {ID}",
        "next --claim",
    ],
)
@pytest.mark.parametrize("as_json", [False, True])
def test_a_command_prints_them_beside_its_result(repo, monkeypatch, line, as_json):
    add_doubt(monkeypatch, line.split()[0])
    done = CliRunner().invoke(dibs, ["-C", str(repo.path), *line.split(), *["--json"] * as_json])
    assert (done.exit_code, done.stderr) == (0, "warning: this is doubtful\nhint: look again\n")
    assert json.loads(done.stdout) if as_json else "T-" in done.stdout


@pytest.mark.parametrize(
    ("tool", "method", "arguments"),
    [
        ("ticket_create", "add", {"title": "New"}),
        ("ticket_show", "show", {"id": ID}),
        ("ticket_edit", "edit", {"id": ID, "tag": ["a"]}),
        ("ticket_comment", "comment", {"id": ID, "body": "Seen."}),
        ("ticket_close", "close", {"id": ID}),
        ("ticket_next", "next", {}),
    ],
)
def test_a_tool_returns_them(repo, monkeypatch, tool, method, arguments):
    add_doubt(monkeypatch, method)
    with in_process(repo) as agent:
        assert agent.call(tool, **arguments)["warnings"] == ["this is doubtful\nhint: look again"]
