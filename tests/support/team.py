"""People who work on tickets in worktrees and clones, at times that a test chooses."""

import dibs


def at(day, hour=9):
    """A time in the week before the tests' present, which is 1 December."""
    return f"2026-11-{day:02}T{hour:02}:00:00Z"


def signed(author="Ada", when=None):
    when = when or at(30)
    return {"GIT_AUTHOR_NAME": author, "GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}


def commit(repo, author="Ada", when=None):
    repo.commit(env=signed(author, when))


def filed(repo, *titles, **fields):
    """File tickets and commit them. Gives their ids."""
    workspace = dibs.open(repo)
    ids = [workspace.add(title, **{"kind": "chore", **fields}).id for title in titles]
    commit(repo, when=at(23))
    return ids


def on_branch(repo, name, work, author="Bo", when=None, start="main"):
    """Do `work` on a branch, new or not, commit it and come back."""
    back = repo.git("branch", "--show-current")
    is_new = not repo.git("branch", "--list", name)
    repo.git("switch", "--quiet", *(["--create", name, start] if is_new else [name]))
    result = work(dibs.open(repo))
    commit(repo, author, when)
    repo.git("switch", "--quiet", back)
    return result


def squash(repo, branch, author="Ada", when=None):
    repo.git("merge", "--quiet", "--squash", branch)
    commit(repo, author, when)
