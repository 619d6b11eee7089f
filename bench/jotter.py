"""Installs the real Jotter, and runs it on a vault, for comparisons.

Jotter needs Python 3.12. That is `JOTTER_PYTHON`, or `python3.12` on PATH. It is installed once,
in `JOTTER_CACHE` or the user's cache folder.
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

VERSION = "6.2.1"
_PATIENCE_SECONDS = 180


def install():
    """The Python that has Jotter. Call this before `seal`, which moves the cache folder."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("JOTTER_CACHE") or caches / "dibs-bench") / f"jotter-{VERSION}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    finished = folder / "installed"
    if not finished.exists():
        base = os.environ.get("JOTTER_PYTHON") or shutil.which("python3.12")
        if not base or subprocess.run([base, "-m", "venv", "--clear", folder]).returncode:
            raise SystemExit("Jotter needs Python 3.12: set JOTTER_PYTHON to its path")
        package = f"jotter-app=={VERSION}"
        subprocess.run([python, "-m", "pip", "install", "--quiet", package], check=True)
        finished.touch()
    return python


@contextmanager
def serving(python, vault):
    """Jotter on loopback, with its auto-commit off. Gives an httpx client for its `/api`.

    Jotter writes to the vault (its database, its settings and each `index.md`), and indexes it
    before it answers, so the time that entering takes is its start-up time.
    """
    Path(vault, "settings.json").write_text('{"autoCommit": false}')
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [python, "-m", "jotter", "--host", "127.0.0.1", "--port", str(port), "--no-browser"]
    with tempfile.TemporaryDirectory() as home, Path(home, "log").open("w+") as log:
        server = subprocess.Popen(
            command,
            cwd=home,
            env=_sealed(home, vault),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        try:
            address = f"http://127.0.0.1:{port}/api"
            with httpx.Client(base_url=address, timeout=_PATIENCE_SECONDS, trust_env=False) as api:
                _wait_for(api, server, log)
                yield api
        finally:
            server.terminate()
            server.wait()


def _sealed(home, vault):
    """An environment in which Jotter knows of this vault alone."""
    entry = {"id": "bench", "name": "Bench", "path": str(Path(vault).resolve())}
    for parent in (".", "Library/Application Support"):
        settings = Path(home, parent, "jotter")
        settings.mkdir(parents=True)
        (settings / "vaults.json").write_text(
            json.dumps({"active_vault": "bench", "vaults": [entry]})
        )
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("JOTTER_", "XDG_"))}
    return inherited | dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"), home)


def _wait_for(api, server, log):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            api.get("/projects").raise_for_status()
            return
        except httpx.ConnectError:
            time.sleep(0.02)
    log.seek(0)
    raise SystemExit(f"Jotter did not start:\n{log.read()}")
