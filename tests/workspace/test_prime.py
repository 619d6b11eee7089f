import dibs
from tests.support.team import filed
from tests.support.tickets import put_ticket


def test_an_agent_is_told_what_it_holds_what_is_ready_and_what_is_new(repo):
    mine, theirs, free = filed(repo, "Mine", "Theirs", "Free")
    other = dibs.open(repo.worktree("other"))
    other.start(theirs)
    found = other.add("Found there").id
    dibs.open(repo).start(mine)
    briefing = dibs.open(repo).prime()
    assert [row.id for row in (*briefing.holding, *briefing.ready)] == [mine, free]
    assert briefing.new[0] == dibs.BriefingRow(found, "Found there", "only on other")
    printed = repo.dibs("prime").stdout
    assert "dibs next --claim" in printed and f"## You hold\n\n- {mine} Mine (chore)\n" in printed


def test_it_stays_under_8_kb_at_any_size(repo):
    workspace = dibs.open(repo)
    ids = [workspace.add("🙂" * 150 + str(n)).id for n in range(40)]
    workspace.start(*ids[:15])
    for n in range(15):
        repo.write(f"docs/ticket/00000{n:02}-{'ü' * 80}.md", b"\xff")
    for flags in ((), ("--json",)):
        assert len(repo.dibs("prime", *flags).stdout.encode()) < 8000
    assert workspace.prime().totals == {"holding": 15, "ready": 25, "new": 40, "warnings": 15}


def test_it_names_what_stops_it_and_still_says_how_to_work(folder):
    for title in ("One", "Two"):
        put_ticket(folder, "005zd00", title)
    briefing = dibs.open(folder).prime()
    assert "names two tickets" in briefing.warnings[0] and briefing.guide
