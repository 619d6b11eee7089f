import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import dibs
from dibs import DibsError
from dibs.importers.github import import_github
from tests.support.github import primary_limit, secondary_limit
from tests.support.repos import DIBS

COMMENTED = range(5, 1001, 5)


@pytest.fixture
def thousand(remote):
    for n in range(1, 1001):
        remote.add_issue(f"Issue {n}", comments=[f"On {n}"] if n in COMMENTED else [])
    for _ in range(50):
        remote.add_pull_request(comments=["Looks good."])


@pytest.fixture
def pauses(monkeypatch):
    seconds = []
    monkeypatch.setattr("dibs.importers.github.client.time.sleep", seconds.append)
    return seconds


def threads_asked_for(github):
    paths = (request.path.split("/") for request in github.requests)
    return [int(parts[-2]) for parts in paths if parts[-1] == "comments"]


def assert_all_arrived(workspace):
    listing = workspace.list()
    assert [card.details["github"] for card in listing] == [f"#{n}" for n in range(1, 1001)]
    assert [card.title for card in workspace.search("On")] == [f"Issue {n}" for n in COMMENTED]
    assert not listing.problems


def test_an_import_that_the_rate_limit_cuts_short_is_finished_by_later_runs(
    workspace, github, thousand
):
    # Each run is allowed fewer requests than there are threads, so each must get further.
    for _ in range(2):
        github.remaining = 80
        with pytest.raises(DibsError, match="rate limit is reached") as stop:
            import_github(workspace, all=True)
        assert stop.value.details == (
            f"tickets that are up to date so far: {len(workspace.list())}",
        )
    github.remaining = 80
    assert import_github(workspace, all=True).ok
    assert_all_arrived(workspace)
    assert set(threads_asked_for(github)) == set(COMMENTED)
    assert len(threads_asked_for(github)) <= len(COMMENTED) + 2


def test_an_import_that_is_killed_is_finished_by_the_next(repo, workspace, github, thousand):
    command = [DIBS, "import", "github", "--all"]
    with subprocess.Popen(command, cwd=repo, stdout=subprocess.PIPE) as process:
        for _ in range(402):
            assert b"\tadded\t" in process.stdout.readline()
        process.kill()
    assert 402 <= len(workspace.list()) < 1000
    repo.dibs("import", "github", "--all")
    assert_all_arrived(workspace)
    assert set(threads_asked_for(github)) == set(COMMENTED)


def test_a_resumed_import_reads_a_thread_again_if_it_has_changed(workspace, github, remote):
    for _ in range(3):
        remote.add_issue(comments=["One"])
    github.remaining = 3
    with pytest.raises(DibsError):
        import_github(workspace, all=True)
    remote.add_comment(1, "Two")
    github.remaining = 3
    report = import_github(workspace, all=True)
    assert [ticket.action for ticket in report.tickets] == ["updated", "unchanged", "added"]


def test_imports_at_once_make_no_duplicates(repo, workspace, remote):
    for n in range(60):
        remote.add_issue(comments=["One"] * (n % 2))
    with ThreadPoolExecutor(3) as pool:
        reports = list(pool.map(lambda _: repo.json("import", "github", "--all"), range(3)))
    assert [ticket["action"] for r in reports for ticket in r["tickets"]].count("added") == 60
    assert len(workspace.list()) == 60


def test_the_folder_is_listed_once_in_a_while_and_not_for_each_issue(workspace, remote, listings):
    issues = [remote.add_issue() for _ in range(200)]
    import_github(workspace, all=True)
    for issue in issues:
        issue["title"] = "Retitled"
    assert {ticket.action for ticket in import_github(workspace, all=True).tickets} == {"updated"}
    assert len(listings) < 50


def test_others_can_write_while_progress_is_shown(repo, workspace, remote):
    remote.add_issue()
    import_github(workspace, [1], progress=lambda _: repo.dibs("add", "Local"))
    assert len(workspace.list()) == 2


def test_others_can_write_while_an_import_waits_for_github(repo, workspace, github, remote):
    remote.add_issue(comments=["One"])
    remote.add_issue(comments=["Two"])

    def write_meanwhile(_):
        dibs.open(repo).add("Local")

    github.intercept = write_meanwhile
    import_github(workspace, all=True)
    assert len(workspace.search("Local")) == len(github.requests) == 3


@pytest.mark.parametrize("status", [403, 429])
def test_a_short_limit_of_either_kind_is_waited_out(workspace, github, remote, pauses, status):
    remote.add_issue()
    github.answer_next(secondary_limit(7, status), primary_limit(30, status), (502, {}, b"Oops"))
    said = []
    assert len(import_github(workspace, all=True, waiting=said.append).tickets) == 1
    assert pauses[0] == 7 and 28 <= pauses[1] <= 30
    assert said[0] == "waiting 7 s for GitHub (secondary rate limit)"


@pytest.mark.parametrize(
    ("answer", "requests", "seconds"),
    [
        (lambda: primary_limit(3600), 1, 3600),
        (lambda: secondary_limit(), 1, 60),
        (lambda: secondary_limit(600, 429), 1, 600),
        (lambda: secondary_limit(1), 4, 1),
    ],
)
def test_a_long_or_lasting_limit_stops_the_import_and_says_until_when(
    workspace, github, remote, pauses, answer, requests, seconds
):
    github.intercept = lambda _: answer()
    start = int(time.time())
    with pytest.raises(DibsError, match="rate limit is reached") as stop:
        import_github(workspace, [1, 2])
    assert len(github.requests) == requests
    ends = (time.gmtime(moment + seconds) for moment in range(start, int(time.time()) + 1))
    assert any(time.strftime("after %Y-%m-%dT%H:%M:%SZ", end) in stop.value.hint for end in ends)
