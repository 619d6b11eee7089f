"""`dibs refresh` makes a merge what the merge by id gives, in the middle of it or afterwards."""

import pytest

import dibs
from tests.support.clash import ID
from tests.support.rfds import rfds, start_site
from tests.support.tickets import FOLDER, prose, put_ticket, ticket_names
from tests.support.vaults import note

STEPS = [("merge",), ("merge", "--squash"), ("cherry-pick",), ("rebase",)]
#: After a squash or a pick the base is still unmerged, so `check` goes on foretelling that merge.
FORETOLD = ("merge-conflict", "misdirected-edit", "false-rename")
NAMED_FREELY = "id-differs-from-name"
OTHER = "T-005zd01"


def refresh(repo, *besides):
    """Repair, and hold that a second run and `check` find nothing left `besides` these codes."""
    workspace = dibs.open(repo)
    repair = workspace.refresh()
    assert repair.unresolved == () and workspace.refresh().changes == ()
    problems = {(problem.code, problem.message) for problem in workspace.check().problems}
    assert {each for each in problems if each[0] not in besides} == set()
    return repair


def foretold(step):
    return FORETOLD if "--squash" in step or "cherry-pick" in step else ()


def said(repo, card_id):
    return [comment.body for comment in dibs.open(repo).show(card_id).comments]


class TestARetitleThatGitDidNotPair:
    @pytest.fixture(params=["the base retitles", "the branch retitles"])
    def branch(self, request, repo):
        put_ticket(repo, "005zd00", "Old", "Short.")
        repo.commit()
        branch = repo.worktree("branch")
        retitles, edits = (repo, branch) if "base" in request.param else (branch, repo)
        dibs.open(retitles).edit(ID, title="New")
        dibs.open(retitles).comment(ID, prose("long"))
        dibs.open(edits).edit(ID, tags=["ui"])
        repo.commit()
        branch.commit()
        return branch

    def assert_united(self, branch):
        assert ticket_names(branch) == ["005zd00-new.md"]
        assert (dibs.open(branch).show(ID).tags, said(branch, ID)) == (("ui",), [prose("long")])

    @pytest.mark.parametrize("step", STEPS, ids=" ".join)
    def test_is_united_where_git_stops(self, branch, step):
        branch.git(*step, "main", code=1)
        assert refresh(branch, *foretold(step)).renamed == ()
        self.assert_united(branch)

    def test_is_united_with_what_was_typed_since_the_merge_was_committed(self, branch):
        branch.git("merge", "main", code=1)
        branch.commit()
        old = f"{FOLDER}/005zd00-old.md"
        branch.write(old, branch.read(old).replace("Short.", "Longer."))
        branch.commit()
        refresh(branch)
        self.assert_united(branch)
        assert dibs.open(branch).show(ID).body == "Longer."

    def test_keeps_one_id_after_a_rebase_that_kept_both_files(self, branch):
        branch.git("rebase", "main", code=1)
        branch.git("add", "--all")
        branch.git("rebase", "--continue")
        for problem in dibs.open(branch).refresh().unresolved:
            assert "may be one ticket" in problem.message
            old = f"{FOLDER}/005zd00-old.md"
            branch.write(old, branch.read(old).replace("# Old", "# New"))
        refresh(branch)
        self.assert_united(branch)

    def test_is_not_brought_back_once_a_person_has_resolved_it(self, branch):
        branch.git("merge", "main", code=1)
        branch.git("rm", "--quiet", f"{FOLDER}/005zd00-old.md")
        assert refresh(branch).changes == ()


@pytest.mark.parametrize("staged", [False, True])
def test_a_stashed_retitle_stays_one_ticket_with_one_id(repo, staged):
    put_ticket(repo, "005zd00", "Old", "Short.")
    repo.commit()
    dibs.open(repo).edit(ID, title="New")
    repo.write("NOTES.md", ID)
    repo.git("stash", "--include-untracked")
    dibs.open(repo).comment(ID, "Seen again.")
    repo.commit()
    repo.git("stash", "pop", code=1)
    if staged:
        repo.git("add", "--all")
    refresh(repo)
    assert (ticket_names(repo), said(repo, ID)) == (["005zd00-new.md"], ["Seen again."])
    assert repo.read("NOTES.md") == ID


def test_a_revert_follows_a_later_retitle(repo):
    put_ticket(repo, "005zd00", "Old")
    repo.commit()
    dibs.open(repo).edit(ID, tags=["oops"])
    repo.commit()
    dibs.open(repo).edit(ID, title="New", body=prose("long"))
    repo.commit()
    repo.git("revert", "--no-edit", "HEAD~1", code=1)
    refresh(repo)
    assert (ticket_names(repo), dibs.open(repo).show(ID).tags) == (["005zd00-new.md"], ())


