"""The merge by id, on real commits and worktrees."""

import pytest

import dibs
from dibs.workspace.merging.by_id import Clashed, Combined, Conflicted, Kept, Taken
from dibs.workspace.merging.reading import Repository, Worktree
from dibs.workspace.stores import Stores
from tests.support.rfds import adr
from tests.support.tickets import FOLDER, prose, put_ticket
from tests.support.vaults import note

ID = "T-005zd00"
PATH = f"{FOLDER}/005zd00-a-title.md"


@pytest.fixture
def branch(repo):
    put_ticket(repo, "005zd00")
    repo.commit()
    return repo.worktree("branch")


def merged(branch, noun="ticket"):
    """For each id: how merging main into the worktree turns out, and the files that it gives."""
    [kind] = (kind for kind in Stores(str(branch.path)).record_kinds() if kind.noun == noun)
    repository = Repository(kind)
    ours = Worktree(str(branch.path), (branch.git("rev-parse", "HEAD"),))
    return {
        outcome.id: (
            type(outcome),
            {
                path: repository.contents.text(blob)
                for path, blob in (outcome.result.tree if outcome.result else {}).items()
            },
        )
        for outcome in repository.merge(ours, branch.git("rev-parse", "main"))
    }


def test_a_retitle_meets_an_uncommitted_comment_however_unlike_the_files_are(repo, branch):
    dibs.open(repo).edit(ID, title="Quite another", body=prose("new"))
    repo.commit()
    dibs.open(branch).comment(ID, "Seen again.")
    [(outcome, files)] = merged(branch).values()
    assert outcome is Combined and "Seen again." in files[f"{FOLDER}/005zd00-quite-another.md"]


def test_one_field_set_two_ways_conflicts(repo, branch):
    dibs.open(repo).edit(ID, kind="chore")
    repo.commit()
    dibs.open(branch).edit(ID, kind="feature")
    assert merged(branch)[ID][0] is Conflicted


def test_a_changed_record_is_kept_and_its_twin_with_a_new_id_gets_nothing(repo, branch):
    dibs.open(repo).delete(ID)
    twin = put_ticket(repo, "005zd01")
    repo.commit()
    dibs.open(branch).close(ID)
    assert merged(branch) == {
        ID: (Kept, {PATH: branch.read(PATH)}),
        "T-005zd01": (Taken, {twin: repo.read(twin)}),
    }


def test_a_new_ticket_with_a_retitled_ones_old_title_is_not_that_ticket(repo, branch):
    dibs.open(repo).edit(ID, title="Another")
    twin = put_ticket(repo, "005zd01")
    repo.commit()
    dibs.open(branch).comment(ID, "Mine.")
    outcomes = merged(branch)
    assert "Mine." in outcomes[ID][1][f"{FOLDER}/005zd00-another.md"]
    assert outcomes["T-005zd01"] == (Taken, {twin: repo.read(twin)})


def test_two_records_under_one_new_id_clash(repo, branch):
    put_ticket(repo, "005zd01", "One", prose("a"))
    repo.commit()
    put_ticket(branch, "005zd01", "Other", prose("b"))
    assert merged(branch)["T-005zd01"][0] is Clashed


def test_what_was_undone_after_a_squash_stays_undone(repo, branch):
    dibs.open(branch).close(ID)
    branch.commit()
    repo.git("merge", "--squash", "branch")
    repo.commit("Squash")
    dibs.open(repo).reopen(ID)
    repo.commit()
    assert merged(branch) == {ID: (Taken, {PATH: repo.read(PATH)})}


def test_a_value_from_before_the_merge_base_has_no_say(repo):
    put_ticket(repo, "005zd00")
    for priority in ("medium", "urgent", "medium"):
        dibs.open(repo).edit(ID, priority=priority)
        repo.commit()
    branch = repo.worktree("branch")
    for side, priority in ((branch, "urgent"), (repo, "low")):
        dibs.open(side).edit(ID, priority=priority)
        side.commit()
    assert merged(branch)[ID][0] is Conflicted


