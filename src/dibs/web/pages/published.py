"""Which files a static site may hold: none that git ignores."""

import os
from collections.abc import Iterable

from dibs.core.paths import DiskPath, absolute, upwards
from dibs.git.home import Home


class Ignored:
    """`path in ignored` asks about a file or a folder. With no homes, nothing is ignored."""

    def __init__(self, homes: Iterable[Home] = ()) -> None:
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        in_git = {home.root: home for home in homes if home.in_git}
        self._paths = {
            absolute(path, root)
            for root, home in in_git.items()
            for path in home.git.fields(*listing)
        }

    def __contains__(self, path: DiskPath) -> bool:
        if not self._paths:
            return False
        # A symlink that git tracks may lead to a file that it ignores.
        forms = {os.path.normpath(path), os.path.realpath(path)}
        return any(not self._paths.isdisjoint(upwards(form)) for form in forms)
