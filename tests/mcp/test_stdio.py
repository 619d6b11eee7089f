"""The installed command, driven over its pipes."""

import json
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import dibs
from tests.support.mcp import over_stdio
from tests.support.repos import DIBS

CLIENT = {"name": "test", "version": "1"}
RPC = {"jsonrpc": "2.0"}
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_does_a_whole_working_day(repo, mode):
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n[tickets]\ndir = "docs/ticket"\n')
    repo.write("notes/home/Paint.md", "---\nstatus: todo\nshop: acme  # ask\n---\nThe fence.\n")
    repo.dibs("rfd", "init", "--site", "1", "--name", "Core", "--pen", "32473")
    repo.commit()
    other = repo.worktree("other")
    titles = ["Zip the export", "修复登录", "Why a<b?", "Cache: drop it", "Add a flag"]

    with over_stdio(repo, mode=mode) as agent:
        made = [agent.call("ticket_create", title=title, kind="bug") for title in titles]
        assert all((repo.path / card["path"]).is_file() for card in made)
        listed = agent.call("ticket_list")["cards"]
        assert [card["title"] for card in listed] == titles
        assert [card["id"] for card in listed] == sorted(card["id"] for card in made)

        taken = agent.call("ticket_next")
        assert (taken["id"], taken["claimed_by"]["branch"]) == (made[0]["id"], "main")
        assert agent.call("ticket_comment", id=taken["id"], body="Found it.")["comment"] == 1
        agent.call("ticket_comment", id=taken["id"], body="Fixed.", re=1)
        assert agent.call("ticket_close", id=taken["id"])["column"] == "done"

        rfd = agent.call("rfd_create", title="Queue the uploads", body="Uploads block the page.")
        agent.call("ticket_edit", id=made[1]["id"], implements=rfd["number"])
        shown = agent.call("rfd_show", number=int(rfd["number"]))
        assert "Uploads block the page." in shown["body"]
        assert [card["id"] for card in shown["tickets"]] == [made[1]["id"]]
        assert agent.call("rfd_list")["rfds"] == repo.json("rfd", "list")
        assert rfd["file"] == str(repo.path / rfd["path"])

        task = agent.call("ticket_edit", id="Paint", project="home", status="done")
        assert task["file"] == str(repo.path / "notes/home/Paint.md")

        there = agent.call("ticket_create", title="Over there", directory=str(other.path))
        assert there["file"] == str(other.path / there["path"])
        assert agent.call("check")["ok"]

    closed = repo.json("show", taken["id"])
    assert closed["status"] == "Done"
    assert [(c["body"], c["re"]) for c in closed["comments"]] == [
        ("Found it.", None),
        ("Fixed.", 1),
    ]
    assert "status: done\nshop: acme  # ask\n" in repo.read("notes/home/Paint.md")
    assert [card["title"] for card in other.json("list")] == ["Over there"]
    assert len(repo.json("list")) == 5


def test_eight_agents_at_once_lose_nothing_and_claim_different_tickets(repo):
    workspace = dibs.open(repo)
    work = [workspace.add(f"Work {n}").id for n in range(8)]
    log = workspace.add("Log", status="done").id
    repo.commit()
    worktrees = [repo.worktree(f"agent-{n}") for n in range(8)]
    together = threading.Barrier(8, timeout=100)

    def work_in(worktree):
        name = worktree.path.name
        with over_stdio(worktree) as agent:
            together.wait()
            claimed = agent.call("ticket_next")["id"]
            main = {"directory": str(repo.path)}
            agent.call("ticket_comment", id=log, body=name, **main)
            agent.call("ticket_edit", id=log, tag=[name], **main)
            made = [agent.call("ticket_create", title="Same", **main)["id"] for _ in range(3)]
            return claimed, [*made, agent.call("ticket_create", title="Same")["id"]]

    with ThreadPoolExecutor(8) as pool:
        claimed, made = zip(*pool.map(work_in, worktrees), strict=True)

    names = [worktree.path.name for worktree in worktrees]
    assert sorted(claimed) == work
    assert sorted(comment.body for comment in workspace.show(log).comments) == names
    assert sorted(workspace.show(log).tags) == names
    assert len({ticket for own in made for ticket in own}) == 32
    assert {card.id for card in workspace.search("Same")} == {t for own in made for t in own[:3]}


