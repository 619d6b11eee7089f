"""The one place where the user's git settings are kept from changing what dibs reads.

Settings that say how to merge, what to ignore and how to reach a remote stay the user's.
"""

import os

_OUTPUT = (
    # `color.ui` is only the default of the others.
    "color.ui=never",
    "color.branch=never",
    "color.diff=never",
    "color.grep=never",
    "color.push=never",
    "color.status=never",
    "column.ui=never",
    "core.abbrev=auto",
    "core.quotePath=false",
    "format.pretty=medium",
    "grep.column=false",
    "grep.fullName=false",
    "grep.lineNumber=false",
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "log.abbrevCommit=false",
    "log.date=default",
    "log.decorate=false",
    "log.diffMerges=separate",
    "log.follow=false",
    "log.mailmap=true",
    "log.showRoot=true",
    "log.showSignature=false",
    "status.showUntrackedFiles=normal",
    "submodule.recurse=false",
)
_DIFFS = (
    "diff.algorithm=myers",
    "diff.context=3",
    "diff.indentHeuristic=true",
    "diff.interHunkContext=0",
    "diff.mnemonicPrefix=false",
    "diff.noprefix=false",
    f"diff.orderFile={os.devnull}",
    "diff.relative=false",
    "diff.renameLimit=1000",
    "diff.renames=true",
)
# A batch of diffs reads each version of a folder once, so filling git's usual 96 MiB is wasted.
_BATCHES = ("core.deltaBaseCacheLimit=16m",)
_DROPPED_VARIABLES = {
    # A hook's environment names its own repository, which may not be the one that dibs was given.
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
    # These are settings by another name.
    "GIT_DIFF_OPTS",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
}


def options_for(args: tuple[str, ...]) -> list[str]:
    """The options to put before a command's `args`."""
    # A merge takes its defaults from `diff.*`, and a foretold one must be like the real one.
    settings: tuple[str, ...] = _OUTPUT if "merge-tree" in args else _OUTPUT + _DIFFS
    settings += _BATCHES if args[:2] == ("diff-tree", "--stdin") else ()
    return [word for setting in settings for word in ("-c", setting)]


def environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _DROPPED_VARIABLES}
    return {**kept, "GIT_OPTIONAL_LOCKS": "0"}
