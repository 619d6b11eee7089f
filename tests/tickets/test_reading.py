import pytest

import dibs
from tests.support.tickets import FOLDER, comment_text, put_ticket, ticket_text

PATH = f"{FOLDER}/005zd00-a.md"
THREAD = "\n## Comments\n" + comment_text("bo", "First.") + comment_text("ada", "Reply.", re="#1")
CLEAN = (
    ticket_text("Export stalls", "The text.", "In Progress", Label="a", Assignee="bo b") + THREAD
)

AS_PEOPLE_SAVE_IT = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 5),
    "bom": "\ufeff" + CLEAN,
    "no last newline": CLEAN.rstrip(),
    "blank lines around": f"\n\n{CLEAN}\n\n",
    "star bullets": CLEAN.replace("- **", "* **"),
    "no-break spaces": CLEAN.replace("- ", "-\xa0").replace("# E", "#\xa0E").replace(": ", ":\xa0"),
    "no bullets": CLEAN.replace("- **", "**"),
    "indented bullets": CLEAN.replace("- **", "  - **"),
    "colon in the bold": CLEAN.replace("**:", ":**"),
    "lower-case keys": CLEAN.replace("Status", "status").replace("From", "FROM"),
    "spaced fields": CLEAN.replace("\n- **", "\n\n- **"),
    "trailing spaces": CLEAN.replace("Bug\n", "Bug  \n").replace("-----", "----- "),
    "front matter": f"---\nlayout: page\n# a comment\n---\n\n{CLEAN}",
    "a comment above": f"<!-- lint: off\n-->\n{CLEAN}",
    "underlined title": CLEAN.replace("# Export stalls", "Export stalls\n====="),
    "wrapped value": CLEAN.replace("bo b", "bo\n  b"),
    "no gap below the title": CLEAN.replace("stalls\n\n", "stalls\n"),
    "labels in a list": CLEAN.replace("**Label**", "**Labels**"),
    "longer rules": CLEAN.replace("-----", "-" * 40),
    "no comments heading": CLEAN.replace("\n## Comments\n", ""),
    "escaped reply": CLEAN.replace("#1", "\\#1"),
}


def read(folder, text):
    folder.write(PATH, text)
    workspace = dibs.open(folder)
    return workspace.show("005zd00").to_json() | {"version": ""}, workspace.list()[0].to_json()


@pytest.mark.parametrize("habit", AS_PEOPLE_SAVE_IT)
def test_a_file_as_people_save_it_reads_like_a_clean_one(folder, habit):
    assert read(folder, AS_PEOPLE_SAVE_IT[habit]) == read(folder, CLEAN)


@pytest.mark.parametrize("habit", AS_PEOPLE_SAVE_IT)
def test_closing_such_a_file_changes_only_its_status(folder, habit):
    folder.write(PATH, AS_PEOPLE_SAVE_IT[habit])
    dibs.open(folder).close("005zd00")
    assert folder.read(PATH) == AS_PEOPLE_SAVE_IT[habit].replace("In Progress", "Done")


def test_the_clean_file_has_every_key_of_a_card(folder):
    comment = {"date": "2026-12-01T09:15:00Z"}
    assert read(folder, CLEAN)[0] == {
        "id": "T-005zd00",
        "project": "tickets",
        "title": "Export stalls",
        "status": "In Progress",
        "column": "in-progress",
        "stage": "active",
        "kind": "bug",
        "tags": ["a"],
        "priority": None,
        "due_date": None,
        "blocked_by": [],
        "blocked": False,
        "waiting_on": [],
        "parent": None,
        "assignees": ["bo b"],
        "resolution": None,
        "checklist": {"done": 0, "total": 0},
        "planned_date": None,
        "claimed_by": None,
        "path": PATH,
        "authors": "Ada",
        "date": "2026-12-01",
        "implements": None,
        "promoted_to": None,
        "github": None,
        "body": "The text.",
        "comments": [
            {"n": 1, "from": "bo", "re": None, "body": "First.", **comment},
            {"n": 2, "from": "ada", "re": 1, "body": "Reply.", **comment},
        ],
        "extra": {"Assignee": "bo b"},
        "version": "",
    }


