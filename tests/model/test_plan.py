import json
import re

import pytest

from dibs import DibsError, FileError
from dibs.core import files
from dibs.git.home import Home
from dibs.model.plan import run_plan


def run(repo, make, command="refresh"):
    return run_plan(Home(str(repo.path)), command, make, dry_run=False)


def cut_short(repo, make, after=1):
    """Stops a plan once it has replaced `after` of the user's files."""
    real, left = files.replace, iter(range(after))

    def replace(*args, **options):
        if next(left, None) is None:
            raise KeyboardInterrupt
        real(*args, **options)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(files, "replace", replace)
        run(repo, make)


def renumber(plan):
    plan.move("old", "new")
    plan.write("old", "I am new\n")
    plan.write("notes", plan.read("notes").replace("old", "new"))


RENUMBERED = {"new": b"I am new\n", "notes": b"see new\n"}


@pytest.fixture
def half_done(repo):
    """On `topic`, the record is renumbered, and its citation is not."""
    repo.git("switch", "-qc", "topic")
    repo.write("old", "I am old\n")
    repo.write("notes", "see old\n")
    repo.commit()
    cut_short(repo, renumber)
    return repo


def refusal(repo, command="refresh"):
    before = repo.snapshot()
    with pytest.raises(DibsError) as raised:
        run(repo, None, command)
    assert repo.snapshot() == before
    return raised.value


def as_the_release_saved_it(repo):
    (file,) = (repo.path / ".git/dibs").glob("plan-*.json")
    saved = json.loads(file.read_text())
    file.write_text(json.dumps({key: saved[key] for key in ("command", "report", "steps")}))


def test_a_name_is_vacated_before_it_is_used(repo):
    for name in "ab":
        repo.write(name, name)
    run(repo, lambda plan: (plan.move("a", "b"), plan.move("b", "c")))
    assert repo.snapshot() == {"b": b"a", "c": b"b"}


def test_a_plan_that_would_overwrite_changes_nothing(repo):
    for name in "abc":
        repo.write(name, name)
    with pytest.raises(FileError, match="is in the way"):
        run(repo, lambda plan: (plan.write("c", "new"), plan.move("a", "b")))
    assert repo.snapshot() == {"a": b"a", "b": b"b", "c": b"c"}


def test_text_typed_after_a_plan_was_cut_short_survives_the_second_run(repo):
    repo.write("merges", "old\n\n\nend\n")
    repo.write("clashes", "old\n")
    texts = {"first": "", "merges": "new\n\n\nend\n", "clashes": "new\n"}
    cut_short(repo, lambda plan: [plan.write(*item) for item in texts.items()])
    repo.write("merges", "old\n\n\nend\ntyped\n")
    repo.write("clashes", "typed\n")
    assert run(repo, None).skipped == ["clashes"]
    assert (repo.read("merges"), repo.read("clashes")) == ("new\n\n\nend\ntyped\n", "typed\n")


def test_a_save_while_the_plan_is_being_made_is_kept(repo):
    def make(plan):
        text = plan.read("a")
        repo.write("a", "old\n\n\nend\ntyped\n")
        plan.write("a", text.replace("old", "new"))

    repo.write("a", "old\n\n\nend\n")
    run(repo, make)
    assert repo.read("a") == "new\n\n\nend\ntyped\n"


def test_a_file_is_not_removed_if_its_text_could_not_go_where_it_was_meant_to(repo):
    def unite(plan):
        plan.write("kept", plan.read("kept") + plan.read("dropped"))
        plan.remove("dropped")
        repo.write("kept", "typed\n")

    repo.write("kept", "one\n")
    repo.write("dropped", "two\n")
    assert run(repo, unite).skipped == ["kept", "dropped"]
    assert repo.snapshot() == {"kept": b"typed\n", "dropped": b"two\n"}


@pytest.mark.parametrize("meanwhile", ["rm b", "echo mine > c"])
def test_a_rename_that_can_no_longer_be_done_is_named(repo, meanwhile):
    repo.write("b", "b")
    cut_short(repo, lambda p: (p.write("a", ""), p.write("aa", ""), p.move("b", "c")))
    repo.run("sh", "-c", meanwhile)
    before = repo.snapshot()
    assert run(repo, None).skipped == ["b"]
    assert repo.snapshot() == {**before, "aa": b""}


def test_an_unfinished_plan_is_named_by_check_and_by_other_commands(half_done):
    for other in ("migrate", "refresh other.md"):
        assert refusal(half_done, other).hint == "finish it first: dibs refresh"
    assert [p["code"] for p in half_done.json("check", code=1)["problems"]] == ["unfinished-plan"]


@pytest.mark.parametrize("saved_by", [lambda repo: None, as_the_release_saved_it])
def test_on_another_branch_a_plan_is_refused_with_the_way_back(half_done, saved_by):
    saved_by(half_done)
    half_done.git("stash", "-uq")
    half_done.git("switch", "-q", "main")
    hint = refusal(half_done).hint
    assert [p["hint"] for p in half_done.json("check", code=1)["problems"]] == [hint]
    half_done.run(*re.search(r"git switch \S+", hint)[0].split())
    half_done.git("stash", "pop", "-q")
    assert run(half_done, None).skipped == []
    assert half_done.snapshot() == RENUMBERED


def test_another_worktree_has_plans_of_its_own(half_done):
    other = half_done.worktree("other")
    run(other, lambda plan: plan.write("a", ""))
    assert other.read("notes") == "see old\n"
    run(half_done, None)
    assert half_done.snapshot() == RENUMBERED


@pytest.mark.parametrize("then", ["true", "git clean -fdq", "git commit -qm x --allow-empty"])
def test_after_a_reset_the_plan_is_made_anew(half_done, then):
    half_done.run("sh", "-c", f"git reset -q --hard && {then}")
    half_done.write("notes", "see old\nand old again\n")
    assert run(half_done, renumber).skipped == []
    assert half_done.snapshot() == {**RENUMBERED, "notes": b"see new\nand new again\n"}


def test_what_was_typed_in_a_file_that_a_reset_left_behind_stays_and_is_named(half_done):
    half_done.write("new", "typed\n")
    half_done.git("reset", "-q", "--hard")
    assert run(half_done, lambda plan: None, "migrate").skipped == ["new"]
    assert half_done.read("new") == "typed\n"


def test_half_of_the_work_may_be_committed_before_the_rest_is_done(half_done):
    half_done.commit()
    run(half_done, None)
    assert half_done.snapshot() == RENUMBERED


def test_a_plan_whose_commit_was_rewritten_is_refused_with_the_way_back(half_done):
    half_done.git("commit", "-q", "--amend", "-m", "Other")
    half_done.run(*re.search(r"git reset --soft \w+", refusal(half_done).hint)[0].split())
    run(half_done, None)
    assert half_done.snapshot() == RENUMBERED


def test_a_plan_whose_work_is_only_stashed_is_not_forgotten(half_done):
    half_done.git("stash", "-uq")
    assert refusal(half_done, "migrate").hint == "finish it first: dibs refresh"
    half_done.git("stash", "pop", "-q")
    run(half_done, None)
    assert half_done.snapshot() == RENUMBERED
