"""Real merges, rebases and cherry-picks, with `dibs init`."""

import json
import os
import shutil

import pytest

import dibs
from tests.support.tickets import FOLDER, prose, put_ticket, ticket_text

ID = "T-005zd00"
PATH = f"{FOLDER}/005zd00-a-title.md"


@pytest.fixture
def branch(repo):
    put_ticket(repo, "005zd00", body=prose("a"), Blocked_by="T-005zd01", Label="old")
    for n in range(1, 4):
        put_ticket(repo, f"005zd0{n}", f"Other {n}", prose(f"o{n}"))
    dibs.open(repo).init()
    repo.commit()
    return repo.worktree("branch")


def merge(repo, branch, command=("merge", "--no-edit", "main"), **options):
    repo.commit("On main")
    branch.commit("On the branch")
    return branch.run("git", *command, **options)


def say(repo, monkeypatch, minute, text, **options):
    monkeypatch.setenv("DIBS_NOW", f"2026-12-01T10:{minute:02}:00Z")
    dibs.open(repo).comment(ID, text, **options)


def thread(repo):
    return [(comment.body, comment.re) for comment in dibs.open(repo).show(ID).comments]


@pytest.mark.parametrize(
    "command",
    [
        ("merge", "--no-edit", "main"),
        ("rebase", "main"),
        ("rebase", "--apply", "main"),
        ("cherry-pick", "main"),
    ],
    ids=str,
)
def test_comments_keep_their_landed_places_and_replies_their_targets(
    repo, branch, monkeypatch, command
):
    say(repo, monkeypatch, 30, "main asks")
    say(repo, monkeypatch, 31, "main answers", re=1)
    say(branch, monkeypatch, 10, "branch asks")
    say(branch, monkeypatch, 11, "branch answers", re=1)
    done = merge(repo, branch, command)
    assert thread(branch) == [
        ("main asks", None),
        ("main answers", 1),
        ("branch asks", None),
        ("branch answers", 3),
    ]
    assert "comment #1 by Ada is now #3" in done.stderr


def test_adjacent_fields_lists_and_text_all_merge(repo, branch):
    dibs.open(repo).edit(
        ID, status="done", tags="a", blocked_by=["005zd01", "005zd02"], author="Bo"
    )
    dibs.open(repo).edit(ID, body=f"First.\n{prose('a')}")
    dibs.open(branch).edit(ID, kind="chore", tags="b", untag="old", blocked_by="005zd03")
    dibs.open(branch).edit(
        ID, title="New", status="in-progress", body=f"{prose('a')}\nLast.", force=True
    )
    assert "the later stage won: Done" in merge(repo, branch).stderr
    card = dibs.open(branch).show(ID)
    assert (card.title, card.status, card.kind, card.tags) == ("New", "Done", "chore", ("b", "a"))
    assert (card.blocked_by, card.details["authors"]) == (("T-005zd03", "T-005zd02"), "Bo")
    assert card.body == f"First.\n{prose('a')}\nLast."


def test_one_field_set_two_ways_conflicts_around_that_line_only(repo, branch):
    for side, kind in ((repo, "chore"), (branch, "feature")):
        dibs.open(side).edit(ID, kind=kind)
        dibs.open(side).comment(ID, f"It is a {kind}.")
    merge(repo, branch, code=1)
    text = branch.read(PATH)
    conflict = "<<<<<<< ours\n- **Kind**: Feature\n=======\n- **Kind**: Chore\n>>>>>>> theirs\n"
    assert f"- **Status**: Todo\n{conflict}- **Authors**" in text
    branch.write(PATH, text.replace(conflict, "- **Kind**: Bug\n"))
    assert thread(branch) == [("It is a chore.", None), ("It is a feature.", None)]


def test_both_sides_moves_are_kept(repo, branch):
    dibs.open(repo).move("005zd03", top=True)
    dibs.open(branch).move("005zd00", after="005zd01")
    merge(repo, branch)
    assert [card.id[-1] for card in dibs.open(branch).list()] == list("3102")
    assert len(json.loads(branch.read(f"{FOLDER}/.board.json"))["todo"]) == 3


def test_a_branch_that_goes_on_after_its_squash_merges_cleanly(repo, branch):
    path = put_ticket(branch, "005zd09", "New", "One.")
    branch.commit()
    repo.git("merge", "--squash", "branch")
    repo.commit()
    dibs.open(repo).edit("005zd09", kind="feature")
    dibs.open(branch).edit("005zd09", body="Two.")
    merge(repo, branch)
    assert "Feature" in branch.read(path) and branch.read(path).endswith("\n\nTwo.\n")


def test_two_records_at_one_path_are_never_fused(repo, branch):
    for side, topic in ((repo, "main"), (branch, "branch")):
        path = put_ticket(side, "005zd09", "Fix CI", prose(topic))
    assert "dibs refresh" in merge(repo, branch, code=1).stderr
    assert branch.read(path).count("# Fix CI") == 2


