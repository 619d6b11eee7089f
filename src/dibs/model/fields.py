"""Every field that a card can have, declared once.

The stores read, check, write and merge by this table. Options, JSON, schemas, forms and labels
come from it too.
"""

from typing import Any, Literal, NamedTuple

from dibs.core.errors import InvalidInputError
from dibs.core.text import fold
from dibs.model.value_types import (
    DAY,
    LOCAL_TIME,
    NUMBER,
    PERIOD,
    RECURRENCE_RULE,
    REPEAT_RULE,
    TEXT,
    TIME,
    ValueType,
    choice,
)

#: What a merge does with a field that both sides changed. `agree` makes a conflict of two values,
#: `items` keeps what either side added or removed, and the others let one value win.
Merge = Literal["agree", "items", "furthest stage", "latest", "lowest"]


class Key(NamedTuple):
    """Where one kind of file keeps a field."""

    name: str
    #: Other spellings that are read, and edited where they stand.
    others: tuple[str, ...] = ()
    #: Whether the format itself, jp's or Jotter's, defines the key. Any other key may hold a
    #: team's own text, so it also stays in a card's `extra`.
    is_native: bool = False

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, *self.others)


def native(name: str, *others: str) -> Key:
    return Key(name, others, is_native=True)


class Field(NamedTuple):
    #: The key in a card's JSON.
    name: str
    label: str
    type: ValueType = TEXT
    #: A kind of file that has no key for the field doesn't have the field.
    ticket: Key | None = None
    note: Key | None = None
    many: bool = False
    merge: Merge = "agree"
    #: Other names that `--where`, `--sort`, `--group-by` and `--set` take for it.
    aliases: tuple[str, ...] = ()
    #: Whether cards in lists have it in their JSON. Otherwise only whole cards do.
    listed: bool = False
    #: The argument of `Workspace.add` and `edit` that sets it, if it has one of its own.
    argument: str | None = None
    help: str = ""

    def spelt_out(self, value: Any) -> Any:
        """A value from a user, with words such as `tomorrow` as a file would have them."""
        if isinstance(value, list | tuple):
            return [self.spelt_out(item) for item in value]
        return self.type.spell_out(value) if isinstance(value, str) else value

    def require(self, text: str) -> None:
        """Refuse text from a user that the field can't hold."""
        try:
            if spelt := self.spelt_out(text):
                self.type.read(spelt)
        except ValueError:
            noun = self.label.lower() if self.type.choices else self.type.name
            raise InvalidInputError(
                f"{text!r:.80} is not a {noun}", f"give {self.type.expected}"
            ) from None

    def refusal(self, value: object) -> InvalidInputError:
        return InvalidInputError(
            f"{self.name} can't be {value!r:.80}", f"give {self.type.expected}"
        )


