"""The versions that git's index keeps of files in conflict."""

from collections.abc import Mapping, Sequence

from dibs.core.paths import TreePath
from dibs.git.home import Home

#: The blobs of each file in conflict, by git's stage: 1 is the base, 2 ours and 3 theirs.
Stages = Mapping[TreePath, dict[str, str]]


def index_stages(home: Home, pathspecs: Sequence[str], which: str = "--unmerged") -> Stages:
    stages: dict[TreePath, dict[str, str]] = {}
    for row in home.git.fields("ls-files", "-z", which, "--", *pathspecs) if home.in_git else ():
        meta, _, path = row.partition("\t")
        _, blob, stage = meta.split(" ")
        stages.setdefault(path, {})[stage] = blob
    return stages
