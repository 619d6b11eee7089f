"""A task's front matter as a ticket's fields."""

from collections.abc import Sequence

from dibs.core.text import fold, split_commas
from dibs.formats.dates import is_day
from dibs.importers.backlog.tasks import (
    Backlog,
    BacklogTask,
    as_text,
    moment,
    texts_in,
    with_prefix_of,
)
from dibs.importers.keys import with_other_keys
from dibs.importers.kinds import kind_from
from dibs.importers.links import Links
from dibs.model.board import Patch
from dibs.model.columns import DONE, IN_PROGRESS, TODO
from dibs.model.fields import ASSIGNEES, DUE
from dibs.tickets.scheme import USUAL

TRACKER = "Backlog"

_COLUMNS = {
    **dict.fromkeys(("doing", "started", "review", "inreview", "testing"), IN_PROGRESS),
    **dict.fromkeys(("closed", "complete", "completed", "cancelled", "canceled"), DONE),
}


def links(task: BacklogTask) -> Links:
    parent = ", ".join(_references(task, "parent_task_id"))
    return Links(_references(task, "dependencies"), parent)


def column_of_task(task: BacklogTask, backlog: Backlog) -> str:
    return DONE if task.completed else _column(as_text(task.values.get("status")), backlog.statuses)


def new_ticket(task: BacklogTask, body: str, backlog: Backlog) -> Patch:
    """The ticket, less its links."""
    rest = dict(task.values)
    for key in ("dependencies", "parent_task_id"):
        rest.pop(key, None)
    labels = texts_in(rest.pop("labels", None))
    status, own_type = as_text(rest.get("status")), as_text(rest.get("type"))
    column = column_of_task(task, backlog)
    kind = kind_from(own_type, labels)
    if _usual_column(status) == column:
        del rest["status"]
    if fold(own_type) == kind:
        del rest["type"]
    fields = {
        "Kind": kind,
        "authors": _names(texts_in(rest.pop("reporter", None))),
        "Date": task.day,
        ASSIGNEES.label: _names(texts_in(rest.pop("assignee", None))),
    }
    if "due_date" in rest:
        due = as_text(rest.pop("due_date"))
        day, _, time = (moment(due) or due).partition(" ")
        fields |= {DUE.label: day, "Due time": time} if is_day(day) else {DUE.label: due}
    if title := backlog.milestones.get(as_text(rest.get("milestone")).lower()):
        rest["milestone"] = title
    others = {key: as_text(value) for key, value in rest.items()}
    return Patch(task.title, body, column, labels, (), with_other_keys(fields, others, TRACKER))


def _references(task: BacklogTask, key: str) -> list[str]:
    return [with_prefix_of(task, text) for text in split_commas(as_text(task.values.get(key)))]


def _names(names: Sequence[str]) -> str:
    return ", ".join(name.removeprefix("@") for name in names)


def _column(status: str, statuses: Sequence[str]) -> str:
    """A team's own status goes by its name or else by its place among the others."""
    if known := _by_name(status):
        return known
    names = [fold(name) for name in statuses]
    if fold(status) not in names[1:]:
        return TODO
    place = names.index(fold(status))
    columns = [_by_name(name) for name in names]
    if DONE not in columns and place == len(names) - 1:
        return DONE
    started = IN_PROGRESS in columns[:place] and DONE not in columns[:place]
    return IN_PROGRESS if started else TODO


def _by_name(status: str) -> str | None:
    return _usual_column(status) or _COLUMNS.get(fold(status))


def _usual_column(status: str) -> str | None:
    column = USUAL.column_named(status)
    return column.name if column else None
