"""`dibs refresh` drops nobody's text, whatever git has put in one file."""

import os

import pytest

import dibs
from tests.support.clash import ID
from tests.support.rfds import rfds, start_site
from tests.support.tickets import FOLDER, prose, put_ticket, ticket_text
from tests.support.vaults import note
from tests.workspace.clashes.test_mending import (
    FORETOLD,
    NAMED_FREELY,
    OTHER,
    foretold,
    refresh,
    said,
)


def use_a_vault(repo):
    repo.write("dibs.toml", '[vault]\ndir = "v"\n')
    repo.write("v/Plan.md", note("id: plan"))
    dibs.open(repo).init()


def notes_by_id(repo):
    workspace = dibs.open(repo)
    return {card.id: workspace.show(card.id).body.strip() for card in workspace.list()}


def replace_with_a_look_alike(repo):
    repo.git("rm", "--quiet", f"{FOLDER}/005zd00-november.md")
    put_ticket(repo, "005zd01", "December", prose("a"))


@pytest.mark.parametrize("driver", [False, True])
def test_an_edit_of_a_file_that_was_no_ticket_yet_stays(repo, driver):
    old = f"{FOLDER}/0042-old.md"
    repo.write(old, ticket_text("T0042: Old", prose("a")))
    if driver:
        dibs.open(repo).init()
    repo.commit()
    branch = repo.worktree("branch")
    branch.write(old, branch.read(old) + "\nFrom the branch.\n")
    branch.commit()
    [migrated] = dibs.open(repo).migrate().renamed
    repo.commit()
    branch.git("merge", "--no-commit", "main", code=None)
    dibs.open(branch).refresh()
    assert "From the branch." in branch.read(migrated.path)


@pytest.mark.parametrize("step", ["merge", "cherry-pick", "rebase"])
@pytest.mark.parametrize("their_id", ["a", "b"], ids=["one id", "two ids"])
def test_two_notes_added_at_one_path_both_stay(repo, step, their_id):
    use_a_vault(repo)
    repo.commit()
    branch = repo.worktree("branch")
    branch.write("v/Weekly.md", note("id: a", body=prose("branch") + "\n"))
    repo.write("v/Weekly.md", note(f"id: {their_id}", body=prose("main") + "\n"))
    branch.commit()
    repo.commit()
    branch.git(step, "main", code=1)
    refresh(branch, NAMED_FREELY, *foretold([step]))
    notes = notes_by_id(branch)
    assert notes[their_id] == prose("main") and prose("branch") in notes.values()


def test_a_changed_note_is_kept_beside_the_one_that_took_its_name(repo):
    repo.write("dibs.toml", '[vault]\ndir = "v"\n')
    repo.write("v/Weekly.md", note("id: a", body=prose("a") + "\n"))
    repo.commit()
    branch = repo.worktree("branch")
    branch.write("v/Weekly.md", branch.read("v/Weekly.md") + "\nMore.\n")
    repo.write("v/Weekly.md", note("id: b", body=prose("a") + "\n"))
    branch.commit()
    repo.commit()
    branch.git("merge", "--no-edit", "main")
    refresh(branch, NAMED_FREELY)
    assert notes_by_id(branch) == {"a": prose("a") + "\n\nMore.", "b": prose("a")}
    assert branch.read("v/Weekly.md") == repo.read("v/Weekly.md")


def test_a_stash_that_git_applied_to_another_ticket_goes_to_its_own(repo):
    put_ticket(repo, "005zd00", "November", prose("a"))
    staged = put_ticket(repo, "005zd02", "Staged", "First.")
    dibs.open(repo).init()
    repo.commit()
    dibs.open(repo).comment(ID, "Stashed.")
    repo.git("stash")
    replace_with_a_look_alike(repo)
    repo.write(staged, repo.read(staged) + "Second.\n")
    repo.commit()
    text = repo.write(staged, repo.read(staged).replace("Second.\n", "")).read_text()
    repo.git("add", staged)
    repo.git("stash", "pop", code=1)
    refresh(repo)
    assert (said(repo, ID), said(repo, OTHER), repo.read(staged)) == (["Stashed."], [], text)


