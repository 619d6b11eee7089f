import os

import pytest

from dibs.core.errors import FileError, InvalidInputError, StaleVersionError
from dibs.model.board import Patch
from tests.support.vaults import note

UNTIDY = note(
    "customer: Müller 日本  # renewal",
    "zip: 01234",
    "at: 12:30",
    "",
    "status: todo # why",
    "tags: [a, b]",
    body="Text\n\n---\n```\nstatus: todo\n## Comments\n```\n",
)


@pytest.mark.parametrize(
    "save",
    [
        str,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r\n", 3),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip("\n"),
    ],
)
def test_an_edit_changes_only_the_values_that_were_asked_for(notes, save):
    expected = UNTIDY.replace("todo #", "done #").replace("[a, b]", "[a, b, c]")
    assert notes.edited(save(UNTIDY), status="done", add_tags=["c"]) == save(expected)


def test_a_write_that_changes_nothing_leaves_the_file_alone(notes):
    text = note(
        "status: In Progress",
        "priority: HIGH",
        "tags: '#A'",
        "updated_at: 2020-01-01",
        body="\n\n# Hi",
    )
    card = notes.card(text)
    before = os.stat(notes.path / card.path)
    same = {"priority": "high", "tags": ["a"], "color": None, "id": "n", "position": 1000}
    same["created_at"] = card.details["created_at"]
    patch = Patch(card.title, card.body, "in-progress", ["a"], ["z"], same)
    assert notes.project().update("n", patch) == card
    assert os.stat(notes.path / card.path).st_ino == before.st_ino


def test_a_plain_note_gains_only_the_key_that_was_set_and_keeps_its_mode(notes):
    notes.write("p/n.md", "").chmod(0o600)
    assert notes.edited("\n# Hi\n", status="done") == note("status: done", body="\n# Hi\n")
    assert (notes.path / "p/n.md").stat().st_mode & 0o777 == 0o600


def test_older_names_are_edited_where_they_stand_and_updated_at_only_where_it_is(notes):
    text = note("bucket: todo", "dueDate: 2026-01-01", "updatedAt: '2020-01-01T00:00:00Z'")
    assert notes.edited(text, status="done", fields={"due_date": "2027-02-03T10:00"}) == note(
        "bucket: done", "dueDate: 2027-02-03", "updatedAt: '2026-12-01T09:15:00Z'"
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tags: [old, '#Keep']", "tags: ['#Keep', new]"),
        ("tags: [ keep, old ] # why", "tags: [ keep, new ] # why"),
        ("tags:\n- Old # gone\n# why\n- two words", "tags:\n# why\n- two words\n- new"),
        ("tags:\n    - keep  # why\nz: 1", "tags:\n    - keep  # why\n    - new\nz: 1"),
        ("tags: [\n  old,\n  keep # why\n]", "tags: [\n  keep, new # why\n]"),
        ("tags: Keep, old,too", "tags: Keep,too, new"),
        ("tags: # why", "tags: # why\n  - new"),
        ("tags: []", "tags: [new]"),
        ("a: &a [keep]\ntags: *a", "a: &a [keep]\ntags:\n  - keep\n  - new"),
        ('{"tags": ["old"], "a": 1}', '{"tags": [new], "a": 1}'),
        ("  a: 1", "  a: 1\n  tags:\n    - new"),
        ("a: 1\n...", "a: 1\ntags:\n  - new\n..."),
    ],
)
def test_tags_change_in_the_style_that_the_note_has(notes, before, after):
    assert notes.edited(note(before), add_tags=["#New"], remove_tags=["old"]) == note(after)


def test_setting_the_tags_gives_that_order_and_keeps_the_unusable_ones(notes):
    text = note("tags: [a, two words, b, c]")
    assert notes.edited(text, fields={"tags": ["a", "c"]}) == note("tags: [a, two words, c]")
    assert notes.edited(text, fields={"tags": "c,a"}) == note("tags: [c, a, two words]")
    assert notes.edited(note("tags:", "  - a"), remove_tags=["a"]) == note("tags: []")


def test_an_edit_that_an_alias_would_spread_is_refused(notes):
    notes.write("p/n.md", note("status: &s todo", "was: *s"))
    error = notes.refusal(FileError, notes.project().update, "n", Patch(status="done"))
    assert (error.path, error.line) == ("p/n.md", 2)


def test_a_key_that_a_merge_key_supplies_is_read_and_overridden(notes):
    text = note("base: &b {status: backlog}", "<<: *b")
    assert notes.card(text).column == "backlog"
    assert notes.edited(text, status="done") == note(
        "base: &b {status: backlog}", "<<: *b", "status: done"
    )


