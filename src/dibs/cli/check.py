"""`dibs check`."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

from dibs import Problem, Workspace
from dibs.cli.options import base_option, examples, workspace_options
from dibs.cli.output import Output, paint
from dibs.cli.plain import safe, safe_line


@click.command(epilog=examples("dibs check", "dibs check --base origin/main --format github"))
@base_option
@click.option("--all-branches", is_flag=True, help="Also warn of clashes with unmerged work.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "github"]),
    default="text",
    help="github prints annotations for GitHub Actions.",
)
@workspace_options
def check(workspace: Workspace, out: Output, form: str, **options: Any) -> None:
    """Find broken files, clashing ids, and merges that go wrong."""
    report = workspace.check(**options)
    if out.as_json:
        out.json(report.to_json())
    else:
        lines = map(_annotation, report.problems) if form == "github" else _text(report.problems)
        out.write("\n".join([*lines, _summary(report.problems)]))
    for note in report.notes:
        out.note(note)
    if not report.ok:
        sys.exit(1)


def _text(problems: Sequence[Problem]) -> Iterator[str]:
    for problem in problems:
        label = paint(f"{problem.severity}:", "red" if problem.severity == "error" else "yellow")
        yield f"{label} {safe_line(problem.describe())} {paint(f'[{problem.code}]', 'dim')}"
        yield f"  {paint('hint:', 'cyan')} {safe_line(problem.hint)}"


def _annotation(problem: Problem) -> str:
    values = {"file": problem.path, "line": problem.line, "title": f"dibs: {problem.code}"}
    properties = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in values.items()
        if value
    )
    message = _escaped(f"{problem.message}\nhint: {problem.hint}")
    return f"::{problem.severity} {properties}::{message}"


def _escaped(text: str) -> str:
    return safe(text).replace("%", "%25").replace("\n", "%0A")


def _summary(problems: Sequence[Problem]) -> str:
    severities = [problem.severity for problem in problems]
    counts = ((severities.count(word), word) for word in ("error", "warning"))
    return ", ".join(f"{n} {word}{'s' * (n > 1)}" for n, word in counts if n) or "No problems."
