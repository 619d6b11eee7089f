"""Two branches that hold one loser, and that each repair the clash by themselves."""

import pytest

import dibs
from tests.support.merges import found, stops
from tests.support.rfds import rfds, start_site, usd_rows
from tests.support.tickets import FOLDER, prose, put_ticket

OLD = "T-005zd01"


@pytest.fixture(params=["stacked", "picked", "picked and squashed"])
def branch(request, repo):
    """Its ticket has a comment and one new id, and has landed on main under another."""
    repo.commit()
    first = repo.worktree("first")
    put_ticket(first, "005zd01", "Dark mode", prose("dark"))
    first.commit()
    put_ticket(repo, "005zd01", "Retry", prose("retry"))
    if request.param == "stacked":
        branch = first.worktree("branch")
    else:
        branch = repo.worktree("branch")
        branch.git("cherry-pick", "-x", "first")
    repo.commit()
    dibs.open(branch).comment(OLD, "Mine.")
    branch.commit()
    for side in (first, branch):
        dibs.open(side).refresh()
        side.commit()
    repo.git("merge", "--no-edit", "--squash" if "squash" in request.param else "--no-ff", "first")
    repo.commit()
    return branch


def names(repo):
    return sorted(path.name for path in (repo.path / FOLDER).glob("*.md"))


def assert_united(repo, landed):
    assert names(repo) == landed
    [text] = (repo.read(f"{FOLDER}/{name}") for name in landed if "dark" in name)
    assert "Mine." in text


def test_check_says_so_and_refresh_takes_the_id_that_has_landed(repo, branch):
    assert "renumbered-on-base" in {p.code for p in dibs.open(branch).check().problems}
    dibs.open(branch).refresh()
    branch.commit()
    branch.run("git", "merge", "--no-edit", "main", code=None)
    dibs.open(branch).refresh()
    assert_united(branch, names(repo))


@pytest.mark.parametrize("on_main", [False, True])
def test_refresh_unites_the_two_in_the_middle_of_the_merge(repo, branch, on_main):
    landed = names(repo)
    here, other = (repo, "branch") if on_main else (branch, "main")
    here.run("git", "merge", "--no-commit", other, code=None)
    dibs.open(here).refresh()
    assert_united(here, landed)


def test_a_merge_that_kept_both_is_found_and_mended_afterwards(repo, branch):
    branch.run("git", "merge", "--no-commit", "main", code=None)
    for side in ("HEAD", "main"):
        branch.git("checkout", side, "--", FOLDER)
    branch.commit()
    assert [p.code for p in dibs.open(branch).check().problems] == ["renumbered-on-base"]
    dibs.open(branch).refresh()
    assert_united(branch, names(repo))
    assert not dibs.open(branch).check().problems


def test_a_picked_ticket_that_lost_its_id_on_the_way_gets_it_back(repo):
    repo.commit()
    branch = repo.worktree("branch")
    put_ticket(repo, "005zd01", "Dark mode", prose("dark"))
    repo.commit()
    own = put_ticket(branch, "005zd01", "Retry", prose("retry"))
    branch.commit()
    put_ticket(branch, "005zd02", "Dark mode", prose("dark"))
    branch.commit()
    branch.git("mv", own, f"{FOLDER}/005zd03-retry.md")
    branch.commit()
    branch.git("merge", "--no-edit", "main")
    dibs.open(branch).refresh()
    assert names(branch) == ["005zd01-dark-mode.md", "005zd03-retry.md"]


@pytest.fixture
def rival(repo):
    """A clone whose RFD 1001 is not the one that the branch `dark` adds and then publishes."""
    start_site(repo, "First").commit()
    rival = repo.clone("rival")
    rival.git("switch", "-qc", "rival")
    rfds(rival).new("Retry", body=prose("retry"))
    rival.commit()
    repo.git("switch", "-qc", "dark")
    rfds(repo).new("Dark mode", body=prose("dark"), details=True)
    repo.commit()
    rfds(repo).state(1001, "published")
    repo.commit()
    rival.git("fetch", "-q")
    return rival


def test_a_picked_edit_of_a_clashing_rfd_brings_every_file_to_one_folder(rival):
    assert stops(rival, "cherry-pick", "origin/dark")
    assert "run it again" in rival.dibs("refresh", code=1).stderr
    rival.dibs("refresh")
    [folder] = rival.path.glob("rfd/*-dark-mode")
    assert sorted(file.name for file in folder.iterdir()) == ["DETAILS.md", "README.md"]
    assert folder.name[:4] in (folder / "DETAILS.md").read_text()


def test_a_picked_rfd_that_lost_its_number_on_the_way_is_united_whole(repo, rival):
    repo.git("branch", "-f", "main", "dark")
    rival.git("fetch", "-q")
    details = "rfd/{}-dark-mode/DETAILS.md".format
    rival.git("checkout", "origin/main", "--", "rfd/1001-dark-mode")
    for path in ("rfd/1001-dark-mode", "rfd/1001-retry"):
        rival.dibs("refresh", path)
        rival.commit()
    rival.write(details(1002), rival.read(details(1002)) + "\nMine.\n")
    rival.commit()
    rival.run("git", "merge", "--no-commit", "origin/main", code=None)
    rival.dibs("refresh")
    rival.commit()
    assert rival.read(details(1001)).endswith("\nMine.\n")
    assert list(usd_rows(rival.read("SERIALS.usda"))) == [1000, 1001, 1003]
    assert not found(rival)
