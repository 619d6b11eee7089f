"""Today is Tuesday 1 December 2026."""

import json

import pytest

import dibs
from tests.support.vaults import note

WEEKLY = "repeat: {every: 1, unit: week, from: due}"


@pytest.fixture
def workspace(notes):
    return dibs.open(notes, vault=".")


@pytest.fixture
def closed(notes, workspace):
    """The lines of a note's front matter after it is closed, and the card that came back."""

    def close(*lines, **options):
        notes.write("p/n.md", note(*lines))
        (card,) = workspace.close("n", **options)
        return notes.read("p/n.md").splitlines()[1:-1], card

    return close


def test_a_jotter_task_moves_on_with_its_plan_reminders_and_boxes(notes, workspace, monkeypatch):
    monkeypatch.setenv("DIBS_NOW", "2027-03-05T12:00:00Z")

    def text(due, planned, reminder, box):
        rule = "repeat: {every: 1, unit: month, from: due}  # rent"
        days = (f"due_date: '{due}'", f"planned_date: '{planned}'", f'reminders: ["{reminder}"]')
        body = f"- [{box}] pay\n  * [{box}] file\n- [ ] rest\n"
        return "\ufeff" + note("status: in-progress", rule, *days, body=body).replace("\n", "\r\n")

    notes.write("p/n.md", text("2027-01-31", "2027-01-29", "2027-01-30T09:00", "x"))
    (card,) = workspace.close("n")
    assert (card.stage, card.next_date, card.warnings) == ("active", "2027-03-31", ())
    assert notes.read("p/n.md") == text("2027-03-31", "2027-03-29", "2027-03-30T09:00", " ")


@pytest.mark.parametrize(
    ("lines", "planned", "reminders"),
    [
        ((), "2026-12-08", []),
        (("planned_date: 2026-W40",), "2026-12-08", []),
        (("planned_date: 2026-10-01",), "2026-12-08", []),
        (
            ("planned_date: 2026-10-01", "reminders: [2026-10-03T08:00, 2026-10-02T07:00]"),
            "2026-12-07",
            ["2026-12-08T07:00", "2026-12-09T08:00"],
        ),
    ],
)
def test_without_a_due_day_it_is_planned_for_its_next(closed, workspace, lines, planned, reminders):
    _, card = closed(WEEKLY, *lines)
    assert (card.due_date, card.details["planned_date"], card.next_date) == (None, planned, planned)
    assert card.details["reminders"] == reminders
    assert not workspace.list(ready=True).cards


@pytest.mark.parametrize(
    "close",
    [
        lambda w: w.move("n", "done"),
        lambda w: w.move("n", "done", top=True),
        lambda w: w.move("n", after="finished"),
        lambda w: w.edit("n", status="Done"),
        lambda w: w.edit("n", fields={"bucket": "done"}),
        lambda w: w.edit("n", status="done", to_project="q"),
        lambda w: w.close("n", "Bins")[0],
        lambda w: w.edit(["n", "other"], status="done")[0],
        lambda w: w.edit(["n", "Bins"], status="done")[0],
    ],
)
def test_every_way_to_close_it_moves_it_on_once(notes, workspace, close):
    notes.write("p/n.md", note("title: Bins", WEEKLY, "due_date: 2026-12-01"))
    notes.write("p/finished.md", note("status: done"))
    notes.write("q/other.md", "")
    assert close(workspace).next_date == "2026-12-08"
    card = workspace.show("n")
    assert (card.column, card.due_date, card.next_date) == ("todo", "2026-12-08", None)


def test_the_command_says_when_it_is_next_and_can_end_the_series(notes):
    rule = ("recurrence: FREQ=WEEKLY", "scheduled: 2027-03-01", "complete_instances: []")
    notes.write("Bins.md", note("status: open", *rule))
    done = notes.dibs("close", "Bins", "--vault", ".")
    assert done.stdout == "Bins\topen\t-\tBins\tplanned:2027-03-08 repeats\n"
    assert done.stderr == "note: Bins repeats, and is next on 2027-03-08\n"
    (card,) = notes.json("close", "Bins", "--vault", ".", "--end-series")
    assert (card["stage"], card["planned_date"]) == ("closed", "2027-03-08")
    assert "next_date" not in card


