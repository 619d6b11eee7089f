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
from dibs.model.columns import (
    ACTIVE,
    CLOSED,
    DONE,
    IN_PROGRESS,
    TODO,
    USUAL_MEANINGS,
    plain_word,
    usual_column,
)
from dibs.model.fields import ASSIGNEES, DUE, RESOLUTION
from dibs.model.ties import WONT_FIX
from dibs.tickets.scheme import USUAL, Scheme
from dibs.vault.spellings import PRIORITY_WORDS

TRACKER = "Backlog"

_COLUMNS = {ACTIVE: IN_PROGRESS, CLOSED: DONE}


def links(task: BacklogTask) -> Links:
    parent = ", ".join(_references(task, "parent_task_id"))
    return Links(_references(task, "dependencies"), parent)


def column_of_task(task: BacklogTask, backlog: Backlog, scheme: Scheme) -> str:
    status = as_text(task.values.get("status"))
    named = scheme.column_named(status)
    if named and (named.stage == CLOSED or not task.completed):
        return named.name
    return DONE if task.completed else _column(status, backlog.statuses)


def new_ticket(
    task: BacklogTask, body: str, backlog: Backlog, kinds: Sequence[str], scheme: Scheme
) -> Patch:
    """The ticket, less its links. `kinds` and `scheme` are the board's."""
    rest = dict(task.values)
    for key in ("dependencies", "parent_task_id"):
        rest.pop(key, None)
    labels = texts_in(rest.pop("labels", None))
    status, own_type = as_text(rest.get("status")), as_text(rest.get("type"))
    column = column_of_task(task, backlog, scheme)
    kind = kind_from(own_type, labels, kinds)
    if scheme.column_named(status) == scheme.column_for(column):
        del rest["status"]
    is_given_up = usual_column(status).is_cancelled and scheme.column_for(column).stage == CLOSED
    if kind and own_type.lower() == kind:
        del rest["type"]
    fields = {
        "Kind": kind,
        "authors": _names(texts_in(rest.pop("reporter", None))),
        "Date": task.day,
        ASSIGNEES.label: _names(texts_in(rest.pop("assignee", None))),
    }
    if is_given_up:
        fields[RESOLUTION.label] = WONT_FIX
    if level := PRIORITY_WORDS.get(plain_word(as_text(rest.get("priority")))):
        rest["priority"] = level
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
    # Blocked, say, is not finished, even as the last column.
    if DONE not in columns and place == len(names) - 1 and plain_word(status) not in USUAL_MEANINGS:
        return DONE
    started = IN_PROGRESS in columns[:place] and DONE not in columns[:place]
    return IN_PROGRESS if started else TODO


def _by_name(status: str) -> str | None:
    column = USUAL.column_named(status)
    return column.name if column else _COLUMNS.get(usual_column(status).stage)
