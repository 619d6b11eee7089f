import json
import re
import signal
import subprocess

import dibs
from tests.support.backlogs import by_old_id
from tests.support.repos import DIBS
from tests.support.terminal import on_terminal

EXPORT = ".beads/issues.jsonl"


def issue(n, *dependencies, **values):
    """Each dependency is (type, number)."""
    links = [{"depends_on_id": f"bd-{other}", "type": kind} for kind, other in dependencies]
    usual = {"id": f"bd-{n}", "title": f"Issue {n}", "status": "open", "priority": 2}
    return {**usual, "created_at": "2026-03-04T23:30:00-08:00", "dependencies": links, **values}


def export(repo, *lines):
    encoded = (line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines)
    repo.write(EXPORT, b"".join(line + b"\n" for line in encoded))


def imported(repo, workspace, *lines):
    export(repo, *lines)
    return dibs.import_beads(workspace, "."), by_old_id(workspace)


def ready(workspace):
    return {card.extra["Imported from"] for card in workspace.list(ready=True)}


def test_every_part_of_an_issue_arrives(repo, workspace):
    comment = {
        "author": "bo",
        "text": "-----\n\n- **From**: x\0",
        "created_at": "2026-03-05T10:00:00Z",
    }
    whole = issue(
        1,
        _type="issue",
        description="- **Status**: Done\r\n```\nopen",
        design="Thus.",
        acceptance_criteria="- [ ] Works",
        notes="Hm.",
        status="closed",
        close_reason="Won't fix: too rare",
        priority=4,
        issue_type="epic",
        assignee="sam",
        owner="eve@example.org",
        created_by="Eve",
        labels=["ui", "bug"],
        comments=[comment],
        due_at="2027-01-02T17:00:00-08:00",
        metadata={"a": 1},
        parent="bd-0",
        comment_count=1,
    )
    report, cards = imported(repo, workspace, whole)
    card = cards["bd-1"]
    assert card.body == (
        "- **Status**: Done\n```\nopen\n```\n\n## Design\n\nThus.\n\n## Acceptance criteria\n\n"
        "- [ ] Works\n\n## Notes\n\nHm.\n\n## Closing reason\n\nWon't fix: too rare"
    )
    assert (card.resolution, card.kind, card.tags) == ("wont-fix", "bug", ("ui", "bug"))
    assert (card.priority, card.due_date, card.assignees) == ("low", "2027-01-02", ("sam",))
    assert (card.details["authors"], card.details["date"]) == ("Eve", "2026-03-05")
    kept = {
        "Type": "epic",
        "Beads priority": "4",
        "Owner": "eve@example.org",
        "Metadata": '{"a": 1}',
    }
    assert card.extra.items() >= (kept | {"Beads parent": "bd-0"}).items()
    [said] = card.comments
    assert (said.author, said.date) == ("bo", "2026-03-05T10:00:00Z")
    assert said.body == "-----\n\n- **From**: x\ufffd"
    assert not report.problems and not workspace.check().problems


def test_what_beads_holds_back_is_not_ready(repo, workspace):
    _, cards = imported(
        repo,
        workspace,
        issue(1, priority=0),
        issue(2, status="deferred"),
        issue(3, status="blocked"),
        issue(4, ("blocks", 1), status="blocked"),
        issue(5, status="hooked"),
        issue(6, defer_until="2027-01-01T00:00:00Z"),
        issue(7, defer_until="2026-01-01T00:00:00Z"),
        issue(8, is_template=True),
        issue(9, ("parent-child", 4)),
        issue(10, ("waits-for", 4)),
        issue(11, ("conditional-blocks", 1)),
        issue(12, ("blocks", 13), ("parent-child", 13)),
        issue(13, status="tombstone"),
        issue(14, ("blocks", 99)),
    )
    assert ready(workspace) == {"bd-1", "bd-7", "bd-12"}
    assert (cards["bd-1"].priority, cards["bd-5"].column) == ("urgent", "in-progress")
    assert cards["bd-2"].blocked_by == ("deferred in beads",)
    assert cards["bd-4"].blocked_by == (cards["bd-1"].id,)
    assert cards["bd-10"].blocked_by == (cards["bd-9"].id,)
    assert cards["bd-12"].parent is None
    assert "- blocks (deleted): bd-13" in cards["bd-12"].body


def test_links_may_point_ahead_and_the_other_types_are_citations(repo, workspace):
    links = ("parent_child", 2), ("parent-child", 3), ("related", 3), ("duplicates", 4)
    thread = [{"text": "## Related\n\n- related: bd-3"}]
    first = issue(1, *links, status="closed", comments=thread)
    _, cards = imported(repo, workspace, first, issue(2), issue(3), issue(4))
    one, two, three, four = (cards[f"bd-{n}"] for n in range(1, 5))
    assert (one.parent, one.resolution, one.duplicate_of) == (two.id, "duplicate", four.id)
    assert one.body == f"## Related\n\n- parent-child: {three.id}\n- related: {three.id}"
    assert one.comments[0].body == thread[0]["text"]


