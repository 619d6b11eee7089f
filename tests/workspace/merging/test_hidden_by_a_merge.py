"""Faults that the merge itself, or an earlier edit, makes hard to see."""

import pytest

import dibs
from tests.support.merges import found, problems, stops
from tests.support.rfds import rfds, start_site
from tests.support.tickets import FOLDER, prose, put_ticket


def test_a_blocker_follows_its_new_id_on_a_line_that_the_merge_joined(repo):
    put_ticket(repo, "005zd00", "Blocked", prose("blocked"))
    put_ticket(repo, "005zd05", "Other", prose("other"))
    dibs.open(repo).init()
    repo.commit()
    branch = repo.worktree("branch")
    put_ticket(branch, "005zd01", "Dark mode", prose("dark"))
    dibs.open(branch).edit("T-005zd00", blocked_by=["T-005zd01"])
    branch.commit()
    put_ticket(repo, "005zd01", "Retry", prose("retry"))
    put_ticket(repo, "005zd02", "Dark mode", prose("dark"))
    dibs.open(repo).edit("T-005zd00", blocked_by=["T-005zd05"])
    repo.commit()
    branch.git("merge", "--no-commit", "main")
    dibs.open(branch).refresh()
    blocked = branch.read(f"{FOLDER}/005zd00-blocked.md")
    assert "T-005zd02" in blocked and "T-005zd05" in blocked and "T-005zd01" not in blocked


def test_a_retitled_ticket_is_not_its_own_rival(repo):
    repo.write("dibs.toml", '[tickets]\nfile_names = "keep"\n')
    put_ticket(repo, "005zd00", "Update dependencies", prose("form"))
    repo.commit()
    dibs.open(repo).edit("T-005zd00", title="Update the parser")
    repo.commit()
    branch = repo.worktree("branch")
    dibs.open(branch).close("T-005zd00")
    branch.commit()
    dibs.open(repo).delete("T-005zd00")
    put_ticket(repo, "005zd01", "Update dependencies", prose("form"))
    repo.commit()
    branch.git("merge", "--no-edit", "main")
    assert found(branch) == {"misdirected-edit": "error"}


def test_a_picked_edit_is_kept_out_of_another_ticket_with_its_id(repo):
    repo.commit()
    other = repo.worktree("other")
    put_ticket(other, "005zd00", "Retry", prose("retry"))
    other.commit()
    dibs.open(other).close("T-005zd00")
    other.commit()
    put_ticket(repo, "005zd00", "Dark mode", prose("dark"))
    repo.commit()
    assert stops(repo, "cherry-pick", "other")
    dibs.open(repo).refresh()
    statuses = {card.title: card.status for card in dibs.open(repo).list()}
    assert statuses == {"Dark mode": "Todo", "Retry": "Done"}


def test_an_edit_is_taken_back_out_of_a_ticket_that_also_clashes(repo):
    put_ticket(repo, "005zd00", "Old", prose("form"))
    repo.commit()
    branch = repo.worktree("branch")
    dibs.open(branch).close("T-005zd00")
    put_ticket(branch, "005zd01", "Dark mode", prose("dark"))
    branch.commit()
    dibs.open(repo).delete("T-005zd00")
    put_ticket(repo, "005zd01", "New", prose("form"))
    repo.commit()
    branch.git("merge", "--no-commit", "main")
    dibs.open(branch).refresh()
    statuses = {card.title: card.status for card in dibs.open(branch).list()}
    assert statuses == {"Old": "Done", "New": "Todo", "Dark mode": "Todo"}


def test_a_note_that_both_sides_renamed_has_lost_no_clash(repo):
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n')
    repo.write("notes/Home/Old.md", f"# Plan\n\n{prose('plan')}\n")
    repo.commit()
    branch = repo.worktree("branch")
    for side, name in ((repo, "Theirs"), (branch, "Ours")):
        side.git("mv", "notes/Home/Old.md", f"notes/Home/{name}.md")
        side.commit()
    assert "renumbered-on-base" not in found(branch)


def test_an_rfd_takes_its_landed_number_while_another_gives_that_up(repo):
    start_site(repo)
    repo.commit()
    first = repo.clone("first")
    rfds(first).new("Loser")
    first.commit()
    rfds(repo).new("Winner")
    repo.commit()
    stacked = first.clone("stacked")
    rfds(stacked).new("Later")
    stacked.commit()
    first.git("pull", "--no-rebase", "--no-commit", "--strategy-option", "ours")
    dibs.open(first).refresh()
    first.commit()
    stacked.git("fetch")
    dibs.open(stacked).refresh(base="origin/main")
    assert stacked.read("rfd/1001-loser/README.md").startswith("# RFD 1001")
    assert "serial-gone" not in found(stacked, base="origin/main")


