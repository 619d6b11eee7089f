import pytest

import dibs
from dibs.tickets.folder import TicketFolder
from tests.support.github import FakeGitHub


@pytest.fixture
def github(monkeypatch):
    """A server of this test's own, and the only one that an import can reach."""
    with FakeGitHub() as server:
        monkeypatch.setenv("GITHUB_API_URL", server.url)
        yield server


@pytest.fixture
def remote(github, repo):
    """The GitHub repository that is `repo`'s origin."""
    repo.git("remote", "add", "origin", "git@github.com:acme/app.git")
    return github.add_repository("acme/app")


@pytest.fixture
def workspace(repo):
    return dibs.open(repo)


@pytest.fixture
def listings(monkeypatch):
    """Gains an item each time that a ticket folder is listed."""
    listed, names = [], TicketFolder.names
    monkeypatch.setattr(TicketFolder, "names", lambda self: listed.append(self) or names(self))
    return listed
