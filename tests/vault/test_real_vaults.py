"""What people really have in a vault besides tasks, and what `check` makes of it."""

import re
import shutil

import pytest

from dibs import open as open_workspace
from dibs.core.errors import NotFoundError
from dibs.model.board import Patch
from tests.support.vaults import note


def test_other_programs_ordinary_notes_pass_check(notes):
    notes.write("a.md", note("priority: normal", "dateModified: Monday, 3 May", "blocking: true"))
    notes.write("b.md", note("reminders:", "  - {id: r1, type: relative, offset: -PT15M}"))
    notes.write("garden.beds.md", note("id: k3j2h1g0f9", "title: Beds"))
    assert notes.problems() == []


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("n", note("due: next week or so"), "invalid-value"),
        ("n", note("due: 2027-01-01", "due_date: 2027-02-02"), "invalid-value"),
        ("n", note("Due: 2027-01-01"), "misspelt-key"),
        ("n", note("id: other", "project_id: p"), "id-differs-from-name"),
        ("log", "# Log\n", "reserved-name"),
    ],
)
def test_check_warns_of_what_would_bite(notes, name, text, code):
    notes.write(f"p/{name}.md", text)
    assert [problem[0] for problem in notes.problems()] == [code]
    assert len(notes.ids()) == 1


def test_a_board_of_the_kanban_plugin_is_named_and_is_no_task(notes):
    notes.write("p/Board.md", note("kanban-plugin: board", body="## Doing\n\n- [ ] Paint\n"))
    listing = notes.project().scan()
    assert (listing.cards, [p.code for p in listing.problems]) == ([], ["kanban-board"])
    assert notes.problems() == []


def test_a_folder_of_only_pictures_is_not_a_project(notes):
    for path in ("pictures/a.png", "assets/2026/b.png", "mixed/c.png", "mixed/sub/n.md"):
        notes.write(path, "")
    (notes.path / "empty").mkdir()
    assert [p.name for p in notes.vault().projects()] == ["empty", "mixed", "mixed:sub"]


def test_a_tag_finds_the_tags_below_it(notes):
    notes.write("a.md", note("tags: [inbox/to-read]"))
    notes.write("b.md", note("tags: [inboxes]"))
    assert [card.id for card in open_workspace(notes, vault=".").list(tags="inbox")] == ["a"]


@pytest.mark.parametrize(
    ("project", "task_id", "warns"), [("p", "a<b?", True), ("Q.", "a", True), ("p", "a.", False)]
)
def test_a_name_that_windows_lacks_is_made_with_a_warning(notes, project, task_id, warns):
    card = notes.project(project).create(Patch(title="T"), task_id)
    assert [warning.code for warning in card.warnings] == ["windows-name"] * warns


def test_slugs_are_unique_across_projects(notes):
    ids = {notes.project(name, new_ids="slug").create(Patch(title="Dig")).id for name in "pq"}
    assert len(ids) == 2


def test_an_unquoted_title_gets_a_note(notes):
    result = notes.dibs("add", "--vault", ".", "Buy", "milk")
    assert "'Buy' was taken as the kind" in result.stderr


def test_deleting_a_task_says_where_its_attachments_stay(notes):
    notes.write("p/a.md", note("attachments: [1.png]"))
    notes.write("p/attachments/a/1.png", "one")
    (warning,) = open_workspace(notes, vault=".").delete("a").warnings
    assert (warning.path, warning.code) == ("p/attachments/a", "attachments-kept")


def test_a_renamed_note_keeps_its_attachments_unless_that_would_be_a_guess(notes):
    notes.write("p/New name.md", note("attachments: [1.png]"))
    notes.write("p/attachments/Old name/1.png", "one")
    notes.write("p/Other.md", "")
    notes.write("p/attachments/Other/1.png", "other")
    assert notes.project().read_attachment("New name", "1.png") == b"one"
    notes.write("p/attachments/Deleted/1.png", "gone")
    notes.refusal(NotFoundError, notes.project().read_attachment, "New name", "1.png")


def test_tasknotes_own_vault_reads_rightly_with_no_settings(notes, corpus):
    shutil.copytree(corpus / "tasknotes", notes.path, dirs_exist_ok=True)
    dibs = open_workspace(notes, vault=".")
    cards = {card.id: card for card in dibs.list()}
    for card in cards.values():
        text = notes.read(card.path)
        for key, day in (("due", card.due_date), ("scheduled", card.details["planned_date"])):
            assert re.findall(rf"(?m)^{key}: (.{{10}})", text) == [day] * bool(day)
        assert card.priority
    assert len(cards) == 14
    assert [c.id for c in cards.values() if c.stage == "closed"] == ["Fix login bug"]
    assert [c.waiting_on for c in cards.values() if c.blocked] == [("Code review PR 123",)]
    assert notes.problems() == []
