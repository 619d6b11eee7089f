"""The one table of the words that other programs have for a task's keys and priorities."""

from collections.abc import Mapping
from typing import NamedTuple

#: Keys that are read besides Jotter's, by the field that they hold. A vault may also use one for
#: something of its own, so each stays in a card's `extra`.
BORROWED_KEYS: Mapping[str, tuple[str, ...]] = {
    "due_date": ("due",),
    "planned_date": ("scheduled",),
    "blocked_by": ("blockedBy", "deps"),
    "created_at": ("dateCreated",),
    "updated_at": ("dateModified",),
    "recurrence": ("recurrence",),
    "recurrence_anchor": ("recurrence_anchor", "recurrenceAnchor"),
    "complete_instances": ("complete_instances", "completeInstances"),
    "skipped_instances": ("skipped_instances", "skippedInstances"),
    "completed_date": ("completedDate",),
}
#: The field for each name in the `fieldMapping` of TaskNotes' settings.
TASKNOTES_FIELDS = {
    "title": "title",
    "status": "status",
    "priority": "priority",
    "due": "due_date",
    "scheduled": "planned_date",
    "blockedBy": "blocked_by",
    "dateCreated": "created_at",
    "dateModified": "updated_at",
    "completedDate": "completed_date",
    "recurrence": "recurrence",
    "recurrenceAnchor": "recurrence_anchor",
    "completeInstances": "complete_instances",
    "skippedInstances": "skipped_instances",
}
PRIORITY_WORDS: Mapping[str, str | None] = {
    **dict.fromkeys(("urgent", "critical", "highest", "0"), "urgent"),
    **dict.fromkeys(("high", "1"), "high"),
    **dict.fromkeys(("medium", "normal", "2"), "medium"),
    **dict.fromkeys(("low", "lowest", "deferred", "3", "4"), "low"),
    "none": None,
}


class Program(NamedTuple):
    """What another program writes. It decides where no note of a project shows the way."""

    #: Keys that give its notes away.
    marks: tuple[str, ...] = ()
    keys: Mapping[str, str] = {}
    #: By stage, and under `cancelled` the one for work that was given up.
    statuses: Mapping[str, str] = {}
    priorities: Mapping[str, str] = {}
    #: It sees only the notes that have this tag.
    tag: str | None = None
    #: Or only those that have this key and value.
    marker: tuple[str, str] | None = None
    #: It hides the notes that have this tag.
    archive_tag: str | None = None


TASKNOTES = Program(
    marks=("dateCreated", "dateModified", "blockedBy", "complete_instances"),
    keys={
        name: BORROWED_KEYS[name][0] for name in BORROWED_KEYS.keys() & TASKNOTES_FIELDS.values()
    },
    statuses={"open": "open", "active": "in-progress", "closed": "done"},
    priorities={"medium": "normal"},
    archive_tag="archived",
)
TK = Program(
    marks=("deps",),
    keys={"blocked_by": "deps"},
    statuses={"open": "open", "active": "in_progress", "closed": "closed"},
    priorities={"urgent": "0", "high": "1", "medium": "2", "low": "3"},
)
BEANS = Program(
    statuses={
        "open": "todo",
        "active": "in-progress",
        "closed": "completed",
        "cancelled": "scrapped",
    },
    priorities={"urgent": "critical", "medium": "normal"},
)
#: beans names a file `<id>--<slug>.md`.
BEANS_SEPARATOR = "--"
