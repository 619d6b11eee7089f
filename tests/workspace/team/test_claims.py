import json
import shutil
import subprocess
import time

import pytest

import dibs
from tests.support.team import commit
from tests.support.tickets import put_ticket

FIRST, SECOND, THIRD = (f"T-005zd0{n}" for n in range(3))


@pytest.fixture
def agent(repo):
    for n in range(3):
        put_ticket(repo, f"005zd0{n}", f"Job {n}")
    repo.commit()
    return repo.worktree("agent")


def ready(repo):
    return [card.id for card in dibs.open(repo).list(ready=True)]


def claimed(repo):
    return [claim.id for claim in dibs.open(repo).claims()]


def test_the_main_checkout_sees_who_is_on_what(repo, agent):
    holder = {"worktree": str(agent.path), "branch": "agent", "time": "2026-12-01T09:15:00Z"}
    holder |= {"holder": "Ada", "expires": None, "stale": False}
    assert agent.json("next", "--claim")["claimed_by"] == holder
    assert repo.json("claims") == [{"id": FIRST, **holder}]
    assert repo.dibs("list").stdout.split("\n")[0] == f"{FIRST}\ttodo\tbug\tJob 0\t@agent"
    assert repo.json("next")["id"] == SECOND


@pytest.mark.parametrize(
    "command",
    [
        ("start", SECOND, FIRST),
        ("move", FIRST, "in-progress", "--top"),
        ("edit", FIRST, "--status", "In Progress"),
        ("edit", FIRST, "--set", "status=in-progress"),
    ],
    ids=" ".join,
)
def test_starting_a_held_ticket_needs_force(repo, agent, command):
    dibs.open(agent).close(FIRST)
    assert "is claimed by agent" in repo.refused(*command)
    repo.dibs(*command, "--force")
    assert dibs.open(agent).show(FIRST).claimed_by.branch == "main"


def test_a_claim_outlives_its_worktree_while_its_branch_has_the_work(repo, agent):
    dibs.open(agent).start(FIRST, SECOND)
    dibs.open(agent).edit(FIRST, title="Retitled")
    assert claimed(repo) == [FIRST, SECOND]
    agent.git("add", "--all", "*005zd00*")
    agent.git("commit", "-m", "Start")
    shutil.rmtree(agent.path)
    assert claimed(repo) == [FIRST]
    repo.git("worktree", "prune")
    repo.git("branch", "-D", "agent")
    assert (claimed(repo), ready(repo)) == ([], [FIRST, SECOND, THIRD])


def test_a_claim_stays_with_its_branch_when_the_worktree_moves_on(agent):
    dibs.open(agent).start(FIRST)
    agent.commit()
    agent.git("switch", "-c", "next-job", "main")
    assert dibs.open(agent).next(claim=True).card.id == SECOND


def test_a_claim_ends_when_the_base_has_the_ticket_done(repo, agent):
    dibs.open(agent).close(FIRST)
    agent.commit()
    assert claimed(repo) == [FIRST]
    repo.git("merge", "agent")
    assert claimed(repo) == [] and dibs.open(repo).show(FIRST).claimed_by is None


def test_or_when_it_is_reopened_or_released(repo, agent):
    dibs.open(agent).start(FIRST, SECOND)
    dibs.open(agent).reopen(FIRST)
    repo.dibs("claims", "--release", SECOND[2:])
    assert ready(repo) == [FIRST, SECOND, THIRD]
    assert "there is no claim" in repo.refused("claims", "--release", SECOND)


def test_next_skips_what_the_remote_or_local_base_has_moved_on_with(repo, agent):
    clone = repo.clone("clone")
    worker = clone.worktree("worker")
    dibs.open(repo).close(FIRST)
    put_ticket(repo, "005zd07", "Newer")
    repo.commit()
    clone.git("fetch")
    dibs.open(clone).delete(SECOND)
    clone.commit()
    done = worker.dibs("next")
    assert done.stdout.startswith(THIRD) and "only on the base: T-005zd07" in done.stderr


