"""What `check` says of a merge to come, of one in progress and of one that has been made."""

import pytest

import dibs
from tests.support.merges import BODY, found, stops
from tests.support.rfds import adr, rfds, start_site
from tests.support.tickets import FOLDER, prose, put_ticket
from tests.support.vaults import note

ID = "T-005zd00"
MERGE = ("merge", "--no-edit", "main")
MISDIRECTED = {"false-rename": "error", "misdirected-edit": "error"}


class TestADeletionBesideANewTicket:
    @pytest.fixture
    def branch(self, repo):
        put_ticket(repo, "005zd00", "Old")
        dibs.open(repo).init()
        repo.commit()
        branch = repo.worktree("branch")
        dibs.open(branch).delete(ID)
        put_ticket(branch, "005zd01", "New")
        branch.commit()
        return branch

    @pytest.fixture
    def edited(self, repo, branch):
        dibs.open(repo).close(ID)
        repo.commit()

    def test_is_a_warning_while_the_base_leaves_the_deleted_one_alone(self, branch):
        assert found(branch) == {"false-rename": "warning"}

    def test_is_an_error_from_both_sides_once_the_base_edits_it(self, repo, branch, edited):
        assert found(branch) == found(repo, base="branch") == MISDIRECTED

    def test_is_foretold_without_a_trace_in_the_repository(self, repo, branch, edited):
        branch.git("reset", "--quiet", "HEAD~1")
        objects = repo.git("count-objects"), branch.git("status", "--short"), branch.snapshot()
        assert found(branch) == MISDIRECTED
        assert objects == (
            repo.git("count-objects"),
            branch.git("status", "--short"),
            branch.snapshot(),
        )

    @pytest.mark.parametrize("command", ["merge", "rebase"])
    def test_gets_the_same_advice_from_check_as_from_the_driver(self, branch, edited, command):
        said = branch.run("git", command, "main", code=1).stderr
        problems = dibs.open(branch).check().problems
        [hint] = (problem.hint for problem in problems if problem.code == "conflict-markers")
        assert "two different tickets" in hint and hint.endswith("dibs refresh") and hint in said
        dibs.open(branch).refresh()
        assert [card.status for card in dibs.open(branch).list()] == ["Todo", "Done"]

    def test_is_never_fused_by_a_rebase_that_applies_patches(self, branch, edited):
        assert stops(branch, "rebase", "--apply", "main")

    def test_is_never_fused_with_a_retitle_on_the_other_side(self, repo, branch):
        dibs.open(repo).edit(ID, title="Older")
        repo.commit()
        assert "two different tickets" in branch.run("git", *MERGE, code=1).stderr
        dibs.open(branch).refresh()
        assert [card.title for card in dibs.open(branch).list()] == ["Older", "New"]

    def test_is_never_fused_with_another_on_the_other_side(self, repo, branch):
        dibs.open(repo).delete(ID)
        put_ticket(repo, "005zd02", "Other")
        repo.commit()
        assert "two different tickets" in branch.run("git", *MERGE, code=1).stderr
        dibs.open(branch).refresh()
        assert [card.title for card in dibs.open(branch).list()] == ["New", "Other"]

    def test_is_found_on_the_base_after_a_forge_has_merged_it(self, repo, branch, edited):
        repo.git("config", "--remove-section", "merge.dibs")
        repo.git("merge", "--no-edit", "branch")
        assert found(repo) == {"misdirected-edit": "error"}

    @pytest.mark.parametrize("flag", ["--no-commit", "--squash"])
    def test_is_found_before_the_commit_despite_work_since(self, repo, branch, edited, flag):
        repo.git("config", "--remove-section", "merge.dibs")
        branch.git("merge", flag, "main")
        dibs.open(branch).comment("T-005zd01", "Meanwhile.")
        assert found(branch)["misdirected-edit"] == "error"
        branch.commit()
        assert flag == "--squash" or found(branch)["misdirected-edit"] == "error"

    def test_is_found_below_later_commits_until_somebody_sees_to_it(self, repo, branch, edited):
        repo.git("config", "--remove-section", "merge.dibs")
        branch.git(*MERGE)
        branch.commit("Later work")
        assert found(branch)["misdirected-edit"] == "error"
        dibs.open(branch).reopen("T-005zd01")
        branch.commit()
        assert "misdirected-edit" not in found(branch)


def test_a_retitle_beside_a_new_short_ticket_is_a_false_rename_too(repo):
    put_ticket(repo, "005zd00", "Export bug")
    repo.commit()
    branch = repo.worktree("branch")
    dibs.open(branch).edit(ID, title="Export stalls on an empty sheet every time")
    put_ticket(branch, "005zd01", "Tidy docs")
    branch.commit()
    dibs.open(repo).close(ID)
    repo.commit()
    assert found(branch) == found(repo, base="branch") == MISDIRECTED