STATUS = Field(
    "status",
    "Status",
    TEXT._replace(expected="a column's name"),
    native("Status"),
    native("status", "bucket"),
    merge="furthest stage",
    listed=True,
    argument="status",
    help="todo, in-progress, done or another column.",
)
KIND = Field(
    "kind",
    "Kind",
    TEXT,
    native("Kind"),
    Key("kind"),
    listed=True,
    argument="kind",
    help="bug, feature or chore.",
)
AUTHORS = Field(
    "authors",
    "Authors",
    TEXT,
    native("Authors"),
    aliases=("author",),
    argument="author",
    help="Who wrote it; by default, you.",
)
DATE = Field("date", "Date", DAY, native("Date"))
BLOCKED_BY = Field(
    "blocked_by",
    "Blocked by",
    TEXT,
    native("Blocked by"),
    Key("blocked_by"),
    many=True,
    merge="items",
    listed=True,
    argument="blocked_by",
    help="All that comes first: ids or free text.",
)
IMPLEMENTS = Field(
    "implements",
    "Implements",
    TEXT,
    native("Implements"),
    argument="implements",
    help="The RFD it carries out.",
)
PROMOTED_TO = Field("promoted_to", "Promoted to", TEXT, native("Promoted to"))
GITHUB = Field("github", "GitHub", TEXT, native("GitHub"))
TAGS = Field(
    "tags",
    "Tags",
    TEXT._replace(expected="words without spaces"),
    native("Label", "Labels"),
    native("tags"),
    many=True,
    merge="items",
    aliases=("tag", "label", "labels"),
    listed=True,
    argument="tags",
    help="Tags to add.",
)
PRIORITY = Field(
    "priority",
    "Priority",
    choice("urgent", "high", "medium", "low")._replace(
        expected="low, medium, high, urgent or none"
    ),
    Key("Priority"),
    native("priority"),
    listed=True,
    argument="priority",
    help="low, medium, high or urgent.",
)
DUE = Field(
    "due_date",
    "Due",
    DAY,
    Key("Due"),
    native("due_date", "dueDate"),
    aliases=("due",),
    listed=True,
    argument="due",
    help="YYYY-MM-DD, tomorrow, friday or +3d.",
)
POSITION = Field("position", "Position", NUMBER, note=native("position"), merge="lowest")
PLANNED = Field(
    "planned_date",
    "Planned",
    PERIOD,
    Key("Planned date"),
    native("planned_date", "plannedDate"),
    listed=True,
    argument="plan",
    help="The day, week or month to do it in.",
)
ATTACHMENTS = Field(
    "attachments",
    "Attachments",
    TEXT._replace(expected="a list of file names"),
    note=native("attachments"),
    many=True,
    merge="items",
)
COLOR = Field(
    "color",
    "Colour",
    TEXT._replace(expected='a name, or a code in quotes such as "#3b82f6"'),
    note=native("color"),
)
REPEAT = Field(
    "repeat",
    "Repeats",
    REPEAT_RULE,
    note=native("repeat"),
    argument="repeat",
    help="A task's rule, such as weekly, or none.",
)
RECURRENCE = Field("recurrence", "Recurrence", RECURRENCE_RULE, note=Key("recurrence"))
REMINDERS = Field(
    "reminders", "Reminders", LOCAL_TIME, note=native("reminders"), many=True, merge="items"
)
CREATED = Field("created_at", "Created", TIME, note=native("created_at", "createdAt"))
UPDATED = Field(
    "updated_at", "Updated", TIME, note=native("updated_at", "updatedAt"), merge="latest"
)

PARENT = Field(
    "parent",
    "Parent",
    TEXT._replace(name="id"),
    Key("Parent"),
    Key("parent"),
    argument="parent",
    help="Its parent's id, or none.",
)
ASSIGNEES = Field(
    "assignees",
    "Assignee",
    TEXT._replace(name="name"),
    Key("Assignee", ("Assignees",)),
    Key("assignee", ("assignees",)),
    many=True,
    merge="items",
    aliases=("assignee",),
    argument="assignees",
    help="All owners; me or none.",
)
RESOLUTION = Field(
    "resolution",
    "Resolution",
    TEXT._replace(
        expected="completed, wont-fix or duplicate", choices=("completed", "wont-fix", "duplicate")
    ),
    Key("Resolution"),
    Key("resolution"),
)
DUPLICATE_OF = Field(
    "duplicate_of", "Duplicate of", PARENT.type, Key("Duplicate of"), Key("duplicate_of")
)
#: Teams used these keys before dibs did. So to the stores, and to `--set`, they are keys like any
#: other, whose values are never at fault. `model/ties.py` reads their meaning from `extra`.
PLANNING_FIELDS = (PARENT, ASSIGNEES, RESOLUTION, DUPLICATE_OF)

#: In the order that a new ticket has them.
FIELDS = (
    STATUS,
    KIND,
    AUTHORS,
    DATE,
    BLOCKED_BY,
    IMPLEMENTS,
    PROMOTED_TO,
    GITHUB,
    TAGS,
    PRIORITY,
    DUE,
    POSITION,
    PLANNED,
    ATTACHMENTS,
    COLOR,
    REPEAT,
    RECURRENCE,
    REMINDERS,
    CREATED,
    UPDATED,
)
_BY_NAME = {fold(name): field for field in FIELDS for name in (field.name, *field.aliases)}


def field_named(name: str) -> Field | None:
    """The field that a user means, in any case and with or without `-`, `_` and spaces."""
    return _BY_NAME.get(fold(name))
