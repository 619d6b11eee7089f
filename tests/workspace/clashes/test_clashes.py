"""`dibs check` across branches."""

import os
import shutil

import pytest

from tests.support.clash import ID, LOSER, WINNER, Clash, problems
from tests.support.repos import Repo
from tests.support.tickets import FOLDER, prose, put_ticket

CLASH = [("error", "duplicate-id")]
# One record under two names, which git would both keep.
IN_TWO_FILES = [("warning", "merge-conflict")]


@pytest.fixture
def clash(repo):
    return Clash(repo)


def test_a_clash_is_found_before_the_merge(clash):
    [problem] = clash.branch.json("check", code=1)["problems"]
    assert problem["path"] == LOSER and "dibs refresh" in problem["hint"]
    assert problem["message"] == f"{ID} also names {WINNER} (on origin/main)"


def test_and_once_after_it(clash):
    clash.branch.git("merge", "--no-edit", "origin/main")
    assert [problem["path"] for problem in clash.branch.json("check", code=1)["problems"]] == [
        LOSER
    ]


def test_an_id_that_the_base_has_deleted_is_still_taken(clash):
    clash.main.dibs("delete", ID, "--yes")
    clash.main.write("NOTES.md", "top\n\n\n\nbottom\n")
    clash.main.commit()
    clash.branch.git("pull", "--no-edit", "--no-rebase", "origin", "main")
    assert problems(clash.branch) == CLASH


def test_an_uncommitted_ticket_with_an_awkward_name_clashes_too(repo):
    branch = repo.worktree("branch")
    put_ticket(repo, "02wt0kx", "Größe", prose("size"))
    repo.commit()
    put_ticket(branch, "02wt0kx", "Other", prose("other"))
    assert f"{FOLDER}/02wt0kx-größe.md (on main)" in branch.dibs("check", code=1).stdout


def test_a_retitle_is_no_clash_with_itself(repo):
    put_ticket(repo, "005zd00", "Old", prose("a"))
    repo.commit()
    repo.git("switch", "-c", "branch")
    repo.dibs("edit", ID, "--title", "New", "--body", prose("b"))
    assert problems(repo, "--all-branches") == []


@pytest.mark.parametrize("landing", [("merge", "--squash"), ("cherry-pick", "--no-commit")])
def test_a_ticket_that_landed_without_its_history_is_the_same_ticket(repo, landing):
    branch = repo.worktree("branch")
    put_ticket(branch, "005zd00", "Old", prose("a"))
    branch.commit()
    repo.git(*landing, "branch")
    repo.dibs("comment", ID, "Landed.")
    repo.commit("Land")
    branch.dibs("edit", ID, "--title", "New", "--body", prose("b"))
    assert problems(branch) == IN_TWO_FILES


@pytest.mark.parametrize(
    ("body", "expected"),
    [("", IN_TWO_FILES), (prose("a", 9), IN_TWO_FILES), (prose("b"), CLASH)],
    ids=range(3),
)
def test_equal_titles_are_one_record_unless_their_texts_have_nothing_in_common(
    repo, body, expected
):
    branch = repo.worktree("branch")
    put_ticket(repo, "005zd00", "Fix CI", prose("a"))
    repo.commit()
    put_ticket(branch, "005zd00", "fix ci!", body, date="2026-12-02")
    assert problems(branch) == expected


def test_all_branches_warns_of_work_that_has_not_landed_either(repo):
    ours, pushed, dirty, fork = (
        repo.worktree(name) for name in ("ours", "pushed", "dirty", "fork")
    )
    for worktree, title in ((ours, "Ours"), (pushed, "Pushed"), (dirty, "Dirty")):
        put_ticket(worktree, "005zd00", title, prose(title))
    ours.commit()
    pushed.commit()
    fork.git("merge", "ours")
    fork.dibs("edit", ID, "--title", "Retitled", "--body", prose("fork"))
    assert problems(ours) == []
    for _ in ("uncommitted in the fork", "committed in the fork"):
        assert [p["message"] for p in ours.json("check", "--all-branches")["problems"]] == [
            f"{ID} also names {FOLDER}/005zd00-pushed.md (on pushed)",
            f"{ID} also names {FOLDER}/005zd00-dirty.md (on worktree {dirty.path})",
        ]
        fork.commit()
    pushed.dibs("refresh", f"{FOLDER}/005zd00-pushed.md")
    pushed.commit()
    assert len(problems(ours, "--all-branches")) == 1


def test_everyday_commands_and_all_branches_start_no_git_for_each_branch(repo, tmp_path):
    put_ticket(repo, "005zd00")
    repo.commit()
    repo.git("switch", "-c", "ours")
    put_ticket(repo, "005zd01")

    def git_processes(*args):
        log = tmp_path / "trace"
        log.write_text("")
        repo.dibs(*args, env={"GIT_TRACE": str(log), "DIBS_AUTHOR": "Ada"})
        return log.read_text().count("built-in: git")

    few = git_processes("check", "--all-branches")
    for n in range(30):
        repo.git("branch", f"b{n}", repo.git("commit-tree", "-p", "main", "-m", n, "main^{tree}"))
    assert 0 < git_processes("check", "--all-branches") == few
    assert [git_processes(*args) for args in (["list"], [ID], ["add", "New"])] == [0, 0, 0]


