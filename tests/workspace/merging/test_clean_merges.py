"""A merge is right, or git stops, or `check` named the record first: for every kind of record."""

import pytest

import dibs
from tests.support.merges import BODY, found, problems, stops

MERGE = ("merge", "--no-edit", "main")
with_the_driver = pytest.mark.parametrize("driver", [True], ids=["driver"])


def change(kind, repo, old, new):
    kind.write(repo, 0, old, new)
    repo.commit()


@with_the_driver
def test_a_merge_that_was_resolved_and_undone_conflicts_again(main, kind):
    branch = main.worktree("branch")
    change(kind, main, "First line.", "Ada's guess.")
    change(kind, branch, "First line.", "Bob's analysis.")
    assert stops(branch, *MERGE)
    branch.git("checkout", "--ours", ".")
    branch.commit()
    branch.git("reset", "--hard", "HEAD~1")
    assert found(branch) == {"merge-conflict": "warning"}
    assert stops(branch, *MERGE)
    assert "Ada's guess." in kind.text(branch, 0) and "Bob's analysis." in kind.text(branch, 0)


@with_the_driver
def test_a_line_that_the_record_once_had_hides_no_conflict(main, kind):
    change(kind, main, "First line.", "Urgent.")
    change(kind, main, "Urgent.", "First line.")
    branch = main.worktree("branch")
    change(kind, branch, "First line.", "Urgent.")
    change(kind, main, "First line.", "It can wait.")
    assert stops(branch, *MERGE)


@with_the_driver
def test_a_pick_brings_only_its_own_changes(main, kind):
    branch = main.worktree("branch")
    change(kind, branch, "First line.", "Not picked.")
    change(kind, branch, "Last line.", "Picked.")
    expected = kind.text(main, 0).replace("Last line.", "Picked.")
    main.git("cherry-pick", "branch")
    assert kind.text(main, 0) == expected


@with_the_driver
def test_a_revert_undoes_its_commit_and_no_later_one(main, kind):
    expected = kind.text(main, 0).replace("Last line.", "Later.")
    change(kind, main, "First line.", "Wrong.")
    change(kind, main, "Last line.", "Later.")
    main.git("revert", "--no-edit", "HEAD~1")
    assert kind.text(main, 0) == expected


@with_the_driver
def test_a_revert_of_a_line_that_has_changed_since_conflicts(main, kind):
    change(kind, main, "First line.", "Wrong")
    change(kind, main, "Wrong", "Wrong.")
    assert stops(main, "revert", "--no-edit", "HEAD~1")


def test_what_was_undone_after_a_squash_is_foretold_found_and_mended(main, kind):
    branch = main.worktree("branch")
    change(kind, branch, "First line.", "Tried.")
    main.git("merge", "--squash", "branch")
    main.commit("Squash")
    change(kind, main, "Tried.", "First line.")
    change(kind, branch, "Last line.", "Later.")
    assert found(branch) == {"merge-undoes": "warning"}
    # The base's file is as it was at the merge base, so git doesn't even run the driver.
    branch.git(*MERGE)
    assert found(branch) == {"merge-undoes": "warning"}
    dibs.open(branch).refresh()
    assert kind.text(branch, 0) == kind.text(main, 0).replace("Last line.", "Later.")
    assert found(branch) == {}


class TestANewRecordWithADeletedOnesTitle:
    @pytest.fixture
    def branch(self, main, kind):
        branch = main.worktree("branch")
        change(kind, branch, "Last line.", "Done for November.")
        kind.add(main, 1, "Export stalls", BODY.replace("First", "Top"))
        kind.delete(main, 0)
        main.commit()
        return branch

    @with_the_driver
    def test_is_foretold_from_both_sides(self, main, branch):
        assert found(branch)["misdirected-edit"] == "error"
        assert found(main, base="branch")["misdirected-edit"] == "error"

    def test_never_keeps_the_deleted_ones_edits(self, main, branch, kind, driver):
        assert stops(branch, *MERGE) == driver
        if not driver:
            assert "misdirected-edit" in found(branch)
        dibs.open(branch).refresh()
        assert kind.text(branch, 1) == kind.text(main, 1)
        assert "Done for November." in kind.text(branch, 0)

    @with_the_driver
    @pytest.mark.parametrize("command", ["rebase", "cherry-pick"])
    def test_stops_the_driver_where_git_names_no_commit(self, main, branch, command):
        repo, other = (branch, "main") if command == "rebase" else (main, "branch")
        assert stops(repo, command, other)


def test_a_retitle_beside_a_new_record_with_the_old_title_keeps_its_edits(main, kind, driver):
    branch = main.worktree("branch")
    change(kind, branch, "Last line.", "Mine.")
    kind.retitle(main, 0, "Ask the storage service")
    kind.write(main, 0, "First line.", "Rewritten, so that the other is more alike.\n" * 3)
    kind.add(main, 1, "Export stalls", BODY.replace("First", "Top"))
    main.commit()
    assert found(branch)["misdirected-edit"] == "error"
    assert stops(branch, *MERGE) == driver
    dibs.open(branch).refresh()
    assert kind.text(branch, 0) == kind.text(main, 0).replace("Last line.", "Mine.")
    assert kind.text(branch, 1) == kind.text(main, 1)


@with_the_driver
def test_a_retitle_that_git_pairs_is_no_problem(main, kind):
    branch = main.worktree("branch")
    change(kind, branch, "Last line.", "Mine.")
    kind.retitle(main, 0, "Export hangs")
    main.commit()
    assert found(branch) == {}
    branch.git(*MERGE)
    assert kind.text(branch, 0) == kind.text(main, 0).replace("Last line.", "Mine.")
    assert found(branch) == {}


def test_ticks_of_neighbouring_boxes_conflict_only_without_the_driver(main, kind, driver):
    change(kind, main, "First line.", "- [ ] Read\n- [ ] Write")
    branch = main.worktree("branch")
    change(kind, main, "[ ] Read", "[x] Read")
    change(kind, branch, "[ ] Write", "[x] Write")
    [problem] = problems(branch)
    assert problem.code == "merge-conflict" and "only without the driver" in problem.message
    assert stops(branch, *MERGE) != driver
    dibs.open(branch).refresh()
    assert "- [x] Read\n- [x] Write\n" in kind.text(branch, 0)


@with_the_driver
def test_a_record_retitled_after_its_squash_is_foretold_to_be_in_two_files(main, kind):
    branch = main.worktree("branch")
    kind.add(branch, 1, "Old")
    branch.commit()
    main.git("merge", "--squash", "branch")
    main.commit("Squash")
    kind.retitle(branch, 1, "New")
    branch.commit()
    assert any("in two files" in problem.message for problem in problems(branch))
    branch.git("merge", "--no-commit", "main", code=None)
    expected = branch.git("show", f"HEAD:{kind.files(branch, 1)[0].relative_to(branch.path)}")
    dibs.open(branch).refresh()
    assert kind.text(branch, 1).strip() == expected and found(branch) == {}
