import pytest

import dibs
from tests.support.tickets import FOLDER, comment_text, put_ticket, ticket_text

THREAD = comment_text("bo", "Hi.")
FAULTS = {
    "# A\n\n- **Status**: Todo\n- **Kind**: Bug\n- **Date**: 2026-12-01\n": ("missing-field", 1),
    ticket_text(status="Later"): ("invalid-field", 3),
    ticket_text().replace("Bug", "Epic"): ("invalid-field", 4),
    ticket_text(date="20261201"): ("invalid-field", 6),
    ticket_text() + "- **Status**: Done\n": ("invalid-field", 3),
    "No title.\n": ("unreadable", 1),
    ticket_text(body="<<<<<<< a\n=======\n>>>>>>> b"): ("conflict-markers", 8),
}
DOUBTS = {
    ticket_text(body="See T-005zd09."): ("dangling-citation", 8),
    ticket_text(body="See T-005zd00#2.") + THREAD: ("dangling-citation", 8),
    ticket_text() + comment_text("bo", "Hi.", re="#1"): ("dangling-citation", 8),
    ticket_text(Blocked_by="T-005zd00"): ("blocker-cycle", None),
    ticket_text(body="```\nlog") + THREAD: ("hidden-comment", 11),
    ticket_text() + THREAD.replace("-----", "---"): ("hidden-comment", 8),
    ticket_text() + "- Owner: bo\n- **Blocked by**: legal\n": ("stray-field", 8),
}


def found(report):
    return [(problem.code, problem.line) for problem in report.problems]


@pytest.mark.parametrize("text", FAULTS)
def test_an_error_fails_the_check(folder, text):
    folder.write(f"{FOLDER}/005zd00-a.md", text)
    report = dibs.open(folder).check()
    assert (report.ok, found(report)) == (False, [FAULTS[text]])


@pytest.mark.parametrize("text", DOUBTS)
def test_a_warning_fails_only_a_strict_check(folder, text):
    folder.write(f"{FOLDER}/005zd00-a.md", text)
    report = dibs.open(folder).check()
    assert (report.ok, found(report)) == (True, [DOUBTS[text]])
    assert not dibs.open(folder).check(strict=True).ok


def test_citations_are_checked_in_the_projects_other_markdown(repo):
    repo.write(f"{FOLDER}/005zd00-a.md", ticket_text() + THREAD)
    repo.write(
        "NOTES.md", "T-005zd00#1, T-shapers, NOT-005zd08 005zd07 and `T-005zd06`\nT-005zd09\n"
    )
    [problem] = dibs.open(repo).check().problems
    assert (problem.path, problem.line) == ("NOTES.md", 2)


def test_a_cycle_longer_than_the_stack_is_reported_once(folder):
    for n in range(1500):
        put_ticket(folder, f"{n:07}", Blocked_by=f"T-{(n + 1) % 1500:07}")
    assert found(dibs.open(folder).check()) == [("blocker-cycle", None)]


def test_the_three_formats_say_the_same(repo):
    repo.write(f"{FOLDER}/005zd00-a,b%.md", ticket_text(status="50%\x1b"))
    path, message = (
        f"{FOLDER}/005zd00-a,b%.md",
        "Status is '50%\\x1b', not Todo, In Progress or Done",
    )
    hint = "dibs edit T-005zd00 --set 'Status=Todo'"
    problem = {"code": "invalid-field", "severity": "error", "path": path, "line": 3}
    assert repo.json("check", code=1) == {
        "ok": False,
        "problems": [problem | {"message": message, "hint": hint}],
    }
    assert repo.dibs("check", code=1).stdout == (
        f"error: {path}:3: {message} [invalid-field]\n  hint: {hint}\n1 error\n"
    )
    assert repo.dibs("check", "--format", "github", code=1).stdout.split("\n")[0] == (
        f"::error file={FOLDER}/005zd00-a%2Cb%25.md,line=3,title=dibs%3A invalid-field"
        f"::{message.replace('%', '%25')}%0Ahint: {hint}"
    )
    repo.run("sh", "-c", hint)
    assert repo.dibs("check").stdout == "No problems.\n"