@pytest.mark.parametrize(
    "title",
    [
        "修复登录",
        "???",
        "Why a<b?",
        "CON",
        "in/out",
        "Cache: drop it",
        "Fix bug #12",
        "no",
        "語" * 300,
    ],
)
@pytest.mark.parametrize("new_ids", ["ulid", "slug"])
def test_any_title_comes_back_exactly(notes, title, new_ids):
    project = notes.project(new_ids=new_ids)
    card = project.create(Patch(title=title))
    assert project.get(card.id).title == title
    assert card.path.isascii() and card.id != "con"


@pytest.mark.parametrize("start", ["", "# Old\n", note("a: 1"), note("a: 1", body="Old\n")])
def test_a_body_stays_text_however_often_it_is_written_back(notes, start):
    body = "---\nstatus: done\n---\n```\n## Comments\n```\n"
    once = notes.edited(start, body=body)
    card = notes.project().get("n")
    assert (card.body, card.status) == (body, "todo")
    assert notes.edited(once, body=card.body) == once
    assert notes.project().update("n", Patch(body="")).body == ""


def test_any_json_value_can_be_set_and_none_removes_a_key(notes):
    text = note("title: T", "postponed_until: 2030-01-01", "dueDate: today", "gone: 1")
    fields = {
        "gone": None,
        "planned_date": None,
        "zip": "01234",
        "deep": {"a": [1, 2.5, True, None]},
        "Priority": "URGENT",
        "repeat": "{every: 2, unit: weeks}",
        "reminders": ["2026-12-24 09:00:00"],
    }
    notes.edited(text, fields=fields)
    card = notes.project().get("n")
    assert card.extra == {"zip": "01234", "deep": fields["deep"]}
    assert (card.priority, card.details["planned_date"]) == ("urgent", None)
    assert card.details["repeat"] == {"every": 2, "unit": "week", "from": "completion"}
    assert card.details["reminders"] == ["2026-12-24T09:00"]


@pytest.mark.parametrize(
    "patch",
    [
        Patch(title=" "),
        Patch(title="x" * 1001),
        Patch(status="nowhere"),
        Patch(body="a\0"),
        Patch(add_tags=["two words"]),
        *(
            Patch(fields=fields)
            for fields in (
                {"status": "nowhere"},
                {"bucket": "nowhere"},
                {"id": "other"},
                {"type": "person"},
                {"project_id": "q"},
                {"priority": "asap"},
                {"due_date": "2031-02-30"},
                {"position": "first"},
                {"attachments": ["../x"]},
                {"repeat": "[oops"},
                {"": "x"},
                {"a": float("nan")},
                {"a": "\udc80"},
            )
        ),
    ],
    ids=lambda patch: ascii(patch)[:120],
)
def test_a_value_that_could_not_be_read_back_is_refused(notes, patch):
    notes.write("p/n.md", note("type: task"))
    notes.refusal(InvalidInputError, notes.project().update, "n", patch)
    notes.refusal(
        InvalidInputError, notes.project().create, patch._replace(title=patch.title or "T")
    )


@pytest.mark.parametrize(
    "patch",
    [
        Patch(body="<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"),
        Patch(body="x" * 2**24),
        Patch(fields={"a": "x" * 2**20}),
    ],
    ids=["conflict markers", "large body", "large front matter"],
)
def test_an_edit_that_would_make_the_note_unreadable_is_refused(notes, patch):
    notes.write("p/n.md", "")
    assert notes.refusal(FileError, notes.project().update, "n", patch).path == "p/n.md"
    notes.refusal(FileError, notes.project().create, patch._replace(title="T"))


def test_a_stale_version_changes_nothing(notes):
    version = notes.card("old\n").version
    notes.write("p/n.md", "new\n")
    project = notes.project()
    notes.refusal(StaleVersionError, project.update, "n", Patch(status="done"), version)
    notes.refusal(StaleVersionError, project.delete, "n", version)
    notes.refusal(StaleVersionError, project.replace_file, "n", b"mine", version)


def test_a_whole_file_from_an_editor_is_saved_unless_it_is_broken_or_has_another_id(notes):
    notes.write("p/n.md", "")
    project = notes.project()
    for text in (note("a: [@b]"), note("id: other")):
        notes.refusal(FileError, project.replace_file, "n", text.encode())
    assert project.replace_file("n", b"# New\r\n").title == "New"
    assert notes.read("p/n.md") == "# New\r\n"


def test_words_in_updated_at_are_not_replaced_by_the_time(notes):
    text = note("updated_at: after the audit", "status: todo")
    assert notes.edited(text, status="done") == text.replace("todo", "done")


def test_a_task_cannot_be_made_to_block_itself(notes):
    notes.write("p/n.md", "")
    notes.refusal(InvalidInputError, notes.project().update, "n", Patch(fields={"blocked_by": "n"}))