def test_line_ends_survive(repo, branch):
    repo.write(PATH, repo.read(PATH).replace("\n", "\r\n"))
    dibs.open(branch).comment(ID, "Hi.")
    merge(repo, branch)
    assert branch.read(PATH).count("\n") == branch.read(PATH).count("\r\n") > 20


def test_a_file_that_is_no_ticket_gets_gits_own_merge(repo, branch):
    text = repo.read(PATH)
    repo.write(PATH, text.removeprefix("# "))
    branch.write(PATH, f"{text}More.\n")
    merge(repo, branch)
    assert branch.read(PATH) == f"{text[2:]}More.\n"


@pytest.mark.parametrize("broken_dibs", [None, "#!/bin/sh\nexit 1\n"], ids=["missing", "broken"])
def test_without_a_working_dibs_the_driver_leaves_gits_own_conflict(
    repo, branch, tmp_path, broken_dibs
):
    tools = tmp_path / "tools"
    tools.mkdir()
    os.symlink(shutil.which("git"), tools / "git")
    if broken_dibs:
        (tools / "dibs").write_text(broken_dibs)
        (tools / "dibs").chmod(0o755)
    dibs.open(repo).comment(ID, "From main.")
    dibs.open(branch).comment(ID, "From the branch.")
    merge(repo, branch, code=1, env={"PATH": str(tools)})
    assert "From the branch.\n=======\nFrom main.\n>>>>>>>" in branch.read(PATH)


def test_work_on_different_tickets_needs_no_driver(repo, branch):
    dibs.open(repo).init(undo=True)
    for side, own in ((repo, "005zd01"), (branch, "005zd02")):
        workspace = dibs.open(side)
        workspace.comment(workspace.close(own)[0].id, "Done.")
        workspace.add("Follow-up")
    merge(repo, branch)
    assert len(dibs.open(branch).list()) == 6


def test_init_says_what_it_changed_can_be_repeated_and_can_be_undone(repo):
    repo.write(".gitattributes", "*.png binary\r\n")
    repo.write("dibs.toml", '[tickets]\ndir = "my [work]"')
    before = repo.snapshot(), repo.read(".git/config")
    assert "set in git's settings: merge.dibs.driver" in repo.dibs("init").stdout
    assert repo.git("check-attr", "merge", "my [work]/a.md").endswith("merge: dibs")
    assert repo.json("init") == {"changed": []}
    repo.dibs("init", "--undo")
    assert (repo.snapshot(), repo.read(".git/config")) == before


@pytest.mark.parametrize(
    ("after", "kept"), [("*[redacted: deleted]*", []), ("the key", [("teh key", None)])]
)
def test_after_a_squash_that_merged_only_a_redaction_keeps_a_comments_old_text_away(
    repo, branch, monkeypatch, after, kept
):
    say(branch, monkeypatch, 30, "teh key")
    say(repo, monkeypatch, 10, "Earlier.")
    branch.commit()
    repo.commit()
    repo.git("merge", "--squash", "branch")
    repo.commit()
    repo.write(PATH, repo.read(PATH).replace("teh key", after))
    merge(repo, branch)
    assert thread(branch) == [("Earlier.", None), (after, None), *kept]


def test_pushed_comments_keep_their_numbers_through_a_pull_with_rebase(repo, branch, monkeypatch):
    clone = repo.clone("clone")
    clone.git("remote", "set-head", "origin", "--delete")
    dibs.open(clone).init()
    say(repo, monkeypatch, 30, "Pushed.")
    say(clone, monkeypatch, 10, "Local.")
    merge(repo, clone, ("pull", "--rebase"))
    assert thread(clone) == [("Pushed.", None), ("Local.", None)]


def test_a_conflict_inside_fenced_code_fails_the_check(repo, branch):
    dibs.open(repo).edit(ID, body="```\nold\n```")
    repo.commit()
    branch.git("merge", "main")
    for side, line in ((repo, "one"), (branch, "two")):
        dibs.open(side).edit(ID, body=f"```\n{line}\n```")
    merge(repo, branch, code=1)
    assert [problem.code for problem in dibs.open(branch).check().problems] == ["conflict-markers"]


def test_two_retitles_become_one_file_with_an_ordinary_conflict(repo, branch):
    for side, title in ((repo, "One"), (branch, "Two")):
        dibs.open(side).edit(ID, title=title)
    merge(repo, branch, code=1)
    assert "the two sides disagree" in branch.dibs("refresh", code=None).stderr
    [path] = branch.path.glob(f"{FOLDER}/005zd00-*")
    assert "# Two\n=======\n# One\n" in path.read_text()
    assert "conflict-markers" in [problem.code for problem in dibs.open(branch).check().problems]


