"""A vault's own words for statuses and priorities, and the settings that add to them."""

import json

import pytest

from dibs import open as open_workspace
from dibs.core import clock
from dibs.core.errors import InvalidInputError
from dibs.model.board import Patch
from tests.support.vaults import note

RENAMED = {
    "taskTag": "job",
    "defaultTaskStatus": "neu",
    "fieldMapping": {"status": "state", "due": "deadline", "completedDate": "finished"},
    "customStatuses": [
        {"value": "fertig", "label": "Fertig", "isCompleted": True, "order": 3},
        {"value": "neu", "label": "Neu", "isCompleted": False, "order": 1},
        {"value": "läuft", "label": "In progress", "isCompleted": False, "order": 2},
    ],
    "customPriorities": [{"value": v, "weight": n} for n, v in enumerate(("c", "b", "a"))],
}


def with_tasknotes(notes, settings):
    notes.write(".obsidian/plugins/tasknotes/data.json", json.dumps(settings))


def workspace(notes):
    return open_workspace(notes, vault=".")


@pytest.mark.parametrize(
    ("word", "stage", "resolution"),
    [
        ("open", "open", None),
        ("mulling", "open", None),
        ("Doing", "active", None),
        ("in_progress", "active", None),
        ("completed", "closed", "completed"),
        ("Closed", "closed", "completed"),
        ("shipped", "closed", "completed"),
        ("cancelled", "closed", "wont-fix"),
        ("scrapped", "closed", "wont-fix"),
        ("✅ Done", "closed", "completed"),
        ("'[[Done]]'", "closed", "completed"),
        ("2. In progress 🚧", "active", None),
        ("50% done", "open", None),
    ],
)
def test_a_usual_word_has_its_stage(notes, word, stage, resolution):
    card = notes.card(note(f"status: {word}"))
    assert (card.stage, card.resolution) == (stage, resolution)


def test_finished_notes_are_not_open_and_block_nothing(notes):
    notes.write("Dig.md", note("status: completed"))
    notes.write("Old.md", note("status: closed"))
    notes.write("Plant.md", note("status: open", "blocked_by: [Dig]"))
    assert [card.id for card in workspace(notes).list(open=True)] == ["Plant"]
    assert [card.id for card in workspace(notes).list(ready=True)] == ["Plant"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a": ["status: todo"]}, "todo in-progress done"),
        ({"a": ["status: open", "deps: []"]}, "open in_progress closed"),
        ({"a--x": ["# a", "status: todo"]}, "todo in-progress completed"),
        ({"a": ["status: Doing"], "b": ["status: finished"]}, "todo Doing finished"),
        ({"a": ["status: scrapped"], "b": ["status: review"]}, "todo in-progress done"),
        ({"index": ["buckets: [ideas, doing, dropped, shipped]"]}, "ideas doing shipped"),
        (
            {"index": ["buckets: [a, {name: b, stage: active}, {name: c, stage: closed}]"]},
            "a b c",
        ),
    ],
)
def test_add_start_close_and_reopen_write_the_projects_own_words(notes, files, words):
    for name, lines in files.items():
        notes.write(f"p/{name}.md", note(*lines))
    dibs, (first, started, closed) = workspace(notes), words.split()
    assert dibs.add("T", id="t").status == first
    for move, word in ((dibs.start, started), (dibs.close, closed), (dibs.reopen, first)):
        move("t")
        assert f"\nstatus: {word}\n" in notes.read("p/t.md")


def test_giving_up_writes_the_projects_word_for_that(notes):
    notes.write("p/a--x.md", note("# a", "status: todo"))
    notes.project().update("a--x", Patch(status="completed", fields={"resolution": "wont-fix"}))
    assert notes.read("p/a--x.md") == note("# a", "status: scrapped")


def test_spellings_of_one_status_share_a_column(notes):
    notes.write("p/a.md", note("status: waiting"))
    notes.write("p/b.md", note("status: Waiting"))
    notes.write("p/c.md", note("status:", "  - waiting"))
    assert [(c.id, c.column) for c in notes.project().scan()] == [(n, "waiting") for n in "abc"]
    assert notes.project().get("b").column == "waiting"


@pytest.mark.parametrize(
    ("word", "level"),
    [("normal", "medium"), ("Critical", "urgent"), ("0", "urgent"), ("2", "medium"), ("4", "low")],
)
def test_other_programs_priorities_are_read(notes, word, level):
    assert notes.card(note(f"priority: {word}")).priority == level
    assert notes.problems() == []


@pytest.mark.parametrize(
    ("old", "given", "new"),
    [
        ("2", "urgent", "0"),
        ("4", "low", "4"),
        ("2", "4", "4"),
        ("normal", "medium", "normal"),
        ("low", "medium", "medium"),
    ],
)
def test_a_priority_is_written_as_the_project_has_them(notes, old, given, new):
    edited = notes.edited(note(f"priority: {old}"), fields={"priority": given})
    assert edited == note(f"priority: {new}")


