import pytest

from dibs import DibsError, FileError
from dibs.core import files
from dibs.git.home import Home
from dibs.model.plan import run_plan


def run(repo, make, command="refresh"):
    return run_plan(Home(str(repo.path)), command, make, dry_run=False)


def cut_short(repo, make, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(files, "sweep", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        run(repo, make)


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


def test_text_typed_after_a_plan_was_cut_short_survives_the_second_run(repo, monkeypatch):
    repo.write("merges", "old\n\n\nend\n")
    repo.write("clashes", "old\n")
    cut_short(
        repo,
        lambda plan: (plan.write("merges", "new\n\n\nend\n"), plan.write("clashes", "new\n")),
        monkeypatch,
    )
    repo.write("merges", "old\n\n\nend\ntyped\n")
    repo.write("clashes", "typed\n")
    assert run(repo, None).skipped == ["clashes"]
    assert repo.snapshot() == {"merges": b"new\n\n\nend\ntyped\n", "clashes": b"typed\n"}


def test_an_unfinished_plan_is_named_by_check_and_by_other_plans(repo, monkeypatch):
    cut_short(repo, lambda plan: plan.write("a", "new"), monkeypatch)
    with pytest.raises(DibsError, match="`dibs refresh` was cut short"):
        run(repo, None, "migrate")
    assert [p["code"] for p in repo.json("check", code=1)["problems"]] == ["unfinished-plan"]