def test_next_respects_order_blockers_and_filters(agent):
    workspace = dibs.open(agent)
    workspace.move(THIRD, top=True)
    workspace.edit(THIRD, blocked_by=FIRST)
    workspace.edit(SECOND, tags="ui")
    assert (workspace.next().card.id, workspace.next(tags="ui").card.id) == (FIRST, SECOND)
    workspace.close(FIRST)
    assert workspace.next().card.id == THIRD
    assert agent.json("next", "--kind", "chore", code=1) is None


def test_show_says_where_a_ticket_is_when_it_is_not_here(repo, agent):
    path = put_ticket(agent, "02wt0kx", "Größe")
    assert f"worktree {agent.path}: {path}" in repo.refused("show", "T-02wt0kx")
    agent.commit()
    repo.git("worktree", "remove", agent.path)
    assert f"branch agent: {path}" in repo.refused("show", "T-02wt0kx")


def test_damaged_private_state_stops_nothing(repo, agent):
    dibs.open(agent).start(FIRST)
    for file in (repo.path / ".git/dibs").iterdir():
        file.write_bytes(b"\xff[")
    assert len(dibs.open(repo).list()) == 3 and dibs.open(repo).add("More")


def test_a_claim_goes_with_the_work_when_the_branch_is_made_afterwards(repo, agent):
    dibs.open(repo).next(claim=True)
    repo.git("switch", "-c", "work")
    repo.commit()
    repo.git("switch", "main")
    assert [(claim.id, claim.branch) for claim in dibs.open(agent).claims()] == [(FIRST, "work")]


def test_starting_again_regains_a_claim(repo, agent):
    dibs.open(agent).start(FIRST)
    dibs.open(agent).release(FIRST)
    assert dibs.open(agent).start(FIRST)[0].claimed_by.branch == "agent"


def test_a_finished_ticket_that_the_base_reopens_is_free(repo, agent):
    dibs.open(agent).close(FIRST)
    agent.commit()
    repo.git("merge", "agent")
    put_ticket(repo, "005zd00", "Job 0")
    repo.commit()
    assert ready(repo) == [FIRST, SECOND, THIRD]


def test_next_heeds_the_bases_blockers_and_no_strangers_fork(repo, agent):
    fork = repo.clone("fork")
    dibs.open(fork).close(SECOND)
    fork.commit()
    repo.git("remote", "add", "--fetch", "someone", fork.path)
    dibs.open(repo).edit(FIRST, blocked_by=THIRD)
    repo.commit()
    assert ready(agent) == [SECOND, THIRD]


def test_a_ticket_reopened_on_a_branch_can_be_claimed_while_the_base_has_it_done(repo, agent):
    dibs.open(repo).close(FIRST)
    repo.commit()
    agent.git("merge", "main")
    dibs.open(agent).reopen(FIRST)
    dibs.open(agent).start(FIRST)
    assert claimed(repo) == [FIRST]


