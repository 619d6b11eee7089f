import shutil

import pytest

from dibs.model.plan import Plan
from tests.support.repos import Repo
from tests.support.rfds import (
    adr,
    array_register,
    readme,
    refusal,
    rfds,
    row_register,
    start_site,
    write_site,
)

MANY = {serial: f"number-{serial}" for serial in range(1000, 1100)}


def on_branch(repo, name, files):
    """A commit that no worktree holds, and whose numbers this clone never issued."""
    repo.git("switch", "-qc", name)
    for path, text in files.items():
        repo.write(path, text)
    repo.commit()
    repo.git("switch", "-q", "main")


def test_the_next_serial_is_above_the_highest_in_any_table_and_never_a_gap(folder):
    write_site(folder, {1000: "a", 1005: "b"}, row_register({1000: "a", 1005: "b"}, deleted=[1007]))
    assert rfds(folder).new("C").number == "1008"


@pytest.mark.parametrize(
    "files",
    [
        {"SERIALS.usda": row_register({**MANY, 1120: "theirs"})},
        {"SERIALS.usda": row_register(MANY, deleted=[1120])},
        {"SERIALS.usda": row_register(MANY).replace("S1050", "S1120")},
        {"SERIALS.usda": row_register({**MANY, 1120: "y 1999"}) + '# def "S1998"\n'},
        {"SERIALS.usda": array_register({**MANY, 1120: "theirs"})},
        {"SERIALS.usda": row_register({**MANY, 1120: "cut"})[:-20]},
        {"rfd/1120-größe/README.md": readme(1120, "No row"), "rfd/1999-03-04-x/README.md": ""},
    ],
)
def test_a_serial_on_another_branch_is_taken(repo, files):
    repo.write("SERIALS.usda", row_register(MANY))
    repo.commit()
    on_branch(repo, "other", files)
    assert rfds(repo).new("Mine").number == "1121"


def test_folders_at_the_top_of_another_branch_count(repo):
    repo.write("SERIALS.usda", row_register({1000: "a"}))
    repo.write("1000-a/README.md", readme(1000, "a"))
    repo.commit()
    on_branch(repo, "other", {"1007-b/README.md": readme(1007, "b")})
    assert rfds(repo).new("C").path == "1008-c/README.md"


def test_a_remote_tracking_branch_counts_and_a_fresh_clone_makes_the_folder(repo):
    start_site(repo).commit()
    on_branch(repo, "other", {"SERIALS.usda": row_register({1004: "theirs"})})
    assert rfds(repo.clone("clone")).new("Mine").path == "rfd/1005-mine/README.md"


def test_another_worktrees_uncommitted_work_counts(repo):
    start_site(repo).commit()
    other = repo.worktree("other")
    other.write("SERIALS.usda", row_register({1004: "by-hand"}))
    assert rfds(repo).new("A").number == "1005"
    other.write("rfd/1010-by-hand/README.md", "")
    assert rfds(repo).new("B").number == "1011"


def test_a_number_that_was_thrown_away_is_not_issued_again(repo):
    start_site(repo).commit()
    rfds(repo).new("Thrown away")
    repo.git("restore", ".")
    shutil.rmtree(repo.path / "rfd")
    assert rfds(repo).new("Kept").number == "1001"


def test_a_run_that_is_cut_short_keeps_its_number_from_all_but_its_own_retry(repo, monkeypatch):
    start_site(repo).commit()
    other = repo.worktree("other")

    def cut_short(title):
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(Plan, "apply", lambda plan: 1 / 0)
            rfds(repo).new(title)

    cut_short("A")
    assert rfds(repo).new("A").number == "1000"
    cut_short("B")
    assert rfds(other).new("B").number == "1002"
    repo.git("restore", ".")
    shutil.rmtree(repo.path / "rfd")
    assert rfds(repo).new("B").number == "1003"
    repo.git("restore", ".")
    shutil.rmtree(repo.path / "rfd")
    assert rfds(repo).new("B").number == "1004"


def test_plain_numbers_count_branches_and_worktrees_too(repo):
    repo.write("doc/adr/0001-a.md", adr(1, "A"))
    repo.commit()
    on_branch(repo, "other", {"doc/adr/0010-größe.md": "", "doc/adr/2026-03-04-x.md": ""})
    assert rfds(repo).new("B").number == "0011"
    repo.worktree("side").write("doc/adr/0020-c.md", "")
    assert rfds(repo).new("D").number == "0021"


@pytest.fixture
def remote(repo):
    start_site(repo).commit()
    return repo.clone("remote.git", "--bare")


def claimed(remote):
    return remote.git("for-each-ref", "--format=%(refname)", "refs/dibs").split()


def test_a_reserved_number_is_safe_from_other_clones(remote):
    one, two = remote.clone("one"), remote.clone("two")
    assert [rfds(clone).new("Same", reserve=True).number for clone in (one, two, one)] == [
        "1000",
        "1001",
        "1002",
    ]
    assert claimed(remote) == [f"refs/dibs/rfd/{number}" for number in (1000, 1001, 1002)]
    assert remote.git("rev-list", "--count", "refs/dibs/rfd/1002") == "1"


def test_a_lost_race_takes_the_next_number_even_for_the_same_author_and_second(remote, monkeypatch):
    from dibs.rfds.commands.reserve import Remote

    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", "2026-12-01T09:15:00Z")
    one, two, real = remote.clone("one"), remote.clone("two"), Remote.claim

    def overtaken(self, digits):
        monkeypatch.setattr(Remote, "claim", real)
        assert rfds(two).new("Same", reserve=True).number == digits
        return real(self, digits)

    monkeypatch.setattr(Remote, "claim", overtaken)
    assert rfds(one).new("Same", reserve=True).number == "1001"


def test_nothing_is_made_or_used_up_if_the_remote_fails(remote, repo):
    assert "needs a remote" in refusal(repo, rfds(repo).new, "A", reserve=True)
    clone = remote.clone("one")
    refusal(clone, rfds(clone).new, "A", reserve=True, supersedes=1500)
    remote.git("config", "receive.hideRefs", "refs/dibs")
    assert "refuses refs/dibs/rfd/1000" in refusal(clone, rfds(clone).new, "A", reserve=True)
    assert claimed(remote) == []
    shutil.rmtree(remote.path)
    assert "can't be reached" in refusal(clone, rfds(clone).new, "A", reserve=True)
    assert rfds(clone).new("A").number == "1000"


def test_plain_numbers_are_reserved_on_the_only_remote_whatever_its_name(tmp_path):
    repo = Repo.init(tmp_path / "first", "trunk")
    repo.write("doc/adr/0001-a.md", adr(1, "A"))
    repo.commit()
    remote = repo.clone("remote.git", "--bare")
    clones = [remote.clone(name, "--origin", "up") for name in ("one", "two")]
    assert [rfds(clone).new("B", reserve=True).number for clone in clones] == ["0002", "0003"]
