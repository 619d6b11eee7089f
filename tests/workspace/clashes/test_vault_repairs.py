"""`check`, `refresh` and the merge driver on tasks, with real git and without it."""

import shlex

import pytest

from tests.support.vaults import note


def test_the_hint_for_a_copied_note_repairs_it_outside_git(folder):
    for name in ("DUP", "DUP copy"):
        folder.write(f"v/Work/{name}.md", note("id: DUP", body=f"{name}\n"))
    folder.write("v/Work/Links.md", "[[DUP]] and [[DUP copy]]\n")
    before = folder.snapshot()
    assert "DUP names two tasks" in folder.dibs("list", "--vault", "v").stderr
    folder.dibs("check", "--vault", "v", code=1)
    hint = folder.refused("move", "DUP", "done", "--vault", "v").partition("dibs refresh")[2]

    (renamed,) = folder.json("refresh", *shlex.split(hint))["renamed"]

    copy = note(f"id: {renamed['new']}", body="DUP copy\n").encode()
    assert folder.snapshot() == before | {"v/Work/DUP copy.md": copy}
    folder.dibs("check", "--vault", "v")
    assert folder.json("move", "DUP", "done", "--vault", "v")["path"] == "Work/DUP.md"


def test_links_follow_a_note_that_is_renamed_outside_git(folder):
    folder.write("v/a.md", "# First\n")
    folder.write("v/b.md", note("id: a"))
    folder.write("v/Links.md", "[[a|see]] [x](a.md) [[b]]\n")
    (renamed,) = folder.json("refresh", "--vault", "v", "v/a.md")["renamed"]
    new = renamed["new"]
    assert folder.read(f"v/{new}.md") == "# First\n"
    assert folder.read("v/Links.md") == f"[[{new}|see]] [x]({new}.md) [[b]]\n"


@pytest.fixture
def main(repo):
    repo.write("dibs.toml", '[vault]\ndir = "my notes"\n')
    repo.write("my notes/Work/Links.md", "top\n\n\n\nbottom\n")
    repo.dibs("init")
    repo.commit()
    return repo


@pytest.fixture
def branch(main):
    """A branch whose new task `plan` is not the one that main has since got."""
    branch = main.worktree("topic")
    main.dibs("add", "Plan the launch", "--id", "plan")
    main.write("my notes/Work/Links.md", "main: [[plan]]\ntop\n\n\n\nbottom\n")
    main.commit()
    branch.dibs("add", "Plan the party", "--id", "plan", "--body", "![](attachments/plan/cake.png)")
    branch.dibs("add", "Invite", "--id", "invite", "--blocked-by", "plan", "--body", "[x](plan.md)")
    branch.write("my notes/Work/attachments/plan/cake.png", b"\x89\0")
    branch.write("my notes/Work/Links.md", "top\n\n\n\nbottom\nbranch: [[plan]]\n")
    branch.commit()
    return branch


def test_a_clash_is_found_before_the_merge_and_refresh_moves_only_this_branchs_links(branch):
    (problem,) = branch.json("check", code=1)["problems"]
    assert (problem["code"], problem["path"]) == ("duplicate-id", "my notes/Work/plan.md")

    (renamed,) = branch.json("refresh")["renamed"]
    branch.commit()
    branch.git("merge", "main")

    new = renamed["new"]
    assert branch.json("check", "--strict")["ok"]
    assert branch.json("show", "plan")["title"] == "Plan the launch"
    assert branch.json("show", new)["body"] == f"![](attachments/{new}/cake.png)\n"
    assert f"my notes/Work/attachments/{new}/cake.png" in branch.snapshot()
    invite = branch.json("show", "invite")
    assert (invite["blocked_by"], invite["body"]) == ([new], f"[x]({new}.md)\n")
    links = f"main: [[plan]]\ntop\n\n\n\nbottom\nbranch: [[{new}]]\n"
    assert branch.read("my notes/Work/Links.md") == links


def test_a_merge_never_fuses_two_tasks_at_one_path(branch, main):
    theirs, ours = (side.read("my notes/Work/plan.md") for side in (main, branch))
    assert "dibs refresh" in branch.run("git", "merge", "main", code=1).stderr
    merged = branch.read("my notes/Work/plan.md")
    assert ours in merged and theirs in merged
    assert "plan.md:1" in branch.dibs("list").stderr

    branch.git("merge", "--abort")
    branch.dibs("refresh")
    branch.commit()
    branch.git("merge", "main")
    assert {"Plan the launch", "Plan the party"} < {card["title"] for card in branch.json("list")}


def test_one_id_in_two_files_is_repaired_after_the_merge_too(main):
    branch = main.worktree("topic")
    main.write("my notes/Work/Launch.md", note("id: x", body="The launch\n"))
    main.commit()
    branch.write("my notes/Work/Party.md", note("id: x", body="The party\n"))
    branch.write("my notes/Home/Other.md", note("id: x"))
    branch.commit()
    branch.git("merge", "main")
    branch.dibs("check", code=1)

    (renamed,) = branch.json("refresh")["renamed"]

    assert branch.read("my notes/Work/Party.md") == note(
        f"id: {renamed['new']}", body="The party\n"
    )
    assert branch.json("show", "x", "-p", "Work")["title"] == "Launch"
    branch.dibs("check")


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick"])
def test_git_merges_edits_to_one_task_key_by_key(main, command):
    def saved(*lines):
        return note(*lines, body="Text\n").replace("\n", "\r\n")

    path = "my notes/Work/a.md"
    main.write(
        path, saved("status: todo # why", "priority: low", "tags: [a]", "updated_at: 2020-01-01")
    )
    main.commit()
    branch = main.worktree("topic")
    main.dibs("edit", "a", "--status", "done", "--untag", "a", "--tag", "b")
    main.commit()
    later = {"DIBS_NOW": "2026-12-02T09:15:00Z"}
    branch.dibs("edit", "a", "--priority", "high", "--tag", "c", env=later)
    branch.commit()

    branch.git(command, "main")

    tags = "tags: [b, c]" if command == "rebase" else "tags: [c, b]"
    assert branch.read(path) == saved(
        "status: done # why", "priority: high", tags, "updated_at: 2026-12-02T09:15:00Z"
    )


def test_work_on_different_tasks_merges_with_plain_git(main):
    main.dibs("add", "First", "--id", "first")
    main.commit()
    clone = main.clone("clone")
    for side, task in ((main, "first"), (clone, "Links")):
        side.dibs("add", "Same title")
        side.dibs("close", task)
        side.commit()
    clone.git("pull", "--no-rebase", "--no-edit")
    assert [card["column"] for card in clone.json("list")] == ["todo", "todo", "done", "done"]
    assert clone.json("check", "--strict")["ok"]
