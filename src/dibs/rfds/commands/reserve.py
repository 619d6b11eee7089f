"""Claims a number on the remote, which is the one place that all clones share."""

import os
import time

from dibs.core.errors import GitError
from dibs.git.home import Home
from dibs.git.remote import Swap, shared_remote, swap_refs, unique_commit
from dibs.rfds import numbers

REFS = "refs/dibs/rfd/"
_TIMEOUT_SECONDS = 60
_PUSH_ATTEMPTS = 3


class Remote:
    """Every method uses the network, so none may be called under the lock."""

    def __init__(self, home: Home) -> None:
        self._git = home.require_git("--reserve")
        if not (name := shared_remote(self._git)):
            raise GitError(
                "--reserve needs one remote that all clones share, and can't tell which it is"
                if self._git.text("remote")
                else "--reserve needs a remote, and this repository has none",
                "leave --reserve out, or name the shared one origin: git remote add origin URL",
            )
        self.name = name

    def reserved(self) -> dict[int, str]:
        """The commit behind each number that is claimed."""
        done = self._git.attempt("ls-remote", "--", self.name, f"{REFS}*", timeout=_TIMEOUT_SECONDS)
        if done.returncode:
            raise self._failure("can't be reached", done.stderr)
        rows = (row.partition(f"\t{REFS}") for row in os.fsdecode(done.stdout).splitlines())
        return {int(digits): commit for commit, _, digits in rows if numbers.is_decimal(digits)}

    def claim(self, digits: str) -> bool:
        """Whether this clone got the number; False if another was first."""
        commit, ref = unique_commit(self._git, f"Reserve RFD {digits}"), REFS + digits
        for attempt in range(_PUSH_ATTEMPTS):
            # The ref of a rival that is still being written refuses us, but isn't listed yet.
            time.sleep(attempt * 0.2)
            result = swap_refs(self._git, self.name, {ref: Swap("", commit)}, _TIMEOUT_SECONDS)
            if result.done:
                return True
            if result.outdated:
                return False
            if holder := self.reserved().get(int(digits)):
                return holder == commit
        raise self._failure(f"refuses {ref}", result.said)

    def _failure(self, what: str, output: bytes) -> GitError:
        return GitError(
            f"the remote {self.name} {what}, so no RFD was made",
            "try again later, or leave --reserve out: `dibs check` then catches a clash",
            filter(None, os.fsdecode(output).splitlines()),
        )
