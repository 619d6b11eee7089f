"""All that programs can depend on, one fact a line. Running this adds new facts to surface.txt."""

import dataclasses
import inspect
import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import dibs
from bench.measure import DIBS, git, seal
from dibs.mcp.server import TOOLS
from dibs.web.app import create_app
from dibs.workspace.stores import Stores
from tests.conftest import NOW
from tests.support.commands import all_commands

RECORD = Path(__file__).with_name("surface.txt")
STORED = Path(__file__).with_name("stored")
# Run in this order on the oldest stored workspace, with --json. ID is one of its tickets.
JSON_COMMANDS = """
list; search export; show ID; show ID --history; board; projects; next --claim; claims; add New
edit ID --tag new; start ID; close ID; reopen ID; move ID --top; comment ID Hi; init
show Plan -p work; list -p work; rfd list; rfd show 1000; rfd new Third; rfd retitle 1000 First
rfd state 1000 published; rfd sites; rfd serials; rfd resolve 1000; rfd freeze 1; rfd unfreeze 1
rfd delete 1003 --recorded-in 1000 --yes; promote ID; import backlog backlog; site ../site
add Late --due 2020-01-01; agenda month; status; log; prime; graph; show ID --related; list --tree
list --all-branches; rfd search exports; rfd link 1002 extends 1000
delete ID --yes; migrate; refresh PATH; check
"""


def surface(scratch):
    return {*library(), *commands(), *json_keys(scratch), *routes(scratch), *tools()}


def library():
    for name in dibs.__all__:
        value = getattr(dibs, name)
        yield f"library {name}"
        if not inspect.isclass(value):
            yield from arguments(name, value)
            continue
        yield from (
            f"library {name} is {base.__name__}"
            for base in value.__mro__[1:-1]
            if base.__name__ in dibs.__all__
        )
        fields = (
            [f.name for f in dataclasses.fields(value)]
            if dataclasses.is_dataclass(value)
            else getattr(value, "_fields", ())
        )
        yield from (f"library {name}.{field}" for field in fields)
        for member, function in vars(value).items():
            if member[0] != "_":
                yield f"library {name}.{member}"
                if inspect.isfunction(function):
                    yield from arguments(f"{name}.{member}", function)


def arguments(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    required = [p.name for p in parameters if p.default is p.empty]
    yield f"library {name} requires ({', '.join(required)})"
    for position, p in enumerate(parameters):
        place = "keyword" if p.kind is p.KEYWORD_ONLY else f"position {position}"
        default = "" if p.default is p.empty or callable(p.default) else f" = {p.default!r}"
        yield f"library {name} takes {p.name}, {place}{default}"


def commands():
    for name, command in all_commands().items():
        yield f"command {name} requires {sum(p.required for p in command.params)}"
        for p in command.params:
            if isinstance(p, click.Option):
                yield from (
                    f"command {name} {flag}{'' if p.is_flag else ' VALUE'}" for flag in p.opts
                )


def json_keys(scratch):
    root = shutil.copytree(min(STORED.iterdir()) / "workspace", scratch / "workspace")
    (root / "backlog/tasks").mkdir(parents=True)
    (root / "backlog/tasks/task-1 - Old.md").write_text("---\nid: TASK-1\ntitle: Old\n---\n")
    (root / "docs/ticket/0042-old.md").write_text("# T0042: Old\n\n- **Status**: Todo\n")
    (root / "old.txt").write_text("T0042")
    old = shutil.move(root / "docs/ticket/0042-old.md", scratch)
    git(root, "init", "--quiet")
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message", "Start")
    *_, one, other = dibs.open(root).list()
    for line in map(str.strip, JSON_COMMANDS.strip().replace("\n", ";").split(";")):
        if line == "migrate":
            shutil.copy(old, root / "docs/ticket")
        words = [{"ID": other.id, "PATH": one.path}.get(word, word) for word in line.split()]
        done = subprocess.run([DIBS, *words, "--json"], cwd=root, capture_output=True, text=True)
        assert done.stdout, f"{line}: {done.stderr}"
        yield from (f"json {line}: {key}" for key in keys(json.loads(done.stdout)))


def keys(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")
    elif isinstance(value, dict) and not path.endswith(("extra", "columns", "files")):
        for key, item in value.items():
            yield from keys(item, f"{path}.{key}") if item and isinstance(item, dict | list) else ()
            yield f"{path}.{key}"


def routes(scratch):
    schema = create_app(Stores(scratch)).openapi()
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            route = f"route {method.upper()} {path}"
            yield route
            yield from (f"{route} takes {p['name']}" for p in operation.get("parameters", ()))
    for name, model in schema["components"]["schemas"].items():
        # FastAPI's own models change with its version.
        if not name.endswith("ValidationError"):
            yield from (f"schema {name}.{key}" for key in model.get("properties", ()))


def tools():
    for name, tool in TOOLS.items():
        yield f"tool {name} requires ({', '.join(tool.schema.get('required', ()))})"
        yield from (f"tool {name} takes {argument}" for argument in tool.schema["properties"])


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        seal(folder)
        os.environ["DIBS_NOW"] = NOW  # the tests' time, since an agenda's keys depend on it
        recorded = RECORD.read_text().splitlines() if RECORD.exists() else []
        RECORD.write_text(
            "".join(f"{fact}\n" for fact in sorted({*recorded, *surface(Path(folder))}))
        )