def test_the_day_of_completion_is_kept_where_the_project_keeps_it(notes):
    notes.write("p/a.md", note("status: done", "completedDate: 2026-01-01"))
    notes.write("p/b.md", note("status: todo"))
    workspace(notes).close("b")
    workspace(notes).reopen("a")
    assert notes.read("p/a.md") == note("status: todo")
    assert notes.read("p/b.md") == note("status: done", "completedDate: 2026-12-01")


def test_tasknotes_settings_say_how_to_read_and_write(notes):
    with_tasknotes(notes, RENAMED)
    notes.write("p/a.md", note("state: neu", "deadline: 2027-01-01", "due: 5", "priority: a"))
    dibs = workspace(notes)
    (card,) = dibs.list(ready=True)
    assert (card.status, card.due_date, card.priority) == ("neu", "2027-01-01", "high")
    dibs.start("a")
    assert dibs.show("a").status == "läuft"
    dibs.edit("a", priority="low", due="2027-02-02")
    dibs.close("a")
    assert notes.read("p/a.md") == note(
        "state: fertig", "deadline: 2027-02-02", "due: 5", "priority: c", "finished: 2026-12-01"
    )
    new = dibs.add("T", due="2027-03-03")
    assert (new.tags, new.extra["state"], new.extra["deadline"]) == (("job",), "neu", "2027-03-03")
    assert notes.problems() == []


def test_a_status_that_tasknotes_keeps_as_a_checkbox_stays_one(notes):
    statuses = [{"value": "false"}, {"value": "true", "isCompleted": True}]
    with_tasknotes(notes, {"customStatuses": statuses, "defaultTaskStatus": "false"})
    notes.write("p/a.md", note("status: false", "tags: [task]"))
    workspace(notes).close("a")
    assert notes.read("p/a.md").startswith("---\nstatus: true\n")


@pytest.mark.parametrize(
    "settings",
    [[], {"fieldMapping": 1, "customStatuses": [1, {"value": 2}], "customPriorities": "x"}],
)
def test_odd_settings_of_tasknotes_say_nothing(notes, settings):
    with_tasknotes(notes, settings)
    assert notes.card(note("due: 2027-01-01", "status: done")).stage == "closed"


def test_the_vaults_settings_settle_anything_else(notes):
    notes.write(
        "dibs.toml",
        '[vault.keys]\ndue = "by"\nparent = "up"\n'
        '[vault.stages]\nsent = "closed"\nbinned = "cancelled"\ndone = "active"\n',
    )
    notes.write("p/a.md", note("status: Binned", "by: 2027-01-01", 'up: "[[b]]"'))
    notes.write("p/b.md", note("status: done", "due: 2027-01-01"))
    dibs = workspace(notes)
    a, b = dibs.show("a"), dibs.show("b")
    assert (a.resolution, a.due_date, a.parent) == ("wont-fix", "2027-01-01", "b")
    assert (b.stage, b.due_date) == ("active", None)
    dibs.close("b")
    dibs.edit("b", due="2027-02-02")
    assert notes.read("p/b.md") == note("status: sent", "due: 2027-01-01", "by: 2027-02-02")


def test_a_key_setting_that_is_the_wrong_way_round_says_so(notes):
    notes.write("p/a.md", "")
    error = notes.refusal(InvalidInputError, notes.vault, keys={"deadline": "due"})
    assert error.hint == 'write it the other way round: due_date = "deadline"'


def test_require_takes_a_tag(notes):
    texts = {
        "a": note("tags: [Task]"),
        "b": note("tags: task/home"),
        "c": "Do it. #task\n",
        "x": note("tags: [tasks]", body="`#task` and #tasks\n```\n#task\n```\n"),
    }
    for name, text in texts.items():
        notes.write(f"p/{name}.md", text)
    assert notes.ids(require="#task") == ["a", "b", "c"]
    assert notes.project(require="#task").create(Patch(title="T")).tags == ("task",)


def test_a_resolution_alone_closes_nothing(notes):
    notes.write("p/other.md", note("status: cancelled"))
    edited = notes.edited("", status="in-progress", fields={"resolution": "wont-fix"})
    assert edited == note("resolution: wont-fix", "status: in-progress")


