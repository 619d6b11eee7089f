"""Reading a Backlog.md folder."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from dibs.core import files
from dibs.core.errors import FileError, NotFoundError
from dibs.core.paths import confined, is_inside, relative
from dibs.core.problems import Problem, unreadable
from dibs.core.text import decode
from dibs.formats.dates import is_day
from dibs.formats.markdown import front_matter
from dibs.formats.yaml import frontmatter
from dibs.formats.yaml.scalars import Raw

_COMPLETED = "completed"
_TASK_FOLDERS = ("tasks", _COMPLETED)
_USUAL_NAMES = ("backlog", ".backlog")
_COPY_IT = "to import one of them, copy it to tasks/ and run this again"
_KEEP_IT = "keep what the tickets need, and correct their links to it"
_SETTINGS = ("config.yml", "config.yaml")
_LEFT_OUT = {
    **dict.fromkeys(("drafts", "archive/tasks", "archive/drafts"), _COPY_IT),
    **dict.fromkeys(("docs", "decisions"), "these are no tasks, so keep them with your documents"),
}
_ID = r"(?:([A-Za-z]++)-)?([0-9]{1,18}(?:\.[0-9]{1,18}){0,20})"


class BacklogTask(NamedTuple):
    id: str
    title: str
    #: The day and perhaps the time, so that they sort; empty if the file gives none.
    created: str
    completed: bool
    #: The front matter, less the id, the title and a `created_date` that could be read.
    values: dict[str, Raw]
    body: str
    path: str

    @property
    def day(self) -> str:
        return self.created[:10]


class Backlog:
    """A folder's tasks in order of creation, and the settings that give their values meaning."""

    def __init__(self, start: str, given: str) -> None:
        self._root = _find_folder(start, given)
        inside = is_inside(self._root, start)
        self._shown = relative(self._root, start) if inside else self._root
        self.problems: list[Problem] = []
        #: The keys of the ids in the names of files that give no task.
        self.other_ids: set[str] = set()
        self.tasks = sorted(self._read_tasks(), key=_age)
        self.statuses = texts_in(self._settings().get("statuses"))
        self.milestones = dict(self._milestones())
        self.problems += self._left_out()

    def _read_tasks(self) -> Iterator[BacklogTask]:
        for name in (name for folder in _TASK_FOLDERS for name in self._names(folder)):
            path = os.path.normpath(os.path.join(self._shown, name))
            try:
                yield read_task(self._text(name), path, name.startswith(_COMPLETED))
            except FileError as error:
                self.other_ids.add(_id_in_name(name))
                problem = unreadable(error.at(path))
                # A subfolder may also hold notes, which no task's id names.
                if name.count("/") > 1 and not re.fullmatch(_ID, _id_in_name(name)):
                    problem = replace(problem, code="no-task", severity="warning")
                self.problems.append(problem)
            except FileNotFoundError:
                continue

    def _milestones(self) -> Iterator[tuple[str, str]]:
        for name in (*self._names("milestones"), *self._names("archive/milestones")):
            with suppress(FileError, FileNotFoundError):  # its tasks then keep its id
                values, body = frontmatter.read(self._text(name))
                # Backlog.md gives one that has no description these words.
                stock = f"## Description Milestone: {values.get('title')}"
                if body.split() not in ([], stock.split()):
                    message = "is a milestone: its tasks get its title, and its text is left out"
                    self.problems.append(self._warning(name, message, _KEEP_IT))
                yield as_text(values.get("id")).lower(), as_text(values.get("title"))

    def _settings(self) -> dict[str, Raw]:
        for name in (*_SETTINGS, "../backlog.config.yml"):
            with suppress(FileError, FileNotFoundError):  # the usual statuses need no settings
                text = decode(files.read(os.path.join(self._root, name)), name)
                return frontmatter.read(f"---\n{text}---\n")[0]
        return {}

    def _left_out(self) -> Iterator[Problem]:
        """A warning for each folder with files that give no ticket, and for each stray file."""
        places = dict(_LEFT_OUT)
        # In a project's own folder, the other files are not Backlog.md's.
        if os.path.basename(self._root) in _USUAL_NAMES or self.statuses:
            known = {*_TASK_FOLDERS, *_SETTINGS, "archive", "milestones"}
            archived = (f"archive/{name}" for name in self._inside("archive"))
            others = (name for name in (*self._inside(""), *archived) if name not in known)
            places = {**dict.fromkeys(others, _COPY_IT), **places}
            places.pop("archive/milestones", None)
        places |= dict.fromkeys(self._links(), "put the folder itself in place of the link")
        for place, hint in places.items():
            if names := list(self._files(place)):
                notes = [name for name in names if name.lower().endswith(".md")]
                self.other_ids.update(map(_id_in_name, notes))
                count = f", with its {len(names):,} file{'s' * (len(names) > 1)}"
                message = "is left out" + count * (names != [place])
                yield self._warning(place, message, hint if notes else _KEEP_IT)
        for folder in _TASK_FOLDERS:
            if names := [name for name in self._files(folder) if not name.lower().endswith(".md")]:
                more = f", with {len(names) - 1:,} more that don't end in .md" * (len(names) > 1)
                yield self._warning(names[0], f"is left out{more}", _KEEP_IT)

    def _warning(self, name: str, message: str, hint: str) -> Problem:
        path = os.path.normpath(os.path.join(self._shown, name))
        # Each folder is named, but many single files fold into one warning.
        code = "file-left-out" if os.path.isfile(os.path.join(self._root, name)) else "left-out"
        return Problem(code, "warning", path, None, message, hint)

    def _inside(self, folder: str) -> list[str]:
        path = os.path.join(self._root, folder)
        return sorted(filter(_counts, files.names_in(path))) if os.path.isdir(path) else []

    def _files(self, place: str) -> Iterator[str]:
        """The files of any kind in a folder, at any depth, or else the one with this name."""
        top = os.path.join(self._root, place)
        if os.path.isfile(top):
            yield place
        for parent, inner, names in os.walk(top):
            inner[:] = sorted(filter(_counts, inner))
            paths = (os.path.join(parent, name) for name in sorted(filter(_counts, names)))
            yield from (relative(path, self._root) for path in paths)

    def _links(self) -> Iterator[str]:
        """Links to folders, which are not followed."""
        for folder in _TASK_FOLDERS:
            for parent, inner, _ in os.walk(os.path.join(self._root, folder)):
                paths = (os.path.join(parent, name) for name in inner)
                yield from (relative(path, self._root) for path in paths if os.path.islink(path))

    def _names(self, folder: str) -> list[str]:
        """The Markdown files in a folder, at any depth."""
        found = sorted(files.markdown_below(os.path.join(self._root, folder)))
        return [f"{folder}/{path}" for path in found if _counts(path.rpartition("/")[2])]

    def _text(self, name: str) -> str:
        path = confined(os.path.join(self._root, name), self._root)
        return decode(files.read(path), name)


