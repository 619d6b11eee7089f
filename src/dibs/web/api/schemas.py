"""What requests may hold, and what answers do, as `/openapi.json` describes them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from dibs.model import fields
from dibs.model.columns import Stage
from dibs.model.value_types import NUMBER, REPEAT_RULE
from dibs.web.fields import SETTABLE

Position = Annotated[float, Field(allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0)]


class Input(BaseModel):
    """Other keys are passed over, so that a client can send back all that it was given."""

    model_config = ConfigDict(extra="allow")

    def given(self) -> dict[str, Any]:
        known = self.model_fields_set & type(self).model_fields.keys()
        return self.model_dump(include=known, by_alias=True)


class Repeat(BaseModel):
    every: int = Field(ge=1)
    unit: Literal["day", "week", "month", "year"]
    start: Literal["completion", "due"] = Field("completion", alias="from")


def _type_of(field: fields.Field) -> Any:
    item: Any = {NUMBER.name: Position, REPEAT_RULE.name: Repeat}.get(field.type.name, str)
    return list[item] if field.many else item


def _input_type(field: fields.Field) -> Any:
    """A rule may also be given in words, as `--repeat` takes it."""
    return Repeat | str if field is fields.REPEAT else _type_of(field)


def _optional(declared: Iterable[fields.Field]) -> dict[str, Any]:
    return {
        each.name: (_input_type(each) | None, Field(None, description=_description(each)))
        for each in declared
    }


def _description(field: fields.Field) -> str:
    return f"{field.label}: {'the whole list of ' * field.many}{field.type.expected}."


class _TaskValues(Input):
    bucket: str | None = Field(None, description="A column's name or title, as is `status`.")
    body: str | None = None
    extra: dict[str, Any] | None = Field(None, description="Other keys to set; null removes one.")
    parent: str | None = Field(None, description="The id of the task that this is part of.")
    assignees: list[str] | None = Field(None, description="The whole list of owners.")
    resolution: str | None = Field(None, description="completed, wont-fix or duplicate.")
    duplicate_of: str | None = Field(None, description="The id of the original.")


class _NewTask(_TaskValues):
    title: str
    id: str | None = Field(None, description="Only a vault's task can be given one.")


class _TaskChanges(_TaskValues):
    title: str | None = None
    project_id: str | None = Field(None, description="Moves the task to that project.")
    block_on: list[str] | None = Field(None, description="Blockers to add, by id.")
    unblock: list[str] | None = Field(None, description="Blockers to remove.")
    end_series: bool | None = Field(None, description="Closes a repeating task for good.")


class Move(Input):
    bucket: str | None = None
    position: Position | None = None
    before: str | None = Field(None, description="The id of the card to go above.")
    after: str | None = Field(None, description="The id of the card to go below.")


class NewComment(Input):
    body: str
    re: int | None = Field(None, description="The number of the comment that this one answers.")
    author: str | None = None


class ProjectValues(Input):
    description: str | None = None
    done_clean_period: Count | None = None
    archived: bool | None = None


class NewProject(ProjectValues):
    title: str
    id: str | None = None


class ProjectChanges(ProjectValues):
    title: str | None = None


class BucketValues(Input):
    name: str | None = None
    title: str | None = None
    subtitle: str | None = None
    position: Position | None = None
    color: str | None = None
    layout: str | None = None
    max_tasks: Count | None = None
    is_default: bool | None = None


class Claim(BaseModel):
    worktree: str
    branch: str | None
    time: str
    holder: str | None
    expires: str | None
    stale: bool


class Comment(BaseModel):
    n: int
    author: str = Field(alias="from")
    date: str
    re: int | None
    body: str


class Problem(BaseModel):
    code: str
    severity: Literal["error", "warning"]
    path: str
    line: int | None
    message: str
    hint: str


class Elsewhere(BaseModel):
    branch: str | None
    worktree: str | None
    change: Literal["added", "changed", "deleted"]
    column: str | None
    author: str
    time: str


class Checklist(BaseModel):
    done: int
    total: int


class Box(BaseModel):
    n: int
    done: bool
    text: str


class _Task(BaseModel):
    id: str
    project: str
    project_id: str
    title: str
    column: str
    bucket: str = Field(description="The same as `column`.")
    stage: Stage
    blocked: bool
    waiting_on: list[str] = Field(description="The blockers that aren't closed.")
    parent: str | None
    assignees: list[str]
    resolution: Literal["completed", "wont-fix", "duplicate"] | None
    duplicate_of: str | None = Field(None, description="Only a duplicate has this key.")
    claimed_by: Claim | None
    elsewhere: list[Elsewhere] = Field([], description="Only with `all_branches`.")
    awaiting_merge: bool = Field(False, description="Only with `all_branches`.")
    path: str
    body: str
    comments: list[Comment]
    checklist: Checklist
    boxes: list[Box] = Field([], description="The checklist's, if it has any.")
    extra: dict[str, Any]
    version: str = Field(description="The `ETag`, without its quotes.")
    next_date: str | None = Field(None, description="When it comes back, if a write finished it.")
    warnings: list[Problem] = Field([], description="What was doubtful about a write.")


def _in_answers(field: fields.Field) -> tuple[Any, Any]:
    """Every answer has the fields of a note. Only a ticket's has the others."""
    is_never_null = field.many or field in (fields.POSITION, fields.CREATED, fields.UPDATED)
    kind = _type_of(field) if is_never_null else _type_of(field) | None
    return kind, ... if field.note else None


