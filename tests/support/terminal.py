"""Runs dibs on a real pseudo-terminal."""

import os
import pty
import re
import subprocess
from contextlib import suppress

from tests.support.repos import DIBS


def on_terminal(folder, *args, typed="", code=0, **env):
    """All that the terminal receives, with LF line ends."""
    screen, keyboard = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), keyboard)
    env = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "80", **env}
    with subprocess.Popen([DIBS, *args], cwd=folder, env=env, **streams) as process:
        os.close(keyboard)
        os.write(screen, typed.encode())
        received = b""
        with suppress(OSError):  # Linux reports the end as an error
            while chunk := os.read(screen, 65536):
                received += chunk
    os.close(screen)
    assert process.returncode == code, received
    return received.decode().replace("\r\n", "\n")


def without_colour(text):
    return re.sub(r"\x1b\[[0-9;]*m", "", text)