class TestADeletedTicketThatARebaseKeptUnderANewTitle:
    @pytest.fixture
    def branch(self, repo):
        put_ticket(repo, "005zd00", "Old", prose("a"))
        repo.commit()
        branch = repo.worktree("branch")
        repo.dibs("delete", ID, "--yes")
        repo.commit()
        return branch

    @pytest.mark.parametrize(
        ("body", "found"),
        [(prose("a"), []), (prose("b"), [("error", "duplicate-id")])],
        ids=["kept", "another"],
    )
    def test_is_known_by_its_description(self, repo, branch, body, found):
        branch.git("rebase", "main")
        put_ticket(branch, "005zd00", "New", body)
        branch.commit()
        assert problems(branch) == found

    def test_keeps_its_id_when_a_third_branch_brings_the_old_title_back(self, repo, branch):
        branch.dibs("comment", ID, "Still needed.")
        branch.commit()
        put_ticket(repo, "005zd00", "New", prose("a"))
        repo.commit()
        branch.git("merge", "-X", "find-renames=100%", "main", code=1)
        branch.dibs("refresh")
        assert [comment["body"] for comment in branch.json(ID)["comments"]] == ["Still needed."]
        assert len(branch.json("list")) == 1


def test_an_id_with_a_new_title_and_date_was_probably_reused(repo):
    old = put_ticket(repo, "005zd00", "Old", prose("a"))
    repo.commit()
    os.unlink(repo.path / old)
    put_ticket(repo, "005zd00", "New", prose("b"), date="2026-12-09")
    assert problems(repo) == [("warning", "reused-id")]


class TestUnusualRepositories:
    def works(self, repo):
        card = repo.json("add", "One")
        assert [listed["id"] for listed in repo.json("list")] == [card["id"]]
        assert problems(repo, "--strict", "--all-branches") == []
        assert repo.json("next", "--claim")["id"] == card["id"]
        assert repo.dibs("refresh").stdout == "No clashes.\n"
        return card

    def test_no_commits(self, folder):
        repo = Repo(folder.path)
        repo.git("init")
        self.works(repo)
        assert "no base branch" in repo.dibs("check").stderr

    def test_a_detached_head(self, repo):
        repo.git("switch", "--detach")
        self.works(repo)

    def test_a_trunk_on_a_remote_called_up(self, tmp_path):
        upstream = Repo.init(tmp_path / "upstream", "trunk")
        clone = upstream.clone("clone", "--origin", "up")
        card = self.works(clone)
        put_ticket(upstream, card["id"][2:], "Another", prose("a"))
        upstream.commit()
        clone.git("fetch")
        assert "(on up/trunk)" in clone.dibs("check", code=1).stdout

    def test_a_worktree_of_a_bare_clone(self, repo):
        bare = repo.clone("bare.git", "--bare")
        assert "not a worktree" in bare.refused("add", "One")
        self.works(bare.worktree("work"))

    def test_a_submodule_keeps_its_own_tickets(self, repo, tmp_path):
        repo.git("submodule", "add", Repo.init(tmp_path / "lib").path, "vendor/lib")
        card = self.works(Repo(repo.path / "vendor/lib/src"))
        assert (repo.path / "vendor/lib" / card["path"]).is_file()

    def test_a_shallow_checkout_says_what_it_could_not_compare(self, clash):
        shallow = clash.branch.clone("shallow", "--depth=1")
        shallow.git("switch", "--detach")
        shallow.git("branch", "-D", "feature")
        shallow.git("remote", "set-head", "origin", "--delete", code=None)
        [problem] = shallow.json("check")["problems"]
        assert problem["code"] == "shallow-clone" and "git fetch --unshallow" in problem["hint"]

    def test_a_base_that_does_not_resolve_is_an_error(self, repo):
        for command in ("check", "refresh", "next", "claims"):
            assert "'--nope' is not a branch" in repo.refused(command, "--base=--nope")

    def test_no_git_at_all(self, folder):
        env = {"PATH": ""}
        assert shutil.which("git", path="") is None
        card = folder.json("add", "One", env=env)
        folder.dibs("comment", card["id"], "Hi.", env=env)
        assert folder.json("next", "--claim", env=env)["column"] == "in-progress"
        assert folder.json("check", env=env) == {"ok": True, "problems": []}
        assert list(folder.snapshot()) == [card["path"]]


@pytest.mark.parametrize("stale", ["origin/main", "main"])
def test_the_default_base_is_whichever_of_the_local_and_the_remote_is_further_on(repo, stale):
    clone = repo.clone("clone")
    work = clone.worktree("work")
    clone.git("tag", "main")
    put_ticket(work, "005zd00", "Ours", prose("ours"))
    ahead = repo if stale == "main" else clone
    put_ticket(ahead, "005zd00", "Theirs", prose("theirs"))
    ahead.commit()
    clone.git("fetch")
    if stale == "main":
        clone.git("remote", "set-head", "origin", "--delete")
    assert problems(work) == CLASH
    clone.git("tag", "--delete", "main")
    work.write("dibs.toml", 'base = "main"')
    assert problems(work) == CLASH