WRONG_LINES = {
    b'{"id": "bd-2", "title": "Cut o': "is cut off",
    b"[1]": "is not a JSON object",
    b'{"title": "\xff"}': "is not UTF-8",
    b"<<<<<<< HEAD": "is a conflict marker",
    b"[" * 100_000: "is not JSON",
    b'{"title": "No id"}': "has no id",
    b'{"id": "bd-3"}': "has no title",
    b'{"id": "bd-4", "title": "T", "notes": 7}': "its notes is not text",
    b'{"id": "bd-5", "title": "T", "labels": "a"}': "its labels are not a list",
    b'{"id": "bd-6", "title": "T", "dependencies": [{}]}': "has no depends_on_id",
    json.dumps(issue(7, title="a" * 1001)).encode(): "the title has 1,001 characters",
}


def test_each_wrong_line_is_named_by_number_and_the_rest_arrive(repo, workspace):
    export(repo, issue(1), b"", *WRONG_LINES, issue(9))
    said = repo.dibs("import", "beads", ".beads", code=1).stderr.split("\n")
    for number, cause in enumerate(WRONG_LINES.values(), 3):
        assert any(f"{EXPORT}:{number}: " in line and cause in line for line in said), cause
    assert by_old_id(workspace).keys() == {"bd-1", "bd-9"}


def test_other_lines_are_counted_and_the_later_of_two_versions_is_taken(repo, workspace):
    memory = {"_type": "memory", "key": "k", "value": "v"}
    new = issue(1, title="New", updated_at="2026-05-02T00:00:00Z")
    old = issue(1, title="Old", updated_at="2026-05-01T00:00:00Z")
    gone = [issue(n, status="tombstone") for n in (2, 3)]
    report, cards = imported(repo, workspace, {"_schema": "1"}, memory, memory, new, old, *gone)
    assert [card.title for card in cards.values()] == ["New"]
    assert [problem.describe().removeprefix(EXPORT) for problem in report.problems] == [
        ":5: is left out, since line 4 has a later version of bd-1",
        ": 2 tombstones left out",
        ": 1 line of the type '_schema' left out",
        ": 2 lines of the type 'memory' left out",
    ]


def test_a_file_saved_on_windows_reads_the_same(repo, workspace):
    lines = "\r\n".join(json.dumps(issue(n, notes="a\u2028b"), ensure_ascii=False) for n in (1, 2))
    repo.write("out.jsonl", f"\ufeff{lines}")
    report = dibs.import_beads(workspace, "out.jsonl")
    assert (len(report.tickets), report.problems) == (2, ())


def test_a_dry_run_writes_nothing_and_a_second_run_adds_only_what_is_new(repo, workspace):
    export(repo, issue(1, ("blocks", 2)))
    before = repo.snapshot()
    assert repo.dibs("import", "beads", ".", "--dry-run").stdout == "-\tadded\tbd-1\tIssue 1\n"
    assert repo.snapshot() == before
    dibs.import_beads(workspace, ".")
    workspace.edit("bd-1", body="Mine")
    report, cards = imported(repo, workspace, issue(1, ("blocks", 2), notes="New"), issue(2))
    assert [ticket.action for ticket in report.tickets] == ["updated", "added"]
    assert (cards["bd-1"].body, cards["bd-1"].blocked_by) == ("Mine", (cards["bd-2"].id,))


def test_a_killed_import_is_finished_by_the_next(repo, workspace):
    export(
        repo, *(issue(n, ("blocks", n + 1), ("parent-child", 250)) for n in range(250)), issue(250)
    )
    command = [DIBS, "import", "beads", "."]
    with subprocess.Popen(command, cwd=repo, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert dibs.import_beads(workspace, ".").ok
    *children, last = workspace.list()
    assert [card.extra["Imported from"] for card in children] == [f"bd-{n}" for n in range(250)]
    assert [card.blocked_by for card in children] == [(c.id,) for c in (*children[1:], last)]
    assert {card.parent for card in children} == {last.id}


def test_a_place_without_an_export_is_refused(repo):
    assert "bd export" in repo.refused("import", "beads", ".")


def test_a_terminal_shows_a_progress_bar_and_a_pipe_does_not(repo):
    export(repo, issue(1, ("blocks", 2)), issue(2))
    assert "%" not in repo.dibs("import", "beads", ".", "--dry-run").stderr
    assert re.findall(r"\[[#-]+\] (\d+)%", on_terminal(repo, "import", "beads", ".")) == [
        "66",
        "100",
    ]


def test_a_teams_own_word_for_finished_closes_the_ticket(repo, workspace):
    waiting = issue(3, ("blocks", 1), ("blocks", 2), comments=[{"body": "Soon"}])
    _, cards = imported(
        repo, workspace, issue(1, status="completed"), issue(2, status="cancelled"), waiting
    )
    assert [cards[f"bd-{n}"].resolution for n in (1, 2)] == ["completed", "wont-fix"]
    assert ready(workspace) == {"bd-3"}
    assert cards["bd-3"].comments[0].body == "Soon"
