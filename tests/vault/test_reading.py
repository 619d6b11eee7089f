import json
import os

import pytest

from dibs.core.errors import DuplicateIdError, FileError, NotFoundError
from dibs.model.board import Patch
from dibs.vault.store import Vault
from tests.support.vaults import note


@pytest.mark.parametrize("text", ["73e1042", "0010", "no", "1e3", "12:30", "2026-12-01", "true"])
def test_known_keys_are_text_as_typed(notes, text):
    card = notes.card(note(f"id: {text}", f"title: {text}", f"status: {text}", f"tags: [{text}]"))
    assert (card.id, card.title, card.status, card.tags) == (text, text, text, (text,))
    assert notes.project().get(text) == card


def test_unknown_keys_have_the_types_of_yaml_1_2_and_are_json(notes):
    card = notes.card(
        note(
            "a: [no, 010, 0x1f, 1e3, 12:30, True, ~, '1', 2026-12-01, .nan, 1e999]",
            "b: &b {1: x}",
            "c: *b",
            "created: {{date}}",
            f"huge: {'9' * 5000}",
        )
    )
    assert json.loads(json.dumps(card.extra, allow_nan=False)) == {
        "a": ["no", 10, 31, 1000.0, "12:30", True, None, "1", "2026-12-01", ".nan", "1e999"],
        "b": {"1": "x"},
        "c": {"1": "x"},
        "created": {"{date}": None},
        "huge": "9" * 5000,
    }


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("\n", "  \n", 5),
        lambda text: text.replace(": ", ":\t"),
        lambda text: text.replace("done", "done # why"),
        lambda text: text.replace("id:", '"id":'),
        lambda text: text.replace(": done", ":\n  - done"),
    ],
)
def test_a_note_reads_the_same_however_it_was_saved(notes, save):
    notes.write("p/n.md", save(note("id: x", "status: done", "tags: [a]", body="\n# Hi\nText\n")))
    card = notes.project().get("x")
    assert (card.title, card.status, card.tags, card.body) == ("Hi", "done", ("a",), "# Hi\nText\n")


@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("Intro\n\n# Learn C#\n# Second\n", "Learn C#"),
        ("```sh\n# a comment\n```\n# Real ##\n", "Real"),
        ("#tag\n## Smaller\n#\n", "n"),
        ("", "n"),
    ],
)
def test_the_title_falls_back_to_the_first_heading_and_then_the_name(notes, body, title):
    assert notes.card(body).title == title


def test_a_status_finds_its_column_by_name_or_title_and_any_other_is_a_column_of_its_own(notes):
    for name, status in {"a": "Waiting", "b": "IN_progress", "c": "To Do", "d": "backlog"}.items():
        notes.write(f"p/{name}.md", note(f"status: {status}"))
    assert [(card.status, card.column) for card in notes.project().scan()] == [
        ("backlog", "backlog"),
        ("To Do", "todo"),
        ("IN_progress", "in-progress"),
        ("Waiting", "Waiting"),
    ]


def test_position_orders_a_column_with_ties_by_id_and_junk_as_1000(notes):
    positions = {"a": "nan", "b": "'999.5'", "c": "0", "d": "-3", "e": "1e4", "f": "[1]"}
    for name, position in positions.items():
        notes.write(f"p/{name}.md", note(f"position: {position}"))
    assert notes.ids() == ["d", "b", "a", "c", "f", "e"]


@pytest.mark.parametrize(
    "line",
    [
        "due_date: 2031-02-30",
        "dueDate: 01/02/2031",
        "priority: asap",
        "planned_date: 2026-W60",
        "tags: [two words]",
        "id: a/b",
        "title: [[Link]]",
        "repeat: {every: 0, unit: day}",
        "reminders: [2026-10-16]",
        "attachments: [../x]",
        "created_at: yesterday",
    ],
)
def test_an_unusable_value_reads_as_its_default_warns_in_check_and_stays(notes, line):
    def read(text):
        os.utime(notes.write("p/n.md", text), (0, 0))
        return notes.project().get("n").to_json() | {"version": ""}

    assert read("") == read(note("type: task", line))
    assert notes.project().scan().problems == []
    assert notes.problems() == [("invalid-value", "warning", "p/n.md", 3)]
    assert notes.edited(note(line), status="done") == note(line, "status: done")


