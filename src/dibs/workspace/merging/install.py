"""`dibs init`: telling git to use the merge driver, and taking that back."""

import os
import re
from collections.abc import Iterable

from dibs.core import files
from dibs.core.text import clean, restyle
from dibs.git.command import Git
from dibs.model.plan import raw_bytes, raw_text
from dibs.model.records import RecordKind
from dibs.tickets.epoch import write_epoch
from dibs.workspace.stores import Stores

#: The driver's exit code for a conflict that it has marked. Any other failure may be a crash.
CONFLICT = 3
DRIVER_SETTING = "merge.dibs.driver"

_ATTRIBUTE = "merge=dibs"
# Without the fallback, a missing or broken dibs would leave our side in place, with no markers.
_SETTINGS = {
    "merge.dibs.name": "dibs: tickets, tasks and registers, field by field",
    DRIVER_SETTING: (
        "command -v dibs >/dev/null 2>&1 && dibs merge-driver -- %O %A %B %L %P; "
        f"case $? in 0) exit 0;; {CONFLICT}) exit 1;; esac; "
        "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
    ),
}


def install(stores: Stores, *, undo: bool) -> tuple[str, ...]:
    """Make the changes, and say what each was."""
    kinds = stores.record_kinds(unused=True)
    home = kinds[0].home
    git = home.require_git("the merge driver")
    lines = [] if undo else attribute_lines(kind for kind in kinds if kind.home.root == home.root)
    with home.lock():
        files.sweep(home.root, files.names_in(home.root))
        # The setting first, so that a repository which git refuses is left as it was.
        settings = _set_driver(git, undo)
        attributes = files.redoing(lambda: _set_attributes(home.root, lines))
        dated = stores.vault_is_here and stores.tickets.home.root == home.root and not undo
        # A clone that joins a team gets no new file: each member would have it untracked, and
        # could not pull once another had committed it.
        joins = bool(settings) and not attributes
        epoch = write_epoch(stores.tickets.folder, only_if_needed=joins) if dated else ()
        return (*attributes, *settings, *epoch)


def attribute_lines(kinds: Iterable[RecordKind]) -> list[str]:
    """The lines of `.gitattributes` that send these kinds' files to the driver."""
    patterns = dict.fromkeys(pattern for kind in kinds for pattern in kind.merge_patterns())
    return [f"{_quoted(pattern)} {_ATTRIBUTE}" for pattern in patterns]


def _set_attributes(root: str, wanted: list[str]) -> list[str]:
    """Add the missing ones of `wanted` or, with none, remove all of dibs's lines."""
    path = os.path.join(root, ".gitattributes")
    seen = files.read_if_present(path, root)
    raw = raw_text(seen or b"")
    lines = clean(raw).split("\n")[:-1]
    ours = [line for line in lines if line.split()[-1:] == [_ATTRIBUTE] and line[0] != "#"]
    added = [line for line in wanted if line not in ours]
    removed = [] if wanted else ours
    kept = [
        line.rstrip().removesuffix(_ATTRIBUTE).rstrip() if line in removed else line
        for line in lines
        if line not in removed or _has_other_attributes(line)
    ]
    if removed and not kept:
        files.remove(path, seen=seen)
    elif added or removed:
        text = restyle(raw, "".join(f"{line}\n" for line in kept + added))
        files.replace(path, raw_bytes(text), seen=seen)
    return [
        *(f"added to .gitattributes: {line}" for line in added),
        *(f"removed from .gitattributes: {line}" for line in removed),
    ]


def _has_other_attributes(line: str) -> bool:
    return len(re.sub(r'^"(?:[^"\\]|\\.)*"', "pattern", line).split()) > 2


def _set_driver(git: Git, undo: bool) -> list[str]:
    changed = []
    for key, value in _SETTINGS.items():
        present = git.text("config", "--local", "--get", key, ok=(0, 1))
        if undo and present:
            git.run("config", "--local", "--unset-all", key)
            changed.append(f"removed from git's settings: {key}")
        elif not undo and present != value:
            git.run("config", "--local", "--replace-all", key, value)
            changed.append(f"set in git's settings: {key}")
    return changed


def _quoted(pattern: str) -> str:
    if pattern[0] in "#!":
        pattern = f"/{pattern}"
    if pattern[0] == '"' or not re.search(r'[\s"]', pattern):
        return pattern
    return '"' + re.sub(r'["\\]', r"\\\g<0>", pattern) + '"'