def test_an_abandoned_claim_does_not_pass_to_an_older_branch(repo, agent):
    dibs.open(agent).close(FIRST)
    agent.commit(env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"})
    second = repo.worktree("second")
    dibs.open(second).start(FIRST, force=True)
    repo.git("worktree", "remove", "--force", second.path)
    assert claimed(repo) == []


def test_next_mentions_a_ticket_whose_blocker_only_the_base_has_done(repo, agent):
    dibs.open(agent).edit(SECOND, blocked_by=FIRST)
    dibs.open(repo).close(FIRST)
    repo.commit()
    assert dibs.open(agent).next().only_on_base == (SECOND,)


def said(card):
    return "\n".join(warning.message for warning in card.warnings)


def listed(repo):
    return [card.id for card in dibs.open(repo).list() if card.claimed_by]


def test_closing_reopening_or_deleting_anothers_ticket_warns_and_leaves_the_claim(repo, agent):
    dibs.open(agent).next(claim=True)
    agent.commit()
    main = dibs.open(repo)
    assert main.claimed_elsewhere(FIRST).branch == "agent"
    for slip in (main.close, main.reopen, lambda id: [main.delete(id)]):
        assert "claimed by Ada on agent, and the claim stays" in said(slip(FIRST)[0])
        assert claimed(repo) == [FIRST]


def test_a_claim_comes_back_when_the_base_takes_back_its_closing(repo, agent):
    dibs.open(agent).start(FIRST)
    dibs.open(repo).close(FIRST)
    repo.commit()
    assert listed(repo) == claimed(repo) == []
    assert "the claim stays" in said(dibs.open(repo).reopen(FIRST)[0])
    repo.commit()
    assert claimed(repo) == listed(repo) == [FIRST]


@pytest.mark.parametrize("what", ["taken over by Ada on main", "closed on main", "deleted on main"])
def test_a_holder_who_has_lost_the_ticket_is_told(repo, agent, what):
    holder, main = dibs.open(agent), dibs.open(repo)
    holder.start(FIRST)
    assert holder.comment(FIRST, "Begun.").warnings == ()
    {"t": lambda id: main.start(id, force=True), "c": main.close, "d": main.delete}[what[0]](FIRST)
    repo.commit()
    main.claims()
    assert what in said(holder.comment(FIRST, "Going on."))
    assert [what in p.message for p in holder.check().problems if p.code == "claim-lost"] == [True]
    assert what in said(holder.close(FIRST)[0])
    assert main.check().problems == ()


def test_a_claim_is_stale_when_it_is_idle_or_its_worktree_is_gone(repo, agent, monkeypatch):
    def stale():
        return [card.claimed_by.stale for card in dibs.open(repo).list() if card.claimed_by]

    dibs.open(agent).start(FIRST, SECOND)
    agent.commit()
    monkeypatch.setenv("DIBS_NOW", "2026-12-02T10:00:00Z")
    assert stale() == [True, True]
    dibs.open(agent).comment(FIRST, "Still at it.")
    assert stale() == [False, True]
    dibs.open(agent).renew()
    assert stale() == [False, False]
    shutil.rmtree(agent.path)
    assert stale() == [claim.stale for claim in dibs.open(repo).claims()] == [True, True]


@pytest.mark.parametrize("end", ["merged", "squashed", "restored", "removed"])
def test_no_list_shows_a_claim_that_has_ended(repo, agent, end, monkeypatch):
    dibs.open(agent).start(FIRST)
    assert listed(repo) == [FIRST]
    if end == "restored":
        agent.git("restore", ".")
    elif end == "removed":
        repo.git("worktree", "remove", "--force", agent.path)
    else:
        dibs.open(agent).close(FIRST)
        agent.commit()
        repo.git("merge", "agent", *(["--squash"] if end == "squashed" else []))
        repo.commit()
    if end != "removed":
        monkeypatch.setattr(subprocess, "run", None)
        assert listed(agent) == []
    assert listed(repo) == [] and dibs.open(repo).show(FIRST).claimed_by is None


def test_next_passes_over_what_a_fetched_branch_has_started(repo, agent):
    clone = repo.clone("clone")
    dibs.open(agent).start(FIRST)
    dibs.open(agent).comment(SECOND, "Only a remark.")
    commit(agent)
    assert ready(clone) == [FIRST, SECOND, THIRD]
    clone.git("fetch")
    assert dibs.open(clone).next(claim=True).card.id == SECOND


def test_the_first_releases_claims_still_open(repo, agent):
    path = dibs.open(agent).start(FIRST)[0].path
    row = {"worktree": str(agent.path), "branch": "agent", "time": "2026-12-01T09:00:00Z"}
    stored = {FIRST: {**row, "path": path, "since": time.time()}}
    repo.write(".git/dibs/claims-docs%2Fticket.json", json.dumps(stored))
    assert dibs.open(repo).claims() == (dibs.Claim(FIRST, *row.values()),)
    assert dibs.open(agent).comment(FIRST, "On it.").claimed_by.time == row["time"]