@pytest.mark.parametrize(
    ("rule", "change", "cause"),
    [
        (WEEKLY, {"status": "archive"}, "without being done"),
        (WEEKLY, {"status": "done", "resolution": "wont-fix"}, "without being done"),
        ("repeat: often", {"status": "done"}, "can't be read"),
    ],
)
def test_a_series_never_ends_without_a_word(notes, workspace, rule, change, cause):
    notes.write("p/n.md", note(rule))
    card = workspace.edit("n", **change)
    assert (card.stage, card.next_date) == ("closed", None)
    assert [cause in warning.message for warning in card.warnings] == [True]


def test_a_task_that_is_closed_already_stays_so(closed):
    lines, card = closed("status: archive", WEEKLY)
    assert (lines[:2], card.next_date) == (["status: done", WEEKLY], None)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(
            "recurrence: FREQ=WEEKLY | scheduled: 2026-12-01T09:00",
            "recurrence: DTSTART:20261201T090000Z;FREQ=WEEKLY | scheduled: 2026-12-08T09:00"
            " | complete_instances: |   - 2026-12-01",
            id="gains a start, and keeps its time",
        ),
        pytest.param(
            "recurrence: DTSTART:20261102;FREQ=WEEKLY | scheduled: 2026-11-09 | due: 2026-11-11"
            " | complete_instances: [2026-11-02, 2026-12-07] | skipped_instances: [2026-12-14]",
            "recurrence: DTSTART:20261102;FREQ=WEEKLY | scheduled: 2026-12-21 | due: 2026-12-23"
            " | complete_instances: [2026-11-02, 2026-12-07, 2026-11-09]"
            " | skipped_instances: [2026-12-14]",
            id="passes over what is past, completed or skipped",
        ),
        pytest.param(
            "recurrence: DTSTART:20261201;FREQ=DAILY | scheduled: 2026-12-05 | due: 2027-06-01"
            " | complete_instances: [] | skipped_instances: [2026-12-05, 2026-12-06]",
            "recurrence: DTSTART:20261201;FREQ=DAILY | scheduled: 2026-12-07 | due: 2027-06-01"
            " | complete_instances: [2026-12-05] | skipped_instances: [2026-12-06]",
            id="done early, with a due day that is still ahead",
        ),
        pytest.param(
            "recurrence: DTSTART:20261101;FREQ=DAILY;INTERVAL=7 | recurrence_anchor: completion"
            " | scheduled: 2026-11-08 | complete_instances: [2026-11-01]",
            "recurrence: DTSTART:20261201;FREQ=DAILY;INTERVAL=7 | recurrence_anchor: completion"
            " | scheduled: 2026-12-08 | complete_instances: [2026-11-01, 2026-12-01]",
            id="from completion",
        ),
        pytest.param(
            "recurrence: FREQ=MONTHLY | dateCreated: 2026-01-15T10:00:00Z | complete_instances: []",
            "recurrence: DTSTART:20260115;FREQ=MONTHLY | dateCreated: 2026-01-15T10:00:00Z"
            " | complete_instances: [2026-12-01] | scheduled: 2026-12-15",
            id="never planned",
        ),
    ],
)
def test_a_tasknotes_task_moves_on(closed, before, after):
    lines, card = closed("status: open", *before.split(" | "))
    assert lines == ["status: open", *after.split(" | ")]
    assert card.next_date == card.details["planned_date"]


def test_tasknotes_settings_say_what_else_moves(notes, workspace):
    settings = {
        "fieldMapping": {"scheduled": "when", "recurrence": "again", "completeInstances": "did"},
        "maintainDueDateOffsetInRecurring": True,
        "resetCheckboxesOnRecurrence": True,
    }
    notes.write(".obsidian/plugins/tasknotes/data.json", json.dumps(settings))
    lines = ("tags: [task]", "again: FREQ=DAILY", "when: 2026-12-01", "due: 2026-12-20")
    notes.write("p/n.md", note(*lines, body="- [x] one\n"))
    (card,) = workspace.close("n")
    assert (card.extra["when"], card.extra["did"]) == ("2026-12-02", ["2026-12-01"])
    assert (card.due_date, card.body) == ("2026-12-21", "- [ ] one\n")