class TestEditsThatGitPutInAnotherTicket:
    @pytest.fixture
    def branch(self, repo):
        put_ticket(repo, "005zd00", "Update dependencies", prose("a"))
        repo.commit()
        branch = repo.worktree("branch")
        dibs.open(branch).comment(ID, "Done for November.")
        branch.commit()
        repo.git("rm", "--quiet", f"{FOLDER}/005zd00-update-dependencies.md")
        put_ticket(repo, "005zd01", "Update dependencies", prose("a"))
        repo.commit()
        return branch

    def assert_mended(self, branch, other=(), besides=()):
        assert any(ID in note and "is kept" in note for note in refresh(branch, *besides).notes)
        assert (said(branch, ID), said(branch, OTHER)) == (["Done for November."], [*other])

    @pytest.mark.parametrize(
        "step", [("merge", "--no-commit"), ("merge", "--squash"), ("merge", "--no-edit")], ids=str
    )
    def test_go_back_to_the_deleted_one_which_is_kept_and_named(self, branch, step):
        branch.git(*step, "main")
        self.assert_mended(branch, besides=foretold(step))

    def test_go_back_without_undoing_later_work(self, branch):
        branch.git("merge", "--no-edit", "main")
        dibs.open(branch).comment(OTHER, "January.", author="bo")
        branch.commit()
        self.assert_mended(branch, ["January."])


def test_a_conflict_that_only_git_has_is_settled_and_a_true_one_is_left(repo):
    path = put_ticket(repo, "005zd00", "Old", "- [ ] Read\n- [ ] Write")
    repo.commit()
    branch = repo.worktree("branch")
    for side, item, kind in ((repo, "Read", "chore"), (branch, "Write", "feature")):
        side.write(path, side.read(path).replace(f"[ ] {item}", f"[x] {item}"))
        dibs.open(side).edit(ID, kind=kind)
        side.commit()
    branch.git("merge", "main", code=1)
    assert dibs.open(branch).refresh().unresolved == ()
    assert branch.read(path).count("<<<<<<<") == 1
    assert "- [x] Read\n- [x] Write\n" in branch.read(path)
    typed = branch.write(path, branch.read(path) + "Typed meanwhile.\n").read_text()
    dibs.open(branch).refresh()
    assert branch.read(path) == typed


def test_redacted_text_does_not_come_back_after_a_squash(repo):
    path = put_ticket(repo, "005zd00")
    dibs.open(repo).init()
    repo.commit()
    first = repo.worktree("first")
    dibs.open(first).comment(ID, "The password is hunter2.")
    first.commit()
    stacked = first.worktree("stacked")
    first.dibs("comment", ID, "--redact", "1", "--reason", "deleted")
    first.commit()
    repo.git("merge", "--squash", "first")
    repo.commit()
    stacked.git("merge", "--no-edit", "main")
    assert stacked.read(path) == repo.read(path) and "hunter2" not in repo.read(path)


def test_a_renamed_note_keeps_the_other_sides_edit(repo):
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n')
    repo.write("notes/Work/Old.md", note("id: x", "priority: low"))
    repo.commit()
    branch = repo.worktree("branch")
    repo.git("rm", "--quiet", "notes/Work/Old.md")
    repo.write("notes/Work/New.md", note("id: x", "priority: low", body=f"{prose('long')}\n"))
    branch.write("notes/Work/Old.md", note("id: x", "priority: high"))
    repo.commit()
    branch.commit()
    branch.git("merge", "main", code=1)
    refresh(branch, NAMED_FREELY)
    assert branch.read("notes/Work/New.md") == repo.read("notes/Work/New.md").replace("low", "high")


class TestACitedComment:
    @pytest.fixture
    def branch(self, repo):
        put_ticket(repo, "005zd00")
        dibs.open(repo).init()
        repo.commit()
        branch = repo.worktree("branch")
        dibs.open(repo).comment(ID, "Keep the header.", author="bo")
        repo.write("MAIN.md", f"See {ID}#1\n")
        for text in ("Drop the header.", "And the footer.", "And the rest."):
            dibs.open(branch).comment(ID, text)
        branch.write("NOTES.md", self.notes(1, 2, 3))
        repo.commit()
        branch.commit()
        return branch

    def notes(self, *numbers):
        return "".join(f"See {ID}#{n}\r\n" for n in numbers)

    def moved(self, repo):
        problems = dibs.open(repo).check().problems
        return [(p.code, p.path, p.line) for p in problems if p.code != "merge-conflict"]

    @pytest.mark.parametrize("flag", ["--no-commit", "--no-edit", "--squash"])
    def test_is_followed_on_the_lines_that_the_branch_wrote(self, branch, flag):
        warnings = [("moved-comment", "NOTES.md", line) for line in (1, 2, 3)]
        assert self.moved(branch) == warnings
        branch.git("merge", flag, "main")
        assert self.moved(branch) == warnings
        branch.write("LATER.md", f"See {ID}#1\n")
        refresh(branch, *foretold([flag]))
        assert branch.read("NOTES.md") == self.notes(2, 3, 4)
        assert branch.read("MAIN.md") == branch.read("LATER.md") == f"See {ID}#1\n"

    @pytest.mark.parametrize("refreshed_between", [False, True])
    def test_is_followed_through_two_merges(self, repo, branch, refreshed_between):
        branch.git("merge", "--no-edit", "main")
        if refreshed_between:
            refresh(branch)
            branch.commit()
        dibs.open(repo).comment(ID, "Truly.", author="cy")
        repo.commit()
        branch.git("merge", "--no-edit", "main")
        refresh(branch)
        assert branch.read("NOTES.md") == self.notes(3, 4, 5)

    def test_is_followed_on_the_base_once_the_branch_has_landed(self, repo, branch):
        repo.git("merge", "--no-edit", "branch")
        refresh(repo)
        assert repo.read("NOTES.md") == self.notes(2, 3, 4)