def test_an_order_in_conflict_for_want_of_the_driver_is_named_with_the_way_out(repo, branch):
    dibs.open(repo).init(undo=True)
    dibs.open(repo).move("005zd03", top=True)
    dibs.open(branch).move("005zd02", top=True)
    merge(repo, branch, code=1)
    branch.run("sh", "-c", branch.dibs("refresh").stderr.strip().partition("to merge it: ")[2])
    assert {card.id[-1] for card in dibs.open(branch).list(limit=2)} == {"2", "3"}


@pytest.fixture
def forgot_init(repo, branch, monkeypatch):
    repo.git("config", "--remove-section", "merge.dibs")
    say(repo, monkeypatch, 30, "main asks")
    say(branch, monkeypatch, 10, "branch asks")
    merge(repo, branch, code=1)
    return branch


def conflict_hint(repo):
    [hint] = (p.hint for p in dibs.open(repo).check().problems if p.code == "conflict-markers")
    return hint


def test_a_clone_that_forgot_init_is_told_how_to_merge_again(forgot_init):
    forgot_init.run("sh", "-c", f"cd docs && {conflict_hint(forgot_init).partition(': ')[2]}")
    assert thread(forgot_init) == [("main asks", None), ("branch asks", None)]


def test_merging_again_is_not_suggested_once_it_would_discard_typed_text(forgot_init):
    forgot_init.write(PATH, forgot_init.read(PATH) + "Typed since.\n")
    assert conflict_hint(forgot_init).startswith("edit the file")


def test_merging_again_is_not_suggested_where_the_driver_is_set_up(forgot_init):
    dibs.open(forgot_init).init()
    assert conflict_hint(forgot_init).startswith("edit the file")


def test_a_ticket_reopened_after_a_squash_stays_open(repo, branch):
    dibs.open(branch).edit(ID, status="done", tags="blocked")
    dibs.open(branch).comment(ID, "One.")
    branch.commit()
    repo.git("merge", "--squash", "branch")
    repo.commit("Squash")
    dibs.open(repo).edit(ID, status="todo", untag="blocked")
    dibs.open(branch).comment(ID, "Two.", author="Bo")
    merge(repo, branch)
    card = dibs.open(branch).show(ID)
    assert (card.status, card.tags) == ("Todo", ("old",))
    assert thread(branch) == [("One.", None), ("Two.", None)]


def test_a_pick_leaves_out_the_fields_that_its_parent_set(repo, branch):
    dibs.open(branch).edit(ID, status="done", body="Not needed.")
    branch.commit()
    dibs.open(branch).edit(ID, kind="chore")
    branch.commit()
    expected = repo.read(PATH).replace("Bug", "Chore")
    repo.git("cherry-pick", "branch")
    assert repo.read(PATH) == expected


def test_a_revert_takes_out_its_fields_and_leaves_their_neighbours(repo, branch):
    dibs.open(repo).edit(ID, kind="chore", tags="oops")
    repo.commit()
    dibs.open(repo).close(ID)
    repo.commit()
    repo.git("revert", "--no-edit", "HEAD~1")
    card = dibs.open(repo).show(ID)
    assert (card.status, card.kind, card.tags) == ("Done", "bug", ("old",))


def test_a_redaction_wins_in_a_clone_that_never_saw_it_being_made(repo, branch):
    dibs.open(branch).comment(ID, "The password is hunter2.")
    branch.commit()
    clone = repo.clone("clone", "--branch", "branch")
    dibs.open(branch).redact(ID, 1)
    branch.commit()
    repo.git("merge", "--squash", "branch")
    dibs.open(clone).init()
    merge(repo, clone, ("pull", "--no-rebase", "--no-edit", "origin", "main"))
    assert clone.read(PATH) == repo.read(PATH) and "hunter2" not in clone.read(PATH)


@pytest.mark.parametrize("command", [("merge", "--no-edit", "main"), ("rebase", "main")], ids=str)
def test_an_edit_follows_a_counter_ticket_through_its_migration(repo, command):
    old = f"{FOLDER}/0042-old.md"
    repo.write(old, ticket_text("T0042: Old", prose("a")))
    dibs.open(repo).init()
    repo.commit()
    branch = repo.worktree("branch")
    dibs.open(repo).migrate()
    branch.write(old, branch.read(old) + "Mine.\n")
    merge(repo, branch, command)
    [card] = dibs.open(branch).list()
    assert branch.read(card.path) == repo.read(card.path) + "Mine.\n"


def test_a_retitle_against_a_new_id_is_not_called_two_tickets(repo, branch):
    branch.dibs("refresh", PATH)
    dibs.open(repo).edit(ID, title="Older")
    assert "two different tickets" not in merge(repo, branch, code=1).stderr
