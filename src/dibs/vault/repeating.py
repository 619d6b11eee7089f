"""Repeating tasks: giving a note its rule, and moving it on when it is finished.

`repeat` is followed as Jotter does, and `recurrence` as TaskNotes does.
"""

from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

from dibs.core import clock
from dibs.core.errors import InvalidInputError
from dibs.formats import dates, recurrence, rule_words
from dibs.formats.checklists import with_none_ticked
from dibs.formats.intervals import Interval
from dibs.formats.recurrence import Recurrence
from dibs.formats.yaml.editor import Editor
from dibs.formats.yaml.scalars import Raw
from dibs.formats.yaml.spelling import Bare
from dibs.model.board import Patch
from dibs.vault import changes, keys
from dibs.vault.task import Task
from dibs.vault.usage import Usage

_RULE_HINT = "give one such as weekly, 'every 2 months from due', 'every mon, thu' or FREQ=DAILY"


class Series:
    """The rule and the days of a note that is being edited."""

    def __init__(self, editor: Editor, usage: Usage) -> None:
        self._editor = editor
        self._usage = usage
        self._dialect = usage.dialect
        self._today = clock.today()

    def set_rule(self, text: str) -> None:
        """Replace a rule of either kind with one that a user typed, or with none."""
        if text.strip().lower() in ("", "none"):
            self._set(repeat=None, recurrence=None)
        elif text.lstrip().startswith("{"):
            self._set(repeat=text, recurrence=None)
        else:
            try:
                self._set_in_words(text)
            except ValueError as error:
                cause = f"the rule {text!r:.80} {error}"
                message = cause if "=" in text else f"{text!r:.80} is not a repeat rule"
                raise InvalidInputError(message, _RULE_HINT) from None

    def has_rule(self) -> bool:
        """A `recurrence` counts even if it can't be read. A `repeat` doesn't, as in Jotter."""
        task = self._task()
        raw = task.raw("recurrence")
        return bool(
            task.details["repeat"] or task.details["recurrence"] or isinstance(raw, dict | list)
        )

    def move_on(self) -> date | None:
        """Finish it for now, and give its next day. None if there is none, so that it can close.

        A ValueError ends the sentence "the rule…".
        """
        task = self._task()
        if task.has_unusable("planned_date"):
            raise ValueError(f"needs a day in {task.key('planned_date')}, which holds other text")
        try:
            if rule := task.details["repeat"]:
                interval = Interval(rule["every"], rule["unit"], rule["from"] == "due")
                return self._by_interval(task, interval)
            return self._by_recurrence(task, recurrence.parse(_text(task.raw("recurrence"))))
        except OverflowError:
            raise ValueError("leads out of the calendar") from None

    def _by_interval(self, task: Task, interval: Interval) -> date:
        due, planned = _day(task.due_date), _day(task.details["planned_date"])
        reminders = list(map(datetime.fromisoformat, task.details["reminders"]))
        following = interval.next_day(due, self._today)
        old = due or (reminders[0].date() if reminders else planned or self._today)
        shift = following - old
        # It stays open, so only a planned day keeps it out of sight until it is wanted.
        planned = planned + shift if planned else following
        self._set(planned_date=str(planned), **({"due_date": str(following)} if due else {}))
        if reminders:
            self._set(
                reminders=[(each + shift).isoformat(timespec="minutes") for each in reminders]
            )
        self._clear_boxes()
        return following if due else planned

    def _by_recurrence(self, task: Task, rule: Recurrence) -> date | None:
        planned = _day(task.details["planned_date"])
        skipped, completed = (
            {day for item in _items(task.raw(name)) if (day := _day(item))}
            for name in ("skipped_instances", "complete_instances")
        )
        if task.raw("recurrence_anchor") == "completion":
            done, passed_over = self._today, skipped
            rule = rule.starting(done)
        else:
            done, passed_over = planned or self._today, skipped | completed
            # Without a start of its own, the rule would follow the planned day about.
            rule = rule if rule.start else _started(rule, task, self._today)
        following = rule.first_day(max(done + timedelta(days=1), self._today), passed_over)
        if done not in completed:
            self._add_completed(done)
        if done in skipped:
            self._drop_skipped(done)
        if following:
            self._editor.set(self._key("recurrence"), rule.text)
            self._plan(following)
            self._move_due(_day(task.due_date), planned, following)
            if self._dialect.tasknotes_settings.get("resetCheckboxesOnRecurrence"):
                self._clear_boxes()
        return following

    def _move_due(self, due: date | None, planned: date | None, following: date) -> None:
        always = self._dialect.tasknotes_settings.get("maintainDueDateOffsetInRecurring")
        if due and (due < following or (always and planned)):
            self._set(due_date=str(following + (due - (planned or due))))

    def _add_completed(self, day: date) -> None:
        key = self._key("complete_instances")
        raw = self._editor.values.get(key)
        if isinstance(raw, dict):
            raise ValueError(f"needs a list of days in {key}")
        if isinstance(raw, str):
            self._editor.set(key, [*map(str, _items(raw)), Bare(day)])
        else:
            self._editor.edit_list(key, lambda _: False, [Bare(day)])

    def _drop_skipped(self, day: date) -> None:
        key = self._key("skipped_instances")
        if isinstance(raw := self._editor.values[key], str):
            self._editor.set(key, list(map(str, _items(raw))))
        self._editor.edit_list(key, lambda item: _day(item) == day)

    def _set_in_words(self, text: str) -> None:
        if "=" in text:
            self._set_recurrence(recurrence.parse(text), None)
            return
        typed = rule_words.read(text)
        values = self._editor.values
        is_tasknotes = not values.get("repeat") and (
            self._dialect.raw(values, "recurrence") or self._usage.is_tasknotes()
        )
        if typed.weekdays or is_tasknotes:
            self._set_recurrence(recurrence.parse(typed.as_rfc_5545()), typed.start)
        else:
            rule = {"every": typed.every, "unit": typed.unit, "from": typed.start or "completion"}
            self._set(repeat=rule, recurrence=None)

    def _set_recurrence(self, rule: Recurrence, start: str | None) -> None:
        task = self._task()
        planned = _day(task.details["planned_date"])
        first = rule.first_day(planned or self._today)
        self._set(repeat=None)
        self._editor.set(self._key("recurrence"), rule.text)
        if start == "completion" or (start and task.key("recurrence_anchor")):
            anchor = "completion" if start == "completion" else "scheduled"
            self._editor.set(self._key("recurrence_anchor"), anchor)
        # The agenda goes by the planned day, so without one the task would never come up.
        if first and not task.raw("planned_date"):
            self._plan(first)

    def _plan(self, day: date) -> None:
        if not self._dialect.key_in(self._editor.values, "planned_date"):
            self._editor.set(self._key("planned_date"), Bare(day))
        self._set(planned_date=str(day))

    def _clear_boxes(self) -> None:
        if (body := with_none_ticked(self._editor.body)) != self._editor.body:
            self._editor.set_body(body)

    def _key(self, name: str) -> str:
        """Where the note has one of TaskNotes' fields, or else where TaskNotes would put it."""
        present = self._dialect.key_in(self._editor.values, name)
        return present or self._dialect.chosen.get(name) or self._dialect.tasknotes.keys[name]

    def _set(self, **fields: Any) -> None:
        changes.apply_patch(self._editor, Patch(fields=fields), self._usage)

    def _task(self) -> Task:
        return Task(self._editor.text, "task", self._today, self._dialect)


def with_rule(text: str, rule: str, usage: Usage) -> str:
    """A new note's text, with a rule that a user typed."""
    editor = Editor(text)
    Series(editor, usage).set_rule(rule)
    return editor.text


def _started(rule: Recurrence, task: Task, today: date) -> Recurrence:
    """The rule from the planned day or, without one, from the day that the note was made."""
    if planned := _day(task.details["planned_date"]):
        typed = str(task.raw("planned_date"))
        with suppress(ValueError):
            if _day(typed) == planned and not dates.is_day(typed):
                return rule.starting(planned, datetime.fromisoformat(typed).time())
        return rule.starting(planned)
    created = task.details["created_at"]
    return rule.starting(datetime.fromisoformat(created).astimezone().date() if created else today)


def _text(raw: Raw) -> str:
    if not isinstance(raw, str):
        raise ValueError("is not text such as FREQ=WEEKLY;BYDAY=MO")
    return raw


def _items(raw: Raw) -> list[Raw]:
    return list(filter(None, keys.items_of("complete_instances", raw)))


def _day(raw: Raw) -> date | None:
    """None for a week, a month or any other text."""
    try:
        return date.fromisoformat(dates.day(str(raw)))
    except ValueError:
        return None
