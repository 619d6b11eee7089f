"""What `refresh` promises of a merge holds for tickets, notes and RFDs, however they met."""

import pytest

import dibs
from tests.support.tickets import FOLDER, prose, ticket_text
from tests.support.vaults import note

EDIT = "A line from the branch."
STEPS = ["merge", "cherry-pick", "rebase", "committed"]


def ticket(n, title, body):
    return f"{FOLDER}/005zd0{n}-{title.lower()}.md", ticket_text(title, body)


def task(n, title, body):
    return f"v/{title}.md", note(f"id: n{n}", body=f"{body}\n")


def rfd(n, title, body):
    return f"doc/adr/000{n}-{title.lower()}.md", f"# {title}\n\n## Status\n\nAccepted\n\n{body}\n"


@pytest.fixture(params=[ticket, task, rfd])
def record(request, repo):
    repo.write("dibs.toml", '[vault]\ndir = "v"\n')
    repo.write("v/index.md", "")
    repo.write(*request.param(9, "Bystander", "Nothing."))
    return request.param


def edited_on_a_branch(repo, record, body):
    """The branch adds a line at the end of record 1, and main has removed its file."""
    path, text = record(1, "Old", body)
    repo.write(path, text)
    repo.commit()
    branch = repo.worktree("branch")
    branch.write(*record(1, "Old", f"{body}\n\n{EDIT}"))
    branch.commit()
    repo.git("rm", "--quiet", path)
    return branch


def meet_and_refresh(branch, step):
    if step == "committed":
        branch.git("merge", "--no-commit", "main", code=None)
        branch.commit()
    else:
        branch.git(step, *["--no-commit"] * (step == "merge"), "main", code=None)
    repair = dibs.open(branch).refresh()
    assert repair.unresolved == () and dibs.open(branch).refresh().changes == ()
    return repair


@pytest.mark.parametrize("step", STEPS)
def test_a_retitle_that_git_did_not_pair_is_united(repo, record, step):
    branch = edited_on_a_branch(repo, record, "One.\n\nTwo.\n\nThree.")
    grown = f"One.\n\n{prose('long', 20)}\n\nTwo.\n\nThree."
    repo.write(*record(1, "New", grown))
    repo.commit()
    meet_and_refresh(branch, step)
    path, text = record(1, "New", f"{grown}\n\n{EDIT}")
    assert branch.read(path) == text and not (branch.path / record(1, "Old", "")[0]).exists()


@pytest.mark.parametrize("step", STEPS)
def test_an_edit_goes_back_to_its_record_which_is_kept_and_named(repo, record, step):
    body = prose("template", 12)
    branch = edited_on_a_branch(repo, record, body)
    repo.write(*record(2, "Other", body))
    if step in ("cherry-pick", "rebase"):  # without the driver, git would not stop
        dibs.open(repo).init()
        repo.write(".git/info/attributes", repo.read(".gitattributes"))
    repo.commit()
    repair = meet_and_refresh(branch, step)
    for path, text in (record(1, "Old", f"{body}\n\n{EDIT}"), record(2, "Other", body)):
        assert branch.read(path) == text
    assert any("is kept" in note for note in repair.notes)