@pytest.mark.parametrize("landing", ["--no-ff", "--squash"])
def test_an_edit_follows_a_record_that_lost_its_id(repo, branch, landing):
    loser = put_ticket(branch, "005zd01", "Dark mode", prose("dark"))
    branch.commit()
    stacked = branch.worktree("stacked")
    winner = put_ticket(repo, "005zd01", "Retry", prose("retry"))
    repo.commit()
    renumbered = f"{FOLDER}/005zd02-dark-mode.md"
    branch.git("mv", loser, renumbered)
    branch.commit()
    repo.git("merge", "--no-edit", landing, "branch")
    repo.commit()
    dibs.open(stacked).comment("T-005zd01", "Mine.")
    assert merged(stacked) == {
        "T-005zd01": (Taken, {winner: repo.read(winner)}),
        "T-005zd02": (Combined, {renumbered: stacked.read(loser)}),
    }


def test_with_two_merge_bases_the_base_is_both_of_them_merged(repo, branch):
    dibs.open(repo).edit(ID, tags="a")
    dibs.open(branch).edit(ID, body="Text.")
    for side in (repo, branch):
        side.commit()
    first = repo.git("rev-parse", "HEAD")
    dibs.open(repo).init()
    repo.git("merge", "--no-edit", "branch")
    branch.write(".gitattributes", repo.read(".gitattributes"))
    branch.git("merge", "--no-edit", first)
    dibs.open(repo).edit(ID, body="")
    repo.commit()
    dibs.open(branch).edit(ID, untag="a")
    text = merged(branch)[ID][1][PATH]
    assert "Text." not in text and "Label" not in text


def test_every_file_of_an_rfds_folder_follows_a_retitle(repo):
    repo.dibs("rfd", "init", "--site", "1", "--name", "acme", "--pen", "32473")
    repo.dibs("rfd", "new", "Poll", "--details")
    repo.commit()
    branch = repo.worktree("branch")
    repo.dibs("rfd", "retitle", "1000", "Ask")
    repo.commit()
    branch.write("rfd/1000-poll/DETAILS.md", branch.read("rfd/1000-poll/DETAILS.md") + "\n40 ms.\n")
    branch.write("rfd/1000-poll/img/plot.svg", "<svg/>\n")
    outcome, files = merged(branch, "RFD")["RFD 1000"]
    assert outcome is Combined and files["rfd/1000-ask/DETAILS.md"].endswith("40 ms.\n")
    assert sorted(files) == [
        f"rfd/1000-ask/{n}" for n in ("DETAILS.md", "README.md", "img/plot.svg")
    ]


def test_a_plain_document_is_followed_through_a_squash_whatever_numbers_it_holds(repo):
    repo.write("doc/adr/0001-first.md", adr(1, "First"))
    repo.commit()
    branch = repo.worktree("branch")
    branch.write("doc/adr/0002-mine.md", adr(2, "Mine", body="It takes 3 or 0003 ms."))
    branch.commit()
    repo.write("doc/adr/0002-winner.md", adr(2, "Winner"))
    repo.write("doc/adr/0003-mine.md", adr(3, "Mine", body="It takes 3 or 0003 ms."))
    repo.commit()
    branch.write("doc/adr/0002-mine.md", branch.read("doc/adr/0002-mine.md") + "More.\n")
    expected = {"doc/adr/0003-mine.md": repo.read("doc/adr/0003-mine.md") + "More.\n"}
    assert merged(branch, "ADR")["ADR 0003"] == (Combined, expected)


def test_two_notes_added_at_one_path_each_have_an_outcome(repo):
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n')
    repo.commit()
    branch = repo.worktree("branch")
    for side, name in ((repo, "a"), (branch, "b")):
        side.write("notes/Work/Weekly.md", note(f"id: {name}"))
        side.commit()
    assert sorted(merged(branch, "task")) == ["Work/a", "Work/b"]
