"""A task's front matter as a ticket's fields."""

import re
from collections.abc import Callable, Sequence

from dibs.core.text import fold, split_commas
from dibs.importers.backlog.tasks import Backlog, BacklogTask, as_text, texts_in, with_prefix_of
from dibs.importers.kinds import kind_from
from dibs.model.board import Patch
from dibs.model.columns import DONE, IN_PROGRESS, TODO
from dibs.tickets.format import KEYS
from dibs.tickets.values import column_of

IMPORTED_FROM, PARENT = "Imported from", "Parent"

# Keys that mean something to a ticket, and so can't hold a task's value of the same name.
_TAKEN = {*KEYS, "author", "body", "id", "tag", "tags", "title", "importedfrom", "parent"}
_COLUMNS = {
    **dict.fromkeys(("doing", "started", "review", "inreview", "testing"), IN_PROGRESS),
    **dict.fromkeys(("closed", "complete", "completed", "cancelled", "canceled"), DONE),
}


def dependencies(task: BacklogTask) -> list[str]:
    return _references(task, "dependencies")


def parents(task: BacklogTask) -> list[str]:
    return _references(task, "parent_task_id")


def new_ticket(
    task: BacklogTask, body: str, backlog: Backlog, resolve: Callable[[Sequence[str]], list[str]]
) -> Patch:
    """`resolve` turns the ids of tasks into those of their tickets, as far as they have any."""
    rest = dict(task.values)
    for key in ("dependencies", "parent_task_id"):
        rest.pop(key, None)
    labels = texts_in(rest.pop("labels", None))
    status, own_type = as_text(rest.get("status")), as_text(rest.get("type"))
    column = DONE if task.completed else _column(status, backlog.statuses)
    kind = kind_from(own_type, labels)
    if column_of(status) == column:
        del rest["status"]
    if fold(own_type) == kind:
        del rest["type"]
    fields = {
        "Kind": kind,
        "authors": _names(texts_in(rest.pop("reporter", None))),
        "Date": task.day,
        "Blocked by": ", ".join(resolve(dependencies(task))),
        "Assignee": _names(texts_in(rest.pop("assignee", None))),
        PARENT: ", ".join(resolve(parents(task))),
        IMPORTED_FROM: task.id,
    }
    if title := backlog.milestones.get(as_text(rest.get("milestone")).lower()):
        rest["milestone"] = title
    taken = _TAKEN | set(map(fold, fields))
    for key, value in rest.items():
        name = _free_key("Due" if key == "due_date" else key, taken)
        taken.add(fold(name))
        fields[name] = as_text(value)
    return Patch(task.title, body, column, labels, (), {k: v for k, v in fields.items() if v})


def _references(task: BacklogTask, key: str) -> list[str]:
    return [with_prefix_of(task, text) for text in split_commas(as_text(task.values.get(key)))]


def _names(names: Sequence[str]) -> str:
    return ", ".join(name.removeprefix("@") for name in names)


def _free_key(key: str, taken: set[str]) -> str:
    name = " ".join(re.sub(r"[*:_]", " ", key).split())[:80]
    if fold(name) in taken or not fold(name):
        name = f"Backlog {name}".strip()
    if fold(name) in taken:
        name = f"{name} {len(taken)}"
    return name[0].upper() + name[1:]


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
    return column_of(status) or _COLUMNS.get(fold(status))