def test_what_was_typed_in_a_wrongly_merged_ticket_stays_while_it_is_mended(repo):
    put_ticket(repo, "005zd00", "November", prose("a"))
    repo.commit()
    branch = repo.worktree("branch")
    dibs.open(branch).comment(ID, "For November.")
    branch.commit()
    replace_with_a_look_alike(repo)
    repo.commit()
    branch.git("merge", "--no-commit", "main")
    dibs.open(branch).comment(OTHER, "Typed since.", author="bo")
    refresh(branch)
    assert (said(branch, ID), said(branch, OTHER)) == (["For November."], ["Typed since."])


def test_one_of_two_conflicts_resolved_by_hand_stays_so_and_the_file_is_named(repo):
    path = put_ticket(repo, "005zd00", "Old", f"Top.\n\n{prose('a')}\n\nOne\nTwo\nThree\n\nEnd.")
    repo.commit()
    branch = repo.worktree("branch")
    for side, name in ((repo, "main"), (branch, "branch")):
        text = side.read(path).replace("Top.", f"Top {name}.").replace("End.", f"End {name}.")
        side.write(path, text)
        side.commit()
    branch.git("merge", "main", code=1)
    first = "<<<<<<< HEAD\nTop branch.\n=======\nTop main.\n>>>>>>> main\n"
    assert first in branch.read(path)
    branch.write(path, branch.read(path).replace(first, "Top main.\n"))
    repair = dibs.open(branch).refresh()
    assert repair.changes == () and f"{path} is still in conflict" in repair.notes[0]


@pytest.mark.parametrize("step", ["merge", "cherry-pick", "rebase"])
def test_files_follow_a_retitled_rfd_byte_for_byte(repo, step):
    start_site(repo, "First")
    repo.commit()
    branch = repo.worktree("branch")
    files = {"plot.jpg": b"\xff\xd8\r\n\n\r\xfe", "rows.csv": b"a\r\nb\nc", "run.sh": b"true\n"}
    for name, data in files.items():
        branch.write(f"rfd/1000-first/{name}", data)
    os.chmod(branch.path / "rfd/1000-first/run.sh", 0o755)
    os.symlink("run.sh", branch.path / "rfd/1000-first/link")
    branch.write("rfd/1000-first/README.md", branch.read("rfd/1000-first/README.md") + "\nMine.\n")
    branch.commit()
    rfds(repo).retitle("1000", "Second")
    readme = "rfd/1000-second/README.md"
    repo.write(readme, repo.read(readme).replace("\n## ", f"\n{prose('a') * 20}\n\n## ", 1))
    repo.commit()
    branch.git(step, "main", code=1)
    refresh(branch, "readme-too-long", *foretold([step]))
    folder = branch.path / "rfd/1000-second"
    assert {name: (folder / name).read_bytes() for name in files} == files
    assert os.access(folder / "run.sh", os.X_OK) and os.readlink(folder / "link") == "run.sh"
    assert "Mine." in branch.read(readme) and not (branch.path / "rfd/1000-first").exists()


@pytest.mark.parametrize("how", ["checkout", "the edit is replayed", "the deletion is replayed"])
def test_two_tickets_between_markers_are_parted_where_no_commit_is_named(repo, how):
    put_ticket(repo, "005zd00", "November", prose("a"))
    if how != "the deletion is replayed":
        dibs.open(repo).init()
    repo.commit()
    repo.git("branch", "edit")
    replace_with_a_look_alike(repo)
    dibs.open(repo).comment(OTHER, "For December.")
    repo.commit()
    repo.git("switch", "edit")
    dibs.open(repo).comment(ID, "For November.")
    if how == "checkout":
        repo.git("checkout", "--merge", "main")
    else:
        repo.commit()
        order = ("main", "edit") if "edit" in how else ("edit", "main")
        repo.git("rebase", "--apply", *order, code=1)
    assert any("is kept" in note for note in refresh(repo, *FORETOLD).notes)
    assert (said(repo, ID), said(repo, OTHER)) == (["For November."], ["For December."])


def test_an_rfd_that_was_deleted_and_changed_is_kept_though_its_serial_is_retired(repo):
    start_site(repo, "First", "Second")
    repo.commit()
    branch = repo.worktree("branch")
    readme = "rfd/1000-first/README.md"
    branch.write(readme, branch.read(readme) + "\nMine.\n")
    branch.commit()
    repo.dibs("rfd", "delete", "1000", "--yes", "--recorded-in", "1001")
    repo.commit()
    branch.git("merge", "main", code=1)
    assert any("RFD 1000 was deleted" in note for note in refresh(branch, "retired-serial").notes)
    assert "Mine." in branch.read(readme)