def test_empty_properties_are_no_fault(notes):
    card = notes.card(
        note("title:", "status: ''", "tags:", "  - ", "due_date: null", "priority: none")
    )
    assert (card.title, card.status, card.tags, card.due_date) == ("n", "todo", (), None)
    assert notes.problems() == []


def test_missing_times_are_the_files_time(notes):
    os.utime(notes.write("p/n.md", note("createdAt: 2020-01-02")), (86400, 86400))
    details = notes.project().get("n").details
    assert (details["created_at"], details["updated_at"]) == ("2020-01-02", "1970-01-02T00:00:00Z")


BOMB = ["a0: &a0 [x, x]", *(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]" for n in range(1, 40))]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (note("title: é日本", "assignee: [@sam]"), 3, "not valid YAML"),
        (note("title: [unclosed", "status: todo"), 2, "not valid YAML"),
        (note("a: 1", "title: Cache: drop it"), 3, "not valid YAML"),
        (note("status: todo", "status: done"), 3, "given twice"),
        (note("a: é", "b: \x1b"), 3, "control character"),
        (note("a: &a [*a]"), 2, "names no earlier value"),
        (note("just words"), 2, "not `key: value`"),
        (note("<<<<<<< ours", "a: 1", "=======", "a: 2", ">>>>>>> theirs"), 2, "conflict markers"),
        ("one\ncaf\xe9".encode("latin-1"), 2, "not UTF-8"),
        (note(*BOMB), 17, "limit of 200,000"),
        (note("a: " + "[" * 100_000), 2, "limit of 64 levels"),
        (note("a: " + "é" * 600_000), None, "limit of 1 MiB"),
        ("x" * (16 * 2**20 + 1), None, "limit of 16 MiB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_note_is_named_keeps_its_id_and_is_never_written(notes, text, line, cause):
    notes.write("p/good.md", "")
    notes.write("p/bad.md", text)
    project = notes.project()
    listing = project.scan()
    assert [card.id for card in listing] == ["good"]
    (problem,) = listing.problems
    assert (problem.path, problem.line, problem.severity) == ("p/bad.md", line, "error")
    assert cause in problem.message
    assert notes.vault().check() == [problem]
    assert project.has("bad")
    notes.refusal(FileError, project.update, "bad", Patch(status="done"))
    notes.refusal(FileError, project.delete, "bad")
    notes.refusal(DuplicateIdError, project.create, Patch(title="T"), "bad")


def test_a_broken_note_keeps_the_id_that_it_declares(notes):
    notes.write("p/file.md", note("id: declared", "a: [@b]"))
    for name in ("declared", "file"):
        assert notes.refusal(FileError, notes.project().get, name).path == "p/file.md"
    notes.refusal(DuplicateIdError, notes.project().create, Patch(title="T"), "declared")


def test_check_points_out_what_was_probably_meant_otherwise(notes):
    notes.write("p/unclosed.md", "---\nstatus: done\n")
    notes.write("p/late.md", "\n" + note("status: done"))
    notes.write("p/capital.md", note("Status: done"))
    notes.write("p/named.md", note("project_id: p", "id: Capital"))
    notes.write("p/rule.md", "---\nJust a rule above.\n")
    assert len(notes.ids()) == 5
    assert sorted(code for code, *_ in notes.problems()) == [
        "id-case",
        "id-differs-from-name",
        "misplaced-front-matter",
        "misplaced-front-matter",
        "misspelt-key",
    ]


def test_search_wants_every_word_in_the_title_or_the_body(notes):
    notes.write("p/a.md", note("title: Cafe\u0301 plans", body="Buy MILK\n"))
    notes.write("p/b.md", note("title: Café", "shop: milk"))
    assert [card.id for card in notes.project().scan(["café", "milk"])] == ["a"]


def test_a_task_is_blocked_until_its_blockers_are_closed(notes):
    notes.write("p/a.md", note("kind: Bug", "blocked_by: ['[[b|B]]']"))
    notes.write("p/b.md", "")
    project = notes.project()
    assert (project.get("a").kind, project.get("a").blocked_by) == ("bug", ("b",))
    assert project.get("a").blocked and project.scan()[0].blocked
    project.update("b", Patch(status="done"))
    assert not project.get("a").blocked and not project.scan()[0].blocked


def test_a_server_sees_each_change_on_disk_and_each_new_day(notes, monkeypatch):
    monkeypatch.setattr("dibs.core.memo._SETTLED_NS", -(10**9))
    notes.write("p/a.md", note("planned_date: tomorrow"))
    vault = Vault(str(notes.path), {}, memo=True)
    first = vault.project("p").scan()[0]
    assert vault.project("p").scan()[0].details is first.details
    monkeypatch.setenv("DIBS_NOW", "2026-12-02T09:15:00Z")
    assert vault.project("p").scan()[0].details["planned_date"] == "2026-12-03"
    notes.write("p/a.md", note("id: other"))
    assert vault.project("p").has("other") and not vault.project("p").has("a")


def test_asking_for_an_id_and_then_changing_it_reads_the_other_files_once(notes, monkeypatch):
    from dibs.core import files

    for name in "abc":
        notes.write(f"p/{name}.md", "")
    paths, read = [], files.read
    monkeypatch.setattr(files, "read", lambda path, *rest: paths.append(path) or read(path, *rest))
    project = notes.project()
    assert project.has("a")
    project.update("a", Patch(status="done"))
    assert paths.count(str(notes.path / "p/b.md")) == 1

    assert project.has("a")
    notes.write("p/copy.md", note("id: a"))
    notes.refusal(DuplicateIdError, project.update, "a", Patch(status="todo"))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Plan", "[[Plan]]"),
        ("Plan", "\n  - [[Plan]]"),
        ("Plan", '"[[p/Plan.md#Costs|the plan]]"'),
        ("Plan, revised", '"[[Plan, revised]], 2021"'),
    ],
)
def test_a_blocker_may_be_any_link_to_a_note_even_one_with_another_id(notes, name, value):
    notes.write("p/n.md", note(f"blocked_by: {value}"))
    for status, blocked in (("todo", True), ("done", False)):
        notes.write(f"p/{name}.md", note("id: 2021", f"status: {status}"))
        project = notes.project()
        assert project.get("n").blocked_by[0] == name
        assert project.get("n").blocked is blocked
        assert any(card.blocked for card in project.scan()) is blocked


def test_check_warns_of_tags_and_a_color_that_yaml_takes_for_comments(notes):
    notes.write("p/a.md", note("tags: #home #garden", "color: #ff0000"))
    notes.write("p/b.md", note("tags: # none yet", "color:", body="tags: #home\n"))
    assert notes.problems() == [("invalid-value", "warning", "p/a.md", line) for line in (2, 3)]


@pytest.mark.parametrize("typed", ["01K5Z", "01k5zq8x", "garden plan", "p/Garden plan.md"])
def test_an_id_that_is_nearly_right_lists_the_task_and_changes_nothing(notes, typed):
    notes.write("p/Garden plan.md", note("id: 01K5ZQ8X"))
    notes.write("p/Other.md", "")
    refusal = notes.refusal(NotFoundError, notes.project().update, typed, Patch(status="done"))
    assert refusal.details == ("01K5ZQ8X  p/Garden plan.md",)
    assert notes.vault().not_found(typed).details == refusal.details
