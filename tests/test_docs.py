"""The manual is true: its examples run, its links lead somewhere, and its reference is whole."""

import re
from pathlib import Path

import click
import pytest

import dibs
from dibs.mcp.server import TOOLS
from tests.support.commands import all_commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHOWN_ID = r"(?<![0-9a-z])(02wt0k[0-9a-z]|01[0-9A-Z]{24})(?![0-9a-z])"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"))


class Shell:
    """Runs a page's commands, and learns which real id each id on the page stands for."""

    def __init__(self, repo):
        self._repo = repo
        self._folder = repo.path
        self._ids = {}

    def check(self, command, shown):
        command = re.sub(SHOWN_ID, lambda found: self._ids[found[0]], command)
        script = f'cd "$0" && {{ {command}\n}} 2>&1; code=$?; pwd >&2; exit $code'
        fails = any(line.startswith("error:") for line in shown)
        done = self._repo.run("bash", "-c", script, self._folder, code=int(fails))
        self._folder = done.stderr.strip()
        real = iter(done.stdout.splitlines())
        for line in shown:
            match = next(filter(None, map(self._pattern(line).fullmatch, real)), None)
            assert match, f"$ {command}\nshould print: {line}\nbut printed:\n{done.stdout}"
            self._ids |= {name[2:]: value for name, value in match.groupdict().items()}

    def _pattern(self, line):
        parts, named = [], set()
        for n, part in enumerate(re.split(SHOWN_ID, line)):
            if n % 2 == 0:
                parts.append(".*".join(map(re.escape, part.split("…"))))
            elif part in self._ids:
                parts.append(self._ids[part])
            else:
                parts.append(
                    f"(?P=id{part})" if part in named else rf"(?P<id{part}>\w{{{len(part)}}})"
                )
                named.add(part)
        return re.compile("".join(parts))


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.name)
def test_the_commands_print_what_the_page_shows(repo, page):
    shell = Shell(repo)
    for block in blocks(page, "console"):
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, *shown = step.splitlines()
            shell.check(command, [line for line in shown if line])


def test_the_librarys_examples_run_and_their_assertions_hold(repo, monkeypatch):
    monkeypatch.chdir(repo)
    exec("".join(blocks(ROOT / "docs/library.md", "python")), {})
    assert len(dibs.open(repo).list()) > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (path or page.name)
        assert target.is_file(), path
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def documented_options(name):
    """The flags in a command's row of the reference, with its groups spelt out."""
    reference = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    row = re.search(rf"(?m)^\| `{name}(?: [^-`][^`]*)?` \|(.*?) \|", reference)
    assert row, f"{name} is missing from the reference"
    return flags_in(row[1], reference)


def flags_in(cell, reference):
    flags = set(re.findall(r"`(--?[\w-]+)", cell))
    for group in re.findall(r"\*(\w+)\*", cell):
        flags |= flags_in(re.search(rf"(?m)^\| \*{group}\* \|(.*?) \|", reference)[1], reference)
    return flags


@pytest.mark.parametrize("name", all_commands())
def test_every_command_has_json_an_example_and_its_exact_flags_in_the_reference(name):
    command = all_commands()[name]
    flags = {flag for p in command.params if isinstance(p, click.Option) for flag in p.opts}
    assert flags == documented_options(name) | {"--json"}
    assert f"dibs {name}" in command.epilog


def test_every_tool_is_on_the_agents_page():
    page = (ROOT / "docs/agents.md").read_text(encoding="utf-8")
    assert [name for name in TOOLS if f"| `{name}` |" not in page] == []


def test_every_public_name_is_on_the_librarys_page():
    page = (ROOT / "docs/library.md").read_text(encoding="utf-8")
    names = [*dibs.__all__, *(name for name in vars(dibs.Workspace) if name[0] != "_")]
    assert [name for name in names if not re.search(rf"`(dibs\.)?{name}\b", page)] == []
