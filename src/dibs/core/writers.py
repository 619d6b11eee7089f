"""Whether some program has a file open for writing. Only Linux tells."""

import os
import signal
import sys

from dibs.core.paths import DiskPath

if sys.platform == "linux":
    import fcntl


def has_any(path: DiskPath) -> bool:
    """Asks for a read lease, which is refused in just that case."""
    if sys.platform != "linux":
        return False
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            # A writer that comes during the lease is signalled to us, by default fatally.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:  # any other means that this file can have no lease of ours
        return isinstance(error, BlockingIOError)
    return False