def test_a_deleted_tickets_exact_twin_is_an_error_though_git_never_asks_the_driver(repo):
    put_ticket(repo, "005zd00", "Update dependencies")
    dibs.open(repo).init()
    repo.commit()
    branch = repo.worktree("branch")
    dibs.open(branch).close(ID)
    branch.commit()
    dibs.open(repo).delete(ID)
    put_ticket(repo, "005zd01", "Update dependencies")
    repo.commit()
    assert found(branch) == MISDIRECTED
    branch.git(*MERGE)
    assert found(branch) == {"misdirected-edit": "error"}


def test_merging_a_branch_that_renumbered_a_ticket_is_no_error(repo):
    parent = repo.worktree("parent")
    put_ticket(parent, "005zd00", "Dark mode", prose("dark"))
    parent.commit()
    stacked = parent.worktree("stacked")
    put_ticket(repo, "005zd00", "Retry", prose("retry"))
    repo.commit()
    dibs.open(parent).refresh()
    parent.commit()
    dibs.open(stacked).close(ID)
    stacked.commit()
    assert found(stacked, base="parent")["misdirected-edit"] == "warning"
    stacked.git("merge", "--no-edit", "parent")
    assert found(stacked) == {}


def test_a_note_with_no_id_may_really_have_been_renamed(repo):
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n')
    repo.write("notes/Work/Old.md", note("priority: low", body=f"{BODY}\n"))
    repo.commit()
    branch = repo.worktree("branch")
    repo.git("mv", "notes/Work/Old.md", "notes/Work/New.md")
    repo.commit()
    branch.write("notes/Work/Old.md", note("priority: high", body=f"{BODY}\n"))
    assert found(branch) == {"false-rename": "warning", "misdirected-edit": "warning"}


@pytest.mark.parametrize(
    ("before", "path", "after"),
    [
        ([], "Work/Old.md", ["id: x"]),
        (["id: Old"], "Work/Old.md", []),
        (["id: x"], "Home/New.md", ["id: x"]),
    ],
    ids=["gains an id", "loses its id", "takes its id to another project"],
)
def test_a_note_stays_one_record_when_it(repo, before, path, after):
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n')
    repo.write("notes/Work/Old.md", note(*before, "priority: low", body=f"{BODY}\n"))
    dibs.open(repo).init()
    repo.commit()
    branch = repo.worktree("branch")
    repo.git("rm", "notes/Work/Old.md")
    repo.write(f"notes/{path}", note(*after, "priority: low", body=f"{BODY}\n"))
    repo.commit()
    branch.write("notes/Work/Old.md", branch.read("notes/Work/Old.md") + "Mine.\n")
    branch.commit()
    assert found(branch) == {}
    branch.git(*MERGE)
    assert branch.read(f"notes/{path}") == repo.read(f"notes/{path}") + "Mine.\n"
    assert found(branch) == {}


def test_an_edit_of_one_rfds_details_never_stays_in_anothers(repo, driver):
    start_site(repo)
    rfds(repo).new("Poll for uploads", details=True)
    if driver:
        dibs.open(repo).init()
    repo.commit()
    branch = repo.worktree("branch")
    details = "rfd/1000-poll-for-uploads/DETAILS.md"
    branch.write(details, branch.read(details) + "Polling costs 40 ms.\n")
    branch.commit()
    rfds(repo).retitle(1000, "Ask the storage service about new files")
    rfds(repo).new("Poll for downloads", details=True)
    repo.commit()
    assert found(branch)["misdirected-edit"] == "error"
    assert stops(branch, "merge", "--no-commit", "main") == driver
    dibs.open(branch).refresh()
    holders = [path for path, data in branch.snapshot().items() if b"40 ms" in data]
    assert holders == ["rfd/1000-ask-the-storage-service-about-new-files/DETAILS.md"]


def test_a_branch_stacked_on_a_clashs_loser_never_writes_into_the_winner(repo, driver):
    start_site(repo, "First")
    repo.commit()
    first = repo.clone("first")
    if driver:
        dibs.open(first).init()
    rfds(repo).new("Main one", details=True)
    repo.commit()
    first.git("switch", "--quiet", "-c", "feature")
    rfds(first).new("Branch one", details=True)
    first.commit()
    stacked = first.worktree("stacked")
    first.git("fetch", "--quiet")
    dibs.open(first).refresh()
    first.commit()
    first.git("merge", "--no-commit", "origin/main", code=None)
    dibs.open(first).refresh()
    first.commit()
    first.git("branch", "--force", "main")
    loser = "rfd/1001-branch-one/README.md"
    stacked.write(loser, stacked.read(loser) + "Stacked text.\n")
    stacked.commit()
    assert "renumbered-on-base" in found(stacked)
    stops(stacked, "merge", "--no-commit", "main")
    dibs.open(stacked).refresh()
    holders = [path for path, data in stacked.snapshot().items() if b"Stacked text." in data]
    assert holders == ["rfd/1002-branch-one/README.md"]


