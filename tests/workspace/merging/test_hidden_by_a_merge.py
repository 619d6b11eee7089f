"""Faults that the merge itself, or an earlier edit, makes hard to see."""

import dibs
from tests.support.merges import found
from tests.support.tickets import FOLDER, prose, put_ticket


def test_a_blocker_follows_its_new_id_on_a_line_that_the_merge_joined(repo):
    put_ticket(repo, "005zd00", "Blocked", prose("blocked"))
    put_ticket(repo, "005zd05", "Other", prose("other"))
    dibs.open(repo).init()
    repo.commit()
    branch = repo.worktree("branch")
    put_ticket(branch, "005zd01", "Dark mode", prose("dark"))
    dibs.open(branch).edit("T-005zd00", blocked_by=["T-005zd01"])
    branch.commit()
    put_ticket(repo, "005zd01", "Retry", prose("retry"))
    put_ticket(repo, "005zd02", "Dark mode", prose("dark"))
    dibs.open(repo).edit("T-005zd00", blocked_by=["T-005zd05"])
    repo.commit()
    branch.git("merge", "--no-commit", "main")
    dibs.open(branch).refresh()
    blocked = branch.read(f"{FOLDER}/005zd00-blocked.md")
    assert "T-005zd02" in blocked and "T-005zd05" in blocked and "T-005zd01" not in blocked


def test_a_retitled_ticket_is_not_its_own_rival(repo):
    repo.write("dibs.toml", '[tickets]\nfile_names = "keep"\n')
    put_ticket(repo, "005zd00", "Update dependencies", prose("form"))
    repo.commit()
    dibs.open(repo).edit("T-005zd00", title="Update the parser")
    repo.commit()
    branch = repo.worktree("branch")
    dibs.open(branch).close("T-005zd00")
    branch.commit()
    dibs.open(repo).delete("T-005zd00")
    put_ticket(repo, "005zd01", "Update dependencies", prose("form"))
    repo.commit()
    branch.git("merge", "--no-edit", "main")
    assert found(branch) == {"misdirected-edit": "error"}
