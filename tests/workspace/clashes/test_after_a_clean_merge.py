"""`refresh` after a merge that git concluded without a word."""

import pytest

import dibs
from tests.support.rfds import adr
from tests.support.tickets import FOLDER, prose, put_ticket
from tests.support.vaults import note


def put_document(repo, number, title):
    path = f"doc/adr/{number:04}-{title}.md"
    repo.write(path, adr(number, title, body=prose(title)))
    return path, f"RFD {number:04}"


def put_numbered_ticket(repo, number, title):
    put_ticket(repo, f"005zd0{number}", title, prose(title))
    return f"{FOLDER}/005zd0{number}-{title}.md", f"T-005zd0{number}"


@pytest.mark.parametrize("put", [put_document, put_numbered_ticket])
def test_an_edited_loser_that_landed_in_a_squash_is_not_given_a_third_id(repo, put):
    first, _ = put(repo, 1, "first")
    repo.commit()
    branch = repo.worktree("branch")
    loser, old_id = put(branch, 2, "mine")
    branch.commit()
    winner, _ = put(repo, 2, "winner")
    landed, new_id = put(repo, 3, "mine")
    repo.commit()
    branch.write(loser, branch.read(loser) + "More.\n")
    branch.write("NOTES.md", f"See {old_id}.\n")
    branch.commit()
    branch.git("merge", "--no-edit", "main")

    dibs.open(branch).refresh()

    records = {path for path in branch.snapshot() if path.startswith("doc")}
    assert records == {first, winner, landed}
    assert branch.read(landed) == repo.read(landed) + "More.\n"
    assert branch.read("NOTES.md") == f"See {new_id}.\n"
    assert not dibs.open(branch).check().problems


def test_a_kept_note_is_named_where_it_was_put(repo):
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n')
    repo.write("notes/Weekly.md", note("id: one", body=prose("week")))
    repo.commit()
    branch = repo.worktree("branch")
    branch.write("notes/Weekly.md", branch.read("notes/Weekly.md") + "More.\n")
    branch.commit()
    repo.write("notes/Weekly.md", note("id: two", body=prose("week")))
    repo.commit()
    branch.git("merge", "--no-edit", "main")

    [kept] = (line for line in dibs.open(branch).refresh().notes if "is kept" in line)

    assert kept.endswith("notes/Weekly (one).md")
    assert branch.read("notes/Weekly (one).md").endswith("More.\n")
