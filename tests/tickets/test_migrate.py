import pytest

import dibs
from tests.support.tickets import FOLDER, comment_text, prose, put_ticket, ticket_names, ticket_text

FIRST = {"GIT_AUTHOR_DATE": "2026-08-10T08:30:28Z"}
LATER = {"GIT_AUTHOR_DATE": "2026-09-01T00:00:00Z"}


def put_old(repo, number, slug, body=None, tail=""):
    text = ticket_text(f"T{number:04}: {slug.title()}", body or prose(slug)) + tail
    repo.write(f"{FOLDER}/{number:04}-{slug}.md", text)


def new_ids(repo, **options):
    return {row.old: row.new for row in dibs.open(repo).migrate(**options).renamed}


@pytest.fixture
def old(repo):
    for number, slug in enumerate(["one", "two", "three"], 1):
        put_old(repo, number, slug)
    thread = comment_text("bo", "As T0001.") + comment_text("cy", "Yes.", re="T0004#1")
    put_old(repo, 4, "four", "After [two](0002-two.md), and T0004#1.", thread)
    repo.write(f"{FOLDER}/.counter", "4\n")
    repo.write(f"{FOLDER}/.board.json", '{"todo": ["T0003", "T0001"]}\n')
    repo.write(
        "README.md", "T0002, XT0002, T0099\r\n[a](docs/ticket/0001-one.md) [b](adr/0001-one.md)"
    )
    repo.write("main.c", "\n// T0003\n")
    repo.commit(env=FIRST)
    return repo


def test_old_tickets_get_the_ids_of_the_moment_they_were_added(old):
    assert old.json("migrate") == {
        "renamed": [
            {"old": f"T000{n + 1}", "new": f"T-005zd0{n}", "path": f"{FOLDER}/005zd0{n}-{slug}.md"}
            for n, slug in enumerate(["one", "two", "three", "four"])
        ],
        "undecided": [{"path": "main.c", "line": 2}],
    }
    thread = comment_text("bo", "As T-005zd00.") + comment_text("cy", "Yes.", re="#1")
    assert old.read(f"{FOLDER}/005zd03-four.md") == (
        ticket_text("Four", "After [two](005zd01-two.md), and T-005zd03#1.") + thread
    )
    assert old.read("README.md") == (
        "T-005zd01, XT0002, T0099\r\n[a](docs/ticket/005zd00-one.md) [b](adr/0001-one.md)"
    )
    assert [card.title for card in dibs.open(old).list()] == ["Three", "One", "Two", "Four"]
    assert not (old.path / FOLDER / ".counter").exists()
    assert old.dibs("check", "--strict").stdout == "No problems.\n"


def test_a_dry_run_and_a_second_run_change_nothing(old):
    before = old.snapshot()
    plan = old.dibs("migrate", "--dry-run").stdout
    assert f"rename {FOLDER}/0001-one.md -> {FOLDER}/005zd00-one.md\n" in plan
    assert "  - # T0001: One\n  + # One\n" in plan and old.snapshot() == before
    old.dibs("migrate")
    before = old.snapshot()
    assert old.dibs("migrate").stdout == "Nothing to migrate.\n" and old.snapshot() == before


def test_until_then_list_warns_and_check_fails(old):
    assert "dibs migrate" in old.dibs("list").stderr
    assert {p["code"] for p in old.json("check", code=1)["problems"]} == {"counter-ticket"}


def test_the_date_follows_renames_and_looks_inside_merges(repo):
    repo.git("switch", "-c", "side")
    put_old(repo, 1, "one")
    repo.commit(env=FIRST)
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    repo.git("mv", f"{FOLDER}/0001-one.md", f"{FOLDER}/0002-one.md")
    repo.commit(env=LATER)
    (repo.path / FOLDER / "0002-one.md").unlink()
    put_old(repo, 2, "rewritten")
    repo.commit(env=LATER)
    assert new_ids(repo) == {"T0002": "T-005zd00"}


def test_early_tickets_get_the_first_bucket_and_uncommitted_ones_the_present(repo):
    put_old(repo, 1, "one")
    repo.commit(env={"GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z"})
    put_old(repo, 2, "two")
    assert new_ids(repo) == {"T0001": "T-0000000", "T0002": "T-1vsc400"}


def test_a_branch_agrees_with_a_base_that_has_already_migrated(old):
    branch = old.worktree("branch")
    put_old(branch, 5, "five")
    branch.commit(env=FIRST)
    put_ticket(old, "005zd00", "Already here")
    on_base = new_ids(old)
    old.commit()
    assert new_ids(branch) == on_base | {"T0005": "T-005zd05"}
    branch.commit()
    branch.git("merge", "main")
    assert dibs.open(branch).check(strict=True).ok


def test_a_number_that_names_two_tickets_is_listed_not_guessed(repo):
    put_old(repo, 1, "one")
    put_old(repo, 1, "uno")
    repo.write("NOTES.md", f"T0001\n{FOLDER}/0001-uno.md\n")
    repo.commit(env=FIRST)
    assert dibs.open(repo).migrate().undecided == (dibs.Location("NOTES.md", 1),)
    assert repo.read("NOTES.md") == f"T0001\n{FOLDER}/005zd01-uno.md\n"


def test_a_shallow_clone_is_refused(old):
    assert "git fetch --unshallow" in old.clone("shallow", "--depth=1").refused("migrate")


def test_an_unreadable_ticket_stops_the_whole_migration(old):
    old.write(f"{FOLDER}/0005-five.md", b"# T0005: Gr\xf6\xdfe\n")
    assert "0005-five.md:1: is not UTF-8" in old.refused("migrate")


def test_it_works_without_git(folder):
    put_old(folder, 1, "one")
    folder.write("NOTES.md", "T0001\n")
    assert new_ids(folder) == {"T0001": "T-1vsc400"}
    assert (ticket_names(folder), folder.read("NOTES.md")) == (["1vsc400-one.md"], "T-1vsc400\n")


def test_a_branch_that_merged_a_migrated_base_gets_its_own_citations_rewritten(old):
    branch = old.worktree("branch")
    put_old(branch, 5, "five", "After T0002, [one](0001-one.md) and https://example.org/T0003.")
    branch.commit(env=LATER)
    new_ids(old)
    old.commit()
    branch.git("merge", "--no-edit", "main")
    repair = dibs.open(branch).migrate()
    assert dibs.open(branch).show(repair.renamed[0].new).body == (
        "After T-005zd01, [one](005zd00-one.md) and https://example.org/T0003."
    )
    assert repair.undecided == (dibs.Location(repair.renamed[0].path, 8),)
