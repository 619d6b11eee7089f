"""When each counter-numbered ticket was first committed, under whatever name."""

from collections.abc import Sequence
from datetime import UTC, datetime

from dibs.git.base import current_heads
from dibs.git.home import Home
from dibs.git.log import Change, log_changes
from dibs.tickets.ids import counter_in_name

# Short tickets are mostly fields, so git can pair two that have nothing to do with each other.
_SURELY_A_RENAME = 90


def first_added(home: Home, paths: Sequence[str]) -> dict[str, datetime]:
    """The author date of the oldest commit that added each path. Uncommitted ones are left out."""
    heads = current_heads(home) if home.in_git else ()
    if not heads:
        return {}
    added: dict[str, int] = {}
    earlier: dict[str, set[str]] = {}
    for commit in log_changes(home.git, heads, ["*.md"], "-m", "-M", "--diff-filter=ADR"):
        removed = {_number(c.path): c.path for c in commit.changes if c.old and not c.new}
        for change in commit.changes:
            if change.new:
                added[change.path] = min(commit.time, added.get(change.path, commit.time))
                if before := _earlier_name(change, removed):
                    earlier.setdefault(change.path, set()).add(before)
    times = {
        path: [added[name] for name in _names(path, earlier) if name in added] for path in paths
    }
    return {path: datetime.fromtimestamp(min(found), UTC) for path, found in times.items() if found}


def _earlier_name(change: Change, removed: dict[tuple[str, int] | None, str]) -> str | None:
    if change.old_path != change.path:
        old, new = (counter_in_name(p.rpartition("/")[2]) for p in (change.old_path, change.path))
        related = not old or not new or old[0] == new[0] or old[1] == new[1]
        return change.old_path if related or change.similarity >= _SURELY_A_RENAME else None
    # A retitle that rewrote the text too: git sees no rename, but the number is the same.
    number = _number(change.path)
    return removed.get(number) if number else None


def _number(path: str) -> tuple[str, int] | None:
    folder, _, name = path.rpartition("/")
    counter = counter_in_name(name)
    return (folder, counter[0]) if counter else None


def _names(path: str, earlier: dict[str, set[str]]) -> set[str]:
    names, waiting = {path}, [path]
    while waiting:
        new = earlier.get(waiting.pop(), set()) - names
        names |= new
        waiting += new
    return names
