from dibs.git.command import Git
from dibs.git.graph import commits_to_folder


def test_the_commits_to_a_folder_are_those_that_git_logs_for_it(repo):
    def commit(there, path):
        there.write(path, path)
        there.commit(path)

    repo.write("cards/first.md", "In the first commit")
    repo.git("add", "--all")
    repo.git("commit", "--amend", "--no-edit")
    side = repo.worktree("side")
    commit(side, "cards/second.md")
    commit(repo, "code.py")
    commit(repo, "cards/third.md")
    repo.git("merge", "--no-edit", "side")
    commit(repo, "more.py")
    repo.git("rm", "-r", "cards")
    repo.commit("Remove them")
    git = Git(str(repo.path))
    for folder, count in (("cards", 4), ("", 6), ("absent", 0)):
        flags = ("--format=%H", "--full-history", "--no-merges", "--date-order")
        logged = git.text("log", *flags, "--", folder or ".").split()
        assert len(logged) == count
        assert commits_to_folder(git, "main", folder) == logged
