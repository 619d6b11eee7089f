"""A real export, compared with its tickets by a reader that shares nothing with dibs."""

import json
import re
from datetime import datetime

import pytest

from tests.support.repos import Folder

STATUSES = {"open": "Todo", "in_progress": "In Progress", "closed": "Done"}
PRIORITIES = ("urgent", "high", "medium", "low", "low")
TEXTS = ("description", "design", "acceptance_criteria", "notes", "close_reason")
COMMENT = r"\n-----\n\n- \*\*From\*\*: (.*)\n- \*\*Date\*\*: (.*)\n"


class Ticket:
    def __init__(self, file):
        self.id = f"T-{file.name[:7]}"
        title, head, rest = f"{file.read_bytes().decode()}\n".split("\n\n", 2)
        self.title = title.removeprefix("# ")
        self.rows = re.findall(r"(?m)^- \*\*(.+?)\*\*: (.*)$", head)
        self.fields = dict(self.rows)
        self.body, *parts = re.split(COMMENT, rest)
        self.comments = [tuple(map(str.strip, parts[n : n + 3])) for n in range(0, len(parts), 3)]


@pytest.fixture(scope="module")
def moved(corpus, tmp_path_factory):
    """The folder, the issues that are no tombstones, and their tickets; both by old id."""
    folder, source = Folder(tmp_path_factory.mktemp("beads")), corpus / "beads/issues.jsonl"
    assert "1 tombstone left out" in folder.dibs("import", "beads", source).stderr
    issues = map(json.loads, source.read_bytes().splitlines())
    tickets = [Ticket(file) for file in (folder.path / "docs/ticket").glob("*.md")]
    assert len(tickets) == 61
    return (
        folder,
        {issue["id"]: issue for issue in issues if issue["status"] != "tombstone"},
        {ticket.fields["Imported from"]: ticket for ticket in tickets},
    )


def depends(issue, *kinds):
    links = issue.get("dependencies", ())
    return [link["depends_on_id"] for link in links if link["type"].replace("_", "-") in kinds]


def test_every_issue_and_comment_is_as_in_the_source(moved):
    _, issues, tickets = moved
    assert issues.keys() == tickets.keys()
    for old, issue in issues.items():
        ticket = tickets[old]
        assert ticket.title == issue["title"]
        wanted = {
            "Status": STATUSES[issue["status"]],
            "Type": issue["issue_type"],
            "Priority": PRIORITIES[issue["priority"]],
            "Authors": issue["created_by"],
            "Date": issue["created_at"][:10],
            "Assignee": issue.get("assignee"),
            "Owner": issue.get("owner"),
            "External ref": issue.get("external_ref"),
        }
        assert {key: ticket.fields.get(key) for key in wanted} == wanted
        assert [value for key, value in ticket.rows if key == "Label"] == issue.get("labels", [])
        for key in TEXTS:
            assert issue.get(key, "").strip() in ticket.body, (old, key)
        assert ticket.comments == [
            (c["author"], f"{datetime.fromisoformat(c['created_at']):%FT%TZ}", c["text"].strip())
            for c in issue.get("comments", ())
        ]
    assert sum(len(ticket.comments) for ticket in tickets.values()) == 55


def test_every_dependency_is_as_in_the_source(moved):
    _, issues, tickets = moved
    compared = 0
    for old, issue in issues.items():
        ticket = tickets[old]
        section = ticket.body.partition("## Related\n\n- ")[2]
        found = {
            "blocks": re.findall(r"[^, ]+", ticket.fields.get("Blocked by", "")),
            "parent-child": ticket.fields.get("Parent", "").split(),
            "relates-to": re.findall(r"relates-to: (\S+)", section),
            "discovered-from": re.findall(r"discovered-from: (\S+)", section),
        }
        assert found == {kind: [tickets[o].id for o in depends(issue, kind)] for kind in found}
        compared += sum(map(len, found.values()))
    assert compared == sum(len(issue.get("dependencies", ())) for issue in issues.values()) == 68


def test_ready_is_what_beads_documents_less_the_parents_of_open_issues(moved):
    """beads: open, with every blocker closed, and under no parent that is blocked."""
    folder, issues, _ = moved

    def is_blocked(old):
        waits = any(issues[other]["status"] != "closed" for other in depends(issues[old], "blocks"))
        return waits or any(map(is_blocked, depends(issues[old], "parent-child")))

    in_beads = {
        old for old, issue in issues.items() if issue["status"] == "open" and not is_blocked(old)
    }
    unfinished = (issue for issue in issues.values() if issue["status"] != "closed")
    parents = {parent for issue in unfinished for parent in depends(issue, "parent-child")}
    ready = {card["extra"]["Imported from"] for card in folder.json("list", "--ready")}
    assert (ready, len(ready), len(in_beads)) == (in_beads - parents, 7, 8)


def test_the_tickets_are_sound_and_a_second_run_changes_nothing(moved, corpus):
    folder, before = moved[0], moved[0].snapshot()
    folder.dibs("check")
    assert "61 unchanged" in folder.dibs("import", "beads", corpus / "beads").stderr
    assert folder.snapshot() == before