def read_task(text: str, path: str, completed: bool) -> BacklogTask:
    end = front_matter(text).end
    values, body = frontmatter.read(_with_names_quoted(text[:end]) + text[end:])
    if not end:
        hint = "start it with its id and title between two lines of ---, or move it away"
        raise FileError(path, "has no front matter", hint)
    name_id, _, name_title = os.path.basename(path)[:-3].partition(" - ")
    task_id = " ".join((as_text(values.pop("id", None)) or name_id).split())
    lines = as_text(values.pop("title", None)).split("\n")
    title = " ".join(filter(None, map(str.strip, lines))) or name_title or task_id
    if created := moment(as_text(values.get("created_date"))):
        del values["created_date"]
    return BacklogTask(task_id, title, created, completed, values, body, path)


def id_key(text: str) -> str:
    """`TASK-004.01` and `task-4.1` are one id."""
    prefix, numbers = _id_parts(text)
    return f"{prefix}-{'.'.join(map(str, numbers))}" if numbers else text.lower()


def with_prefix_of(task: BacklogTask, reference: str) -> str:
    """A task may name another by its number alone."""
    prefix, numbers = _id_parts(reference)
    return f"{task.id.rpartition('-')[0]}-{reference}" if numbers and not prefix else reference


def texts_in(value: Raw) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [text for item in items if (text := as_text(item).strip())]


def as_text(value: Raw) -> str:
    if isinstance(value, list):
        return ", ".join(texts_in(value))
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else str(value or "")


def _counts(name: str) -> bool:
    return name[0] != "." and name.lower() != "readme.md"


def _find_folder(start: str, given: str) -> str:
    for name in (*_USUAL_NAMES, ""):
        folder = os.path.join(start, os.path.expanduser(given), name)
        if any(os.path.isdir(os.path.join(folder, tasks)) for tasks in _TASK_FOLDERS):
            return os.path.realpath(folder)
    raise NotFoundError(
        f"{given} is not a Backlog.md folder: it has no tasks/ or completed/",
        "name the folder that has them, for example: dibs import backlog backlog",
    )


def _with_names_quoted(head: str) -> str:
    """Backlog.md reads `assignee: [@ada]` and `reporter: @bo`, although YAML doesn't."""

    def quote(line: re.Match[str]) -> str:
        return re.sub(r"(?<=[\s\[,])@[^\s,\[\]'\"]*+", r"'\g<0>'", line[0])

    return re.sub(r"(?m)^(?:assignee|reporter):(?![^\n'\"]*+['\"]).*+", quote, head)


def moment(text: str) -> str:
    """A day and perhaps a time after a space, or "". A short date has its day first."""
    if short := re.fullmatch(r"(\d\d)[-/.](\d\d)[-/.](\d\d)", text):
        text = f"20{short[3]}-{short[2]}-{short[1]}"
    return text.replace("T", " ", 1) if is_day(text[:10]) else ""


def _id_in_name(path: str) -> str:
    return id_key(path.rpartition("/")[2][:-3].partition(" - ")[0])


def _id_parts(text: str) -> tuple[str, tuple[int, ...]]:
    match = re.fullmatch(_ID, text)
    return ((match[1] or "").lower(), tuple(map(int, match[2].split(".")))) if match else ("", ())


def _age(task: BacklogTask) -> tuple[object, ...]:
    return not task.created, task.created, _id_parts(task.id), task.path