# A type checker can't follow models that are made from a table.
if TYPE_CHECKING:
    NewTask = _NewTask
    TaskChanges = _TaskChanges
    Task = _Task
else:
    _AT_FIRST = [field for field in SETTABLE if field is not fields.ATTACHMENTS]
    NewTask = create_model("NewTask", __base__=_NewTask, **_optional(_AT_FIRST))
    TaskChanges = create_model("TaskChanges", __base__=_TaskChanges, **_optional(SETTABLE))
    Task = create_model("Task", __base__=_Task, **{f.name: _in_answers(f) for f in fields.FIELDS})


class Project(BaseModel):
    id: str
    title: str
    description: str
    created_at: str
    done_clean_period: int | None
    archived: bool
    task_count: int


class Bucket(BaseModel):
    name: str
    title: str
    subtitle: str
    position: float
    color: str | None
    layout: str
    max_tasks: int | None
    is_default: bool


class RfdLink(BaseModel):
    relation: str
    number: str


class Rfd(BaseModel):
    number: str
    title: str
    state: str | None
    oid: str | None
    path: str
    in_development: bool
    label: str
    draft: bool
    date: str | None
    authors: list[str]
    links: list[RfdLink]


class FullRfd(Rfd):
    body: str
    files: dict[str, str]
    tickets: list[dict[str, Any]]
    cited_by: list[dict[str, Any]]


class Status(BaseModel):
    in_progress: list[dict[str, Any]] = Field(description="With who, where, since and hours.")
    awaiting_merge: list[dict[str, Any]] = Field(description="With who, where, since and hours.")
    new_elsewhere: list[dict[str, Any]]
    blocked: list[dict[str, Any]]
    overdue: list[dict[str, Any]]
    ready: list[dict[str, Any]]
    stale_claims: list[dict[str, Any]]
    problems: list[Problem]


class Event(BaseModel):
    event: Literal["filed", "started", "closed", "reopened", "commented", "changed", "deleted"]
    id: str
    title: str
    author: str
    time: str
    commit: str
    branch: str | None


class Synced(BaseModel):
    status: Literal["success"]
    synced: int


class Refusal(BaseModel):
    detail: str


REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        400: "Bad input, or a broken file.",
        401: "The token is missing.",
        403: "The Host or the Origin is foreign.",
        404: "There is no such thing.",
        409: "A duplicate id, or a ticket that is claimed elsewhere.",
        412: "The If-Match is stale.",
        413: "The request is over 16 MiB.",
    }.items()
}
