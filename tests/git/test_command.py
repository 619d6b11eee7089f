import os
import tracemalloc

import pytest

from dibs import GitError
from dibs.core.files import MAX_FILE_SIZE
from dibs.git.home import Home
from dibs.git.search import files_holding
from tests.support.repos import DIBS
from tests.support.tickets import FOLDER, prose, put_ticket

ID = "T-005zd00"
ODD_SETTINGS = """\
[color]
ui = always
grep = always
diff = always
[i18n]
logOutputEncoding = UTF-16
[core]
quotePath = true
abbrev = 20
[diff]
orderFile = missing
renames = copies
renameLimit = 1
noprefix = true
external = false
algorithm = patience
[grep]
lineNumber = true
column = true
patternType = perl
[log]
showRoot = false
follow = true
decorate = full
date = relative
[blame]
ignoreRevsFile = missing
[format]
pretty = oneline
"""


@pytest.fixture
def clashing(repo):
    """A clone whose branch has a ticket with an id that main has given to another."""
    work = repo.clone("work")
    put_ticket(repo, "005zd00", "Winner", prose("a"))
    repo.write("thèse.md", f"main: {ID}\n")
    repo.commit()
    work.git("switch", "-qc", "topic")
    put_ticket(work, "005zd00", "Loser", prose("b"))
    work.write("NOTÉS.md", f"Needs {ID}\n")
    work.commit(f"Café {ID}")
    work.git("fetch", "-q")
    return work


@pytest.mark.parametrize("merged", [False, True])
def test_no_setting_of_gits_changes_a_result(clashing, tmp_path, merged):
    if merged:
        clashing.git("merge", "-q", "origin/main")
    (tmp_path / "odd").write_text(ODD_SETTINGS)
    odd = {"GIT_CONFIG_GLOBAL": str(tmp_path / "odd"), "GIT_LITERAL_PATHSPECS": "1"}
    assert clashing.json("check", code=1, env=odd) == clashing.json("check", code=1)
    clashing.dibs("refresh", env=odd)
    assert ID not in clashing.read("NOTÉS.md")
    assert not merged or clashing.read("thèse.md") == f"main: {ID}\n"


def test_a_repository_that_git_distrusts_gets_gits_reason_and_remedy(repo):
    distrusted = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    for command in (["init"], ["check", "--base", "main"]):
        said = repo.dibs(*command, code=1, env=distrusted).stderr
        assert "dubious ownership" in said
        assert f"git config --global --add safe.directory {repo.path}" in said


@pytest.fixture
def partial(repo):
    """A clone without blobs, which is twelve tickets behind its remote."""
    repo.git("config", "uploadpack.allowFilter", "true")
    put_ticket(repo, "005zc00", "Old")
    repo.commit()
    clone = repo.clone("partial", "--filter=blob:none")
    clone.git("switch", "-qc", "topic")
    for n in range(12):
        put_ticket(repo, f"005zd{n:02}", f"Theirs {n}", prose(f"a{n}"))
        put_ticket(clone, f"005zd{n:02}", f"Ours {n}", prose(f"b{n}"))
        repo.commit()
    clone.commit()
    clone.git("fetch", "-q")
    return clone


def fetches(clone):
    return len(list((clone.path / ".git/objects/pack").glob("*.promisor")))


@pytest.mark.parametrize("command", ["check", "next", "refresh"])
def test_a_partial_clone_does_not_fetch_blobs_one_by_one(partial, command):
    before = fetches(partial)
    said = partial.dibs(command, code=None)
    assert "T-005z" in said.stdout + said.stderr
    assert fetches(partial) - before <= 2


def test_files_named_by_branch_and_path_come_in_one_fetch(partial):
    git, before = Home(str(partial.path)).git, fetches(partial)
    names = [f"origin/main:{path}" for path in git.tree("origin/main")]
    assert list(git.objects([*names, "origin/main:nothing", "nowhere:a"])) == names
    assert fetches(partial) - before == 1


def test_a_partial_clone_whose_remote_is_away_says_so(repo, partial):
    repo.path.rename(repo.path.with_name("away"))
    assert "partial clone, and its remote can't be reached" in partial.refused("check")
    with pytest.raises(GitError, match="partial clone"):
        files_holding(Home(str(partial.path)).git, [ID], commit="origin/main")


def test_a_large_binary_file_is_not_read_into_memory(repo):
    put_ticket(repo, "005zd00", "One")
    repo.commit()
    os.truncate(repo.write("data.bin", ""), 1500 * 2**20)
    script = f'ulimit -v 1000000; "$0" edit {ID} --title Two && "$0" delete {ID} --yes'
    repo.run("sh", "-c", script, DIBS)
    assert not list((repo.path / FOLDER).glob("*.md"))


def test_a_large_text_file_is_searched_a_piece_at_a_time(repo):
    repo.write("tracked.log", "x" * (MAX_FILE_SIZE - 3) + ID.lower())
    repo.write("small.md", ID)
    repo.commit()
    repo.write("other.log", "x" * (MAX_FILE_SIZE + 1))
    repo.write("new.md", ID)
    git = Home(str(repo.path)).git
    tracemalloc.start()
    found = files_holding(git, [ID])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == ["new.md", "small.md", "tracked.log"] and peak < MAX_FILE_SIZE / 2
    assert files_holding(git, [ID], commit="HEAD") == ["small.md"]
