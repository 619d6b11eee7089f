"""What requests may hold, and what answers do, as `/openapi.json` describes them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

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


class TaskValues(Input):
    bucket: str | None = Field(None, description="A column's name or title.")
    status: str | None = Field(None, description="The same as `bucket`.")
    position: Position | None = None
    body: str | None = None
    kind: str | None = None
    tags: list[str] | None = None
    priority: str | None = None
    due_date: str | None = None
    blocked_by: list[str] | None = None
    planned_date: str | None = None
    color: str | None = None
    repeat: Repeat | None = None
    reminders: list[str] | None = None
    authors: str | None = None
    implements: str | None = None
    extra: dict[str, Any] | None = Field(None, description="Other keys to set; null removes one.")


class NewTask(TaskValues):
    title: str
    id: str | None = Field(None, description="Only a vault's task can be given one.")


class TaskChanges(TaskValues):
    title: str | None = None
    project_id: str | None = Field(None, description="Moves the task to that project.")
    attachments: list[str] | None = None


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


class Comment(BaseModel):
    n: int
    author: str = Field(alias="from")
    date: str
    re: int | None
    body: str


class Task(BaseModel):
    id: str
    project: str
    project_id: str
    title: str
    status: str | None = Field(description="As the file has it.")
    column: str
    bucket: str = Field(description="The same as `column`.")
    position: float
    kind: str | None
    tags: list[str]
    priority: str | None
    due_date: str | None
    planned_date: str | None
    blocked_by: list[str]
    blocked: bool
    claimed_by: Claim | None
    path: str
    body: str
    comments: list[Comment]
    attachments: list[str]
    color: str | None
    repeat: Repeat | None
    reminders: list[str]
    created_at: str
    updated_at: str
    extra: dict[str, Any]
    version: str = Field(description="The `ETag`, without its quotes.")
    authors: str | None = None
    date: str | None = None
    implements: str | None = None
    promoted_to: str | None = None
    github: str | None = None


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


class Rfd(BaseModel):
    number: str
    title: str
    state: str | None
    oid: str | None
    path: str
    in_development: bool


class FullRfd(Rfd):
    body: str
    files: dict[str, str]
    tickets: list[dict[str, Any]]
    cited_by: list[dict[str, Any]]


class Problem(BaseModel):
    code: str
    severity: Literal["error", "warning"]
    path: str
    line: int | None
    message: str
    hint: str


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
