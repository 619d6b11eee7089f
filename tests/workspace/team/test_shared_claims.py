"""Claims on a remote, which is a bare repository beside the clones."""

import json
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import dibs
from dibs.git.command import Git
from dibs.git.home import Home
from tests.support.remotes import over_http
from tests.support.team import commit
from tests.support.tickets import put_ticket
from tests.support.web import serving

FIRST, SECOND, THIRD = (f"T-005zd0{n}" for n in range(3))
RACING = Path(__file__).parents[2] / "support/racing.py"
SETTINGS = '[claims]\nremote = "origin"\n'


@pytest.fixture(autouse=True)
def no_network_under_the_lock(monkeypatch):
    real = Git.attempt

    def attempt(git, *args, **options):
        assert args[0] not in ("push", "fetch") or not Home(git.root).is_locked()
        return real(git, *args, **options)

    monkeypatch.setattr(Git, "attempt", attempt)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def published(repo, count=3, settings=""):
    for n in range(count):
        put_ticket(repo, f"005zd0{n:x}", f"Job {n}")
    repo.write("dibs.toml", SETTINGS + settings)
    commit(repo)
    return repo.clone("remote.git", "--bare")


@pytest.fixture
def remote(repo):
    return published(repo)


@pytest.fixture
def ada(remote):
    return remote.clone("ada")


@pytest.fixture
def bo(remote):
    clone = remote.clone("bo")
    clone.git("config", "user.name", "Bo")
    return clone


@pytest.fixture
def now(monkeypatch):
    return lambda time: monkeypatch.setenv("DIBS_NOW", f"2026-12-{time}:00Z")


def refs(remote):
    return remote.git("for-each-ref", "--format=%(refname:lstrip=3)", "refs/dibs/claims").split()


def take(clone, **options):
    return dibs.open(clone).next(claim=True, **options).card


def said(card):
    return "\n".join(warning.message for warning in card.warnings)


