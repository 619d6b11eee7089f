"""Seals every test off from the machine: its HOME, git settings, clock and seed."""

import os
import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.github import FakeGitHub
from tests.support.repos import Folder, Repo

pytest_plugins = ["tests.support.skips"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

GIT_CONFIG = """\
[user]
name = Ada
email = ada@example.org
[init]
defaultBranch = main
templateDir =
[protocol "file"]
allow = always
[gc]
auto = 0
[maintenance]
auto = false
"""
NOW = "2026-12-01T09:15:00Z"
OUTSIDE_INFLUENCES = ("DIBS_", "GIT_", "GITHUB_", "GH_", "XDG_", "EDITOR", "VISUAL", "NO_COLOR")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a test often waits for the disk or the browser."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return cores + 1


@pytest.fixture(scope="session", autouse=True)
def sealed_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(GIT_CONFIG)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(OUTSIDE_INFLUENCES)]:
            patch.delenv(name)
        # Hundreds of processes start, and each would compile the package again.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("HOME", str(home))
        patch.setenv("USERPROFILE", str(home))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GIT_EDITOR", "true")
        patch.setenv("TZ", "UTC")
        patch.setenv("DIBS_NOW", NOW)
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        if hasattr(time, "tzset"):
            time.tzset()
        yield home


@pytest.fixture(scope="session", autouse=True)
def no_real_github(sealed_home):
    """A test that forgets to start its own stand-in still stays on loopback."""
    with FakeGitHub() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("GITHUB_API_URL", server.url)
        yield


@pytest.fixture
def folder(tmp_path):
    """An empty folder outside git."""
    return Folder(tmp_path.resolve() / "folder")


@pytest.fixture
def repo(tmp_path):
    """A repository on `main`, with one empty commit."""
    return Repo.init(tmp_path.resolve() / "repo")