@pytest.mark.parametrize("status", ["in progress", "IN_PROGRESS", "InProgress", "in-progress"])
def test_a_status_keeps_its_spelling_and_finds_its_column(folder, status):
    path = put_ticket(folder, "005zd00", status=status)
    before = folder.read(path)
    card = dibs.open(folder).start("005zd00")[0]
    assert (card.status, card.column, folder.read(path)) == (status, "in-progress", before)


@pytest.mark.parametrize(
    "body",
    [
        "- **Goal**: a list that opens the text",
        "- **Status**: Done",
        "**Label**: is cut off in the dialog",
        "-----\n\n- **From**: only",
        "-----\n- **From**: no blank line\n- **Date**: x",
        " -----\n\n- **From**: not in column 0\n- **Date**: x",
        f"```\n## Comments\n{comment_text('bo', 'quoted')}```",
        "## Comments\n\nis only a heading",
    ],
)
def test_text_that_is_not_quite_structure_is_the_description(folder, body):
    put_ticket(folder, "005zd00", body=body)
    card = dibs.open(folder).show("005zd00")
    assert (card.body, card.comments, card.extra, card.column) == (body, (), {}, "todo")


@pytest.mark.parametrize(
    ("value", "blocked_by", "blocked"),
    [
        ("T-005zd01", ("T-005zd01",), False),
        ("005ZD01, t-005zd02", ("T-005zd01", "T-005zd02"), True),
        ("T-005zd01, waiting", ("T-005zd01", "waiting"), True),
        ("legal, then finance", ("legal, then finance",), True),
        ("[T-005zd01](005zd01-a.md), `T-005zd01`, T-005zd01 (why)", ("T-005zd01",), False),
        ("T-005zd01 and T-005zd02", ("T-005zd01", "T-005zd02"), True),
        ("\n  - T-005zd01\n  - T-005zd02", ("T-005zd01", "T-005zd02"), True),
        ("T-005zd09", ("T-005zd09",), True),
    ],
)
def test_a_ticket_is_blocked_by_open_tickets_and_by_free_text(folder, value, blocked_by, blocked):
    put_ticket(folder, "005zd00", Blocked_by=value)
    put_ticket(folder, "005zd01", status="Done")
    put_ticket(folder, "005zd02")
    workspace = dibs.open(folder)
    for card in (workspace.show("005zd00"), workspace.list()[0], workspace.search("title")[0]):
        assert (card.blocked_by, card.blocked) == (blocked_by, blocked)


def test_faulty_files_are_named_and_the_others_still_work(folder):
    put_ticket(folder, "005zd00", "Sound")
    put_ticket(folder, "005zd01", "Odd", status="Someday")
    folder.write(f"{FOLDER}/005zd02-merge.md", "# T\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n")
    folder.write(f"{FOLDER}/005zd03-latin.md", "# Größe\n".encode("cp1252"))
    folder.write(f"{FOLDER}/005zd04-empty.md", "")
    folder.write(f"{FOLDER}/005zd05-folder.md/inside", "")
    folder.write(f"{FOLDER}/0042-old.md", "# T0042: Old\n")
    for name in (
        "2026-plan.md",
        "backend-notes.md",
        "README.md",
        "Index.md",
        ".draft.md",
        "chart.png",
    ):
        folder.write(f"{FOLDER}/{name}", "# Other\n")
    listing = dibs.open(folder).list()
    assert [(card.title, card.column) for card in listing] == [("Sound", "todo"), ("Odd", "todo")]
    assert sorted((p.path.split("/")[-1], p.code, p.line) for p in listing.problems) == [
        ("0042-old.md", "counter-ticket", None),
        ("005zd01-odd.md", "invalid-field", 3),
        ("005zd02-merge.md", "conflict-markers", 2),
        ("005zd03-latin.md", "unreadable", 1),
        ("005zd04-empty.md", "unreadable", 1),
        ("005zd05-folder.md", "unreadable", None),
        ("2026-plan.md", "no-id", None),
        ("backend-notes.md", "no-id", None),
    ]
