"""`dibs refresh`, at every point on the way to the base."""

import json
import shutil

import pytest

from tests.support.clash import ID, LOSER, WINNER, Clash, problems, refresh
from tests.support.tickets import FOLDER, prose, put_ticket, ticket_names


@pytest.fixture
def clash(repo):
    return Clash(repo)


def notes(new_id):
    return f"main: {ID}\ntop\n\n\n\nbottom\nbranch: {new_id}\n"


def assert_repaired(repo, new_id):
    assert repo.read("NOTES.md") == notes(new_id)
    assert [repo.json(card_id)["title"] for card_id in (ID, new_id)] == [
        "Retry uploads",
        "Dark mode",
    ]
    assert problems(repo) == []


def test_before_the_merge(clash):
    new_id, undecided = refresh(clash.branch)
    clash.branch.commit()
    clash.branch.git("merge", "--no-edit", "origin/main")
    assert_repaired(clash.branch, new_id)
    assert undecided == []


@pytest.mark.parametrize(
    "step", [("merge", "--no-commit"), ("merge", "--no-edit"), ("rebase",)], ids=str
)
def test_in_the_middle_of_a_merge_and_after_one(clash, step):
    clash.branch.git(*step, "origin/main")
    new_id, undecided = refresh(clash.branch)
    assert_repaired(clash.branch, new_id)
    assert undecided == []


@pytest.mark.parametrize("flags", [("--no-ff",), ("--squash",)], ids=str)
def test_after_both_have_landed_the_later_one_loses(clash, flags):
    clash.land(*flags)
    clash.main.commit()
    clash.main.write("LATER.md", f"either: {ID}\n[link]({LOSER})\n")
    clash.main.commit()
    clash.main.write("draft.txt", f"\neither: {ID}\n")
    new_id, undecided = refresh(clash.main)
    assert_repaired(clash.main, new_id)
    assert undecided == [("LATER.md", 1), ("draft.txt", 2)]
    link = LOSER.replace(ID[2:], new_id[2:])
    assert clash.main.read("LATER.md") == f"either: {ID}\n[link]({link})\n"


def test_every_kind_of_citation_follows_in_every_text_file(clash):
    branch = clash.branch
    put_ticket(branch, "005zd07", "Blocked", Blocked_by="legal, 005zd00")
    branch.commit()
    branch.write("src/a.py", f"# {ID}#2, {ID}0, X{ID}\r\n".encode() + b"\xe9")
    branch.write("ignored.log", ID)
    branch.write(".gitignore", "*.log")
    new_id, _ = refresh(branch)
    assert (
        branch.path / "src/a.py"
    ).read_bytes() == f"# {new_id}#2, {ID}0, X{ID}\r\n".encode() + b"\xe9"
    assert branch.json("005zd07")["blocked_by"] == ["legal", new_id]
    assert branch.read("ignored.log") == ID


def test_a_rewrapped_line_of_the_base_is_listed_not_rewritten(clash):
    clash.branch.git("merge", "--no-edit", "origin/main")
    clash.branch.write("NOTES.md", notes(ID).replace("main: ", "main:\n"))
    clash.branch.commit()
    new_id, undecided = refresh(clash.branch)
    assert clash.branch.read("NOTES.md") == notes(new_id).replace("main: ", "main:\n")
    assert undecided == [("NOTES.md", 2)]


def test_the_order_is_compared_by_entry(clash):
    order = f"{FOLDER}/.board.json"
    clash.main.write(order, json.dumps({"todo": [ID]}))
    clash.main.commit()
    clash.branch.git("pull", "--no-edit", "--no-rebase", "origin", "main")
    clash.branch.write(order, json.dumps({"todo": ["T-005zd09", ID], "done": [ID]}, indent=1))
    new_id, _ = refresh(clash.branch)
    assert json.loads(clash.branch.read(order)) == {"todo": ["T-005zd09", ID], "done": [new_id]}


def test_a_dry_run_prints_the_plan_and_the_commits_that_name_the_old_id(clash):
    before = clash.branch.snapshot()
    done = clash.branch.dibs("refresh", "--dry-run")
    assert f"rename {LOSER} -> " in done.stdout and f"  - branch: {ID}\n" in done.stdout
    assert f"File {ID}" in done.stderr and clash.branch.snapshot() == before


def test_a_claim_follows_its_ticket(clash):
    clash.branch.dibs("start", ID)
    new_id, _ = refresh(clash.branch)
    assert [claim["id"] for claim in clash.branch.json("claims")] == [new_id]