class TestABranchStackedOnARenumberedRfd:
    @pytest.fixture(params=["--no-ff", "--squash"])
    def stacked(self, request, repo):
        start_site(repo, "First")
        dibs.open(repo).init()
        repo.commit()
        first = repo.clone("first")
        dibs.open(first).init()
        first.git("switch", "--quiet", "-c", "feature")
        rfds(repo).new("Main one", body=prose("main"), details=True)
        repo.commit()
        rfds(first).new("Branch one", body=prose("branch"), details=True)
        first.commit()
        stacked = first.worktree("stacked")
        first.git("fetch", "--quiet")
        dibs.open(first).refresh()
        first.commit()
        repo.git("pull", "--no-rebase", "--no-edit", request.param, first.path, "feature")
        repo.commit()
        details = "rfd/1001-branch-one/DETAILS.md"
        stacked.write(details, stacked.read(details) + "\nIt takes 40 ms.\n")
        stacked.write("rfd/1001-branch-one/plot.png", b"\x89\0")
        stacked.write("PLAN.md", "See RFD 1001.\n")
        stacked.commit()
        stacked.git("fetch", "--quiet")
        return stacked

    def assert_followed(self, repo, stacked):
        assert stacked.read("PLAN.md") == "See RFD 1002.\n"
        ours, theirs = (
            {
                path: data
                for path, data in side.snapshot().items()
                if "rfd/" in path or "SER" in path
            }
            for side in (stacked, repo)
        )
        theirs["rfd/1002-branch-one/DETAILS.md"] += b"\nIt takes 40 ms.\n"
        assert ours == {**theirs, "rfd/1002-branch-one/plot.png": b"\x89\0"}

    def test_is_followed_before_the_merge(self, repo, stacked):
        codes = {problem.code for problem in dibs.open(stacked).check().problems}
        assert "renumbered-on-base" in codes
        [renamed] = dibs.open(stacked).refresh().renamed
        assert (renamed.old, renamed.new) == ("RFD 1001", "RFD 1002")
        stacked.commit()
        stacked.git("merge", "--no-commit", "origin/main", code=None)
        if not repo.git("log", "--merges", "-1"):
            # After a squash, no version of the edited file is on both sides, so it conflicts.
            stacked.git("checkout", "--ours", "rfd/1002-branch-one/DETAILS.md")
            stacked.git("add", "--all")
        refresh(stacked)
        self.assert_followed(repo, stacked)

    def test_is_followed_in_the_middle_of_it(self, repo, stacked):
        stacked.git("merge", "--no-commit", "origin/main", code=None)
        refresh(stacked)
        self.assert_followed(repo, stacked)


def test_a_stacked_branch_cites_a_plain_documents_new_number_after_the_merge(repo):
    repo.write("doc/adr/.keep", "")
    rfds(repo).new("First")
    repo.commit()
    first = repo.clone("first")
    rfds(repo).new("Main one", body=prose("main"))
    repo.commit()
    first.git("switch", "--quiet", "-c", "feature")
    rfds(first).new("Branch one", body=prose("branch"))
    first.commit()
    stacked = first.worktree("stacked")
    first.git("fetch", "--quiet")
    dibs.open(first).refresh()
    first.commit()
    repo.git("pull", "--no-rebase", "--no-edit", first.path, "feature")
    stacked.write("PLAN.md", "See RFD 0002.\n")
    stacked.commit()
    stacked.git("pull", "--no-rebase", "--no-edit", "origin", "main")
    assert [p.code for p in dibs.open(stacked).check().problems] == ["renumbered-on-base"]
    refresh(stacked)
    assert stacked.read("PLAN.md") == "See RFD 0003.\n"