@pytest.mark.parametrize("layout", ["plain", "hex"])
def test_the_renames_of_a_staged_adoption_are_not_false(repo, layout):
    for n, title in enumerate(("Poll", "Retry"), 1):
        name = f"doc/adr/000{n}-{title.lower()}.md"
        if layout == "hex":
            name = f"rfd/000{n + 9:x}-{title.lower()}/README.md"
        repo.write(name, adr(n, title, body=prose(title)))
    repo.commit()
    branch = repo.worktree("branch")
    rfds(branch).adopt(site=1, name="acme", pen=32473, hex=layout == "hex")
    branch.git("add", "--all")
    assert "\nR" in branch.git("status", "--short")
    assert "false-rename" not in found(branch)


@pytest.mark.parametrize(
    ("theirs", "said"),
    [
        ({"kind": "chore"}, "both sides changed one part of it"),
        ({"status": "done"}, "only without the driver"),
        ({"title": "Another", "body": prose("long")}, "git won't pair its files"),
        (None, "one side deleted it"),
    ],
    ids=["a field", "neighbouring fields", "a retitle", "a deletion"],
)
def test_a_coming_conflict_is_named_with_its_cause(repo, theirs, said):
    path = put_ticket(repo, "005zd00")
    repo.commit()
    branch = repo.worktree("branch")
    dibs.open(branch).edit(ID, kind="feature")
    if theirs:
        dibs.open(repo).edit(ID, **theirs)
    else:
        dibs.open(repo).delete(ID)
    repo.commit()
    [problem] = dibs.open(branch).check().problems
    assert (problem.code, problem.severity, problem.path) == ("merge-conflict", "warning", path)
    assert said in problem.message


def test_how_a_person_resolved_a_conflict_is_no_fault(repo):
    put_ticket(repo, "005zd00")
    repo.commit()
    branch = repo.worktree("branch")
    for side, body in ((repo, "Theirs."), (branch, "Ours.")):
        dibs.open(side).edit(ID, body=body)
        side.commit()
    assert stops(branch, *MERGE)
    branch.git("checkout", "--ours", FOLDER)
    branch.commit()
    assert found(branch) == {}


def test_a_ticket_that_was_deleted_and_brought_back_was_not_renumbered(repo):
    put_ticket(repo, "005zd00", "Export", prose("a"))
    repo.commit()
    branch = repo.worktree("branch")
    dibs.open(branch).comment(ID, "Mine.")
    branch.commit()
    dibs.open(repo).edit(ID, title="Import")
    repo.commit()
    dibs.open(repo).delete(ID)
    repo.commit()
    repo.git("revert", "--no-edit", "HEAD")
    put_ticket(repo, "005zd01", "Export", prose("b"))
    repo.commit()
    assert found(branch) == {}


def test_one_of_two_clashing_tickets_can_receive_anothers_edits(repo):
    put_ticket(repo, "005zd00", "Old")
    repo.commit()
    branch = repo.worktree("branch")
    dibs.open(branch).close(ID)
    put_ticket(branch, "005zd01", "Ours", prose("a"))
    dibs.open(repo).delete(ID)
    put_ticket(repo, "005zd01", "New")
    repo.commit()
    assert found(branch) == {**MISDIRECTED, "duplicate-id": "error"}


def test_a_new_ticket_is_foretold_where_git_would_refuse_its_line_ends(repo):
    branch = repo.worktree("branch")
    repo.commit()
    for setting in ("core.autocrlf", "core.safecrlf"):
        repo.git("config", setting, "true")
    put_ticket(branch, "005zd00")
    assert found(branch) == {}


def test_a_pick_never_puts_an_edit_into_another_rfds_file_that_has_no_heading(repo):
    start_site(repo, "Poll")
    repo.write("rfd/1000-poll/DETAILS.md", f"{BODY}\n")
    dibs.open(repo).init()
    repo.commit()
    branch = repo.worktree("branch")
    branch.write("rfd/1000-poll/DETAILS.md", f"{BODY}\nMine.\n")
    branch.commit()
    rfds(repo).new("Push")
    repo.git("rm", "rfd/1000-poll/DETAILS.md")
    repo.write("rfd/1001-push/DETAILS.md", f"Top.\n{BODY}\n")
    repo.commit()
    assert stops(repo, "cherry-pick", "branch")