def test_the_winners_claim_stays_with_the_winner(clash):
    clash.main.dibs("start", ID)
    clash.main.commit()
    clash.land("--no-ff")
    refresh(clash.main)
    assert [claim["id"] for claim in clash.main.json("claims")] == [ID]


def test_a_path_chooses_the_loser(clash):
    clash.land("--no-ff")
    new_id, _ = refresh(clash.main, WINNER)
    assert clash.main.read("NOTES.md") == f"main: {new_id}\ntop\n\n\n\nbottom\nbranch: {ID}\n"
    assert "is not the file of" in clash.main.refused("refresh", "NOTES.md")


def test_two_features_that_clash_with_each_other(repo):
    one, other = repo.worktree("one"), repo.worktree("other")
    for worktree, name in ((one, "one"), (other, "other")):
        put_ticket(worktree, "005zd00", name, prose(name))
        worktree.write(f"{name}.md", ID)
        worktree.commit()
    one.git("merge", "--no-edit", "other")
    new_id, undecided = refresh(one)
    assert (one.read("one.md"), one.read("other.md"), undecided) == (ID, new_id, [])


@pytest.mark.parametrize("driver", [True, False])
def test_two_tickets_at_one_path_are_taken_apart_in_the_middle_of_the_merge(repo, driver):
    if driver:
        repo.dibs("init")
        repo.commit()
    branch = repo.worktree("branch")
    for worktree, name in ((repo, "main"), (branch, "branch")):
        put_ticket(worktree, "005zd00", "Fix CI", prose(name))
        worktree.write(f"{name}.md", ID)
        worktree.commit()
    branch.git("merge", "main", code=1)
    new_id, _ = refresh(branch)
    assert [branch.json(card)["body"] for card in (ID, new_id)] == [prose("main"), prose("branch")]
    assert (branch.read("main.md"), branch.read("branch.md")) == (ID, new_id)


def test_a_branch_follows_the_new_id_that_its_ticket_got_on_the_way_to_the_base(clash):
    stacked = clash.branch.worktree("stacked")
    stacked.write("PLAN.md", ID)
    stacked.commit()
    new_id, _ = refresh(clash.branch)
    clash.branch.commit()
    clash.land("--no-ff")
    stacked.git("fetch")
    assert problems(stacked) == [("error", "renumbered-on-base"), ("warning", "renumbered-on-base")]
    assert refresh(stacked) == (new_id, [])
    stacked.commit()
    stacked.git("merge", "--no-edit", "origin/main")
    assert_repaired(stacked, new_id)
    assert stacked.read("PLAN.md") == new_id


class TestOneRecordInTwoFiles:
    @pytest.fixture
    def branch(self, repo):
        """A squash has landed the ticket, and the branch has gone on to retitle it."""
        branch = repo.worktree("branch")
        put_ticket(branch, "005zd00", "Old", prose("a"))
        branch.commit()
        repo.git("merge", "--squash", "branch")
        repo.commit("Squash")
        repo.dibs("comment", ID, "From main.")
        branch.dibs("edit", ID, "--title", "New", "--tag", "ui")
        return branch

    def merge(self, repo, branch):
        repo.commit()
        branch.commit()
        branch.git("merge", "--no-edit", "main")
        assert len(ticket_names(branch)) == 2

    def test_is_merged_and_keeps_its_id(self, repo, branch):
        self.merge(repo, branch)
        assert branch.json("refresh") == {"renamed": [], "undecided": []}
        card = branch.json(ID)
        assert (card["tags"], card["comments"][0]["body"]) == (["ui"], "From main.")
        assert ticket_names(branch) == ["005zd00-new.md"]

    def test_takes_its_citations_of_a_loser_along(self, repo, branch):
        put_ticket(repo, "005zd01", "Winner", prose("winner"))
        put_ticket(branch, "005zd01", "Loser", prose("loser"))
        branch.dibs("edit", ID, "--title", "Old")
        branch.dibs("comment", ID, "See T-005zd01.", "--author", "bo")
        repo.dibs("edit", ID, "--title", "Newer")
        repo.commit()
        branch.commit()
        branch.git("merge", "--no-edit", "main")
        new_id, _ = refresh(branch)
        assert branch.json(ID)["comments"][-1]["body"] == f"See {new_id}."

    def test_is_left_alone_where_the_two_truly_conflict(self, repo, branch):
        repo.dibs("edit", ID, "--kind", "chore")
        branch.dibs("edit", ID, "--kind", "feature")
        self.merge(repo, branch)
        message = branch.refused("refresh")
        assert "- **Kind**: Feature\n  =======\n  - **Kind**: Chore" in message


