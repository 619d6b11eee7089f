import pytest

import dibs
from dibs.workspace.stores import Stores
from dibs.workspace.team.lines import lines_of_work
from dibs.workspace.team.watched import watched
from tests.support.team import at, commit, filed, on_branch, squash


def lines(repo):
    stores = Stores(repo)
    return {
        line.name: [(c.title, c.change, c.column, c.branch) for c in line.changes]
        for line in lines_of_work(stores, stores.tickets)
    }


@pytest.fixture
def ticket(repo):
    return filed(repo, "Retry", "Other")[0]


def test_a_worktree_counts_with_what_it_has_not_committed(repo, ticket):
    tree = repo.worktree("fix")
    dibs.open(tree).start(ticket)
    commit(tree)
    dibs.open(tree).add("New", kind="bug")
    assert lines(repo) == {
        "fix": [("Retry", "changed", "in-progress", "fix"), ("New", "added", "todo", "fix")]
    }
    assert lines(tree) == {}


def test_old_merged_and_squashed_branches_are_no_lines(repo, ticket):
    on_branch(repo, "old", lambda w: w.add("Old", kind="bug"), when="2026-10-01T09:00:00Z")
    on_branch(repo, "merged", lambda w: w.add("Merged", kind="bug"))
    gone = on_branch(repo, "squashed", lambda w: w.add("Squashed", kind="bug"))
    on_branch(repo, "squashed", lambda w: w.close(ticket))
    on_branch(repo, "live", lambda w: w.delete(ticket))
    repo.git("merge", "--quiet", "merged")
    assert set(lines(repo)) == {"squashed", "live"}
    dibs.open(repo).edit(ticket, body="More to say.")
    commit(repo)
    squash(repo, "squashed")
    dibs.open(repo).reopen(ticket)
    dibs.open(repo).delete(gone.id)
    commit(repo)
    assert "squashed" not in lines(repo)


def test_a_branch_and_its_twin_count_once_and_the_base_where_it_is_ahead(repo, ticket):
    on_branch(repo, "fix", lambda w: w.start(ticket), when=at(28))
    clone = repo.clone("clone")
    clone.git("branch", "--quiet", "fix", "origin/fix")
    assert lines(clone) == {"fix": [("Retry", "changed", "in-progress", "fix")]}
    on_branch(repo, "fix", lambda w: w.close(ticket))
    filed(repo, "Later")
    clone.git("fetch", "--quiet")
    assert lines(clone) == {
        "main": [("Later", "added", "todo", "origin/main")],
        "fix": [("Retry", "changed", "done", "origin/fix")],
    }


def test_a_branch_that_has_merged_the_base_has_only_its_own_changes(repo, ticket):
    tree = repo.worktree("fix")
    dibs.open(tree).close(ticket)
    commit(tree)
    filed(repo, "Later")
    tree.git("merge", "--quiet", "main")
    repo.git("branch", "pages", repo.git("commit-tree", "-m", "Unrelated", "HEAD^{tree}"))
    assert lines(repo) == {"fix": [("Retry", "changed", "done", "fix")]}


def test_a_server_is_told_what_to_watch(repo, ticket):
    tree = repo.worktree("fix")
    repo.git("branch", "team/other")
    found = watched(Stores(repo))
    git, theirs = repo.path / ".git", tree.path / "docs/ticket"
    news = [git / "refs/heads/team/other", git / "packed-refs", git / "worktrees/repo-fix/HEAD"]
    noise = [git / "index", git / "refs/heads/fix.lock", theirs / ".tmp"]
    assert all(found.matters(str(path)) for path in [*news, theirs / "new.md"])
    assert not any(found.matters(str(path)) for path in noise)