def test_the_driver_keeps_a_picked_edit_out_of_another_note_with_its_id(repo):
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n')
    repo.write("notes/Home/.keep", "")
    dibs.open(repo).init()
    repo.commit()
    other = repo.worktree("other")
    for side, fields in ((repo, "title: Ours"), (other, "title: Theirs")):
        side.write("notes/Home/plan.md", f"---\nid: plan\n{fields}\n---\n")
        side.commit()
    other.write("notes/Home/plan.md", "---\nid: plan\ntitle: Theirs\npriority: high\n---\n")
    other.commit()
    assert stops(repo, "cherry-pick", "other")
    dibs.open(repo).refresh()
    texts = [path.read_text() for path in (repo.path / "notes/Home").glob("*.md")]
    assert sorted(("Theirs" in text, "high" in text) for text in texts) == [(0, 0), (1, 1)]


@pytest.mark.parametrize("when", ["--no-commit", "--no-edit"])
def test_a_squashed_edit_of_a_ticket_since_deleted_is_kept_out_of_a_new_one(repo, when):
    put_ticket(repo, "005zd00", "Old", prose("form"))
    repo.commit()
    branch = repo.worktree("branch")
    dibs.open(branch).close("T-005zd00")
    branch.commit()
    repo.git("merge", "--squash", "branch")
    repo.commit("Squashed")
    dibs.open(branch).delete("T-005zd00")
    put_ticket(branch, "005zd01", "New", prose("form"))
    branch.commit()
    assert found(branch)["misdirected-edit"] == "error"
    branch.git("merge", when, "main")
    dibs.open(branch).refresh()
    assert [(card.title, card.status) for card in dibs.open(branch).list()] == [("New", "Todo")]
    assert "misdirected-edit" not in found(branch)


@pytest.mark.parametrize("when", ["--no-commit", "--no-edit"])
def test_an_edit_of_a_note_is_kept_out_of_an_rfds_file(repo, when):
    start_site(repo)
    rfds(repo).new("Design")
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n')
    repo.write("notes/Home/Plan.md", form := f"{prose('form')}\n")
    repo.commit()
    branch = repo.worktree("branch")
    branch.git("mv", "notes/Home/Plan.md", attached := "rfd/1000-design/trial.md")
    branch.write(attached, own := f"# Trial\n\n{form}")
    branch.commit()
    repo.write("notes/Home/Plan.md", edited := f"{form}More.\n")
    repo.commit()
    assert any("RFD 1000" in p.message for p in problems(branch) if p.code == "misdirected-edit")
    branch.git("merge", when, "main")
    dibs.open(branch).refresh()
    assert (branch.read(attached), branch.read("notes/Home/Plan.md")) == (own, edited)


def test_refresh_says_so_if_a_ticket_that_it_brings_back_clashes(repo):
    repo.commit()
    other = repo.worktree("other")
    put_ticket(other, "005zd01", "Retry", prose("form"))
    other.commit()
    dibs.open(other).close("T-005zd01")
    other.commit()
    put_ticket(repo, "005zd00", "Alike", prose("form"))
    put_ticket(repo, "005zd01", "Dark mode", prose("dark"))
    dibs.open(repo).init()
    repo.commit()
    assert stops(repo, "cherry-pick", "other")
    assert "run it again" in repo.run("dibs", "refresh", code=1).stderr
    dibs.open(repo).refresh()
    assert len({card.id for card in dibs.open(repo).list()}) == 3


def test_two_notes_at_one_path_are_parted_though_git_merged_a_third_into_one(repo):
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n')
    repo.write("notes/Home/old.md", old := f"---\nid: old\n---\n# Old\n\n{prose('form')}\n")
    repo.commit()
    branch = repo.worktree("branch")
    branch.git("rm", "notes/Home/old.md")
    branch.write("notes/Home/plan.md", old.replace("id: old", "id: plan").replace("Old", "Ours"))
    branch.commit()
    repo.write("notes/Home/old.md", old.replace("Old", "Older"))
    repo.write("notes/Home/plan.md", "---\nid: plan\n---\n# Theirs\n")
    repo.commit()
    assert stops(branch, "merge", "main")
    dibs.open(branch).refresh()
    assert sorted(card.title for card in dibs.open(branch).list()) == ["Older", "Ours", "Theirs"]
