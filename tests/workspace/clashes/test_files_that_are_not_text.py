"""Pictures in an RFD's folder, and a ticket saved as UTF-16, through `check` and `refresh`."""

import shlex

import pytest

import dibs
from tests.support.clash import ID
from tests.support.merges import found, problems
from tests.support.rfds import rfds, start_site
from tests.support.tickets import put_ticket


def test_a_ticket_saved_as_utf_16_is_named_though_the_base_changed_it_too(repo):
    path = put_ticket(repo, "005zd00", "Old")
    repo.commit()
    branch = repo.worktree("branch")
    branch.write(path, branch.read(path).encode("utf-16"))
    dibs.open(repo).close(ID)
    repo.commit()
    assert found(branch) == {"unreadable": "error", "merge-conflict": "warning"}


class TestAFolderThatTheBaseRetitled:
    @pytest.fixture
    def branch(self, repo):
        start_site(repo, "First")
        repo.write("rfd/1000-first/plot.png", b"\0base")
        repo.commit()
        branch = repo.worktree("branch")
        rfds(repo).retitle("1000", "Second")
        return branch

    def test_is_foretold_to_conflict_with_a_new_file(self, repo, branch):
        repo.commit()
        branch.write("rfd/1000-first/new.png", b"\0new")
        assert found(branch) == {"merge-conflict": "warning"}

    def test_gives_a_way_to_each_side_of_a_picture_that_both_changed(self, repo, branch):
        repo.write("rfd/1000-second/plot.png", b"\0theirs")
        branch.write("rfd/1000-first/plot.png", b"\0ours")
        repo.commit()
        branch.commit()
        branch.git("merge", "main", code=1)
        *_, command = dibs.open(branch).refresh().notes[-1].split(": ")
        assert branch.read("rfd/1000-second/plot.png") == "\0ours"
        assert branch.run(*command.split()).stdout == "\0theirs"


def test_the_hints_for_a_clash_of_rfds_lead_to_a_commit_with_every_file(repo):
    start_site(repo)
    dibs.open(repo).init()
    repo.commit()
    clone = repo.clone("clone")
    dibs.open(clone).init()
    rfds(repo).new("First")
    rfds(clone).new("Second")
    clone.write("rfd/1000-second/plot.png", b"\0")
    repo.commit()
    clone.commit()
    clone.git("pull", "--no-rebase", code=1)
    assert ["dibs refresh" in problem.hint for problem in problems(clone)] == [True, True]
    clone.run(*shlex.split(clone.run("dibs", "refresh").stderr.rpartition("hint: ")[2]))
    clone.git("commit", "--all", "--no-edit")
    assert "rfd/1001-second/plot.png" in clone.git("ls-files") and found(clone) == {}
