import shutil

import pytest

from tests.support.mcp import in_process
from tests.support.repos import Folder, Repo


def test_a_directory_outside_the_clone_is_refused(repo, agent, tmp_path):
    other = repo.worktree("other")
    plain, clone = Folder(tmp_path / "plain"), repo.clone("clone")
    nested = Repo.init(repo.path / "vendor" / "lib")
    (repo.path / "link").symlink_to(clone.path)
    replaced = repo.worktree("replaced")
    shutil.rmtree(replaced.path)
    Repo.init(replaced.path)

    outside = [plain, clone, nested, replaced]
    for directory in [*(str(folder.path) for folder in outside), "..", "link", "missing", "a\0b"]:
        for tool in ("ticket_create", "rfd_create"):
            message = agent.refused(tool, title="Stray", directory=directory)
            assert "is not a worktree of this clone" in message
            assert f"  {other.path}\n" in message
    assert not list(tmp_path.rglob("*stray*"))


def test_a_worktree_may_be_new_relative_or_named_by_a_folder_in_it(repo, agent):
    agent.call("ticket_list")
    other = repo.worktree("other")
    other.write("src/dibs.toml", '[tickets]\ndir = "elsewhere"\n')
    for directory in (f"../{other.path.name}", str(other.path / "src")):
        made = agent.call("ticket_create", title="There", directory=directory)
        assert made["file"].startswith(str(other.path / "docs" / "ticket"))
    assert agent.call("ticket_list")["total"] == 0


def test_a_claim_belongs_to_the_worktree_that_was_named(repo, agent):
    ticket = agent.call("ticket_create", title="Only")["id"]
    repo.commit()
    other = repo.worktree("other")
    taken = agent.call("ticket_next", directory=str(other.path))
    assert taken["claimed_by"]["worktree"] == str(other.path)
    assert agent.call("ticket_next")["id"] is None
    assert "claimed by other" in agent.refused("ticket_edit", id=ticket, status="in-progress")
    forced = agent.call("ticket_edit", id=ticket, status="in-progress", force=True)
    assert forced["claimed_by"]["branch"] == "main"


@pytest.mark.parametrize(
    ("start", "places", "folder"),
    [
        ("app", {}, "app/work"),
        ("", {"tickets_dir": "issues"}, "issues"),
        ("", {"vault": "notes", "project": "home"}, "notes/home"),
    ],
)
def test_the_servers_own_folders_mean_the_same_in_another_worktree(repo, start, places, folder):
    repo.write("app/dibs.toml", '[tickets]\ndir = "work"\n')
    repo.write("notes/home/Plan.md", "A plan.\n")
    repo.commit()
    other = repo.worktree("other")
    with in_process(repo.path / start, **places) as agent:
        made = agent.call("ticket_create", title="There", directory=str(other.path))
    assert made["file"].startswith(f"{other.path / folder}/")
    assert repo.git("status", "--porcelain") == ""


def test_changed_settings_apply_to_the_next_call(repo, agent):
    agent.call("ticket_create", title="Before")
    repo.write("dibs.toml", "[tickets")
    assert "not valid TOML" in agent.refused("ticket_list")
    repo.write("dibs.toml", '[tickets]\ndir = "work"\n')
    assert agent.call("ticket_create", title="After")["path"].startswith("work/")


def test_outside_git_there_is_no_other_directory(folder):
    with in_process(folder) as agent:
        assert agent.call("ticket_create", title="Here", directory=".")["path"]
        assert "not a worktree" in agent.refused("ticket_create", title="There", directory="..")


def test_the_tools_that_can_overwrite_are_marked(repo):
    with in_process(repo) as agent:
        marks = {tool.name: tool.annotations.destructive_hint for tool in agent.tools()}
    assert all(marks[name] for name in ("ticket_edit", "ticket_close", "ticket_next", "rfd_create"))
    assert not any(marks[name] for name in ("ticket_create", "ticket_comment", "ticket_list"))