def hook(remote, name, script):
    remote.write(f"hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def test_other_clones_see_a_claim_and_take_the_next_ticket(remote, ada, bo):
    mine = take(ada).claimed_by
    assert (mine.holder, mine.expires, mine.stale) == ("Ada", "2026-12-02T09:15:00Z", False)
    assert dibs.open(bo).claims() == ()
    assert dibs.open(bo).next().card.id == SECOND
    [seen] = bo.json("claims")
    assert seen == {"id": FIRST, **mine.to_json(), "worktree": ""}
    assert dibs.open(bo).list()[0].claimed_by == dibs.open(bo).claimed_elsewhere(FIRST)
    assert dibs.open(ada).claimed_elsewhere(FIRST) is None
    assert "is claimed by Ada on main in another clone" in bo.refused("start", SECOND, FIRST)
    assert refs(remote) == [FIRST]
    assert str(ada.path) not in remote.git("log", f"refs/dibs/claims/{FIRST}")


@pytest.mark.parametrize(("transport", "count"), [("file", 16), ("http", 4)])
def test_racing_clones_get_different_tickets_though_one_is_killed_and_clocks_differ(
    repo, transport, count
):
    remote = published(repo, count, "lease_hours = 1\ntimeout_seconds = 100\n")
    remote.git("config", "receive.autoGC", "false")
    with over_http(remote) as server:
        victim = remote.clone("victim")
        if transport == "http":
            victim.git("remote", "set-url", "origin", server.url)
        others = [shutil.copytree(victim, f"{victim.path}-{n}") for n in range(1, count)]
        victim.git("config", "user.name", "Victim")
        by_victim = '[ "$(git log -1 --format=%an "$1")" = Victim ]'
        hook(remote, "post-update", f'{by_victim} && kill -9 "$(cat {victim.path}/.git/pid)"')
        ends = subprocess.check_output([sys.executable, "-P", RACING, victim, *others], text=True)
        assert list(map(int, ends.split())) == [-signal.SIGKILL] + [0] * len(others)
        assert dibs.open(victim).list(status="in-progress").cards == []
        (remote.path / "hooks/post-update").unlink()
        answers = (json.loads(Path(each, ".git/answer.json").read_text()) for each in others)
        ids = [take(victim).id, *(answer["id"] for answer in answers)]
    assert sorted(ids) == refs(remote) == [f"T-005zd0{n:x}" for n in range(count)]


def test_worktrees_of_one_clone_take_turns(remote, ada):
    worktrees = [ada, ada.worktree("one"), ada.worktree("two")]
    with ThreadPoolExecutor(3) as pool:
        assert sorted(card.id for card in pool.map(take, worktrees)) == refs(remote)
    assert [claim.worktree != "" for claim in dibs.open(ada).claims(fetch=True)] == [True] * 3


def test_a_claim_costs_two_trips_and_work_on_it_one(remote, ada):
    with over_http(remote) as server:
        ada.git("remote", "set-url", "origin", server.url)
        workspace, trips = dibs.open(ada), []
        for step in (
            lambda: workspace.next(claim=True),
            lambda: workspace.start(SECOND, THIRD),
            lambda: workspace.close(SECOND, THIRD),
            lambda: (workspace.add("More"), workspace.list(ready=True), workspace.claims()),
        ):
            server.asked.clear()
            step()
            trips.append(server.trips())
    assert trips == [2, 2, 1, 0]


@pytest.mark.parametrize("fault", ["hidden refs", "a hook", "gone"])
def test_nothing_is_started_if_the_remote_fails(remote, ada, fault):
    if fault == "hidden refs":
        remote.git("config", "receive.hideRefs", "refs/dibs")
    elif fault == "a hook":
        hook(remote, "pre-receive", "exit 1")
    else:
        shutil.rmtree(remote.path)
    assert "dibs next --claim --local" in ada.refused("next", "--claim")
    with pytest.raises(dibs.GitError, match="nothing was claimed or started") as error:
        dibs.open(ada).move(FIRST, "in-progress", top=True)
    assert error.value.hint.endswith(f"dibs start {FIRST} --local")
    assert (dibs.open(ada).claims(), ada.git("status", "--porcelain")) == ((), "")
    assert ada.json("next", "--claim", "--local")["claimed_by"]["expires"] is None
    assert dibs.open(ada).start(SECOND, local=True)[0].warnings == ()
    assert "is not up to date" in said(dibs.open(ada).close(THIRD)[0])


def test_a_remote_that_hangs_is_given_up_on_and_holds_up_no_other_write(repo):
    remote = published(repo, settings="timeout_seconds = 1\n")
    clone = remote.clone("clone")
    with over_http(remote) as server, ThreadPoolExecutor(1) as pool:
        clone.git("remote", "set-url", "origin", server.url)
        server.answering.clear()
        waiting = pool.submit(take, clone)
        dibs.open(clone).comment(THIRD, "Meanwhile.")
        assert "--local" in waiting.exception().hint
    assert (dibs.open(clone).claims(), refs(remote)) == ((), [])


def test_a_lease_is_renewed_by_work_and_taken_once_it_has_expired(ada, bo, now):
    take(ada)
    now("02T08:00")
    assert dibs.open(ada).comment(FIRST, "On it.").claimed_by.expires == "2026-12-03T08:00:00Z"
    now("03T07:00")
    assert dibs.open(bo).next().card.id == SECOND
    assert [row["expires"] for row in ada.json("claims", "--renew")] == ["2026-12-04T07:00:00Z"]
    now("04T07:00")
    assert [claim.stale for claim in dibs.open(bo).claims(fetch=True)] == [True]
    card = take(bo)
    assert card.id == FIRST and "taken over from Ada" in said(card)
    card = dibs.open(ada).comment(FIRST, "Back.")
    assert "taken over by Bo" in said(card) and card.claimed_by.holder == "Bo"
    assert [problem.code for problem in dibs.open(ada).check().problems] == ["claim-lost"]


@pytest.mark.parametrize("known_by", ["the claim", "a fetched branch"])
def test_an_expired_claim_whose_ticket_awaits_merge_is_not_taken(ada, bo, now, known_by):
    ada.git("switch", "--create", "work")
    take(ada)
    if known_by == "the claim":
        dibs.open(ada).close(FIRST)
    else:
        path = dibs.open(ada).show(FIRST).path
        ada.write(path, ada.read(path).replace("In Progress", "Done"))
        commit(ada)
        ada.git("push", "origin", "work")
        bo.git("fetch")
    now("05T09:00")
    assert take(bo).id == SECOND


def test_a_ref_goes_once_every_clone_can_see_that_its_ticket_is_done(remote, ada, bo):
    take(ada)
    dibs.open(ada).close(FIRST)
    commit(ada)
    dibs.open(ada).claims()
    assert refs(remote) == [FIRST]
    ada.git("push")
    before = bo.git("for-each-ref", "refs/remotes")
    assert take(bo).id == SECOND
    assert (refs(remote), bo.git("for-each-ref", "refs/remotes")) == ([SECOND], before)
    assert [claim.id for claim in dibs.open(ada).claims(fetch=True)] == [SECOND]


@pytest.mark.parametrize("end", ["reopen", "delete", "release", "restore", "another's release"])
def test_and_when_its_claim_ends_in_any_other_way(remote, ada, bo, end):
    take(ada)
    if end == "restore":
        ada.git("restore", ".")
        dibs.open(ada).claims()
    elif end == "another's release":
        assert dibs.open(bo).release(FIRST).holder == "Ada"
        assert "no longer claimed" in said(dibs.open(ada).comment(FIRST, "Still here."))
    else:
        getattr(dibs.open(ada), end)(FIRST)
    assert (refs(remote), dibs.open(ada).claims()) == ([], ())


def test_a_slip_in_another_clone_leaves_the_claim_and_force_takes_it(remote, ada, bo):
    take(ada)
    workspace = dibs.open(bo)
    unaware = dibs.open(remote.clone("cy")).delete(FIRST)
    for card in (unaware, *workspace.close(FIRST), *workspace.reopen(FIRST)):
        assert "claimed by Ada on main in another clone, and the claim stays" in said(card)
    assert dibs.open(ada).comment(FIRST, "Mine.").warnings == ()
    assert workspace.start(FIRST, force=True)[0].claimed_by.holder == "Bo"
    assert "taken over by Bo" in said(dibs.open(ada).close(FIRST)[0])
    dibs.open(ada).reopen(FIRST)
    assert refs(remote) == [FIRST]


def test_a_clone_that_has_not_heard_of_a_claim_warns_of_it_all_the_same(remote, ada):
    take(ada)
    commit(ada)
    ada.git("push")
    warning = "claimed by Ada on main in another clone"
    assert warning in said(dibs.open(remote.clone("cy")).close(FIRST, resolution="wont-fix")[0])
    with serving(remote.clone("di")) as client:
        deleted = client.delete(f"/api/projects/tickets/tasks/{FIRST}")
    assert deleted.status_code == 204 and warning in deleted.headers["dibs-warnings"]


def test_renewing_shares_a_local_claim(remote, ada):
    take(ada, local=True)
    assert refs(remote) == []
    assert [claim.expires for claim in dibs.open(ada).renew()] == ["2026-12-02T09:15:00Z"]
    assert refs(remote) == [FIRST]


def test_unless_another_clone_has_taken_the_ticket_meanwhile(ada, bo):
    take(ada, local=True)
    take(bo)
    done = ada.dibs("claims", "--renew")
    assert done.stdout == "" and "taken over by Bo" in done.stderr


def test_a_refreshed_id_takes_its_claim_along(remote, ada):
    path = put_ticket(ada, "005zd07", "Mine")
    dibs.open(ada).start("T-005zd07")
    [renamed] = dibs.open(ada).refresh(str(path)).renamed
    assert refs(remote) == [renamed.new] == [claim.id for claim in dibs.open(ada).claims()]


def test_a_ref_that_dibs_did_not_write_holds_its_ticket_and_breaks_nothing(remote, ada):
    odd = 'Claim\n\n{"holder": 3, "expires": "soon", "path": "../../x", "token": null}'
    for name, message in ((FIRST, "Hello"), (SECOND, odd), ("notes", "Hi")):
        made = remote.git("commit-tree", "-m", message, "HEAD^{tree}")
        remote.git("update-ref", f"refs/dibs/claims/{name}", made)
    assert take(ada).id == THIRD
    assert dibs.open(ada).claimed_elsewhere(FIRST).label == "another clone"


def test_the_web_board_claims_on_the_remote_too(remote, ada, bo):
    take(bo)
    with serving(ada) as client:
        tasks = "/api/projects/tickets/tasks"
        start = {"bucket": "in-progress"}
        assert client.patch(f"{tasks}/{FIRST}/move", json=start).status_code == 409
        assert client.patch(f"{tasks}/{SECOND}", json=start).json()["claimed_by"]["expires"]
        assert client.patch(f"{tasks}/{THIRD}/move", json={"after": SECOND}).status_code == 200
        assert client.delete(f"{tasks}/{SECOND}").status_code == 204
    assert refs(remote) == [FIRST, THIRD]


def test_the_settings_can_name_only_a_remote_that_the_clone_has(remote, ada):
    ada.write("dibs.toml", SETTINGS.replace("origin", remote.path.as_posix()))
    assert "has no such remote" in ada.refused("next", "--claim")
    assert refs(remote) == []
