"""Workspaces of Jujutsu, laid out as jj 0.40 makes them."""

import shutil

import pytest

import dibs
from tests.support.repos import Folder
from tests.support.team import filed


@pytest.fixture(params=["colocated", "not colocated"])
def workspaces(repo, request):
    filed(repo, "One", "Two", "Three")
    first = repo
    if request.param == "colocated":
        repo.write(".jj/repo/store/git_target", "../../../.git")
    else:
        first = Folder(repo.path.with_name("first"))
        first.write(".jj/repo/store/git_target", "git")
        repo.git("clone", "--bare", ".", first.path / ".jj/repo/store/git")
    beside, inside = Folder(repo.path.with_name("beside")), Folder(first.path / "inside")
    beside.write(".jj/repo", f"../../{first.path.name}/.jj/repo")
    inside.write(".jj/repo", str(first.path / ".jj/repo"))
    for ticket in (repo.path / "docs/ticket").iterdir():
        for each in (first, beside, inside):
            each.write(f"docs/ticket/{ticket.name}", ticket.read_bytes())
    return first, beside, inside


def test_workspaces_share_their_claims_and_ids(workspaces):
    taken = [dibs.open(each).next(claim=True).card for each in workspaces]
    assert [card.title for card in taken] == ["One", "Two", "Three"]
    holders = [claim.worktree for claim in dibs.open(workspaces[1]).claims()]
    assert holders == [str(each.path) for each in workspaces]
    assert dibs.open(workspaces[1]).status().ready == ()
    with pytest.raises(dibs.ClaimedError):
        dibs.open(workspaces[1].path / "docs").start(taken[0].id)
    added = [dibs.open(each).add("Same").id for each in workspaces * 3]
    assert added == sorted(set(added))


def test_ids_that_were_issued_before_dibs_knew_of_jj_stay_issued(repo):
    folder = Folder(repo.path.with_name("first"))
    folder.write("dibs.toml", "")
    before = dibs.open(folder)
    ticket, rfd = before.add("Gone"), before.rfds.new("Gone")
    shutil.rmtree(folder.path)
    folder.write("dibs.toml", "")
    folder.write(".jj/repo/store/git_target", "git")
    repo.git("init", "--bare", folder.path / ".jj/repo/store/git")
    after = dibs.open(folder)
    assert after.add("Gone").id > ticket.id
    assert int(after.rfds.new("Gone").number) == int(rfd.number) + 1