@pytest.mark.parametrize("committed", [True, False])
def test_a_copy_made_by_hand_is_another_record(repo, committed):
    path = put_ticket(repo, "005zd00", "Old", prose("a"))
    repo.write("NOTES.md", ID)
    repo.commit()
    shutil.copy(repo.path / path, repo.path / FOLDER / "005zd00-a-copy.md")
    if committed:
        repo.commit()
    new_id, _ = refresh(repo)
    assert ticket_names(repo) == ["005zd00-old.md", f"{new_id[2:]}-a-copy.md"]
    assert repo.read("NOTES.md") == ID


def test_without_history_a_person_names_the_loser(folder):
    paths = [put_ticket(folder, "005zd00", title) for title in ("One", "Two")]
    folder.write("NOTES.md", ID)
    assert f"dibs refresh {paths[1]}" in folder.refused("refresh")
    new_id, undecided = refresh(folder, paths[1])
    assert (folder.json(new_id)["title"], undecided) == ("Two", [("NOTES.md", 1)])


@pytest.mark.parametrize("step", [("cherry-pick",), ("merge", "--squash")], ids=str)
def test_the_bases_lines_stay_when_they_came_without_their_history(clash, step):
    clash.branch.git(*step, "origin/main")
    assert_repaired(clash.branch, refresh(clash.branch)[0])


def test_the_bases_ticket_keeps_its_id_when_a_cherry_pick_meets_it_at_one_path(repo):
    branch = repo.worktree("branch")
    for worktree, name in ((repo, "main"), (branch, "branch")):
        put_ticket(worktree, "005zd00", "Fix CI", prose(name))
        worktree.commit()
    branch.git("cherry-pick", "main", code=1)
    assert "dibs refresh" in branch.dibs("check", code=1).stdout
    refresh(branch)
    assert branch.json(ID)["body"] == prose("main")


@pytest.mark.parametrize("landing", ["--no-ff", "--squash"])
def test_a_stacked_branch_that_merges_first_still_ends_with_one_ticket_and_its_citations(
    clash, landing
):
    stacked = clash.branch.worktree("stacked")
    stacked.write("PLAN.md", ID)
    stacked.commit()
    new_id, _ = refresh(clash.branch)
    clash.branch.commit()
    clash.land(landing)
    clash.main.commit()
    stacked.git("pull", "--no-edit", "--no-rebase", "-X", "theirs", "origin", "main")
    stacked.dibs("check", code=1)
    stacked.dibs("refresh")
    assert_repaired(stacked, new_id)
    assert (stacked.read("PLAN.md"), len(ticket_names(stacked))) == (new_id, 2)


def test_the_users_git_settings_and_attributes_change_nothing(clash):
    clash.main.git("config", "log.diffMerges", "remerge")
    clash.main.write(".gitattributes", "*.md -diff\n")
    clash.land("--no-ff")
    assert_repaired(clash.main, refresh(clash.main)[0])


def test_a_line_that_both_sides_wrote_is_listed(repo):
    path = put_ticket(repo, "005zd07", "Waits")
    repo.commit()
    branch = repo.worktree("branch")
    for worktree, name in ((repo, "main"), (branch, "branch")):
        put_ticket(worktree, "005zd00", name, prose(name))
        worktree.dibs("edit", "005zd07", "--blocked-by", ID)
        worktree.commit()
    branch.git("merge", "--no-edit", "main")
    assert refresh(branch)[1] == [(path, 7)]


def test_a_moved_citation_of_a_deleted_ticket_is_listed(clash):
    clash.main.dibs("delete", ID, "--yes")
    clash.main.commit()
    clash.branch.git("pull", "--no-edit", "--no-rebase", "origin", "main")
    clash.branch.git("mv", "NOTES.md", "MOVED.md")
    assert ("MOVED.md", 1) in refresh(clash.branch)[1]


@pytest.mark.parametrize("command", ["rebase", "cherry-pick"])
def test_it_refuses_while_commits_are_left_to_replay(clash, command):
    clash.branch.write("NOTES.md", "conflicts\n")
    clash.branch.commit()
    clash.branch.write("LATER.md", ID)
    clash.branch.commit()
    if command == "cherry-pick":
        clash.branch.git("switch", "--detach", "origin/main")
    clash.branch.git(command, "origin/main" + "..feature" * (command != "rebase"), code=1)
    assert f"git {command} --continue" in clash.branch.refused("refresh")