def test_only_protocol_reaches_stdout_and_calls_sent_together_keep_their_order(repo):
    repo.write("docs/ticket/0000001-broken.md", b"\xff")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    calls = [{"name": "ticket_create", "arguments": {"title": f"Łódź {n}"}} for n in range(20)]
    calls.append({"name": "ticket_list"})
    messages = [
        {"id": "hi", "method": "initialize", "params": hello | {"clientInfo": CLIENT}},
        {"method": "notifications/initialized"},
        *({"id": n, "method": "tools/call", "params": call} for n, call in enumerate(calls)),
    ]
    with subprocess.Popen([DIBS, "mcp"], cwd=repo, **PIPES) as server:
        server.stdin.write("".join(f"{json.dumps(m | RPC)}\n" for m in messages).encode())
        server.stdin.flush()
        replies = [json.loads(server.stdout.readline()) for _ in messages[1:]]
        assert server.communicate(timeout=30) == (b"", b"")

    assert server.returncode == 0
    listing = {reply["id"]: reply["result"] for reply in replies}[20]["structuredContent"]
    assert [card["title"] for card in listing["cards"]] == [f"Łódź {n}" for n in range(20)]
    assert "0000001-broken.md" in listing["warnings"][0]


@pytest.mark.parametrize("end", ["interrupt", "closed pipe"])
def test_the_server_ends_quietly(repo, end):
    ping = json.dumps({"id": 1, "method": "ping"} | RPC).encode() + b"\n"
    with subprocess.Popen([DIBS, "mcp"], cwd=repo, bufsize=0, **PIPES) as server:
        server.stdin.write(ping)
        assert json.loads(server.stdout.readline())["id"] == 1
        if end == "interrupt":
            server.send_signal(signal.SIGINT)
        else:
            server.stdout.close()
            server.stdin.write(ping * 50)
            server.stdin.close()
        server.wait(30)
        assert server.stderr.read() == b""


def test_a_server_that_cant_start_says_why(repo):
    repo.write("dibs.toml", "bsae = 'main'\n")
    assert "did you mean base?" in repo.refused("mcp")


def test_requests_that_were_read_are_answered_before_the_server_exits(repo, folder):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {"roots": {}}, "clientInfo": CLIENT}
    call = {"name": "ticket_create", "arguments": {"title": "Same"}}
    messages = [
        {"id": "hi", "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        *({"id": n, "method": "tools/call", "params": call} for n in range(10)),
        {"method": "notifications/cancelled", "params": {"requestId": 9}},
    ]
    sent = "".join(f"{json.dumps(message | RPC)}\n" for message in messages)
    # Outside a repository, the server's own questions about roots go unanswered too.
    for place, is_error in ((repo, False), (folder, True)):
        replies = map(json.loads, place.dibs("mcp", input=sent, timeout=60).stdout.splitlines())
        results = {reply["id"]: reply["result"] for reply in replies if "result" in reply}
        assert [results[n]["isError"] for n in range(9)] == [is_error] * 9
    assert len(dibs.open(repo).list()) >= 9 and folder.snapshot() == {}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_outside_any_repository_the_clients_roots_say_where_to_work(repo, folder, mode):
    roots, other = [], repo.clone("größe 2")
    with over_stdio(folder, mode=mode, roots=roots) as agent:
        assert "dibs -C /path/to/repository mcp" in agent.refused("ticket_create", title="Lost")
        roots += [folder.path, repo.path, other.path]
        assert "several repositories" in agent.refused("ticket_list")
        there = agent.call("ticket_create", title="There", directory=str(other.path))
        assert agent.call("ticket_show", id=there["id"])["file"] == str(other.path / there["path"])
    assert folder.snapshot() == repo.snapshot() == {}