def test_a_rule_that_has_run_out_closes_the_task(closed, workspace):
    closed("status: open", "recurrence: FREQ=DAILY;COUNT=2", "scheduled: 2026-12-01")
    (card,) = workspace.close("n")
    assert (card.stage, card.next_date) == ("closed", None)
    assert card.extra["complete_instances"] == ["2026-12-01", "2026-12-02"]
    assert "has run out" in card.warnings[0].message


@pytest.mark.parametrize(
    "lines",
    [
        "recurrence: every other tuesday",
        "recurrence: {frequency: weekly}",
        "recurrence: FREQ=DAILY\nscheduled: after lunch",
        "recurrence: FREQ=DAILY\nscheduled: 9999-12-31",
        "recurrence: FREQ=DAILY\ncomplete_instances: {a: b}",
        "repeat: {every: 9000, unit: year}",
        f"{WEEKLY}\nplanned_date: when it rains",
    ],
)
def test_what_cannot_move_on_refuses_the_whole_close(notes, workspace, lines):
    notes.write("p/n.md", note(lines))
    notes.write("p/first.md", note(WEEKLY))
    error = notes.refusal(dibs.FileError, workspace.close, "first", "n")
    assert (error.path, "--end-series" in error.hint) == ("p/n.md", True)
    assert workspace.close("n", end_series=True)[0].stage == "closed"


@pytest.mark.parametrize(
    ("typed", "repeat", "recurrence", "planned"),
    [
        ("weekly", (1, "week", "completion"), None, None),
        ("Every 2 months from due", (2, "month", "due"), None, None),
        ("10d", (10, "day", "completion"), None, None),
        ("{every: 3, unit: year}", (3, "year", "completion"), None, None),
        ("every thursday and mon", None, "FREQ=WEEKLY;BYDAY=MO,TH", "2026-12-03"),
        ("weekdays", None, "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", "2026-12-01"),
        ("FREQ=MONTHLY;BYMONTHDAY=-1", None, "FREQ=MONTHLY;BYMONTHDAY=-1", "2026-12-31"),
        ("none", None, None, None),
    ],
)
def test_a_rule_is_typed_in_words(notes, workspace, typed, repeat, recurrence, planned):
    notes.write("p/n.md", note("repeat: {every: 9, unit: day}"))
    for card in (workspace.add("New", repeat=typed), workspace.edit("n", repeat=typed)):
        rule = card.details["repeat"]
        assert (rule and tuple(rule.values())) == repeat
        assert (card.details["recurrence"], card.details["planned_date"]) == (recurrence, planned)


def test_in_a_tasknotes_project_a_rule_is_written_as_tasknotes_would(notes, workspace):
    notes.write("p/n.md", note("status: open", "dateCreated: 2026-01-15T10:00:00Z"))
    card = workspace.edit("n", repeat="every 2 weeks from completion", plan="friday")
    assert [card.extra[key] for key in ("recurrence", "recurrence_anchor", "scheduled")] == [
        "FREQ=WEEKLY;INTERVAL=2",
        "completion",
        "2026-12-04",
    ]
    assert not workspace.edit("n", repeat="").repeats


@pytest.mark.parametrize("typed", ["often", "every 0 days", "every", "FREQ=SOON", "{every: x}"])
def test_words_that_are_no_rule_are_refused(notes, workspace, typed):
    notes.write("p/n.md", note(WEEKLY))
    notes.refusal(dibs.InvalidInputError, workspace.edit, "n", repeat=typed)
    notes.refusal(dibs.InvalidInputError, workspace.add, "New", repeat=typed)


def test_the_hint_of_a_refused_close_can_be_pasted(notes):
    notes.write("v/p/My task.md", note("recurrence: often"))
    hint = notes.refused("close", "My task", "--vault", "v")
    notes.run("bash", "-c", hint.partition("stop it: ")[2])
    assert "status: done" in notes.read("v/p/My task.md")


def test_tickets_do_not_repeat(folder):
    assert "tickets don't repeat" in folder.refused("add", "Bins", "--repeat", "weekly")
