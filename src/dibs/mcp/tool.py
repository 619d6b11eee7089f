"""What a tool is made of, and the arguments and answers that several share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from dibs.core.problems import Problem
from dibs.mcp.arguments import Argument, number, text

Answer = dict[str, Any]
Row = TypeVar("Row")

PAGE_SIZE = 20
_MOST_WARNINGS = 10

DIRECTORY = {"directory": text("Your worktree's path.")}
PROJECT = {"project": text("A vault project.")}
PAGING = {
    "limit": number(f"{PAGE_SIZE} by default.", 0, 200),
    "offset": number("A next_offset.", 0),
}


class Tool(NamedTuple):
    """`run` takes a workspace and the arguments. Its name and docstring are the tool's."""

    run: Callable[..., Answer]
    effect: Literal["reads", "adds", "replaces"]
    arguments: Mapping[str, Argument]
    required: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def description(self) -> str:
        return " ".join((self.run.__doc__ or "").split())

    @property
    def schema(self) -> dict[str, Any]:
        properties = {name: dict(argument.schema) for name, argument in self.arguments.items()}
        required = {"required": list(self.required)} if self.required else {}
        return {"type": "object", "properties": properties, **required}


def page(
    key: str, rows: Sequence[Row], to_json: Callable[[Row], Answer], limit: int, offset: int
) -> Answer:
    end = offset + limit
    return {
        "total": len(rows),
        "next_offset": end if offset < end < len(rows) else None,
        key: [to_json(row) for row in rows[offset:end]],
    }


def warnings(problems: Sequence[Problem]) -> Answer:
    """What the command line prints on stderr, which an agent never sees."""
    lines = [f"{problem.describe()}\nhint: {problem.hint}" for problem in problems[:_MOST_WARNINGS]]
    if more := len(problems) - len(lines):
        lines.append(f"and {more} more\nhint: the check tool lists them all")
    return {"warnings": lines} if lines else {}
