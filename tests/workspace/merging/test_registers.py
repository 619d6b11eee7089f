import re

import pytest

import dibs
from tests.support.merges import found, stops
from tests.support.rfds import rfds, start_site


def test_new_rows_that_plain_git_would_retire_are_foretold_and_mended(repo):
    start_site(repo)
    for title in ("Stays", "Goes"):
        rfds(repo).new(title)
    repo.commit()
    branch = repo.worktree("branch")
    rfds(repo).new("New on main")
    repo.commit()
    rfds(branch).delete(1001, recorded_in=1000)
    branch.commit()
    assert "merge-undoes" in found(branch)
    assert not stops(branch, "merge", "--no-edit", "main")
    assert "retired-serial" in found(branch)
    dibs.open(branch).refresh()
    assert not found(branch)


@pytest.mark.parametrize("git_stops", [True, False], ids=["two titles", "a clash"])
def test_a_conflict_in_one_row_retires_no_other(repo, git_stops):
    start_site(repo, "Stays", "Disputed", "Between", "Goes")
    repo.commit()
    branch = repo.clone("branch")
    branch.git("switch", "-qc", "branch")
    for side, title in ((repo, "Theirs"), (branch, "Ours")):
        if git_stops:
            rfds(side).retitle(1001, title)
        else:
            rfds(side).new(title)
    new = rfds(branch).new("New")
    rfds(repo).delete(1003, recorded_in=1000)
    repo.commit()
    branch.commit()
    branch.git("fetch", "-q")
    assert stops(branch, "merge", "--no-commit", "origin/main") == git_stops
    dibs.open(branch).refresh()
    allocated, _, deleted = branch.read("SERIALS.usda").partition('"Deleted"')
    assert f"S{new.number}" in allocated
    assert re.findall(r'"S(\d+)"', deleted) == ["1003"]
    assert "<<<" not in allocated + deleted
