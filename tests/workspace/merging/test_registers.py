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
