"""dibs as a user installs it: in a new environment, away from the checkout and its tools."""

import json
import os
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from tests.support.commands import all_commands
from tests.support.github import FakeGitHub
from tests.support.repos import Folder, Repo

ROOT = Path(__file__).parents[2]
# pip needs its own settings and cache, which the sealed HOME hides.
REAL_HOME = {name: os.environ[name] for name in ("HOME", "XDG_CACHE_HOME") if name in os.environ}


def install(scratch, source):
    """The `dibs` of a new environment, installed from a wheel or a git URL."""
    project = Repo.init(scratch / "project")
    shutil.copytree(
        ROOT / "src", project.path / "src", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, project.path)
    project.commit()
    outside = Folder(scratch / "outside")
    outside.run(sys.executable, "-m", "venv", "--without-pip", "env")
    pip = (sys.executable, "-m", "pip", "--quiet")
    package = f"git+{project.path.as_uri()}"
    if source == "wheel":
        outside.run(*pip, "wheel", "--no-deps", project.path, env=REAL_HOME, timeout=400)
        [package] = outside.path.glob("dibs-*.whl")
    python = outside.path / "env/bin/python"
    outside.run(
        *pip, "--python", python, "install", "--no-compile", package, env=REAL_HOME, timeout=400
    )
    shutil.rmtree(project.path)
    return str(python.with_name("dibs"))


class User(Repo):
    """Runs the installed command, and remembers which commands it ran."""

    def with_program(self, program):
        self.program, self.ran = program, set()
        return self

    def dibs(self, *args, **options):
        self.ran |= {args[0], " ".join(args[:2])}
        return self.run(self.program, *args, **options)


def works_on_real_tickets(user):
    assert len(user.json("list")) == 11
    assert "--- #1 jp, 2026-08-15T05:39:38Z\n\nWhile converting" in user.dibs("005zd03").stdout
    assert user.json("check", "--strict") == {"ok": True, "problems": []}
    added = user.json("add", "bug", "Export stalls")
    user.dibs("comment", "02rrvx7", "Thanks.", "--re", "1")
    user.dibs("move", "057ejs5", "--top")
    user.dibs("close", "005zd00")
    assert user.git("ls-files", "--others") == added["path"]
    changes = user.git("diff", "--unified=0").split("\n")
    assert [line for line in changes if line[0] in "+-" and line[1:3] not in ("++", "--")] == [
        *('-  "todo": [],', '+  "todo": [', '+    "T-057ejs5"', "+  ],"),
        *("-- **Status**: In Progress", "+- **Status**: Done"),
        *("+", "+", "+- **From**: Ada", "+- **Date**: 2026-12-01T09:15:00Z", "+- **Re**: #1"),
        *("+", "+Thanks."),
    ]


EVERY_OTHER_COMMAND = """
init; show 005zd01; search mount; edit 005zd01 --tag sh; start 005zd01; reopen 005zd01; board
projects; next; claims; refresh; migrate; delete 056wsst --yes; rfd new Plain
rfd adopt --site 1 --name acme --pen 32473; rfd new Second; rfd list; rfd show 1001
rfd retitle 1001 First; rfd state 1001 published; rfd delete 1002 --recorded-in 1001 --yes
promote 005zd02; rfd sites; rfd serials; rfd resolve 1001; rfd freeze 1; rfd unfreeze 1; rfd upgrade
rfd edit 1001; rfd graph; rfd index; rfd search first; rfd link 1001 extends 1003
agenda; graph; log; prime; status; tick 005zd01 1; import beads issues.jsonl
add Task --vault notes; import backlog backlog; site ../site; rfd init --site 2 --name b --pen 32473
"""


def runs_every_command(user):
    user.write("notes/Plan.md", "# Plan\n")
    user.write("backlog/tasks/task-1 - Old.md", "---\nid: TASK-1\ntitle: Old\n---\n")
    user.write("issues.jsonl", '{"id": "bd-1", "title": "A bead", "status": "open"}\n')
    user.dibs("edit", "005zd01", "--body", "- [ ] Mount it")
    for command in EVERY_OTHER_COMMAND.strip().replace("\n", ";").split(";"):
        user.dibs(*command.split(), env={"VISUAL": "true"})
    assert (user.path.parent / "site/ticket/T-005zd03/index.html").is_file()
    readme = "rfd/1001-first/README.md"
    user.write(readme, user.read(readme) + "\n## Implementation Plan\n\n### Phase 1: Begin\n")
    assert len(user.json("rfd", "tickets", "1001", "--yes")) == 1
    with FakeGitHub() as github:
        github.add_repository("acme/app").add_issue("From GitHub")
        user.dibs("import", "github", "1", "--repo", "acme/app", env={"GITHUB_API_URL": github.url})
    answer = talk(user, "mcp", said={"jsonrpc": "2.0", "id": 1, "method": "ping"})
    assert next(answer)["id"] == 1
    answer.close()
    started = talk(user, "serve", "--no-open", "--port", "0", "--json")
    url = next(started)["url"].rstrip("/")
    loopback = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for path, expected in (
        ("/api/tasks", "From GitHub"),
        ("/", "<html"),
        ("/assets/board.css", "{"),
    ):
        with loopback.open(url + path) as response:
            assert expected in response.read().decode()
    started.close()
    assert set(all_commands()) - user.ran == set()


def talk(user, *args, said=None):
    """Yields the first JSON that a server prints, and stops the server when it is closed."""
    user.ran.add(args[0])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([user.program, *args], cwd=user, text=True, **pipes) as server:
        try:
            print(json.dumps(said), file=server.stdin, flush=True)
            text = ""
            while not text.endswith("}\n"):
                text += server.stdout.readline() or pytest.fail(f"{args} ended early")
            yield json.loads(text)
        finally:
            server.kill()


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_a_fresh_install_works_on_real_tickets_and_runs_every_command(tmp_path, corpus, source):
    shutil.copytree(corpus / "jp", tmp_path / "jp", copy_function=shutil.copyfile)
    for path in [tmp_path / "jp", *(tmp_path / "jp").rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)
    user = User.init(tmp_path / "jp").with_program(install(tmp_path, source))
    works_on_real_tickets(user)
    if source == "wheel":
        runs_every_command(user)
