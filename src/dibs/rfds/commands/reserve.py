"""Claims a number on the remote, which is the one place that all clones share."""

import os
import time

from dibs.core.errors import GitError
from dibs.git.home import Home
from dibs.rfds import numbers

REFS = "refs/dibs/rfd/"
_TIMEOUT_SECONDS = 60
_PUSH_ATTEMPTS = 3
_NAMELESS = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "dibs"), ("EMAIL", "dibs@localhost"))
}


class Remote:
    """Every method uses the network, so none may be called under the lock."""

    def __init__(self, home: Home) -> None:
        self._git = home.require_git("--reserve")
        remotes = self._git.text("remote").split()
        if "origin" not in remotes and len(remotes) != 1:
            raise GitError(
                "--reserve needs one remote that all clones share, and can't tell which it is"
                if remotes
                else "--reserve needs a remote, and this repository has none",
                "leave --reserve out, or name the shared one origin: git remote add origin URL",
            )
        self.name = "origin" if "origin" in remotes else remotes[0]

    def reserved(self) -> dict[int, str]:
        """The commit behind each number that is claimed."""
        done = self._git.attempt("ls-remote", "--", self.name, f"{REFS}*", timeout=_TIMEOUT_SECONDS)
        if done.returncode:
            raise self._failure("can't be reached", done.stderr)
        rows = (row.partition(f"\t{REFS}") for row in os.fsdecode(done.stdout).splitlines())
        return {int(digits): commit for commit, _, digits in rows if numbers.is_decimal(digits)}

    def claim(self, digits: str) -> bool:
        """Whether this clone got the number; False if another was first."""
        commit, ref = self._unique_commit(digits), REFS + digits
        for attempt in range(_PUSH_ATTEMPTS):
            # The ref of a rival that is still being written refuses us, but isn't listed yet.
            time.sleep(attempt * 0.2)
            done = self._git.attempt(
                *("push", "--porcelain", "--no-verify", "--no-follow-tags"),
                *("--recurse-submodules=no", f"--force-with-lease={ref}:"),
                *("--", self.name, f"{commit}:{ref}"),
                timeout=_TIMEOUT_SECONDS,
            )
            if not done.returncode:
                return True
            if b"(stale info)" in done.stdout:
                return False
            if holder := self.reserved().get(int(digits)):
                return holder == commit
        raise self._failure(f"refuses {ref}", done.stderr + done.stdout)

    def _unique_commit(self, digits: str) -> str:
        # git reports success when two clones push the same object, so each claim needs its own.
        message = f"Reserve RFD {digits}\n\nNonce: {os.urandom(16).hex()}"
        args = ("commit-tree", "--no-gpg-sign", "-m", message, self._git.text("mktree"))
        done = self._git.attempt(*args)
        if done.returncode:  # git may not know who the user is
            done = self._git.attempt(*args, env=_NAMELESS)
        if done.returncode:
            raise self._failure("could not be sent a claim", done.stderr)
        return done.stdout.decode().strip()

    def _failure(self, what: str, output: bytes) -> GitError:
        return GitError(
            f"the remote {self.name} {what}, so no RFD was made",
            "try again later, or leave --reserve out: `dibs check` then catches a clash",
            filter(None, os.fsdecode(output).splitlines()),
        )