@pytest.mark.parametrize("tag", ["archived", "Away"])
def test_what_tasknotes_has_archived_is_neither_ready_nor_on_the_agenda(notes, tag):
    with_tasknotes(notes, {"fieldMapping": {"archiveTag": tag}})
    for name, tags in (("a", "task"), ("b", f"task, {tag}"), ("c", tag)):
        notes.write(f"p/{name}.md", note("status: open", "due: 2026-01-01", f"tags: [{tags}]"))
    dibs = workspace(notes)
    assert [card.id for card in dibs.list(ready=True)] == ["a", "c"]
    assert [card.id for card in dibs.agenda().overdue] == ["a", "c"]
    assert dibs.show("b").to_json()["archived"] is True


@pytest.mark.parametrize(
    ("key", "value", "read"),
    [("isTask", "true", "isTask: true"), ("type", "job", "type: job"), ("tags", "job", "  - job")],
)
def test_a_new_note_has_the_property_by_which_tasknotes_knows_a_task(notes, key, value, read):
    named = {"taskPropertyName": key, "taskPropertyValue": value}
    with_tasknotes(notes, {"taskIdentificationMethod": "property", **named})
    notes.write("p/a.md", note(f"{key}: {value}"))
    workspace(notes).add("T", id="t")
    assert read in notes.read("p/t.md").split("\n")


def test_tk_can_read_the_titles_and_tags_that_are_written(notes):
    notes.write("p/a.md", note("status: open", "deps: []", body="# Old\n\nText\n"))
    dibs = workspace(notes)
    dibs.edit("a", title="New", tags=["ui", "db"])
    lines = "status: open", "deps: []", "tags: [ui, db]"
    assert notes.read("p/a.md") == note(*lines, body="# New\n\nText\n")
    assert dibs.add("Dig", id="b", body="# Deep", blocked_by="a").title == "Dig"
    assert notes.read("p/b.md").endswith("deps: [a]\n---\n\n# Dig\n\n# Deep\n")
    assert dibs.edit("b", title="Learn C #").title == "Learn C #"


def test_a_command_takes_beans_own_id(notes):
    notes.write("p/app-x1--dig.md", note("# app-x1", "status: todo"))
    notes.write("archive/app-x1--notes.md", note("status: todo"))
    assert workspace(notes).close("app-x1")[0].id == "app-x1--dig"


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_day_or_a_time_is_in_quotes_only_if_it_was(notes, quote):
    def dated(day):
        return note(f"due_date: {quote}{day}{quote}", f"updated_at: {quote}{day}T{time}{quote}")

    time = clock.stamp(clock.now()).partition("T")[2]
    assert notes.edited(dated("2026-01-01"), fields={"due_date": "today"}) == dated("2026-12-01")


def test_adorned_words_are_read_and_written_back(notes):
    notes.write("Old.md", note("status: ✅ Done", "priority: 🔴 High"))
    notes.write("New.md", note("status: 📋 To do"))
    assert [card.id for card in workspace(notes).list(ready=True)] == ["New"]
    workspace(notes).edit("New", priority="high")
    workspace(notes).close("New")
    assert notes.read("New.md") == notes.read("Old.md")


def test_a_heading_is_not_the_title_of_a_task_that_tasknotes_names_by_its_file(notes):
    with_tasknotes(notes, {"storeTitleInFilename": True})
    assert notes.card(note("tags: [task]", body="# Notes\n"), "Call Bo").title == "Call Bo"
    assert notes.card(note("tags: [page]", body="# Notes\n"), "Page").title == "Notes"


def test_a_new_text_leaves_tks_title_in_place(notes):
    assert notes.edited(note("deps: []", body="# Dig\n\nOld\n"), body="New") == note(
        "deps: []", body="# Dig\n\nNew\n"
    )


def test_a_notes_type_can_be_asked_for(notes):
    for word in ("bug", "task"):
        notes.write(f"{word}.md", note(f"type: {word}"))
    found = workspace(notes).list(where={"type": "task"})
    assert ([card.id for card in found], list(found.problems)) == (["task"], [])


def test_a_blocker_may_be_a_files_whole_name(notes):
    notes.write("p/Dig.md", note("status: done"))
    assert not notes.card(note("blockedBy:", "  - uid: Dig.md")).blocked


def test_tasknotes_lists_of_days_may_be_in_camel_case(notes, monkeypatch):
    monkeypatch.setenv("DIBS_NOW", "2027-03-01T12:00:00Z")
    days = "scheduled: 2027-03-01", "completeInstances: []", "skippedInstances: [2027-03-02]"
    notes.write("n.md", note("recurrence: FREQ=DAILY", *days))
    assert workspace(notes).close("n")[0].next_date == "2027-03-03"
    assert "completeInstances: [2027-03-01]" in notes.read("n.md")


def test_a_day_goes_back_under_scheduled_after_a_planned_week(notes):
    before = note("dateCreated: 2027-01-01", "scheduled: 2027-03-01")
    week = notes.edited(before, fields={"planned_date": "2027-W10"})
    assert notes.edited(week, fields={"planned_date": "2027-03-01"}) == before
