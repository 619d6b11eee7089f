"""Runs the team's commands in a sealed folder, and writes each down so that sh can replay it."""

import json
import os
import shlex
import subprocess
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

SETTINGS = {
    "user.name": "Ada",
    "user.email": "ada@example.org",
    "init.defaultBranch": "main",
    "init.templateDir": "",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "core.fsync": "none",
    "core.compression": "0",
    "pack.threads": "1",
}
ENVIRONMENT = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_EDITOR": "true",
    "LC_ALL": "C",
    "TZ": "UTC",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
KEEP_NAMES = '[tickets]\nfile_names = "keep"\n'
CLOCKS = ("DIBS_NOW", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE")
PRELUDE = r"""cd "$(mktemp -d)" && export HOME=$PWD PATH={bin}:$PATH {environment}
at() {{ export DIBS_NOW=$1 GIT_AUTHOR_DATE=$1 GIT_COMMITTER_DATE=$1; }}
set_line() {{ awk -v n="$2" -v t="$3" 'NR == n {{ $0 = t }} 1' "$1" > ~/new && mv ~/new "$1"; }}
dibs() {{ python -c 'import os, random; os.urandom = random.Random(os.environ["DIBS_NOW"]).randbytes
from dibs.cli.main import main; main()' "$@"; }}"""


class Done(NamedTuple):
    code: int
    out: str
    err: str


class CommandError(Exception):
    """A command failed that had no reason to."""


class Dibs:
    """The dibs under test, given by the path of its executable or of the Python beside it."""

    def __init__(self, path):
        self.bin = Path(path).absolute().parent
        self.env = {**ENVIRONMENT, "PATH": f"{self.bin}{os.pathsep}{os.environ['PATH']}"}
        if "PYTHONPATH" in os.environ:
            self.env["PYTHONPATH"] = os.environ["PYTHONPATH"]
        command = [self.bin / "python", "-P", Path(__file__).with_name("worker.py")]
        self._worker = subprocess.Popen(
            command, env=self.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    @cached_property
    def can_keep_names(self):
        """The first release refuses the setting."""
        with TemporaryDirectory() as folder:
            Path(folder, "dibs.toml").write_text(KEEP_NAMES)
            return not self.run(folder, ["list"], {**self.env, "DIBS_NOW": ""}).code

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._worker.communicate()

    def run(self, folder, args, env):
        print(json.dumps([str(folder), args, env]), file=self._worker.stdin, flush=True)
        return Done(*json.loads(self._worker.stdout.readline()))


class Shell:
    def __init__(self, root, dibs):
        self.root, self._dibs, self._folder = root, dibs, root
        self.env = {**dibs.env, "HOME": str(root)}
        environment = " ".join(f"{name}={value}" for name, value in ENVIRONMENT.items())
        self.script = [PRELUDE.format(bin=shlex.quote(str(dibs.bin)), environment=environment)]
        for setting in SETTINGS.items():
            self.git(root, "config", "--global", *setting)

    def set_clock(self, moment):
        time = f"{moment:%Y-%m-%dT%H:%M:%SZ}"
        self.env.update(dict.fromkeys(CLOCKS, time))
        self.script.append(f"at {time}")

    def remark(self, text):
        self.script += (f"# {line}" for line in text.splitlines())

    def dibs(self, folder, *args, ok=(0,)):
        self._note(folder, shlex.join(["dibs", *args]))
        return _checked(self._dibs.run(folder, args, self.env), ["dibs", *args], ok)

    def git(self, folder, *args, ok=(0,)):
        self._note(folder, shlex.join(["git", *args]))
        return self.ask_git(folder, *args, ok=ok)

    def ask_git(self, folder, *args, ok=(0,)):
        """A command that changes nothing, and so is left out of the script."""
        command = ["git", *args]
        done = subprocess.run(
            command, cwd=folder, env=self.env, input="", capture_output=True, text=True
        )
        return _checked(Done(done.returncode, done.stdout.strip(), done.stderr), command, ok)

    def write(self, folder, path, text):
        file = folder / path
        if not file.parent.exists():
            self._note(folder, f"mkdir -p {Path(path).parent}")
            file.parent.mkdir(parents=True)
        self._note(folder, f"printf %b {_one_line(text)} > {path}")
        file.write_text(text)

    def set_line(self, folder, path, number, text):
        self._note(folder, f"set_line {path} {number} {_one_line(text)}")
        lines = (folder / path).read_text().splitlines()
        lines[number - 1] = text
        (folder / path).write_text("\n".join(lines) + "\n")

    def rename(self, folder, old, new):
        self._note(folder, f"mv {old} {new}")
        (folder / old).rename(folder / new)

    def _note(self, folder, line):
        if folder != self._folder:
            self._folder = folder
            self.script.append(f"cd ~/{folder.relative_to(self.root)}")
        self.script.append(line)


def _one_line(text):
    return shlex.quote(text.replace("\\", "\\\\").replace("\n", "\\n"))


def _checked(done, command, ok):
    if done.code not in ok or "Traceback (most recent call last)" in done.err:
        raise CommandError(f"{shlex.join(command)} exited {done.code}\n{done.out}\n{done.err}")
    return done
