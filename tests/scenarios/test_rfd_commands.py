"""The `dibs rfd` commands as a user runs them."""

import subprocess

import pytest

from tests.support.repos import DIBS
from tests.support.rfds import PEN, adr, readme, rfds, start_site, usd_rows

LISTED = {"number", "title", "state", "oid", "path", "in_development"}
LISTED |= {"label", "draft", "date", "authors", "links"}
SERIAL = {"number", "site", "oid", "slug", "state", "recorded_in"}


def test_an_rfds_whole_life_from_a_subfolder(repo):
    inner = type(repo)(repo.path / "src" / "deep")
    started = inner.dibs("rfd", "init", "--site", "2", "--name", "acme", "--pen", "32473")
    assert "warning: pen-32473.usda" in started.stderr
    assert inner.dibs("rfd", "new", "Café ✓").stdout == "2000 rfd/2000-cafe/README.md\n"
    second = inner.json("rfd", "new", "Next", "--body-file", "-", input="After RFD 2000.")
    assert (set(second), second["oid"]) == (LISTED, f"urn:oid:{PEN}.1.2.2001")
    assert inner.json("rfd", "state", "2000", "published")["state"] == "published"
    assert inner.json("rfd", "retitle", "RFD 2001", "Later")["path"] == "rfd/2001-later/README.md"
    assert (
        inner.dibs("rfd", "list").stdout == "2000\tpublished\tCafé ✓\n2001\tprediscussion\tLater\n"
    )
    shown = inner.json("rfd", "show", "2000", env={"PYTHONIOENCODING": "cp1252"})
    assert (shown["title"], shown["cited_by"][0]["id"]) == ("Café ✓", "RFD 2001")
    assert "--yes" in repo.refused("rfd", "delete", "2000", "--recorded-in", "2001", code=2)
    assert (
        "RFD 2001" in inner.dibs("rfd", "delete", "2000", "--recorded-in", "2001", "--yes").stderr
    )
    gone, kept = inner.json("rfd", "serials")
    assert (set(kept), gone["state"], gone["recorded_in"]) == (SERIAL, "deleted", "2001")
    assert inner.json("rfd", "resolve", "RFD", "2001") == kept
    assert inner.json("rfd", "freeze", "2")["state"] == inner.json("rfd", "sites")[0]["state"]
    assert "frozen" in repo.refused("rfd", "new", "More")
    assert inner.json("rfd", "unfreeze", "2")["room"] == 998
    assert inner.json("rfd", "upgrade") == []
    assert inner.json("check", "--strict") == {"ok": True, "problems": []}


def test_tickets_are_only_offered_until_the_user_agrees(repo):
    plan = "## Implementation Plan\n\n1. Read\n2. Write"
    start_site(repo, "A").write("rfd/1000-a/README.md", readme(1000, "A", plan))
    assert "--yes" in repo.dibs("rfd", "tickets", "1000").stderr
    assert repo.json("list") == []
    first, _ = repo.json("rfd", "tickets", "1000", "--yes")
    assert repo.dibs("promote", first["id"]).stdout.startswith("1001 rfd/1001-read/README.md\n")


def test_control_characters_in_a_document_never_reach_the_terminal(repo):
    start_site(repo, "A").write("rfd/1000-a/README.md", readme(1000, "\x1b[2J", "\x1b]0;x\x07"))
    assert "\x1b" not in repo.dibs("rfd", "list").stdout + repo.dibs("rfd", "1000").stdout


def test_a_dry_run_of_adopt_prints_its_edits_and_changes_nothing(repo):
    repo.write("doc/adr/0001-a.md", adr(1, "A"))
    before = repo.snapshot()
    printed = repo.dibs("rfd", "adopt", "--site=1", "--name=a", "--pen=32473", "--dry-run").stdout
    assert "+ # RFD 1001: A" in printed
    assert repo.snapshot() == before


def all_at_once(places, *options):
    """Each place makes an RFD of the same title; returns their numbers."""
    command = [DIBS, "rfd", "new", "The same idea", *options]
    running = [
        subprocess.Popen(command, cwd=place, stdout=subprocess.PIPE, text=True) for place in places
    ]
    printed = [process.communicate(timeout=120)[0] for process in running]
    assert [process.returncode for process in running] == [0] * len(places)
    return sorted(int(line.split()[0]) for line in printed)


def test_eight_processes_in_one_worktree_lose_no_row(repo):
    assert all_at_once([start_site(repo)] * 8) == list(range(1000, 1008))
    assert list(usd_rows(repo.read("SERIALS.usda"))) == list(range(1000, 1008))


@pytest.fixture
def site(repo):
    start_site(repo, "First").dibs("init")
    repo.commit()
    return repo


def assert_all_landed(repo):
    numbers = list(range(1000, 1009))
    assert list(usd_rows(repo.read("SERIALS.usda"))) == numbers
    assert [int(rfd.number) for rfd in rfds(repo).list()] == numbers
    repo.dibs("check", "--strict")


def test_eight_worktrees_at_once_get_eight_numbers_and_merge_cleanly(site):
    worktrees = [site.worktree(f"agent-{n}") for n in range(8)]
    assert all_at_once(worktrees) == list(range(1001, 1009))
    for n, worktree in enumerate(worktrees):
        worktree.commit()
        site.git("merge", "--no-edit", f"agent-{n}")
    assert_all_landed(site)


def test_eight_clones_at_once_reserve_eight_numbers_and_merge_cleanly(site):
    remote = site.clone("remote.git", "--bare")
    clones = [remote.clone(f"clone-{n}") for n in range(8)]
    assert all_at_once(clones, "--reserve") == list(range(1001, 1009))
    for clone in clones:
        clone.commit()
        site.git("pull", "--no-rebase", "--no-edit", clone.path)
    assert_all_landed(site)


def test_the_hint_settles_the_conflict_that_plain_git_finds_in_a_register(repo):
    start_site(repo).commit()
    for place in (repo.worktree("side"), repo):
        rfds(place).new("Same")
        place.commit()
    repo.git("merge", "side", code=1)
    assert "dibs init && git checkout -m SERIALS.usda" in repo.refused("rfd", "serials")
    repo.dibs("init")
    repo.git("checkout", "-m", "SERIALS.usda")
    assert [serial.number for serial in rfds(repo).serials()] == ["1000", "1001"]
